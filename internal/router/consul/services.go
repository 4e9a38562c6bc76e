package consul

import (
	"maps"

	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/services"
	"serin.dev/serin/internal/workload"
)

// registration has each pod registered by exactly one Service, as consul-k8s demands. The apex Service
// selects both sides, which Consul's subsets tell apart, and the other two register nothing.
func registration(route router.Route) router.Services {
	both := services.BothSides(route.Spec)
	s := router.Services{SideLabels: map[string]string{ignoreLabel: "true"}, Apex: router.ApexNow, ApexSelector: both}
	switch selectsBoth := maps.Equal(apexSelector(route), both); {
	case route.Stage == router.Untouched:
		// A pod that no Service registers does not start, and one that is registered gets calls at once.
		s.PodsWait = !selectsBoth || !route.Mesh.Joined
		if !selectsBoth && !route.Mesh.Joined {
			s.Apex = router.ApexNotYet
		}
	case route.Stage == router.HandingBack && route.HandedBack && (route.Mesh.Open || !route.Mesh.Answered && !selectsBoth && !selectsPrimary(route)):
		// The primary had to stay registered for as long as the entries excluded the target.
		s.Apex, s.ApexSelector = router.ApexAsUsual, nil
	case Isolated(route):
		s.ApexSelector = nil
	}
	return s
}

// Isolated reports whether the canary must lose its traffic without Consul's help, as when the
// primary datacenter is down. The apex Service then selects the primary alone, so consul-k8s fails
// the canary's checks, and its share fails over to the primary. That lasts until the entries have caught up.
func Isolated(route router.Route) bool {
	switch mesh := route.Mesh; {
	case route.Stage != router.Adopted || route.Traffic.ReachesCanary():
		return false
	case !mesh.Answered:
		return selectsPrimary(route) || mesh.Stuck && route.CanaryUsed
	default:
		return !mesh.CanaryExcluded && (mesh.Stuck || selectsPrimary(route))
	}
}

// MissesBothSides reports whether there is an apex Service that has yet to select both sides.
func MissesBothSides(route router.Route) bool {
	selector := apexSelector(route)
	return selector != nil && !maps.Equal(selector, services.BothSides(route.Spec))
}

func selectsPrimary(route router.Route) bool {
	selector := apexSelector(route)
	return selector != nil && maps.Equal(selector, route.PrimaryPods)
}

func apexSelector(route router.Route) (selector map[string]string) {
	if route.Stored == nil {
		return nil
	}
	if apex := route.Stored(workload.ServiceKind, route.Namespace, route.Apex); apex != nil {
		selector = services.SelectorOf(apex)
	}
	return selector
}
