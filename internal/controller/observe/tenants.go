package observe

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/providers"
)

// reviewClaims refuses a route that would take another namespace's requests without its consent.
// What the route holds already it keeps: callers depend on it, and a latecomer must not be able
// to stop the releases of whoever was there first.
func (o *observation) reviewClaims(ctx context.Context, previous *flagger.CanarySpec, findings *flagger.Findings) error {
	if o.Canary.Status.Route == nil {
		previous = nil // it was accepted, but holds nothing yet
	}
	if err := o.reviewSourceOwner(ctx, previous, findings); err != nil {
		return err
	}
	changed := previous == nil || !flagger.SameRouting(previous, &o.Canary.Spec)
	if !changed && len(o.Canary.Spec.Service.Hosts) == 0 {
		return nil
	}
	object, claim := o.claimOf(&o.Canary.Spec)
	if object == nil {
		return nil
	}

	var fresh []router.Claim
	if changed {
		var err error
		if fresh, err = o.reviewNewClaims(ctx, object, claim, previous, findings); err != nil {
			return err
		}
	}
	for _, host := range claim.Hosts {
		switch objection, err := o.objectionTo(ctx, claim, host); {
		case err != nil:
			return err
		case objection == "":
		case slices.ContainsFunc(fresh, func(part router.Claim) bool { return slices.Contains(part.Hosts, host) }):
			findings.Refuse(router.Hosts.Path(), "%s", objection)
		default:
			findings.Warn(router.Hosts.Path(), "%s (kept only because the route has it already)", objection)
		}
	}
	return nil
}

// claimOf returns the object of a spec's route that asks for hosts, or nil.
func (o *observation) claimOf(spec *flagger.CanarySpec) (*unstructured.Unstructured, router.Claim) {
	r, known := providers.Lookup(spec.Provider)
	if !known || r.Describe().ClaimOf == nil {
		return nil, router.Claim{}
	}
	route := router.NewRoute(&flagger.Canary{ObjectMeta: o.Canary.ObjectMeta, Spec: *spec}, flagger.Traffic{})
	route.Options = o.Options.Router
	plan, _ := r.Render(route) // what cannot be rendered takes nothing
	for _, object := range plan.Objects {
		if claim := r.Describe().ClaimOf(object.Wanted); len(claim.Hosts) > 0 && len(claim.Entrances) > 0 {
			return object.Wanted, claim
		}
	}
	return nil, router.Claim{}
}

// reviewNewClaims holds against other namespaces' routes what neither the accepted spec nor the
// stored route has, and returns that. The stored one speaks for a Canary that Flagger or a backup left.
func (o *observation) reviewNewClaims(ctx context.Context, object *unstructured.Unstructured, claim router.Claim, previous *flagger.CanarySpec, findings *flagger.Findings) ([]router.Claim, error) {
	var accepted, held router.Claim
	if previous != nil {
		_, accepted = o.claimOf(previous)
	}
	r, ready, err := o.routerOf(ctx, &o.Canary.Spec)
	if err != nil || !ready {
		return claim.Beyond(accepted), err
	}
	stored, err := o.get(caches.Kind{GroupVersionKind: object.GroupVersionKind()}, object.GetName())
	if err != nil {
		return nil, err
	}
	claimOf := r.Describe().ClaimOf
	if stored != nil {
		held = claimOf(stored)
	}
	var fresh []router.Claim
	for _, part := range claim.Beyond(accepted) {
		fresh = append(fresh, part.Beyond(held)...)
	}

	kinds, err := o.rivalKinds(ctx, r, object)
	if err != nil {
		return nil, err
	}
	for _, part := range fresh {
		// The names of the namespace's own Services are its own, whoever else lists them.
		part.Hosts = slices.DeleteFunc(slices.Clone(part.Hosts), func(host string) bool {
			named, _ := part.InCluster(host)
			return named.Namespace == o.Canary.Namespace && !named.Doubtful
		})
		others, err := o.routesFor(ctx, kinds, part.Hosts)
		if err != nil {
			return nil, err
		}
		for _, other := range others {
			host, takes := part.TakesFrom(claimOf(other), other.GetNamespace())
			if !takes {
				continue
			}
			switch agreed, err := o.agrees(ctx, other.GetNamespace(), other); {
			case err != nil:
				return nil, err
			case !agreed:
				findings.Refuse(router.Hosts.Path(), "would take requests for %s from %s %s/%s; use another host, or at a gateway other paths, or %s",
					host, other.GetKind(), other.GetNamespace(), other.GetName(), o.askFor("that "+other.GetKind()))
				return fresh, nil
			}
		}
	}
	return fresh, nil
}

