package release

import (
	"slices"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

var paused = say("Paused. Waiting for a person to resume or promote.")

// The entries of Release.Opened that are not gates of their own.
const (
	openedPreRollout = flagger.GateKind(flagger.HookPreRollout)
	// openedByPerson means that a person has ended the step, in place of its time and its checks.
	openedByPerson flagger.GateKind = "step"
)

func (m *machine) stepWaived() bool { return slices.Contains(m.release().Opened, openedByPerson) }

// enterPlan takes a canary that has its first pods to the first step.
func (m *machine) enterPlan(plan Plan) *waiting {
	r := m.release()
	if stop := m.pausedOrHeld(); stop != nil {
		return stop
	}
	if len(m.spec.Analysis.Hooks(flagger.HookPreRollout)) > 0 && !slices.Contains(r.Opened, openedPreRollout) {
		return m.preRollout()
	}
	if stop := m.passGates(&r.Opened, m.gatesBefore(plan, 1)...); stop != nil {
		return stop
	}
	return m.takeStep(plan, 1)
}

// clearToWork asks all that can hold the first step for long, before the first pod starts. The pods
// of a worker or a StatefulSet take work without any route, and nothing judges them before that step.
func (m *machine) clearToWork(plan Plan) *waiting {
	if !m.Worker && !m.Partitioned {
		return nil
	}
	if stop := m.pausedOrHeld(); stop != nil {
		return stop
	}
	if m.skipsAnalysis() || len(plan.Steps) == 0 {
		return m.promoteWithGroup()
	}
	if stop := m.passGates(&m.release().Opened, m.gatesBefore(plan, 1)...); stop != nil {
		return stop
	}
	return m.stepWithGroup()
}

// gatesBefore adds a gate that a policy requires to the steps of the strategies in which Flagger does not ask it.
func (m *machine) gatesBefore(plan Plan, number int32) []flagger.HookType {
	const gate = flagger.HookConfirmTrafficIncrease
	step := plan.Steps[number-1]
	if step.Traffic.Weight > 0 && !sameTraffic(step.Traffic, m.release().Wanted) && m.status.Policy.RequiringHook(gate) != "" && !slices.Contains(step.Gates, gate) {
		return append([]flagger.HookType{gate}, step.Gates...)
	}
	return step.Gates
}

func (m *machine) pausedOrHeld() *waiting {
	if m.release().Paused {
		return paused
	}
	return m.heldByPolicy()
}

func (m *machine) takeStep(plan Plan, number int32) *waiting {
	stop := m.stepWithGroup()
	if stop == nil {
		m.beginStep(plan, number)
	}
	return stop
}

// preRollout calls the hooks that test a canary before it has traffic. A failure counts as a failed check.
func (m *machine) preRollout() *waiting {
	r := m.release()
	// The hooks call the canary through proxies too.
	if b := m.endpointsPending(); b != nil {
		return b.waiting()
	}
	stop := say("Waiting for the pre-rollout webhooks to pass.")
	if r.PreRolloutFailure != "" && m.status.FailedChecks > 0 {
		stop = say("Waiting for the pre-rollout webhooks to pass, after failed check %d of %d: %s.", m.status.FailedChecks, m.threshold(), r.PreRolloutFailure)
	}
	if r.DueAt != nil && !m.reached(r.DueAt.Time) {
		return stop
	}
	switch answer := m.callHooks(flagger.HookPreRollout, m.round()); {
	case answer == nil:
		return stop
	case answer.Decider == nil:
		r.Opened, r.DueAt, r.PreRolloutFailure = append(r.Opened, openedPreRollout), nil, ""
	default:
		r.PreRolloutFailure = flagger.Clip(answer.Decider.String())
		m.scheduleRound()
		m.countFailure(answer.Decider.String())
	}
	return nil
}

// leaveStep takes a step that has passed through its gates, to the next step or to promotion.
func (m *machine) leaveStep(plan Plan) *waiting {
	r := m.release()
	if stop := m.pausedOrHeld(); stop != nil {
		return stop
	}
	next, more := plan.After(r.Step, r.Wanted)
	if step, _ := plan.step(r.Step); step.Approval && !slices.Contains(r.Opened, flagger.GateApproval) {
		if m.stopAt(flagger.GateApproval, "") {
			m.warn(ReasonApprovalNeeded, "Step %d of %d has passed, and %s waits for a person to promote it.", r.Step, r.Steps, Name(r.Candidate))
		}
		return say("Waiting for a person to promote.")
	}

	gates := plan.Gates
	if more {
		gates = m.gatesBefore(plan, next)
	}
	if stop := m.passGates(&r.Opened, gates...); stop != nil {
		return stop
	}
	if more {
		return m.takeStep(plan, next)
	}
	if stop := m.promoteWithGroup(); stop != nil {
		return stop
	}

	// There is no way back from here but an undo, so the rollback hooks get a last word.
	answer := m.callHooks(flagger.HookRollback, "last")
	if answer == nil {
		return say("Waiting for the rollback webhooks to answer.")
	}
	if !m.obeyRollbackHook(answer) {
		m.promote()
	}
	return nil
}

func (m *machine) beginStep(plan Plan, number int32) {
	r := m.release()
	m.recordStep(plan, number)
	r.Step, r.Wanted = number, *plan.Steps[number-1].Traffic.DeepCopy()
	r.EndsAt, r.Served, r.Opened = nil, false, nil
	if r.JudgedSince == nil {
		r.JudgedSince = m.stamp()
	}
	if !m.traffic().ReachesCanary() {
		r.DueAt = nil // rounds keep their pace only where there is traffic to judge meanwhile
	}
	if m.status.Group != nil {
		m.status.Group.Ready = false
	}
	if plan.Strategy != Weighted {
		m.status.Iterations = number
	}
	m.resetClock()
}

func (m *machine) promoteUnjudged() *waiting {
	if stop := m.pausedOrHeld(); stop != nil {
		return stop
	}
	if stop := m.promoteWithGroup(); stop != nil {
		return stop
	}
	m.promote()
	return nil
}
