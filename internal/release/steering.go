package release

import (
	"errors"
	"fmt"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

// promoteOnce lifts the one thing that the person saw the release wait for: a gate, or else the
// step. Gates further on are still asked.
func (m *machine) promoteOnce(c *Command) (string, error) {
	if err := m.aboutAnalysis(c); err != nil && !m.pending(c) {
		return "", err
	}
	var at flagger.GateKind
	if m.status.Gate != nil {
		at = m.status.Gate.Kind
	}
	if err := m.mayPromote("a gate", m.status.Policy.RequiringHook(flagger.HookType(at))); err != nil && (at != "" || m.policyHold() != nil) {
		return "", err
	}
	switch {
	case c.Step != nil && *c.Step != m.step():
		return "", fmt.Errorf("the release has moved from step %d to step %d; look again", *c.Step, m.step())
	case c.Gate != nil && flagger.GateKind(*c.Gate) != at:
		return "", errors.New("the release is waiting for something else by now; look again")
	case at != "":
		return m.openGate(c, at), nil
	case !m.underWay():
		return "", errors.New("the revision is at no gate, and has not started")
	}

	r := m.release()
	switch {
	case r.Step == 0 && r.Paused:
		return m.resume(c), nil
	case r.Step == 0 || !m.stepRuns():
		return "", errors.New("no step is running yet; status says what is missing, and --full skips all but the pods")
	}
	if err := m.mayPromote("checks, yet to pass,", m.status.Policy.Requiring()); err != nil && !r.Passing {
		return "", err
	}
	r.Served, r.Paused = true, false
	r.Opened = append(r.Opened, openedByPerson, flagger.GateApproval)
	m.remember(c)
	m.inform(ReasonSteered, "Step %d was ended by %s.", r.Step, c.signature())
	return fmt.Sprintf("Ended step %d of %d.", r.Step, r.Steps), nil
}

func (m *machine) openGate(c *Command, kind flagger.GateKind) string {
	opened := &m.clearance().Opened
	if m.underWay() {
		opened, m.release().Paused = &m.release().Opened, false
	}
	*opened = append(*opened, kind)
	m.leaveGate()
	m.remember(c)
	m.inform(ReasonSteered, "The %s gate was opened by %s.", kind, c.signature())
	return fmt.Sprintf("Opened the %s gate.", kind)
}

// promoteFully waives all that is left of the analysis. Pods must still be ready.
func (m *machine) promoteFully(c *Command) (string, error) {
	if err := m.aboutAnalysis(c); err != nil && !m.pending(c) {
		return "", err
	}
	if err := m.mayPromote("checks", m.status.Policy.Requiring()); err != nil {
		return "", err
	}
	if m.pending(c) {
		m.clearance().Waived, m.clearance().RetriedBy = true, c.Name
	} else {
		m.release().Waived, m.release().Paused = true, false
	}
	m.leaveGate()
	m.remember(c)
	m.inform(ReasonSteered, "The rest of the analysis was waived by %s.", c.signature())
	return fmt.Sprintf("Promoting revision %s as soon as its pods are ready.", c.Revision), nil
}

func (m *machine) setPaused(c *Command) (string, error) {
	if err := m.aboutAnalysis(c); err != nil {
		return "", err
	}
	switch r, pause := m.release(), c.Action == serin.ActionPause; {
	case r.Paused && pause:
		return "", errors.New("the release is paused already")
	case !r.Paused && !pause:
		return "", errors.New("the release is not paused")
	case !pause:
		return m.resume(c), nil
	default:
		r.Paused = true
		// A gate that nobody asks cannot run out of time.
		if gate := m.status.Gate; gate != nil && gate.Hook != "" {
			m.leaveGate()
		}
		m.remember(c)
		m.inform(ReasonSteered, "Paused by %s.", c.signature())
		return fmt.Sprintf("Paused %s. Its checks go on, and can still roll it back.", Name(r.Candidate)), nil
	}
}

func (m *machine) resume(c *Command) string {
	m.release().Paused = false
	m.remember(c)
	m.inform(ReasonSteered, "Resumed by %s.", c.signature())
	return fmt.Sprintf("Resumed %s.", Name(m.release().Candidate))
}