// rivalKinds are those whose objects may have a route's hosts. A controller of one namespace sees no rival.
func (o *observation) rivalKinds(ctx context.Context, r router.Router, ours *unstructured.Unstructured) ([]caches.Kind, error) {
	if o.from.Namespace != "" {
		return nil, nil
	}
	kinds := []caches.Kind{routeKind(r, ours.GroupVersionKind())}
	for _, rival := range r.Describe().RivalKinds {
		kind := routeKind(r, rival)
		if visible, err := o.tryKinds(ctx, kind); err != nil {
			return nil, err
		} else if visible {
			kinds = append(kinds, kind)
		}
	}
	return kinds, nil
}

// routesFor returns, in order, other namespaces' objects that answer for any of some hosts.
func (o *observation) routesFor(ctx context.Context, kinds []caches.Kind, hosts []string) ([]*unstructured.Unstructured, error) {
	patterns := sets.New[string]()
	for _, host := range hosts {
		patterns.Insert(router.HostPatterns(host)...)
	}
	byName := map[string]*unstructured.Unstructured{}
	for _, kind := range kinds {
		for pattern := range patterns {
			found, err := o.read.AllowStale().In(metav1.NamespaceAll).GetAll(ctx, kind, hostKey(pattern))
			if err != nil {
				return nil, err
			}
			for _, other := range found {
				if other.GetNamespace() != o.Canary.Namespace {
					byName[other.GetNamespace()+"/"+other.GetName()+"/"+kind.Kind] = other
				}
			}
		}
	}
	var others []*unstructured.Unstructured
	for _, name := range router.SortedNames(byName) {
		others = append(others, byName[name])
	}
	return others, nil
}

func hostKey(host string) string { return "host=" + host }

// objectionTo says what is wrong with a host that stands for another namespace's Services.
func (o *observation) objectionTo(ctx context.Context, claim router.Claim, host string) (string, error) {
	named, inCluster := claim.InCluster(host)
	switch {
	case !inCluster || named.Namespace == o.Canary.Namespace:
		return "", nil
	case named.Namespace == "":
		return fmt.Sprintf("has %s, which inside the mesh can stand for any namespace's Service; list the Services by name", host), nil
	}
	service, err := o.otherService(ctx, named.Namespace, named.Service)
	if err != nil || service == nil && named.Doubtful && named.Service != "" {
		return "", err
	}
	if named.Doubtful && named.Service == "" {
		if namespace, err := o.namespace(ctx, named.Namespace); namespace == nil {
			return "", err
		}
	}
	if agreed, err := o.agrees(ctx, named.Namespace, service); agreed || err != nil {
		return "", err
	}
	return fmt.Sprintf("has %s, whose requests belong to namespace %s; remove it, or %s", host, named.Namespace, o.askFor("that Service")), nil
}

// reviewSourceOwner guards a source in another namespace, whose copy would take its credentials along.
func (o *observation) reviewSourceOwner(ctx context.Context, previous *flagger.CanarySpec, findings *flagger.Findings) error {
	r, known := providers.Lookup(o.Canary.Spec.Provider)
	if !known || r.Describe().Source == nil || o.Options.OtherNamespaces != "" {
		return nil
	}
	setting, kind := r.Describe().Source.Setting, r.Describe().Source.Kind
	name, named := router.NewRoute(o.Canary, flagger.Traffic{}).Refs[setting]
	if !named || name.Namespace == o.Canary.Namespace {
		return nil
	}
	var source *unstructured.Unstructured
	_, ready, err := o.routerOf(ctx, &o.Canary.Spec)
	if ready {
		source, err = o.read.In(name.Namespace).Get(ctx, routeKind(r, kind), name.Name)
	}
	if err != nil {
		return err
	}
	if agreed, err := o.agrees(ctx, name.Namespace, source); agreed || err != nil {
		return err
	}

	objection := fmt.Sprintf("names %s %s, whose settings can hold that namespace's credentials; copy it into %s, or %s", kind.Kind, name, o.Canary.Namespace, o.askFor("it"))
	inUse := previous != nil && previous.Provider == o.Canary.Spec.Provider &&
		router.NewRoute(&flagger.Canary{ObjectMeta: metav1.ObjectMeta{Namespace: o.Canary.Namespace}, Spec: *previous}, flagger.Traffic{}).Refs[setting] == name
	if inUse || release.LeftByFlagger(&o.Canary.Status) {
		findings.Warn(setting.Path(), "%s (kept only because the route has it already)", objection)
	} else {
		findings.Refuse(setting.Path(), "%s", objection)
	}
	return nil
}
