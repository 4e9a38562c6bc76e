package release

import (
	"errors"
	"fmt"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// A hold is asked where a revision starts, takes a step or is promoted, and nowhere else. So it
// keeps no check from running, and nothing from going back.

// policyHold is what the policies have against the revision at hand.
func (m *machine) policyHold() *flagger.Hold {
	if m.overridden() || m.renewedByMachine() {
		return nil
	}
	return m.Hold
}

// heldByPolicy returns nil if the revision at hand may go forward.
func (m *machine) heldByPolicy() *waiting {
	hold := m.policyHold()
	if hold == nil {
		return nil
	}
	// A gate that nobody asks cannot run out of time.
	if gate := m.status.Gate; gate != nil && gate.Hook != "" {
		m.leaveGate()
	}
	if hold.Until != nil && m.reached(hold.Until.Time) {
		m.wakeAt = m.now // it has ended since it was observed
	}
	if m.status.Hold = hold.DeepCopy(); m.lastHold == nil || m.lastHold.Message != hold.Message {
		m.lastHold = hold
		m.warn(string(hold.Reason), "Holding revision %s%s.", m.revisionAtHand(), UntilAndWhy(hold))
	}
	return say("Held%s.", UntilAndWhy(hold))
}

// HeldByPolicy reports whether a CanaryPolicy holds the revision, which only an override lifts.
func HeldByPolicy(status *flagger.CanaryStatus) bool {
	return status.Hold != nil && status.Hold.Reason != flagger.HoldGroup && status.Hold.Reason != flagger.HoldGroupUnusable
}

// UntilAndWhy continues a sentence that ends in "held".
func UntilAndWhy(hold *flagger.Hold) string {
	if hold.Until == nil {
		return ", as " + hold.Message
	}
	return fmt.Sprintf(" until %s, as %s", hold.Until.UTC().Format(time.RFC3339), hold.Message)
}

// renewedByMachine reports whether the revision at hand brings a new credential, and nothing that a person has changed.
func (m *machine) renewedByMachine() bool {
	d, ok := m.fromStable(m.revisionAtHand())
	return ok && d.byMachine() && (len(d.Renewed) > 0 || d.Reloaded)
}

func (m *machine) overridden() bool {
	if m.underWay() {
		return m.release().Override != nil
	}
	return m.status.Clearance != nil && m.status.Clearance.Override != nil
}

// override exempts one release from the policies.
func (m *machine) override(c *Command) (string, error) {
	if err := m.aboutAnalysis(c); err != nil && !m.pending(c) {
		return "", err
	}
	if m.overridden() {
		return "", errors.New("the release is exempt already")
	}
	if record := m.remember(c); m.underWay() {
		m.release().Override = &record
	} else {
		m.clearance().Override = &record
	}
	m.warn(ReasonOverridden, "Revision %s was exempted from the policies by %s.", c.Revision, c.signature())
	return fmt.Sprintf("Exempted revision %s from the policies' freezes and windows.", c.Revision), nil
}

// mayPromote refuses to let a person's promote get past a hold, or past what a policy requires.
func (m *machine) mayPromote(skipsWhat, requiredBy string) error {
	const wayOut = "; only serin override lifts that"
	switch hold := m.policyHold(); {
	case hold != nil:
		return fmt.Errorf("the release is held%s%s", UntilAndWhy(hold), wayOut)
	case requiredBy != "" && !m.overridden():
		return fmt.Errorf("that would skip %s that CanaryPolicy %s requires%s", skipsWhat, requiredBy, wayOut)
	default:
		return nil
	}
}
