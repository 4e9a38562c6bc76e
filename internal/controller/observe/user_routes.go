package observe

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/userroutes"
)

// observeUserRoutes finds the user's routes to the Service, for a Canary that describes none of its own.
func (o *observation) observeUserRoutes(ctx context.Context) error {
	spec, status := &o.Canary.Spec, &o.Canary.Status
	r, kinds := o.Routers[spec.Provider], userroutes.KindsOf(spec.Provider)
	if r == nil || len(kinds) == 0 {
		return nil
	}
	if router.DescribesRoute(r, spec) {
		status.UserRoutes = false
		return nil
	}
	for _, kind := range kinds {
		if err := o.findUserRoutes(ctx, routeKind(r, kind)); err != nil {
			return err
		}
	}
	// The choice is made once, at the adoption. A route of Serin's must not take the name of one that is only away for a moment.
	if status.Route == nil {
		namesake, err := o.get(caches.Kind{GroupVersionKind: kinds[0]}, spec.ServiceName())
		if err != nil {
			return err
		}
		canarys := namesake != nil && (o.Owns(namesake) || !fields.FirstContact(namesake) || slices.Contains(userroutes.Services(namesake), spec.PrimaryServiceName()))
		status.UserRoutes = userroutes.AreOnlyRoutes(spec.Provider) || len(o.UserRoutes) > 0 && !canarys
	}
	switch {
	case !status.UserRoutes:
	case len(o.UserRoutes) == 0:
		o.obstruct("RouteNotFound", "no %s in this namespace sends to Service %s; create one, or describe a route in spec.service", kinds[0].Kind, spec.ServiceName())
	default:
		if why := desired.UserRoutesObstacle(o.Canary, o.UserRoutes); why != "" {
			o.obstruct("RouteUnusable", "%s", why)
		}
	}
	return nil
}

func (o *observation) findUserRoutes(ctx context.Context, kind caches.Kind) error {
	if served, err := o.tryKinds(ctx, kind); !served {
		return err
	}
	for _, key := range []string{sendsToKey(o.Canary.Spec.ServiceName()), editedForKey(o.Canary.Name)} {
		found, err := o.read.AllowStale().GetAll(ctx, kind, key)
		if err != nil {
			return err
		}
		for _, route := range found {
			if !o.Owns(route) && !containsObject(o.UserRoutes, route) {
				o.UserRoutes = append(o.UserRoutes, route)
			}
		}
	}
	return nil
}

// reviewChangeOfRoutes refuses an edit that would leave a route weighted, or write over rules of the user's.
func (o *observation) reviewChangeOfRoutes(ctx context.Context, previous *flagger.CanarySpec, findings *flagger.Findings) error {
	spec, status, path := &o.Canary.Spec, &o.Canary.Status, field.NewPath("spec", "service")
	const anew = "change it back, or delete the Canary and create another"
	r, ready, err := o.routerOf(ctx, spec)
	switch {
	case !ready || status.Route == nil:
		return err
	case !status.UserRoutes:
		if userroutes.AreOnlyRoutes(spec.Provider) && !router.DescribesRoute(r, spec) {
			findings.Refuse(path, "no longer describes the route that Serin writes; %s", anew)
		}
	case movesRoute(previous, spec):
		findings.Refuse(field.NewPath("spec"), "names another provider or Service, while your own routes carry the traffic; %s", anew)
	case router.DescribesRoute(r, spec):
		findings.Refuse(path, "describes a route, while your own routes carry the traffic; set that in them, or delete the Canary and create another")
	}
	return nil
}
