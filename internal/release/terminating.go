package release

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// withoutHandBack is the way out of every wait that only a person can end.
const withoutHandBack = " (set revertOnDeletion to false to delete without it)"

// terminating undoes the adoption, unless revertOnDeletion is false: the target gets the
// stable revision and the primary's size, then the traffic, and only then may the primary go.
func (m *machine) terminating() *waiting {
	s := m.status
	if m.cannotHandBackYet() {
		m.scope = WriteNothing
		return say("Waiting for this to be put right: %s%s.", m.Obstacle, withoutHandBack)
	}
	if m.InPlace {
		return m.leavingInPlace()
	}
	if s.Phase != flagger.PhaseTerminating && s.Phase != flagger.PhaseTerminated {
		m.beginTermination()
	}
	switch {
	case s.Phase == flagger.PhaseTerminated || !m.spec.HandsBack() || m.TargetGone || !m.primaryMayServe():
		return m.finish()
	case !m.Target.Exists:
		return m.waitAndWarn(obstacle(m.Obstacle + withoutHandBack))
	case s.Route != nil && s.Route.ApexOnTarget:
		return m.handBack()
	}

	if stop := m.vacateTarget(); stop != nil {
		return stop
	}
	if m.Target.Revision.ID != s.Stable.ID && !m.stored(s.Stable.ID) {
		return m.awaitSnapshot()
	}
	if stop := m.raiseTarget(); stop != nil {
		return stop
	}
	m.resetClock()
	m.reroute(flagger.RouteStatus{ApexOnTarget: true, HandedBack: m.Primary.Ready == 0})
	m.inform(ReasonHandedBack, "Handing traffic back to %s, which runs %s.", m.spec.TargetRef.Name, Name(*s.Stable))
	return nil
}

// handsBack reports whether a deleted Canary has a target to return the app to, and an app to return.
func (m *machine) handsBack() bool {
	return m.deleting && m.spec.HandsBack() && m.Target.Exists && !m.TargetGone && m.primaryMayServe() && m.status.Phase != flagger.PhaseTerminated
}

// guardsDeletion reports whether deleting the Canary now would call for a hand-back.
func (m *machine) guardsDeletion() bool {
	return (m.spec.HandsBack() || m.InPlace || m.status.UserRoutes) && !m.finished && (m.status.Stable != nil || LeftByFlagger(m.status))
}

// cannotHandBackYet is true while an obstacle keeps Flagger's primary from being taken over. Letting go
// would remove that primary and leave the target parked. Until a spec is accepted, the primary is not read.
func (m *machine) cannotHandBackYet() bool {
	mayServe := !m.TargetGone && (m.Primary.Exists || m.status.AcceptedSpec == nil)
	return LeftByFlagger(m.status) && m.spec.HandsBack() && m.Obstacle != "" && mayServe
}

// primaryMayServe is true once Serin has written a route, and of a primary that was there before the Canary.
func (m *machine) primaryMayServe() bool {
	s := m.status
	return s.Route != nil || s.Stable != nil && s.Stable.Inherited && m.Primary.Exists && !m.SidesAreRevisions
}

func (m *machine) beginTermination() {
	if r := UnderWay(m.status); r != nil {
		if r.Promotion == flagger.PromotionRolled {
			m.commit()
		} else {
			m.end(flagger.OutcomeCancelled, ReasonCanaryDeleted, "Cancelled %s: the Canary is being deleted.", Name(r.Candidate))
		}
	}
	// An adoption passes through this route too, and its target may be parked or have moved on.
	if r := m.status.Route; r != nil && r.ApexOnTarget && !m.targetCanServe() && (m.Primary.Ready > 0 || m.Target.Ready == 0) {
		m.reroute(flagger.RouteStatus{})
	}
	m.status.Release, m.status.Gate = nil, nil
	m.enter(flagger.PhaseTerminating)
}

// vacateTarget returns nil once no request can reach pods that the stable revision is to replace.
func (m *machine) vacateTarget() *waiting {
	if m.status.Route == nil || m.Primary.Ready == 0 {
		return nil
	}
	if b := m.withdraw(); b != nil {
		return m.waitAndWarn(b)
	}
	if m.Target.Pods == 0 && m.RouteWritten || m.Target.Revision.ID == m.status.Stable.ID {
		return nil
	}
	return m.awaitRoute(m.drained, "canary")
}

// awaitSnapshot gives the primary time to be snapshotted. Without a snapshot the target cannot be
// given the stable revision, so the phase Terminated leaves the primary serving.
func (m *machine) awaitSnapshot() *waiting {
	if b := (&blocker{what: "the primary's snapshot to be stored"}); m.Primary.Exists && !m.overdue(b) {
		return b.waiting()
	}
	m.warn(ReasonNotHandedBack, "The snapshot of %s is gone, so %s and %s are left as they are.",
		Name(*m.status.Stable), m.spec.TargetRef.Name, m.spec.PrimaryName())
	m.enter(flagger.PhaseTerminated)
	return nil
}

// raiseTarget returns nil once the target can take the app's traffic with the stable revision.
func (m *machine) raiseTarget() *waiting {
	name := m.spec.TargetRef.Name
	if m.Target.Paused && !m.targetCanServe() {
		// A paused Deployment scales the template that it last rolled out, which may be a rejected one.
		return m.waitAndWarn(&blocker{what: "the paused rollout of " + name + " to be resumed" + withoutHandBack})
	}
	m.returnTarget = true
	if m.targetCanServe() {
		return nil
	}
	return m.waitAndWarn(podsBlocker(ReasonCanaryNotReady, m.Target, name+" to run "+Name(*m.status.Stable)+withoutHandBack))
}

func (m *machine) targetCanServe() bool {
	needed := enough(m.Target.atMostItsSize(m.status.PrimaryReplicas), m.spec.Analysis.CanaryReadyThreshold)
	return m.Target.Revision.ID == m.status.Stable.ID && m.Target.Rolled && m.Target.Ready >= needed
}

// handBack moves the route to the apex Service, once that leads to the target.
func (m *machine) handBack() *waiting {
	if m.status.Route.HandedBack {
		if stop := m.awaitRoute(m.drained, "primary"); stop != nil {
			return stop
		}
		return m.finish()
	}
	if stop := m.awaitRoute(m.settled, "primary"); stop != nil {
		return stop
	}
	m.resetClock()
	m.reroute(flagger.RouteStatus{ApexOnTarget: true, HandedBack: true})
	return nil
}

// awaitRoute returns nil once the route has been in effect for long enough. A gateway that never
// answers must not keep a Canary for ever, so the deadline ends that wait, and no other. It runs
// only while the route is written, so that the gateway gets all of it.
func (m *machine) awaitRoute(longEnough func() bool, leaving string) *waiting {
	b := m.routeBlocker()
	gatewaySilent := m.RouteWritten && m.RoutePending != ""
	switch {
	case b == nil && longEnough(), gatewaySilent && m.overdue(b):
		return nil
	case b == nil:
		return say("Waiting for the %s's last requests to finish.", leaving)
	default:
		return b.waiting()
	}
}

func (m *machine) finish() *waiting {
	m.finished = true
	s := m.status
	switch {
	case !m.ChangingMode:
		return say("Waiting for the Canary to be removed.")
	case m.Vacated:
		m.scope = WriteNothing
		*s = flagger.CanaryStatus{
			Phase: flagger.PhaseInitializing, Conditions: s.Conditions, History: s.History, Failure: s.Failure, LastCommand: s.LastCommand,
		}
	}
	return say("The app is handed back, to be adopted in the new mode.")
}
