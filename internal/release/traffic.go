package release

import (
	"fmt"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

var (
	nothing    = flagger.Traffic{}
	everything = flagger.Traffic{Weight: 100}
)

// share is the percentage of all requests that traffic is known to take from the primary.
func share(t flagger.Traffic) int32 {
	if len(t.Match) > 0 {
		return 0
	}
	return t.Weight
}

// Describe says what traffic the canary gets, as in "the canary gets ...".
func Describe(t flagger.Traffic) string {
	switch {
	case len(t.Match) > 0 && t.Weight == 100:
		return "the matching requests"
	case len(t.Match) > 0:
		return fmt.Sprintf("%d%% of the matching requests", t.Weight)
	case t.Weight > 0:
		return fmt.Sprintf("%d%% of traffic", t.Weight)
	case t.Mirror > 0:
		return fmt.Sprintf("a copy of %d%% of traffic", t.Mirror)
	default:
		return "no traffic"
	}
}

// describeShare says what the canary really gets, which whole pods can only bring near the weight.
func (m *machine) describeShare() string {
	t, pods := m.traffic(), m.Target.Ready+m.Primary.Ready
	switch {
	case m.Worker:
		return fmt.Sprintf("the work that %d in %d pods take, for a weight of %d%%", m.Target.Ready, pods, t.Weight)
	case m.SplitsByPods && t.Weight%100 > 0:
		return fmt.Sprintf("the traffic of %d in %d pods, for a weight of %d%%", m.Target.Ready, pods, t.Weight)
	default:
		return Describe(t)
	}
}

func (m *machine) traffic() flagger.Traffic { return m.status.Route.Traffic }

// noteRoute starts the route's clock once it is seen in effect, and stops it when somebody
// has changed the route behind Serin's back: a drain then begins again. At rest nothing is
// being timed, and a suspended Canary's route is the user's to edit.
func (m *machine) noteRoute() {
	route := m.status.Route
	if route == nil {
		return
	}
	underWay := m.release() != nil || m.status.Phase == flagger.PhaseInitializing
	switch {
	case m.RoutePending == "" && route.Since == nil:
		route.Since = m.stamp()
	case m.RoutePending != "" && (m.deleting || underWay && !m.standsStill()):
		route.Since = nil
	}
}

// shift asks for other traffic.
func (m *machine) shift(to flagger.Traffic) {
	if sameTraffic(m.traffic(), to) {
		return
	}
	m.reroute(flagger.RouteStatus{Traffic: *to.DeepCopy()})
	m.setCookies(to)
	if r := m.release(); r != nil && to.ReachesCanary() {
		r.Size.Peak = max(r.Size.Peak, m.canarySize(to))
	}
}

// reroute asks for another route. What was observed of the old one no longer applies.
func (m *machine) reroute(to flagger.RouteStatus) {
	m.status.Route = &to
	m.RoutePending, m.announcing = "", false
}

func (m *machine) routeBlocker() *blocker {
	if m.status.Route.Since != nil && m.RoutePending == "" {
		return nil
	}
	what := "the route to take effect"
	if m.RoutePending != "" {
		what += ": " + m.RoutePending
	}
	return &blocker{reason: ReasonRouteNotInEffect, what: what}
}

// drained reports whether the route has been in effect for as long as requests that took the
// previous one can last.
func (m *machine) drained() bool {
	since := m.status.Route.Since
	return since != nil && (m.Worker || m.reached(since.Add(m.settings.DrainDelay)))
}

// endpointsPending holds a side's first traffic back for a moment after its pods are ready. Proxies
// hear of pods and of routes by different paths, and a route that arrives first leads nowhere.
func (m *machine) endpointsPending() *blocker {
	m.announcing = true
	if m.status.ReadySince == nil {
		m.status.ReadySince = m.stamp()
	}
	if m.reached(m.status.ReadySince.Add(m.settings.propagation())) {
		return nil
	}
	return &blocker{reason: ReasonRouteNotInEffect, what: "the proxies to learn of the new pods"}
}

// give shifts traffic to the canary, or says what it lacks for that.
func (m *machine) give(to flagger.Traffic) *blocker {
	if sameTraffic(m.traffic(), to) {
		return nil
	}
	b := firstBlocker(m.canaryBlocker(to), m.routeBlocker())
	if b == nil && !m.traffic().ReachesCanary() {
		b = m.endpointsPending()
	}
	if b == nil {
		m.shift(to)
	}
	return b
}

// settled reports whether the route has been in effect for long enough to have reached the proxies.
func (m *machine) settled() bool {
	since := m.status.Route.Since
	return since != nil && m.reached(since.Add(m.settings.propagation()))
}

// withdraw takes all traffic off the canary at once. It holds back only when the canary's
// pods are the only ones that can answer, or are about to be.
func (m *machine) withdraw() *blocker {
	if m.traffic().Weight > 0 && m.Target.Ready > 0 && !m.scaledToZero() {
		if m.Primary.Ready == 0 && !m.Peers.Failover {
			return primaryBlocker(m.Primary, "a ready primary pod to take traffic back")
		}
		if m.primaryAboutToStop() {
			return primaryBlocker(m.Primary, "the primary to recreate its pods before it takes traffic back")
		}
	}
	m.shift(nothing)
	return nil
}

// unfit reports whether the target is not the candidate, or cannot be judged or routed to.
func (m *machine) unfit() bool { return m.Unfit || !m.targetIsCandidate() }

// limitTraffic leaves the canary only the traffic that it can serve, and be judged by.
func (m *machine) limitTraffic() {
	if m.Target.Ready == 0 || m.unfit() {
		m.withdraw()
	} else if carried := m.carried(); carried < share(m.traffic()) && !m.primaryAboutToStop() {
		m.shift(flagger.Traffic{Weight: carried})
	}
}

// primaryAboutToStop reports a primary whose pods, however ready, are being recreated.
func (m *machine) primaryAboutToStop() bool {
	return m.Primary.Recreates && !m.primaryRuns(m.primaryRevision())
}

// standIn gives everything to a canary that is serving and passing, if the primary has no
// pod to answer with.
func (m *machine) standIn() {
	if m.mayStandIn() && m.canaryBlocker(everything) == nil {
		m.shift(everything)
	}
}

func (m *machine) mayStandIn() bool {
	return m.Primary.Ready == 0 && !m.scaledToZero() && !m.Peers.Failover && m.traffic().Weight > 0 && m.release().Passing && m.targetIsCandidate()
}

// emptyCanary takes traffic off the canary and waits until its pods can go.
func (m *machine) emptyCanary() *waiting {
	if b := m.withdraw(); b != nil {
		return m.waitAndWarn(b)
	}
	if b := m.routeBlocker(); b != nil {
		return m.waitAndWarn(b)
	}
	if !m.drained() {
		return say("Waiting for the canary's last requests to finish.")
	}
	return nil
}
