package workload

import (
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"serin.dev/serin/internal/release"
)

// The kinds of a release by partition.
var (
	StatefulSetKind = appsv1.SchemeGroupVersion.WithKind("StatefulSet")
	PodKind         = corev1.SchemeGroupVersion.WithKind("Pod")
)

// RevisionHashLabel names the ControllerRevision that a StatefulSet's pod was made from.
const RevisionHashLabel = appsv1.StatefulSetRevisionLabel

// StatefulSet is what its spec and status say of its rollout.
type StatefulSet struct {
	// Pods below the Partition, counted from the ordinal Start, are made from the revision Current, and the rest from Update.
	Start, Partition int32
	Current, Update  string
	// Updated is how many pods have Update.
	Updated int32
	// Observed is true if its controller has seen the spec as it is.
	Observed bool
	// Service is the one that gives the pods their names in DNS.
	Service string
}

func statefulSets() Kind {
	return Kind{GroupVersionKind: StatefulSetKind, RunsPods: true, TemplateField: TemplateField, read: readStatefulSet, place: placePodTemplate}
}

func readStatefulSet(object *unstructured.Unstructured) (*Workload, error) {
	outline := map[string]any{
		"spec": specFields(object, []string{"replicas", "selector", "updateStrategy", "ordinals", "serviceName"}), "status": object.Object["status"],
	}
	var typed appsv1.StatefulSet
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(outline, &typed); err != nil {
		return nil, err
	}
	spec, status := typed.Spec, typed.Status
	w := readPods(object, spec.Selector)
	w.Set = StatefulSet{
		Start: ptr.Deref(spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start, Partition: partitionOf(object), Service: spec.ServiceName,
		Current: status.CurrentRevision, Update: status.UpdateRevision, Updated: status.UpdatedReplicas,
		Observed: status.ObservedGeneration >= object.GetGeneration(),
	}
	w.State = release.Workload{Exists: true, Sizing: release.ByOthers, Replicas: ptr.Deref(spec.Replicas, 1), Pods: status.Replicas, Ready: status.AvailableReplicas}
	if updatesOnDelete(object) {
		w.Unusable = "has the update strategy OnDelete, which has no partition to hold a push with; use RollingUpdate"
	}
	return w, nil
}

func updatesOnDelete(object *unstructured.Unstructured) bool {
	strategy, _, _ := unstructured.NestedString(object.Object, "spec", "updateStrategy", "type")
	return strategy == string(appsv1.OnDeleteStatefulSetStrategyType)
}

var partitionField = []string{"spec", "updateStrategy", "rollingUpdate", "partition"}

func partitionOf(object *unstructured.Unstructured) int32 {
	partition, _, _ := unstructured.NestedInt64(object.Object, partitionField...)
	return int32(partition)
}

func setPartition(object *unstructured.Unstructured, partition int32) {
	_ = unstructured.SetNestedField(object.Object, int64(partition), partitionField...) // the path is one of maps
}

// TemplateInRevision opens one of a StatefulSet's own ControllerRevisions, which holds its template as a patch.
func TemplateInRevision(revision *unstructured.Unstructured) Template {
	template, _, _ := unstructured.NestedMap(revision.Object, "data", "spec", "template")
	delete(template, "$patch")
	return template
}

// Pod is one of a StatefulSet's.
type Pod struct {
	Object  *unstructured.Unstructured
	Ordinal int32
	Hash    string
	// Ready is false of a pod that is Stopping.
	Ready, Stopping bool
	CreatedAt       time.Time
	// Since is when it last became ready or unready. It is zero for a pod whose containers have never run.
	Since time.Time
}

// ReadPod states the facts of one.
func ReadPod(object *unstructured.Unstructured) Pod {
	name := object.GetName()
	ordinal, _ := strconv.ParseInt(name[strings.LastIndex(name, "-")+1:], 10, 32) // a StatefulSet owns no pod of another name
	pod := Pod{
		Object: object, Ordinal: int32(ordinal), Hash: object.GetLabels()[RevisionHashLabel],
		Stopping: object.GetDeletionTimestamp() != nil, CreatedAt: object.GetCreationTimestamp().Time,
	}
	visit(object.Object, []string{"status", "conditions"}, func(condition map[string]any) {
		if condition["type"] == string(corev1.PodReady) {
			pod.Ready = condition["status"] == string(corev1.ConditionTrue) && !pod.Stopping
			changed, _ := condition["lastTransitionTime"].(string)
			pod.Since, _ = time.Parse(time.RFC3339, changed)
		}
	})
	if phase, _, _ := unstructured.NestedString(object.Object, "status", "phase"); phase == string(corev1.PodPending) {
		pod.Since = time.Time{}
	}
	return pod
}

// TrimPod drops all that ReadPod does not read, the values of environment variables among it.
func TrimPod(object *unstructured.Unstructured) {
	conditions, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	phase, _, _ := unstructured.NestedString(object.Object, "status", "phase")
	object.Object["status"] = map[string]any{"conditions": conditions, "phase": phase}
	delete(object.Object, "spec")
	object.SetManagedFields(nil)
	object.SetAnnotations(nil)
}
