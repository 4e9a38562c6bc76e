package workload

import (
	"errors"
	"math"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/fields"
)

// The hold pauses a marked Deployment, or raises a StatefulSet's partition, in the very write that changes its template.
// So no pod of a new revision starts, even while the controller is down. The chart's admission policy says the same in CEL.

// AboveAllPods is a held StatefulSet's partition. Its size would not do, as scaling passes no admission of the set.
const AboveAllPods = math.MaxInt32

// kubectlRollout is the field manager of kubectl rollout.
const kubectlRollout = "kubectl-rollout"

// ErrResumed refuses a person's resume of a held Deployment.
var ErrResumed = errors.New("this Deployment is held, as its template has not been promoted; apply the stable one to go back, or see serin status, serin retry and serin promote --full")

// ErrOnDelete refuses the update strategy under which a deleted pod would come back with any template.
var ErrOnDelete = errors.New("this StatefulSet is released by a Canary, which needs the update strategy RollingUpdate; keep that, or delete the Canary first")

// Hold amends somebody's update of a workload.
func Hold(before, after *unstructured.Unstructured, manager string) error {
	holder, marked := before.GetLabels()[HeldByLabel]
	if !marked {
		holder, marked = after.GetLabels()[HeldByLabel]
	}
	if !marked || fields.IsSerin(manager) {
		return nil
	}
	pushed := !TemplateOf(before).Equal(TemplateOf(after))
	switch {
	case updatesOnDelete(after):
		return ErrOnDelete
	case !isSet(after) && IsHeld(before) && !pushed && !isPaused(after) && manager == kubectlRollout:
		return ErrResumed
	}
	setLabel(after, HeldByLabel, holder) // a replace would drop it
	// A write that leaves Serin's template in may be a revert to it, and a withdrawn revision must not come back.
	setAnnotation(after, AskedForAnnotation, "")
	if pushed || IsHeld(before) {
		setHeld(after, true)
	}
	if !pushed && IsHeld(before) && isSet(after) {
		setPartition(after, partitionOf(before)) // a step may be under way
	}
	return nil
}

// IsHeld reports whether a workload was stopped by the hold, or by Serin.
func IsHeld(object *unstructured.Unstructured) bool {
	return object.GetAnnotations()[HeldAnnotation] != ""
}

// HoldState is what Serin sets on a workload that it releases in place.
type HoldState struct {
	// Holder is the Canary. If it is empty, the workload is left with nothing of Serin's but the pause or the partition.
	Holder   string
	Template Template
	// AskedFor is the user's revision, if Template is not that.
	AskedFor string
	// Held stops its rollout. Without that, a person's own pause or partition stays.
	Held bool
	// Partition, if set, is a StatefulSet's in place of the one that follows from Held.
	Partition *int32
}

// InState is the workload's object in that state.
func (w *Workload) InState(state HoldState) *unstructured.Unstructured {
	object := w.Object.DeepCopy()
	if !w.Template.Equal(state.Template) {
		object = w.Running(state.Template)
	}
	setLabel(object, HeldByLabel, LabelValue(state.Holder))
	setAnnotation(object, AskedForAnnotation, state.AskedFor)
	if state.Held || IsHeld(object) {
		setHeld(object, state.Held)
	}
	if state.Partition != nil && *state.Partition != partitionOf(object) {
		setPartition(object, *state.Partition)
	}
	if state.Holder == "" {
		setAnnotation(object, HeldAnnotation, "")
	}
	return object
}

// TrialPush is an update of the workload that comes back held if the cluster has the hold.
func (w *Workload) TrialPush() *unstructured.Unstructured {
	template := w.Template.clone()
	template.setMetadata("annotations", union(template.metadata("annotations"), map[string]string{HeldAnnotation: "trial"}))
	object := w.Running(template)
	setLabel(object, HeldByLabel, "trial")
	setHeld(object, false)
	return object
}

func isPaused(deployment *unstructured.Unstructured) bool {
	paused, _, _ := unstructured.NestedBool(deployment.Object, "spec", "paused")
	return paused
}

func isSet(object *unstructured.Unstructured) bool { return object.GetKind() == StatefulSetKind.Kind }

func setHeld(object *unstructured.Unstructured, held bool) {
	if setAnnotation(object, HeldAnnotation, ""); held {
		setAnnotation(object, HeldAnnotation, "true")
	}
	switch {
	case isSet(object) && held:
		setPartition(object, AboveAllPods)
	case isSet(object):
		setPartition(object, 0)
	case held:
		_ = unstructured.SetNestedField(object.Object, true, "spec", "paused") // spec is a map
	default:
		unstructured.RemoveNestedField(object.Object, "spec", "paused")
	}
}

func setLabel(object *unstructured.Unstructured, key, value string) {
	fields.SetMetadata(object, "labels", key, value)
}

func setAnnotation(object *unstructured.Unstructured, key, value string) {
	fields.SetMetadata(object, "annotations", key, value)
}
