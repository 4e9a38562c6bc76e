package release

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// passGates asks the gates in order, and notes each that opens. It returns nil once all have.
func (m *machine) passGates(opened *[]flagger.GateKind, kinds ...flagger.HookType) *waiting {
	for _, kind := range kinds {
		if slices.Contains(*opened, flagger.GateKind(kind)) || len(m.spec.Analysis.Hooks(kind)) == 0 {
			continue
		}
		occasion := fmt.Sprint(m.step())
		answer := m.callHooks(kind, occasion)
		if answer != nil && answer.Decider == nil {
			*opened = append(*opened, flagger.GateKind(kind))
			m.leaveGate()
			continue
		}
		if answer != nil {
			m.askAgain(kind, occasion, answer)
			m.stopAtHook(answer.Decider)
		}
		if gate := m.status.Gate; gate != nil && gate.Kind == flagger.GateKind(kind) {
			return say("Waiting for the %s webhook %s to agree, or for a person to promote.", kind, gate.Hook)
		}
		return say("Waiting for the %s webhooks to answer.", kind)
	}
	m.leaveGate()
	return nil
}

func (m *machine) stopAtHook(closed *Decider) {
	hook := closed.Hook
	if m.stopAt(flagger.GateKind(hook.Type), hook.Name) {
		m.notices = append(m.notices, Notice{
			Reason: ReasonGateClosed, Warning: true, Muted: hook.MuteAlert,
			Message: fmt.Sprintf("Holding %s, as %s.", Name(m.Target.Revision), closed),
		})
	}
	gate := m.status.Gate
	gate.Deadline = nil
	if patience := hook.Deadline.Or(0); patience > 0 {
		gate.Deadline = &metav1.MicroTime{Time: gate.Since.Add(patience)}
	}
}

// stopAt records a closed gate, and reports whether that is news.
func (m *machine) stopAt(kind flagger.GateKind, hook string) bool {
	if kind == flagger.GateKind(flagger.HookConfirmPromotion) {
		m.status.Phase = flagger.PhaseWaitingPromotion
	}
	if gate := m.status.Gate; gate != nil && gate.Kind == kind {
		gate.Hook = hook // hooks that refuse in turn keep one gate closed, and its clock runs on
		return false
	}
	m.status.Gate = &flagger.Gate{Kind: kind, Hook: hook, Revision: m.revisionAtHand(), Since: *m.stamp()}
	return true
}

func (m *machine) leaveGate() {
	m.status.Gate = nil
	if m.status.Phase == flagger.PhaseWaitingPromotion {
		m.status.Phase = flagger.PhaseProgressing
	}
}

// rollbackHookFired rolls the revision at hand back if a gate has stayed closed past its deadline, or a
// rollback hook asks for it.
func (m *machine) rollbackHookFired() bool {
	if gate := m.status.Gate; gate != nil && gate.Deadline != nil && m.reached(gate.Deadline.Time) {
		m.reject(ReasonGateDeadline, fmt.Sprintf("the %s webhook %s did not agree within %s", gate.Kind, gate.Hook, gate.Deadline.Sub(gate.Since.Time)))
		return true
	}
	answer := m.callHooks(flagger.HookRollback, "watch")
	if answer != nil && answer.Decider == nil {
		m.askAgain(flagger.HookRollback, "watch", answer)
	}
	return m.obeyRollbackHook(answer)
}

func (m *machine) obeyRollbackHook(answer *Answer) bool {
	if answer == nil || answer.Decider == nil {
		return false
	}
	m.reject(ReasonRollbackHook, fmt.Sprintf("the rollback webhook %s asked for it", answer.Decider.Hook.Name))
	return true
}

// reportEnds calls the post-rollout hooks of each ended release, once its canary is retired.
func (m *machine) reportEnds() {
	m.status.Unreported = slices.DeleteFunc(m.status.Unreported, func(number int64) bool {
		at := slices.IndexFunc(m.status.History, func(r flagger.ReleaseRecord) bool { return r.Number == number })
		if at < 0 {
			return true
		}
		if m.release() != nil && m.release().Number == number {
			return false
		}
		const kind = flagger.HookPostRollout
		q := Question{Topic: Topic(kind), Key: fmt.Sprint(number), Hooks: m.spec.Analysis.Hooks(kind), About: aboutEnd(m.status.History[at])}
		answer := m.askHooks(q, number, "")
		if answer != nil && answer.Decider != nil {
			m.warn(ReasonHookFailed, "After release %d, %s.", number, answer.Decider)
		}
		return answer != nil
	})
}
