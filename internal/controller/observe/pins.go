package observe

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/workload"
)

// findServicesToPin finds the user's Services through which a canary would get traffic that no weight gives it.
func (o *observation) findServicesToPin(ctx context.Context) error {
	read := o.read.AllowStale() // or a rollback would wait for the Services of every adoption
	pinned, err := read.GetAll(ctx, serviceKind, editedForKey(o.Canary.Name))
	if o.inPlace.Services = pinned; err != nil {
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
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	known := func(other *unstructured.Unstructured) bool { return other.GetUID() == service.GetUID() }
	// A Service that names the canary's label is meant for its pods.
	if !selects(selector, pod) || selector[workload.CanaryPodLabel] != "" || o.Owns(service) || slices.ContainsFunc(o.inPlace.Services, known) {
		return nil
	}
	other, err := o.otherWorkloadOf(ctx, selector)
	if other == "" {
		o.inPlace.Services = append(o.inPlace.Services, service)
		return err
	}
	// Pinned, it would lose that workload's pods.
	shared := flagger.Findingf("ServiceShared", "Service %s also selects the pods of Deployment %s, so it cannot be kept from sending requests to a canary; give it a selector of its own",
		service.GetName(), other)
	switch {
	case service.GetName() == o.Canary.Spec.ServiceName() && !slices.Contains(o.obstacles, shared):
		o.obstacles = append(o.obstacles, shared)
	case !slices.Contains(slices.Concat(o.obstacles, o.warnings), shared):
		o.warnings = append(o.warnings, shared)
	}
	return nil
}

// otherWorkloadOf names a Deployment, besides the two sides, whose pods a selector selects.
func (o *observation) otherWorkloadOf(ctx context.Context, selector map[string]string) (string, error) {
	sharing, err := o.sharingRarestLabel(ctx, selector)
	for _, other := range sharing {
		if name := other.GetName(); name != o.Canary.Spec.PrimaryName() && name != o.Canary.Spec.CanaryName() && selects(selector, workload.TemplateOf(other).Labels()) {
			return name, nil
		}
	}
	return "", err
}

func selects(selector, pod map[string]string) bool {
	return labels.SelectorFromValidatedSet(selector).Matches(labels.Set(pod))
}
