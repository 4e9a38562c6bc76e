package release

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// windingDown follows a release that is decided: traffic returns to the primary, and then the
// canary's pods go. A new revision does not wait for that, but takes the work over.
func (m *machine) windingDown() *waiting {
	if m.pushed() && !m.spec.Suspend && m.tryStart() == nil {
		return nil
	}

	stop := m.restorePrimary()
	if stop == nil {
		stop = m.retireCanary()
	}
	if stop == nil {
		m.rest()
		return nil
	}
	return say("%s %s", m.status.History[0].Message, stop.sentence)
}

// restorePrimary follows a failed promotion. The canary is sound and the primary is not, so
// the canary keeps serving until the primary is whole again, or the deadline has passed twice.
func (m *machine) restorePrimary() *waiting {
	r := m.release()
	if !r.Passing || m.traffic().Weight == 0 || m.Target.Ready == 0 || m.unfit() {
		return nil
	}
	m.limitTraffic()
	m.standIn()
	if m.judgeWhilePromoting() && !r.Passing {
		return nil
	}
	if m.primaryRuns(m.status.Stable.ID) && m.primaryShort(100) == nil {
		return nil
	}
	b := &blocker{what: "the primary to run " + Name(*m.status.Stable) + " again"}
	if r.Candidate.ID == m.status.Stable.ID {
		// Flagger kept no earlier revision, so nothing is safer than the canary.
		b.what = "the primary to run " + Name(r.Candidate)
		return m.waitAndWarn(b)
	}
	if m.overdue(b) {
		return nil
	}
	return b.waiting()
}

// retireCanary returns nil once the canary has no traffic and no pods, and what the release
// borrowed is given back.
func (m *machine) retireCanary() *waiting {
	if stop := m.emptyCanary(); stop != nil {
		return stop
	}
	m.parkTarget = true
	if m.Partitioned && m.hasSparePods() {
		return m.waitAndWarn(podsBlocker(ReasonPrimaryNotReady, m.Primary, "the canary's pods to be replaced"))
	}
	if m.hasSparePods() || m.AutoscalersRaised || m.Primary.Exists && m.Primary.Replicas != m.primaryReplicas() {
		// The same words as before, to spare a write for a wait of milliseconds.
		return say("Waiting for the canary's last requests to finish.")
	}
	return nil
}

func (m *machine) rest() {
	phase := flagger.PhaseSucceeded
	if r := m.release(); r.Outcome == flagger.OutcomeRolledBack && r.Undo == nil || r.Undo != nil && m.status.Rejected != "" {
		phase = flagger.PhaseFailed
	}
	m.status.Release = nil
	m.parkTarget = false
	m.enter(phase)
}
