package release

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// want says what the two workloads should look like in the state that the decision ended in.
func (m *machine) want() Want {
	w := Want{
		Scope:   m.scope,
		Primary: Side{Revision: m.primaryRevision(), Replicas: m.primaryReplicas()},
		Target:  Side{Replicas: m.Target.Replicas},
		Renew:   m.renews(),

		StuckSince:   m.stuckSince(),
		HandBack:     m.handsBack(),
		RemoveRoutes: m.retireFormerRoutes(),
	}

	r := m.release()
	switch {
	case r != nil && !m.retiring():
		w.Primary.Floor = r.Size.Primary
	case m.status.Phase == flagger.PhaseInitializing && m.scope == WriteEverything, m.deleting && m.AutoscalersRaised:
		w.Primary.Floor = m.status.PrimaryReplicas
	}
	switch {
	case m.parkTarget, m.restsWithSparePods():
		w.Target.Replicas = min(m.Target.Replicas, m.keptPods())
	case m.returnTarget:
		w.Target.Revision, w.Target.Floor = m.status.Stable.ID, max(m.status.PrimaryReplicas, 1)
	case m.deleting && m.InPlace:
	case m.deleting:
		// Whichever side traffic is leaving or reaching keeps the pods that it has.
		w.Target.Floor = min(m.Target.Replicas, m.status.PrimaryReplicas)
	case r != nil:
		w.Target.Floor = m.canaryFloor()
	}
	if m.finished {
		w.Primary, w.Target = Side{Replicas: m.Primary.Replicas}, Side{Replicas: m.Target.Replicas}
	}
	w.Target.Replicas = max(w.Target.Replicas, w.Target.Floor)
	if m.SplitsByPods && !m.Partitioned && m.underWay() && !m.parkTarget && m.Target.AutoscalerMin == 0 && w.Target.Floor > 0 {
		w.Target.Replicas = w.Target.Floor // any more would take a larger share than the step's
	}
	resting := r == nil && !m.deleting && m.status.Route != nil && m.status.Phase != flagger.PhaseInitializing
	w.Target.Parked = m.parkTarget || resting

	// A restored status does not know what its backup had borrowed.
	mayHaveBorrowed := len(m.status.Autoscalers) > 0 || m.status.Stable != nil && m.status.Route == nil
	borrowing := m.AutoscalersRaised || m.Unread && mayHaveBorrowed || len(m.Autoscalers) > 0 && w.Primary.Floor+w.Target.Floor > 0
	w.Finalizer = borrowing || m.guardsDeletion() || m.UnownedRoutes && !m.deleting || m.ChangingMode
	w.Vacate = m.finished && m.ChangingMode && !m.Vacated
	w.Leave = m.deleting && !w.Finalizer
	w.Finalizer = w.Finalizer || m.staysForPeers(w.Leave)
	w.Turn = m.wantsTurn || r != nil && r.Undo == nil || m.status.Route != nil && m.traffic().ReachesCanary()
	return w
}

// restsWithSparePods reports a target whose pods, though they get no traffic, would still consume
// queues and run jobs with a revision that was rolled back, or are kept no longer. Whoever scaled
// it up may also have pointed a Service at it, so the route is put right first.
func (m *machine) restsWithSparePods() bool {
	id, s := m.Target.Revision.ID, m.status
	if s.Release != nil || m.deleting || s.Route == nil || m.RoutePending != "" {
		return false
	}
	if m.keptPods() > 0 && m.Target.AutoscalerMin > 0 {
		return false // the autoscaler would only scale it up again
	}
	rejected := s.Rejected != "" && id != "" && id != s.Stable.ID && !m.pushed()
	return (rejected || m.hasKeptPods() || m.InPlace) && m.hasSparePods() && m.drained()
}

// retiring reports whether the release has come to giving back what it borrowed.
func (m *machine) retiring() bool {
	return m.parkTarget && (m.release().Outcome != "" || m.status.Phase == flagger.PhaseFinalising)
}

// canaryFloor is the least that the canary may have: the pods for the traffic that it is to
// get, and those that it still has for the most that it ever got, which may be draining.
func (m *machine) canaryFloor() int32 {
	r := m.release()
	kept := min(m.Target.Replicas, r.Size.Peak)
	switch {
	case m.mayStandIn():
		return max(kept, m.canarySize(everything))
	case m.status.StalePods && r.Step == 0, r.Outcome != "", r.Undo != nil, r.Promotion == flagger.PromotionRolled, !m.Target.Exists:
		return kept
	default:
		return max(kept, m.canarySize(r.Wanted), m.canarySize(m.traffic()))
	}
}

// PrimaryRevision is the ID of the revision that a status wants the primary to run.
func PrimaryRevision(status *flagger.CanaryStatus) string {
	return (&machine{status: status}).primaryRevision()
}

// primaryRevision is the candidate from when it is promoted until that fails, and else the stable one.
func (m *machine) primaryRevision() string {
	if m.primaryTakesCandidate() {
		return m.release().Candidate.ID
	}
	if m.status.Stable == nil {
		return ""
	}
	return m.status.Stable.ID
}

func (m *machine) primaryTakesCandidate() bool {
	r := UnderWay(m.status)
	return r != nil && (r.Promotion == flagger.PromotionRolling || r.Promotion == flagger.PromotionRolled)
}

// primaryReplicas leaves the primary's size to people and autoscalers, but for three things:
// adoption, staying able to take everything back, and a size that comes with a promoted revision.
func (m *machine) primaryReplicas() int32 {
	size := m.status.PrimaryReplicas
	if !m.Primary.Exists {
		size = max(size, 1)
	}
	r := m.release()
	if m.Primary.Exists && m.Primary.Sizing != ByReplicas {
		return m.Primary.Replicas
	}
	if r == nil && m.Primary.AutoscalerMin > 0 {
		return max(size, m.Primary.Replicas) // shrinking it to the target's size would start a fight
	}
	if r == nil {
		return size
	}

	requested := r.Size.Requested
	if m.Primary.AutoscalerMin > 0 || !m.primaryTakesCandidate() || r.Undo != nil {
		requested = 0
	}
	switch {
	case !m.retiring():
		return max(size, r.Size.Primary, requested)
	case requested > 0:
		return requested
	default:
		return size
	}
}
