package observe

import (
	"cmp"
	"context"
	"errors"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/providers"
	"serin.dev/serin/internal/router/userroutes"
	"serin.dev/serin/internal/workload"
)

// routerOf returns a spec's router, and whether the kinds that it writes can be read.
func (o *observation) routerOf(ctx context.Context, spec *flagger.CanarySpec) (router.Router, bool, error) {
	r, known := providers.Lookup(spec.Provider)
	if !known {
		return nil, false, nil
	}
	ready, err := o.requireKinds(ctx, routeKinds(r)...)
	if ready {
		o.Routers[spec.Provider] = r
	}
	return r, ready, err
}

// observeRoutes tells whether the route that status calls for is in effect.
func (o *observation) observeRoutes(ctx context.Context) error {
	r, ready, err := o.routerOf(ctx, &o.Canary.Spec)
	if err != nil {
		return err
	}
	o.findRemovedKinds(ctx, r)
	site, unasked := o.observeConsul(ctx)
	unrelated := errors.Join(o.observeUserRoutes(ctx), o.findRelated(ctx))
	// The route is read whatever else fails, so that a rollback can still be written.
	routing, err := o.Routing()
	o.obstacles = append(o.obstacles, routing.Obstacles...)
	if _, unrenderable := errors.AsType[desired.RenderError](err); unrenderable {
		o.seen.Unfit = true // the route without a canary is the likeliest to render
	}
	if err = errors.Join(o.explained(err), unasked, unrelated, o.observeFormerRoutes(ctx)); err != nil {
		return err
	}
	o.CachedRouting = &routing
	// In place the apex Service keeps its pods, so only a router can need a first stage.
	o.seen.AdoptInStages = routing.ApexExists && (!o.Canary.Spec.InPlace() || r != nil && r.Describe().NamesBeforeMoving)

	// What is not Serin's to write, or no longer exists as a kind, must not keep a Canary from being deleted.
	if o.Canary.DeletionTimestamp == nil || !ready && r != nil && len(o.RemovedKinds) == 0 {
		o.seen.RoutePending = routing.Incomplete
	}
	o.seen.RoutePending = cmp.Or(o.seen.RoutePending, unwritten(routing))
	if o.seen.RouteWritten = o.seen.RoutePending == ""; o.seen.RouteWritten {
		o.seen.RoutePending = unaccepted(r, routing, &o.Canary.Spec)
	}
	if site != nil {
		site.observeRoute()
	}
	o.observeSharedLabel()

	var advice string
	if routing.Incomplete == "" && o.refusal == "" {
		advice = strings.Join(routing.Provider.Advice, " ")
	}
	o.Canary.Status.Flag(flagger.ConditionRouteWarning, "RouteIgnored", advice, o.now)
	return errors.Join(o.renderWanted(), o.readUnownedRoutes(), o.reviewAdoption(ctx, routing))
}

func unwritten(routing desired.Routing) string {
	for _, object := range routing.Due {
		switch name := object.Wanted.GetKind() + " " + object.Wanted.GetName(); {
		case object.Unwanted():
			return name + " is yet to be removed"
		case object.State != fields.InSync:
			return name + " is yet to be written"
		}
	}
	for _, object := range routing.Borrowed {
		if !object.InSync() {
			return object.Stored.GetKind() + " " + object.Stored.GetName() + " is yet to be written"
		}
	}
	return ""
}

func unaccepted(r router.Router, routing desired.Routing, spec *flagger.CanarySpec) string {
	for _, object := range routing.Due {
		if object.Wanted.GroupVersionKind() != workload.ServiceKind {
			if why := r.Pending(object.Stored); why != "" {
				return flagger.Clip(why)
			}
		}
	}
	for _, object := range routing.Borrowed {
		if object.Stored.GroupVersionKind() != workload.ServiceKind {
			split := userroutes.Split{Service: spec.ServiceName(), Canary: spec.CanaryServiceName()}
			if why := r.Pending(userroutes.WithoutOthersFaults(object.Stored, split)); why != "" {
				return flagger.Clip(why)
			}
		}
	}
	return ""
}

