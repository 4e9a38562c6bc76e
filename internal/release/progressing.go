package release

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// progressing walks the plan. For each step: pods, then traffic, then time, then checks, then gates.
// Whatever the step lacks stops only its advance: a canary that has traffic is judged.
func (m *machine) progressing() *waiting {
	if m.superseded() || m.turnLost() || !m.skipsAnalysis() && m.rollbackHookFired() {
		return nil
	}
	r := m.release()
	plan := Compile(m.spec, m.settings)
	r.Steps = int32(len(plan.Steps))

	if m.status.StalePods {
		r.Step, r.Wanted, r.Passing, r.Served, r.Opened = 0, nothing, false, false, nil
		r.JudgedSince, r.DueAt, r.EndsAt, r.WithdrawnSince = nil, nil, nil, nil
		m.leaveGate()
	}
	if m.worseThanPrimary() {
		return nil
	}
	if r.Step == 0 {
		return m.prepare(plan)
	}
	if r.WithdrawnSince != nil {
		return m.withdrawn()
	}
	b := m.stepBlocker()
	switch {
	case b == nil && m.skipsAnalysis():
		return m.promoteUnjudged()
	case b == nil && !m.stepRuns():
		m.startClock(plan)
	}
	if (b == nil || m.exposed()) && m.judge(b == nil) {
		return nil
	}
	if b != nil {
		return m.holdStep(b)
	}

	stop := say("%s", m.awaitedChecks())
	if r.Served && (m.passedLately() || m.stepWaived()) {
		if stop = m.leaveStep(plan); stop == nil {
			return nil
		}
	} else if r.Paused {
		stop = paused
	}
	return say("Step %d of %d: the canary gets %s. %s", r.Step, r.Steps, m.describeShare(), stop.sentence)
}

// passedLately is false once the next round is overdue by the progress deadline, as after a long suspension.
func (m *machine) passedLately() bool {
	r := m.release()
	return r.Passing && m.now.Before(r.DueAt.Add(m.spec.ProgressDeadline()))
}

// holdStep waits for what a step lacks, until the deadline.
func (m *machine) holdStep(b *blocker) *waiting {
	if m.flapping() {
		m.rollBack(ReasonCanaryFlapping, fmt.Sprintf("its pods did not stay ready for a whole step in %s", m.spec.ProgressDeadline()))
		return nil
	}
	return m.waitOrFail(b)
}

// stepRuns reports whether the step's time is being counted.
func (m *machine) stepRuns() bool { return StepRuns(m.release()) }

// StepRuns reports whether a release is on a step whose pods and route are in place.
func StepRuns(r *flagger.Release) bool { return r.EndsAt != nil && r.DueAt != nil }

// startClock times a step, whose pods and route are in place.
func (m *machine) startClock(plan Plan) {
	r := m.release()
	duration := m.interval()
	if step, ok := plan.step(r.Step); ok && !r.Served {
		duration = step.Duration
	}
	r.EndsAt = &metav1.MicroTime{Time: m.now.Add(duration)}

	// A round that is nearly in time with the step falls in with it. Pods that come and go put none off.
	inTime := r.DueAt != nil && r.UnsteadySince == nil && r.DueAt.After(m.now.Add(m.interval()/2))
	if r.DueAt == nil || inTime {
		m.scheduleRound()
	}
	m.closeStepWithRound()
	m.inform(ReasonAdvanced, "Step %d of %d: the canary gets %s.", r.Step, r.Steps, m.describeShare())
}

// closeStepWithRound moves the next round up to the end of the step, if that comes sooner.
func (m *machine) closeStepWithRound() {
	if r := m.release(); r.EndsAt != nil && r.EndsAt.After(m.now) && r.EndsAt.Before(r.DueAt) {
		r.DueAt = r.EndsAt.DeepCopy()
	}
}

