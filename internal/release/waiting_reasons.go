package release

import flagger "serin.dev/serin/api/flagger/v1beta1"

// WaitingReason says in one word what a release waits for. It is a label of a metric, by which
// the chart's alert rules tell a release that is stuck from one that waits on purpose.
type WaitingReason string

// A release waits for these on purpose. Each is listed in charts/serin/templates/prometheus-rule.yaml.
const (
	WaitingStep      WaitingReason = "Step"
	WaitingApproval  WaitingReason = "Approval"
	WaitingGate      WaitingReason = "Gate"
	WaitingPaused    WaitingReason = "Paused"
	WaitingSuspended WaitingReason = "Suspended"
	WaitingTurn      WaitingReason = "Turn"
	// WaitingFrozen is for a closed window too.
	WaitingFrozen WaitingReason = "Frozen"
	// WaitingGroup is on purpose, as a member that is stuck says so itself.
	WaitingGroup WaitingReason = "Group"
)

// These waits should end soon.
const (
	WaitingBlocked     WaitingReason = "Blocked"
	WaitingReadiness   WaitingReason = "Readiness"
	WaitingChecks      WaitingReason = "Checks"
	WaitingPromotion   WaitingReason = "Promotion"
	WaitingWindingDown WaitingReason = "WindingDown"
)

// waitingReason is empty if there is no release, and no revision that waits for one.
func (m *machine) waitingReason() WaitingReason {
	s, r := m.status, m.release()
	pending := r == nil && s.Phase == flagger.PhaseWaiting && s.Condition(flagger.ConditionRejectedElsewhere) == nil
	switch {
	case r == nil && !pending:
		return ""
	case r != nil && r.Outcome != "":
		return WaitingWindingDown
	case m.standsStill():
		return WaitingSuspended
	case r != nil && r.Paused, m.Target.Paused, m.Primary.Paused:
		return WaitingPaused
	case m.Obstacle != "":
		return WaitingBlocked
	case s.Hold != nil:
		return waitingFor(s.Hold.Reason)
	case s.Gate != nil && s.Gate.Hook == "":
		return WaitingApproval
	case s.Gate != nil:
		return WaitingGate
	case pending && m.wantsTurn && m.Peers.Turn == TurnAwaited:
		return WaitingTurn
	case pending:
		return WaitingBlocked
	case r.Promotion != "" || r.Undo != nil:
		return WaitingPromotion
	case s.Wait != nil:
		return WaitingReadiness
	case r.EndsAt != nil && m.now.Before(r.EndsAt.Time):
		return WaitingStep
	default:
		return WaitingChecks
	}
}

func waitingFor(hold flagger.HoldReason) WaitingReason {
	switch hold {
	case flagger.HoldFrozen, flagger.HoldWindowClosed:
		return WaitingFrozen
	case flagger.HoldGroup:
		return WaitingGroup
	default:
		return WaitingBlocked
	}
}
