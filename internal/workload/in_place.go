package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// HashLabel tells the pods of one ReplicaSet from all others.
const HashLabel = appsv1.DefaultDeploymentUniqueLabelKey

// ReplicaSet is the pods that a Deployment has of one template.
type ReplicaSet struct {
	Object *unstructured.Unstructured
	Hash   string
	// Template is as the Deployment had it.
	Template Template
	// Active is set if it has pods, or is asked for some.
	Active    bool
	Available int32
}

// ReadReplicaSet states the facts of one.
func ReadReplicaSet(object *unstructured.Unstructured) ReplicaSet {
	count := func(path ...string) int64 {
		number, _, _ := unstructured.NestedInt64(object.Object, path...)
		return number
	}
	template := TemplateOf(object).clone()
	labels := template.Labels()
	delete(labels, HashLabel)
	template.setMetadata("labels", labels)
	return ReplicaSet{
		Object: object, Hash: object.GetLabels()[HashLabel], Template: template,
		Active: count("spec", "replicas")+count("status", "replicas") > 0, Available: int32(count("status", "availableReplicas")),
	}
}

// SnapshotInPlace captures a template of a target that is released in place. Both sides read the original configs, so it has none.
func (o Options) SnapshotInPlace(target *Workload, template Template) *Snapshot {
	label, _ := o.SelectorLabel(target) // only an undo after a change of mode needs it
	return o.snapshot(target, template.clone(), label, nil)
}

// CanarySelector selects the pods that run beside a target's.
func (w *Workload) CanarySelector() map[string]string {
	return union(w.Selector, map[string]string{CanaryPodLabel: LabelValue(w.Object.GetName())})
}

// Canary renders the Deployment that runs the snapshot beside a target. Its pods have all of the user's
// labels, so whatever protects, confines or scrapes the app does the same for them.
func (s *Snapshot) Canary(canary *flagger.Canary, target *Workload) *unstructured.Unstructured {
	template := s.Template.clone()
	template.setMetadata("labels", union(template.Labels(), target.CanarySelector()))
	object := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"template": map[string]any(template)}}}
	for _, name := range []string{"minReadySeconds", "progressDeadlineSeconds"} {
		if value, set := s.Settings[name]; set {
			_ = unstructured.SetNestedField(object.Object, value, "spec", name) // spec is a map
		}
	}
	_ = unstructured.SetNestedStringMap(object.Object, target.CanarySelector(), "spec", "selector", "matchLabels") // likewise
	object.SetGroupVersionKind(DeploymentKind)
	object.SetNamespace(canary.Namespace)
	object.SetName(canary.Spec.CanaryName())
	object.SetAnnotations(map[string]string{RevisionAnnotation: s.ID})
	return object
}
