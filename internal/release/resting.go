package release

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// resting is Initialized, Succeeded, Failed and Waiting: no release is under way. Once what follows an adoption or
// a release is over, it sets no timer. It leaves the replicas of a target that is not rejected to whoever cares about them.
func (m *machine) resting() *waiting {
	s := m.status
	if m.undoneByWatch() {
		return nil
	}
	if m.pushed() {
		stop := m.tryStart()
		if stop != nil && s.Phase != flagger.PhaseWaiting {
			s.Phase = flagger.PhaseWaiting
			return nil
		}
		return stop
	}

	if m.Target.Revision.ID == s.Stable.ID {
		s.TrackedConfigs = m.Configs
		// Flagger's fingerprint stays until the first release, so that going back to it starts none.
		if !s.Stable.Inherited || len(s.History) > 0 {
			s.LastAppliedSpec = s.Stable.ID
		}
		if s.Phase == flagger.PhaseWaiting {
			s.Phase = flagger.PhaseSucceeded
		}
	}
	m.examine()
	switch {
	case m.Obstacle != "":
		return obstacle(m.Obstacle).waiting()
	case s.Watch != nil:
		return say("Serving %s, and comparing it with the time before its release.", Name(*s.Stable))
	case s.Rejected != "" && len(s.History) > 0:
		return say("%s Waiting for a new revision, or a retry.", s.History[0].Message)
	default:
		return say("Serving %s. Waiting for a new revision.", Name(*s.Stable))
	}
}

// suspended stops a Canary and its deadlines. It still takes traffic off a canary
// that has too few pods for it, or pods of another revision.
func (m *machine) suspended() *waiting {
	m.scope = WriteNothing
	if gate := m.status.Gate; gate != nil && gate.Hook != "" {
		m.leaveGate()
	}
	if r := m.release(); r != nil {
		r.UnsteadySince, r.HeldSince = nil, nil
		if m.Target.Ready == 0 || m.unfit() {
			r.DueAt, r.EndsAt = nil, nil
		}
		if m.limitTraffic(); m.status.Policy.Requiring() != "" && r.Promotion == "" && m.withdraw() == nil {
			r.DueAt, r.EndsAt = nil, nil // its traffic would escape the required checks
		}
		if m.status.Route.Since == nil {
			m.scope = WriteRouteOnly
		}
		if m.traffic().ReachesCanary() {
			return say("Suspended. The canary gets %s, which nothing judges. Waiting for spec.suspend to be turned off.", m.describeShare())
		}
	}
	return say("Suspended. Waiting for spec.suspend to be turned off.")
}

// standsStill reports whether suspension holds. A release that is decided winds down regardless,
// and an undo goes ahead.
func (m *machine) standsStill() bool {
	return m.spec.Suspend && (m.release() == nil || m.onTrial())
}