// prepare clears away what an earlier release left, and waits for the candidate's first pods.
func (m *machine) prepare(plan Plan) *waiting {
	stuck := m.withdraw()
	if m.skipsPartition() {
		return m.promoteUnjudged()
	}
	if m.status.StalePods {
		if b := firstBlocker(stuck, m.routeBlocker()); b != nil {
			return m.waitOrFail(b)
		}
		if !m.drained() {
			return say("Waiting for the canary's last requests to finish.")
		}
		m.parkTarget = true
		return m.waitOrFail(&blocker{reason: ReasonCanaryNotReady, what: "the canary's earlier pods to stop"})
	}

	if b := m.candidateBlocker(); b != nil {
		// A snapshot takes milliseconds, so status at first names the wait that follows, and spares a write.
		if pods := m.canaryShort(nothing); pods != nil && m.status.Wait == nil && m.Obstacle == "" && !m.Worker && !m.Partitioned {
			b.what = pods.what
		}
		return m.waitOrFail(b)
	}
	if stop := m.clearToWork(plan); stop != nil {
		m.parkTarget = m.drained()
		return stop
	}
	if b := firstBlocker(m.beginPartition(), m.canaryBlocker(nothing)); b != nil {
		return m.waitOrFail(b)
	}
	switch {
	case m.skipsAnalysis():
		return m.promoteUnjudged()
	case len(plan.Steps) == 0:
		return m.waitOrFail(obstacle("spec.analysis has no steps"))
	default:
		return m.enterPlan(plan)
	}
}

// stepBlocker moves the route toward the current step as far as pods allow, and says what is
// still missing. The order is that in which a person would want to hear of it.
func (m *machine) stepBlocker() *blocker {
	r := m.release()
	short := m.canaryShort(r.Wanted)
	if short != nil || !m.targetIsCandidate() {
		m.notePodsLost()
	}
	if short != nil || m.unfit() {
		m.interruptStep()
	}
	m.limitTraffic()
	if b := firstBlocker(m.candidateBlocker(), short); b != nil {
		m.followPods()
		return b
	}

	m.standIn()
	switch has, wants := m.traffic(), r.Wanted; {
	case sameTraffic(has, wants):
	case share(has) > share(wants):
		// The canary has been standing in, and is judged as it is until the primary can take over.
		if m.primaryShort(100-share(wants)) == nil && m.Primary.Rolled {
			m.shift(wants)
		} else if !m.stepRuns() && !m.Target.Rolled {
			return m.canaryBlocker(wants)
		}
	default:
		if b := m.primaryWeakened(); b != nil {
			return b
		}
		if b := m.give(wants); b != nil {
			return b
		}
	}
	return m.routeBlocker()
}

// candidateBlocker says what keeps the candidate from going any further, pods aside.
func (m *machine) candidateBlocker() *blocker {
	if m.Obstacle != "" {
		return obstacle(m.Obstacle)
	}
	if !m.stored(m.release().Candidate.ID) {
		return &blocker{reason: ReasonBlocked, what: "the revision's snapshot to be stored"}
	}
	return nil
}

// interruptStep makes a step begin again: time without its pods or its traffic does not count.
func (m *machine) interruptStep() {
	if r := m.release(); r.EndsAt != nil {
		r.EndsAt, r.Served = nil, r.Served && m.stepWaived()
	}
}

func (m *machine) notePodsLost() {
	if r := m.release(); m.stepRuns() && r.UnsteadySince == nil {
		r.UnsteadySince = m.stamp()
		m.warn(ReasonLostPods, "The canary lost pods during step %d, which begins again once they are back.", r.Step)
	}
}

// steady reports whether the canary has kept its pods for an interval, or to the end of its step.
func (m *machine) steady() bool {
	r := m.release()
	step, _ := Compile(m.spec, m.settings).step(r.Step)
	return !m.now.Before(r.EndsAt.Add(min(m.interval()-step.Duration, 0)))
}

// flapping catches pods that come back often enough to reset the deadline, but never for
// long enough to be judged.
func (m *machine) flapping() bool {
	r := m.release()
	if r.UnsteadySince == nil || m.stepRuns() {
		return false
	}
	neverCameBack := m.status.Wait == nil && r.UnsteadySince.Time.Equal(m.now) ||
		m.status.Wait != nil && !m.status.Wait.Since.After(r.UnsteadySince.Time)
	return !neverCameBack && m.reached(r.UnsteadySince.Add(m.spec.ProgressDeadline()))
}

func firstBlocker(blockers ...*blocker) *blocker {
	for _, b := range blockers {
		if b != nil {
			return b
		}
	}
	return nil
}
