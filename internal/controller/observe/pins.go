package observe

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/router/services"
	"serin.dev/serin/internal/workload"
)

// findServicesToPin finds the user's Services through which a canary would get traffic that no weight gives it.
func (o *observation) findServicesToPin(ctx context.Context) error {
	read := o.read.AllowStale() // or a rollback would wait for the Services of every adoption
	pinned, err := read.GetAll(ctx, serviceKind, editedForKey(o.Canary.Name))
	if o.UserServices = pinned; err != nil {
		return err
	}
	for _, pod := range o.canaryLabels() {
		for _, key := range slices.Sorted(maps.Keys(pod)) {
			found, err := read.GetAll(ctx, serviceKind, podLabelKey(key, pod[key]))
			if err != nil {
				return err
			}
			for _, service := range found {
				if err := o.considerPinning(ctx, service, pod); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// canaryLabels are those of the pods that the canary has, and of those that it would get next.
func (o *observation) canaryLabels() []map[string]string {
	var all []map[string]string
	if o.inPlace.Canary != nil {
		all = append(all, o.inPlace.Canary.Template.Labels())
	}
	if o.OfTarget != nil {
		all = append(all, o.OfTarget.Template.Labels())
	}
	return all
}

func (o *observation) considerPinning(ctx context.Context, service *unstructured.Unstructured, pod map[string]string) error {
	selector := services.SelectorOf(service)
	// A Service that names the canary's label is meant for its pods.
	if !services.Selects(selector, pod) || selector[workload.CanaryPodLabel] != "" || o.Owns(service) || containsObject(o.UserServices, service) {
		return nil
	}
	if o.keepsAllPods(service) {
		if service.GetName() == o.Canary.Spec.ServiceName() && o.Canary.Status.UserRoutes {
			o.warnings = append(o.warnings, flagger.Findingf("ServiceKeepsAllPods",
				"Service %s has to keep all pods, so the canary also gets a share of its traffic by their number; send your routes to a second Service, and name that in spec.service.name", service.GetName()))
		}
		return nil
	}
	other, err := o.otherWorkloadOf(ctx, selector)
	if other == "" {
		o.UserServices = append(o.UserServices, service)
		return err
	}
	// Pinned, it would lose that workload's pods.
	shared := flagger.Findingf("ServiceShared", "Service %s also selects the pods of %s, so it cannot be kept from sending requests to a canary; give it a selector of its own",
		service.GetName(), other)
	switch {
	case service.GetName() == o.Canary.Spec.ServiceName() && !slices.Contains(o.obstacles, shared):
		o.obstacles = append(o.obstacles, shared)
	case !slices.Contains(slices.Concat(o.obstacles, o.warnings), shared):
		o.warnings = append(o.warnings, shared)
	}
	return nil
}

// keepsAllPods reports a Service through which a StatefulSet's pods find each other.
func (o *observation) keepsAllPods(service *unstructured.Unstructured) bool {
	address, _, _ := unstructured.NestedString(service.Object, "spec", "clusterIP")
	return o.Canary.Spec.Partitioned() && o.Target != nil && (address == corev1.ClusterIPNone || service.GetName() == o.Target.Set.Service)
}

// otherWorkloadOf names a workload, besides the two sides, whose pods a selector selects.
func (o *observation) otherWorkloadOf(ctx context.Context, selector map[string]string) (string, error) {
	spec := &o.Canary.Spec
	for _, each := range []schema.GroupVersionKind{workload.DeploymentKind, workload.StatefulSetKind, workload.DaemonSetKind} {
		kind := caches.Kind{GroupVersionKind: each, Keys: deploymentKind.Keys}
		visible, err := o.tryKinds(ctx, kind)
		var sharing []*unstructured.Unstructured
		if visible {
			sharing, err = o.sharingRarestLabel(ctx, kind, selector)
		}
		if err != nil {
			return "", err
		}
		for _, other := range sharing {
			isSide := each.Kind == spec.TargetRef.Kind && (other.GetName() == spec.PrimaryName() || other.GetName() == spec.CanaryName())
			if !isSide && services.Selects(selector, workload.TemplateOf(other).Labels()) {
				return each.Kind + " " + other.GetName(), nil
			}
		}
	}
	return "", nil
}
