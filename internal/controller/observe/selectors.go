package observe

import (
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/router/services"
	"serin.dev/serin/internal/workload"
)

// chooseCanarySelector takes the target's whole selector. If that also selects another
// workload's pods, it adds the one label that they cannot share: the pod template's hash.
// Serin cannot give the target's pods a label of its own without editing the user's template.
func (o *observation) chooseCanarySelector(ctx context.Context) error {
	o.copied.CanarySelector = maps.Clone(o.Target.Selector)
	if !o.Target.Kind.RunsPods {
		return nil
	}
	sharing, err := o.sharingRarestLabel(ctx, o.targetKind(), o.Target.Selector)
	at := slices.IndexFunc(sharing, o.overlapsTarget)
	if err != nil || at < 0 {
		return err
	}
	if o.Target.Kind.GroupVersionKind != workload.DeploymentKind {
		o.obstruct("TargetUnusable", "%s also selects the pods of %s; give one of the two a label of its own", o.Target, sharing[at].GetName())
		return nil
	}

	hash, err := o.templateHash(ctx)
	o.copied.CanarySelector[appsv1.DefaultDeploymentUniqueLabelKey] = hash
	return err
}

// sharingRarestLabel includes every workload whose pods a selector selects, as such a one has all of its labels.
// Another label, such as a chart's name, may be shared by the whole namespace.
func (o *observation) sharingRarestLabel(ctx context.Context, kind caches.Kind, selector map[string]string) ([]*unstructured.Unstructured, error) {
	var keys []string
	for key, value := range selector {
		keys = append(keys, podLabelKey(key, value))
	}
	others := o.read.AllowStale()
	rarest, err := others.Rarest(ctx, kind, keys)
	if err != nil {
		return nil, err
	}
	return others.GetAll(ctx, kind, rarest)
}

func (o *observation) overlapsTarget(other *unstructured.Unstructured) bool {
	return other.GetUID() != o.Target.Object.GetUID() && services.Selects(o.Target.Selector, workload.TemplateOf(other).Labels())
}

// templateHash is that of the target's current pods. While older ones are left, and may have
// requests to finish, the Service stays with the hash that it has.
func (o *observation) templateHash(ctx context.Context) (string, error) {
	service, err := o.get(serviceKind, o.Canary.Spec.CanaryServiceName())
	if err != nil {
		return "", err
	}
	hash := "none"
	if service != nil {
		if pinned, ok, _ := unstructured.NestedString(service.Object, "spec", "selector", appsv1.DefaultDeploymentUniqueLabelKey); ok {
			if hash = pinned; !o.Target.State.Rolled {
				return hash, nil
			}
		}
	}

	replicaSet, err := o.currentReplicaSet(ctx, o.Target)
	if replicaSet != nil {
		hash = replicaSet.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	}
	return hash, err
}

// currentReplicaSet is the one that has a Deployment's latest template, if there is one yet.
func (o *observation) currentReplicaSet(ctx context.Context, side *workload.Workload) (*metav1.PartialObjectMetadata, error) {
	if ok, err := o.requireKinds(ctx, replicaSetKind); !ok {
		return nil, err
	}
	replicaSets, err := o.read.List(ctx, replicaSetKind, string(side.Object.GetUID()))
	if err != nil {
		return nil, err
	}
	var current *metav1.PartialObjectMetadata
	for _, listed := range replicaSets {
		// A ReplicaSet that returns to use gets a new number, so each is followed.
		replicaSet, err := o.read.Metadata(ctx, replicaSetKind, listed.GetName())
		if err != nil {
			return nil, err
		}
		if replicaSet != nil && replicaSet.Annotations[workload.RolloutAnnotation] == side.Object.GetAnnotations()[workload.RolloutAnnotation] {
			current = replicaSet
		}
	}
	return current, nil
}