// findRemovedKinds asks only for a deleted Canary, as that takes a request.
func (o *observation) findRemovedKinds(ctx context.Context, r router.Router) {
	if o.Canary.DeletionTimestamp == nil || r == nil {
		return
	}
	for _, kind := range routeKinds(r) {
		if o.from.Cache.IsNotInstalled(ctx, kind) {
			o.RemovedKinds.Insert(kind.GroupVersionKind)
		}
	}
}

func (o *observation) findRelated(ctx context.Context) error {
	r := o.Routers[o.Canary.Spec.Provider]
	if r == nil || r.Describe().Related == nil {
		return nil
	}
	route, err := o.Route(o.Canary, flagger.RouteStatus{})
	if route == nil {
		return err
	}
	kinds, key := r.Describe().Related(*route)
	for _, kind := range kinds {
		found, err := o.read.AllowStale().In(metav1.NamespaceAll).GetAll(ctx, routeKind(r, kind), key)
		if err != nil {
			return err
		}
		o.Related = append(o.Related, found...)
	}
	o.RelatedUnread = false
	return nil
}

// renderWanted finds out whether the traffic that a step is waiting to get back could be routed.
func (o *observation) renderWanted() error {
	status := &o.Canary.Status
	if release.UnderWay(status) == nil || status.Route == nil || status.Route.ReachesCanary() {
		return nil
	}
	_, err := o.Render(o.Canary, flagger.RouteStatus{Traffic: status.Release.Wanted})
	if _, unrenderable := errors.AsType[desired.RenderError](err); unrenderable {
		o.seen.Unfit = true
		o.obstruct("RouteUnusable", "%v", err)
		return nil
	}
	return err
}

// readUnownedRoutes looks up what it takes to delete them. A route that is handed back may be rendered from less.
func (o *observation) readUnownedRoutes() error {
	if o.Canary.DeletionTimestamp == nil {
		return nil
	}
	for _, canary := range o.WithUnownedRoutes() {
		if _, err := o.Render(canary, flagger.RouteStatus{}); errors.Is(err, desired.ErrUnread) {
			return o.explained(err)
		}
	}
	return nil
}

func (o *observation) observeFormerRoutes(ctx context.Context) error {
	for _, former := range o.Canary.Status.FormerRoutes {
		then, err := flagger.ReadRouting(&former.Spec)
		if err != nil {
			return err
		}
		if r, known := providers.Lookup(then.Provider); known {
			if visible, err := o.tryKinds(ctx, routeKinds(r)...); err != nil {
				return err
			} else if visible {
				o.Routers[then.Provider] = r
			}
		}
		o.seen.RemovedRoutes = append(o.seen.RemovedRoutes, o.Removed(former))
	}
	return nil
}

// observeSharedLabel keeps a release that splits by replicas from being judged unless one selector can reach both sides.
func (o *observation) observeSharedLabel() {
	var wayOut string
	switch {
	case !o.Canary.Spec.SplitsByReplicas() || o.Canary.Spec.InPlace():
		return
	case o.LacksSharedLabel(o.Target):
		wayOut = "add it to the pod template"
	case o.LacksSharedLabel(o.Primary):
		wayOut = "the primary gets it with this revision, so promote that once with --full"
	default:
		return
	}
	missing := flagger.Findingf("LabelMissing", "service.splitByReplicas needs the pod label %s: %s on both sides; %s", workload.ServiceLabel, o.Canary.Spec.ServiceName(), wayOut)
	if r := release.UnderWay(&o.Canary.Status); r != nil && r.Promotion == "" && !r.Waived && !o.Canary.Spec.SkipAnalysis {
		o.obstacles = append(o.obstacles, missing) // the spec has changed under a running release
		return
	}
	o.warnings, o.seen.ChecksMissing = append(o.warnings, missing), missing.Message
}
