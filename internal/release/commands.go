package release

import (
	"errors"
	"fmt"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

// commandLimit is how many commands the record of one release keeps.
const commandLimit = 10

// runCommand carries out a command or refuses it. It runs before any phase, so nothing can hold up
// an abort. The answer goes into status in the same write as its effect.
func (m *machine) runCommand(c *Command) {
	if c == nil || m.status.LastCommand != nil && m.status.LastCommand.UID == c.UID {
		return
	}

	done, err := m.carryOut(c)
	m.status.LastCommand = &flagger.CommandAnswer{UID: c.UID, Obeyed: err == nil, Message: done}
	if err != nil {
		m.status.LastCommand.Message = fmt.Sprintf("Cannot %s: %v.", c.Action, err)
		m.warn(ReasonCommandRefused, "%s", m.status.LastCommand.Message)
	}
}

func (m *machine) carryOut(c *Command) (string, error) {
	if m.deleting {
		return "", errors.New("the Canary is being deleted")
	}
	switch c.Action {
	case serin.ActionAbort:
		return m.abort(c)
	case serin.ActionRetry:
		return m.retry(c)
	case serin.ActionPromote:
		return m.promoteOnce(c)
	case serin.ActionPromoteFull:
		return m.promoteFully(c)
	case serin.ActionPause, serin.ActionResume:
		return m.setPaused(c)
	case serin.ActionUndo:
		return m.undo(c)
	case serin.ActionOverride:
		return m.override(c)
	default:
		return "", fmt.Errorf("this controller does not know the action %q", c.Action)
	}
}

// pending reports whether a command is about a revision whose release has yet to start.
func (m *machine) pending(c *Command) bool {
	adopted := m.status.Stable != nil && m.status.Phase != flagger.PhaseInitializing
	return adopted && !m.underWay() && m.pushed() && m.Target.Revision.ID == c.Revision && (c.Release == 0 || c.Release == m.releaseNumber())
}

// aboutRelease says why a command is not about the release under way.
func (m *machine) aboutRelease(c *Command) error {
	switch r := m.release(); {
	case !m.underWay():
		return errors.New("no release is under way")
	case r.Candidate.ID != c.Revision:
		return fmt.Errorf("the release under way is of %s, not of revision %s", Name(r.Candidate), c.Revision)
	case c.Release != 0 && c.Release != r.Number:
		return fmt.Errorf("release %d is under way, not release %d", r.Number, c.Release)
	}
	return nil
}

// aboutAnalysis says why a command is not about a release that is still being judged.
func (m *machine) aboutAnalysis(c *Command) error {
	if err := m.aboutRelease(c); err != nil {
		return err
	}
	if r := m.release(); r.Promotion != "" {
		return fmt.Errorf("%s is already going into the primary", Name(r.Candidate))
	}
	return nil
}

// remember puts an obeyed command on the record of the release that it bears on.
func (m *machine) remember(c *Command) flagger.CommandRecord {
	log := &m.clearance().Commands
	if m.underWay() {
		log = &m.release().Commands
	}
	record := flagger.CommandRecord{Name: c.Name, Action: string(c.Action), By: c.By, Reason: c.Reason, Step: m.step(), Time: m.second()}
	*log = latest(append(*log, record), commandLimit)
	return record
}

// signature completes "aborted by ...".
func (c *Command) signature() string {
	text := "command " + c.Name
	if c.By != "" {
		text += fmt.Sprintf(" from %q", c.By)
	}
	if c.Reason != "" {
		text += fmt.Sprintf(" (%q)", c.Reason)
	}
	return text
}

func (m *machine) abort(c *Command) (string, error) {
	if err := m.aboutRelease(c); err != nil && !m.pending(c) {
		return "", err
	}
	m.remember(c)
	m.reject(ReasonAborted, "aborted by "+c.signature())
	return fmt.Sprintf("Aborted %s.", Name(m.release().Candidate)), nil
}

func (m *machine) retry(c *Command) (string, error) {
	s := m.status
	switch {
	case m.Peers.Rejection != "" && s.Rejected == "" && m.pending(&Command{CanaryCommandSpec: serin.CanaryCommandSpec{Revision: c.Revision}}):
	case s.Rejected == "" || len(s.History) == 0 || m.Target.Revision.ID != s.Rejected:
		return "", errors.New("the target's revision has not been rolled back")
	case s.Rejected != c.Revision:
		return "", fmt.Errorf("the revision that was rolled back is %s, not %s", s.Rejected, c.Revision)
	case m.underWay():
		return "", errors.New("an undo is under way")
	case c.Release != 0 && c.Release != s.History[0].Number:
		return "", fmt.Errorf("the latest release is %d, not %d", s.History[0].Number, c.Release)
	}
	m.liftRejection()
	m.clearance().RetriedBy = c.Name
	m.remember(c)
	return fmt.Sprintf("Retrying %s.", Name(m.Target.Revision)), nil
}

// liftRejection makes what has changed since the verdict a part of the new release.
func (m *machine) liftRejection() {
	m.Target.Revision, m.status.Rejected = m.exact, ""
	m.dropClearance()
	m.noteTarget()
}
