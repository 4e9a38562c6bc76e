package desired

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/router/services"
	"serin.dev/serin/internal/workload"
)

// PinLabels are those by which a Service is pinned, for a Deployment and for a StatefulSet.
var PinLabels = []string{workload.HashLabel, workload.RevisionHashLabel}

// pin narrows a selector to the pods of one revision. Without a hash, it narrows nothing.
type pin struct{ label, hash string }

func (p pin) narrow(selector map[string]string) map[string]string {
	narrowed := maps.Clone(selector)
	if p.hash != "" && narrowed != nil {
		narrowed[p.label] = p.hash
	}
	return narrowed
}

// pinned is a Service of the user's that selects only the pods with a hash. Without a hash, it is as the user wrote it.
func pinned(service *unstructured.Unstructured, canary string, to pin) *unstructured.Unstructured {
	wanted, what := service.DeepCopy(), ""
	if to.hash != "" {
		_ = unstructured.SetNestedField(wanted.Object, to.hash, "spec", "selector", to.label) // the path is one of maps
		what = "selects only the stable pods, " + to.hash
	} else if editsOf(service)[canary] != "" {
		for _, label := range PinLabels {
			unstructured.RemoveNestedField(wanted.Object, "spec", "selector", label)
		}
	}
	noteEdit(wanted, canary, what)
	return wanted
}

func selectorWithoutPin(service *unstructured.Unstructured) map[string]string {
	selector := services.SelectorOf(service)
	for _, label := range PinLabels {
		delete(selector, label)
	}
	return selector
}

// leadsToApp reports whether a Service, but for its pin, selects the pods of any of the app's revisions.
func (w *World) leadsToApp(service *unstructured.Unstructured) bool {
	selector := selectorWithoutPin(service)
	for _, stored := range w.Snapshots {
		if stored.Snapshot != nil && services.Selects(selector, stored.Template.Labels()) {
			return true
		}
	}
	return w.Target != nil && services.Selects(selector, w.Target.Template.Labels())
}

// KeepPin amends somebody's update of a pinned Service that only sets its selector back, as each run of Helm or
// of a GitOps tool does. Until Serin had pinned it again, requests would reach a canary, even a rejected one.
// The chart's admission policy says the same in CEL.
func KeepPin(before, after *unstructured.Unstructured, manager string) {
	edits, selector := before.GetAnnotations()[editsAnnotation], services.SelectorOf(after)
	if edits == "" || fields.IsSerin(manager) || len(selector) == 0 || !maps.Equal(selector, selectorWithoutPin(before)) {
		return
	}
	_ = unstructured.SetNestedStringMap(after.Object, services.SelectorOf(before), "spec", "selector") // the path is one of maps
	// A replace would drop the annotation, and then nobody would take the pin out.
	fields.SetMetadata(after, "annotations", editsAnnotation, edits)
}
