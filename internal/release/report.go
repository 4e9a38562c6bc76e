package release

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// report fills in the parts of status that only restate the rest.
func (m *machine) report(stop *waiting, want Want) {
	s := m.status
	s.Message = stop.sentence + m.runningJobs()
	s.ObservedGeneration = m.generation
	if !m.onTheClock {
		s.Wait = nil
	}
	if !m.announcing {
		s.ReadySince = nil
	}

	if s.Clearance != nil && grantsNothing(s.Clearance) {
		s.Clearance = nil
	}
	if !m.Unread {
		m.reportWorkloads(want)
	}

	if s.Route != nil {
		s.CanaryWeight = s.Route.Weight
		if len(s.Route.Match) > 0 && s.Route.Weight == everything.Weight {
			s.CanaryWeight = 0
		}
		if pods := m.Target.Ready + m.Primary.Ready; m.SplitsByPods && s.Route.Weight%100 > 0 && pods > 0 {
			s.CanaryWeight = (100*m.Target.Ready + pods/2) / pods
		}
	}

	if s.Phase != "" {
		m.restate(flagger.ConditionPromoted, promoted(s.Phase))
	}
	m.reportDatacenter()
	m.reportPeerRejection()
	m.reportHealth()
}

func (m *machine) reportWorkloads(want Want) {
	s := m.status
	if s.Target != nil && (!m.pushed() || m.step() > 0) {
		s.Target.PushedAt = nil
	}
	m.reportConfigs()

	s.Pending = nil
	if s.Phase == flagger.PhaseWaiting && m.pushed() {
		s.Pending = m.Target.Revision.DeepCopy()
	}

	s.Autoscalers = nil
	if want.Primary.Floor > 0 || want.Target.Floor > 0 || m.AutoscalersRaised {
		s.Autoscalers = m.Autoscalers
	}
}

// reportPeerRejection tells clients that waiting is in vain, and that a retry makes sense.
func (m *machine) reportPeerRejection() {
	const kind = flagger.ConditionRejectedElsewhere
	s := m.status
	if retried := s.Clearance != nil && s.Clearance.RetriedBy != ""; s.Pending == nil || m.Peers.Rejection == "" || retried {
		s.RemoveCondition(kind)
		return
	}
	s.SetCondition(flagger.Condition{Type: kind, Status: metav1.ConditionTrue, Reason: string(kind), Message: m.Peers.Rejection + "."}, m.now)
}

func (m *machine) restate(kind flagger.ConditionType, status metav1.ConditionStatus) {
	reason := cmp.Or(m.status.Phase, flagger.PhaseInitializing)
	m.status.SetCondition(flagger.Condition{Type: kind, Status: status, Reason: string(reason), Message: m.status.Message}, m.now)
}

// reportHealth keeps kstatus's conditions, of which Reconciling and Stalled are present only while true.
func (m *machine) reportHealth() {
	s := m.status
	stalled := !m.underWay() && (m.Obstacle != "" || s.Rejected != "")
	// The phase stays Failed when the target goes back to the stable revision, though all is as asked.
	ready := !stalled && m.release() == nil && promoted(s.Phase) != metav1.ConditionUnknown && s.Stable != nil && !m.pushed()
	for _, c := range []struct {
		kind           flagger.ConditionType
		present, holds bool
	}{
		{flagger.ConditionReady, true, ready},
		{flagger.ConditionReconciling, !ready && !stalled, true},
		{flagger.ConditionStalled, stalled, true},
	} {
		switch {
		case !m.spec.HealthConditions || !c.present:
			s.RemoveCondition(c.kind)
		case c.holds:
			m.restate(c.kind, metav1.ConditionTrue)
		default:
			m.restate(c.kind, metav1.ConditionFalse)
		}
	}
}

func promoted(phase flagger.Phase) metav1.ConditionStatus {
	switch phase {
	case flagger.PhaseInitialized, flagger.PhaseSucceeded:
		return metav1.ConditionTrue
	case flagger.PhaseFailed:
		return metav1.ConditionFalse
	default:
		return metav1.ConditionUnknown
	}
}
