package release

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// A release in place takes the same steps as any other. Only coming and going differ, as no app has to be moved.

// adoptingInPlace marks the target, and takes the revision that it runs as the stable one.
func (m *machine) adoptingInPlace() *waiting {
	m.status.Phase = flagger.PhaseInitializing
	if m.status.Route == nil {
		if stop := m.markTarget(); stop != nil {
			return stop
		}
		m.resetClock()
		if m.writesRoute() {
			m.reroute(flagger.RouteStatus{ApexOnTarget: m.AdoptInStages})
		} else {
			m.reroute(flagger.RouteStatus{Since: m.stamp()}) // it is the one that the app has
		}
	}
	if m.writesRoute() {
		if b := m.routeBlocker(); b != nil {
			return m.waitAndWarn(b)
		}
		if !m.settled() {
			return say("Waiting for the route to reach the proxies.")
		}
		if m.status.Route.ApexOnTarget {
			m.reroute(flagger.RouteStatus{})
			return nil
		}
	}
	return m.finishAdoption()
}

// scaledToZero is true of a target whose owner wants it to have no pods. Serin never scales one up.
func (m *machine) scaledToZero() bool {
	return m.InPlace && m.Primary.Exists && m.Primary.Replicas == 0
}

// writesRoute reports whether adopting the app and leaving it move its traffic from one Service to another.
func (m *machine) writesRoute() bool {
	return m.ShiftsTraffic && !m.SplitsByPods && !m.status.UserRoutes
}

// markTarget returns nil once pushes are held, and the stable revision is stored.
func (m *machine) markTarget() *waiting {
	s := m.status
	if m.Obstacle != "" {
		m.scope = WriteNothing
		return obstacle(m.Obstacle).waiting()
	}
	// A target that comes back from a backup or from git may run nothing, or a rejected revision.
	running := m.Primary.Revision
	remembered := s.Stable != nil && (running.ID == "" || running.ID == s.Rejected)
	if remembered && !m.stored(s.Stable.ID) {
		if b := (&blocker{what: "the stable revision's snapshot to be restored"}); !m.overdue(b) {
			m.scope = WriteNothing
			return b.waiting()
		}
		remembered = false
	}
	switch {
	case remembered:
		s.Stable.Inherited = false
	case running.ID != "":
		s.Stable = running.DeepCopy()
	default:
		s.Stable = m.Target.Revision.DeepCopy()
	}

	var b *blocker
	switch {
	case !m.Marked || !m.stored(s.Stable.ID):
		b = &blocker{what: m.spec.TargetRef.Name + " to be marked, and its revision stored"}
	case m.RoutePending != "":
		b = &blocker{what: "the Services to be in place: " + m.RoutePending}
	case m.writesRoute():
		b = m.endpointsPending()
	}
	if b != nil {
		return m.waitAndWarn(b)
	}
	return nil
}

// leavingInPlace removes the canary, and gives the target the stable revision if it was on its way to another.
func (m *machine) leavingInPlace() *waiting {
	s := m.status
	if s.Phase != flagger.PhaseTerminating {
		m.beginTermination()
	}
	if !m.spec.HandsBack() || m.TargetGone || s.Route == nil {
		return m.finish()
	}
	if stop := m.stopCanary(); stop != nil {
		return stop
	}
	if b := primaryBlocker(m.Primary, m.spec.TargetRef.Name+" to run "+Name(*s.Stable)); !m.primaryRuns(s.Stable.ID) && m.stored(s.Stable.ID) && !m.overdue(b) {
		return b.waiting()
	}
	switch {
	case !m.writesRoute():
		return m.finish()
	case s.Route.ApexOnTarget:
		return m.handBack()
	default:
		m.reroute(flagger.RouteStatus{ApexOnTarget: true})
		return nil
	}
}

// stopCanary returns nil once it has no traffic and no pods.
func (m *machine) stopCanary() *waiting {
	if b := m.withdraw(); b != nil {
		return m.waitAndWarn(&blocker{what: b.what + withoutHandBack})
	}
	if !m.Target.parked() {
		if stop := m.awaitRoute(m.drained, "canary"); stop != nil {
			return stop
		}
	}
	if m.parkTarget = true; m.Partitioned && m.status.Partition != nil {
		return m.waitAndWarn(podsBlocker(ReasonPrimaryNotReady, m.Primary, "the canary's pods to be replaced"))
	}
	if !m.Target.Empty() {
		return m.waitAndWarn(&blocker{what: "the canary's pods to stop" + withoutHandBack})
	}
	return nil
}
