package release

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// initializing adopts an app: it copies the target to a primary, moves traffic there, and
// only then scales the target down. Whatever goes wrong, the target keeps serving.
func (m *machine) initializing() *waiting {
	if m.InPlace && !LeftByFlagger(m.status) {
		return m.adoptingInPlace()
	}
	if LeftByFlagger(m.status) && m.Obstacle != "" {
		// Flagger's status is the only record of its release, and stays until it can be taken over.
		m.scope = WriteNothing
		return obstacle(m.Obstacle).waiting()
	}
	m.status.Phase = flagger.PhaseInitializing
	if m.status.Route == nil {
		if stop := m.raisePrimary(); stop != nil {
			return stop
		}
		m.resetClock()
		m.reroute(flagger.RouteStatus{ApexOnTarget: m.AdoptInStages})
	}

	if b := m.routeBlocker(); b != nil {
		return m.waitAndWarn(b)
	}
	if m.status.Route.ApexOnTarget {
		if !m.settled() {
			return say("Waiting for the route to reach the proxies.")
		}
		m.reroute(flagger.RouteStatus{})
		return nil
	}
	if m.parkTarget = m.drained() && !m.Target.parked(); m.parkTarget || !m.drained() {
		return say("Waiting for the last requests to %s to finish.", m.spec.TargetRef.Name)
	}
	return m.finishAdoption()
}

func (m *machine) finishAdoption() *waiting {
	if stop := m.awaitVerdicts(); stop != nil {
		return stop
	}

	m.enter(flagger.PhaseInitialized)
	m.forgetVerdicts()
	if m.status.Rejected != "" {
		m.status.Phase = flagger.PhaseFailed
	}
	m.status.LastPromotedSpec = m.status.Stable.ID
	m.status.LastAppliedSpec = m.status.Stable.ID
	m.inform(ReasonInitialized, "Adopted %s: %s serves all traffic with %s.",
		m.spec.TargetRef.Name, m.spec.PrimaryName(), Name(*m.status.Stable))
	return nil
}

// raisePrimary returns nil once there is a primary that can take the app's traffic.
func (m *machine) raisePrimary() *waiting {
	if m.Obstacle != "" {
		m.scope = WriteNothing
		return obstacle(m.Obstacle).waiting()
	}
	if stop := m.awaitRestore(); stop != nil {
		return stop
	}
	if m.Target.Paused && !m.Target.Rolled && (!m.Primary.Exists || m.status.Stable != nil && !m.status.Stable.Inherited) {
		// Its template is not what serves, and a person is holding it back.
		m.scope = WriteNothing
		return obstacle(m.targetPaused()).waiting()
	}
	m.chooseStable()

	stable := m.status.Stable
	if stable.Inherited && m.Target.Ready == 0 && m.stored(stable.ID) {
		// Nothing else is serving, and waiting would block the release that mends a sick primary.
		return nil
	}
	b := m.primaryShortOf(enough(m.status.PrimaryReplicas, m.spec.Analysis.PrimaryReadyThreshold))
	if b == nil && (!m.primaryRuns(stable.ID) || !m.stored(stable.ID)) {
		b = primaryBlocker(m.Primary, "the primary to run "+Name(*stable))
	}
	if b == nil && m.RoutePending != "" {
		b = &blocker{what: "the Services to be in place: " + m.RoutePending}
	}
	if b == nil {
		b = m.endpointsPending()
	}
	if b != nil {
		return m.waitAndWarn(b)
	}
	return nil
}

// chooseStable takes a primary that is already there as it is. Otherwise the target is what
// serves, so until traffic moves the primary follows it, in template and in size.
func (m *machine) chooseStable() {
	s := m.status
	if m.Primary.Exists && (s.Stable == nil || s.Stable.Inherited && !m.stored(s.Stable.ID) && s.Stable.ID != m.Primary.Revision.ID) {
		s.Stable = m.Primary.Revision.DeepCopy()
		s.Stable.Inherited = true
	}
	if s.Stable != nil && s.Stable.Inherited && (m.Primary.Exists || m.stored(s.Stable.ID) || s.Stable.ID == m.exact.ID) {
		return
	}
	if s.Stable != nil && s.Stable.ID != m.Target.Revision.ID {
		m.resetClock()
	}
	s.Stable = m.Target.Revision.DeepCopy()
	s.TrackedConfigs = m.Configs
	s.PrimaryReplicas = max(m.Target.Replicas, 1)
}
