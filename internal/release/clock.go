package release

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// noteClock mends the times in status after the clock was set back, or a leader with a faster
// one has gone. Else checks and deadlines would stand still until it had caught up.
func (m *machine) noteClock() {
	s := m.status
	past := []*metav1.MicroTime{s.ReadySince}
	if s.Wait != nil {
		past = append(past, &s.Wait.Since)
	}
	if s.Route != nil {
		past = append(past, s.Route.Since)
	}
	if s.Gate != nil {
		past = append(past, &s.Gate.Since)
	}
	if s.Group != nil {
		past = append(past, &s.Group.JoinedAt)
	}
	if s.Watch != nil {
		past = append(past, &s.Watch.PromotedAt, &s.Watch.LookedAt)
	}
	if r := s.Release; r != nil {
		past = append(past, r.JudgedSince, r.CheckedAt, r.UnsteadySince, r.HeldSince, r.WithdrawnSince)
		if s.Comparison != nil {
			past = append(past, &s.Comparison.LookedAt)
		}
		if r.DueAt != nil && r.DueAt.After(m.now.Add(m.interval())) {
			m.scheduleRound()
		}
	}
	for _, moment := range past {
		if moment != nil && moment.After(m.now) {
			moment.Time = m.now
		}
	}
}
