package desired

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/manifest"
	"serin.dev/serin/internal/router/services"
	"serin.dev/serin/internal/workload"
)

// ownerAnnotation stands in for an owner reference where there can be none, and the Canary's
// finalizer then stands in for the garbage collector.
const ownerAnnotation = "serin.dev/owner"

// Managed is an object that Serin writes by server-side apply.
type Managed struct {
	Wanted, Stored *unstructured.Unstructured
	// Claims are replaced, not merged, when Serin first writes an object that was there before.
	Claims []fields.Path
	State  fields.State

	// occupant names another app that has the stored object, where no owner reference can tell.
	occupant               string
	beforePods, handedBack bool
	// unowned is true if the object can have no owner reference.
	unowned bool
}

// Unwanted is true if Wanted has no spec, which means that the stored object is to be deleted.
func (m Managed) Unwanted() bool { return m.Wanted.Object["spec"] == nil }

// apply adds the writes that an object needs, if any, and returns the last.
func (p *planner) apply(object Managed, after ...int) []int {
	wanted, stored := object.Wanted, object.Stored
	switch {
	case object.Unwanted():
		return p.add(Write{Verb: Delete, Stored: stored}, after...)
	case stored == nil:
		return p.add(Write{Verb: Apply, Wanted: wanted, CoOwner: p.keeperToApply(object)}, after...)
	case object.State == fields.InSync:
		return nil
	}

	start := len(p.writes)
	if p.Owns(wanted) {
		p.own(stored, after...)
	} else {
		p.disown(stored, after...)
	}
	write := Write{Verb: Apply, Stored: stored, Wanted: wanted, CoOwner: p.keeperToApply(object)}
	if fields.FirstContact(stored) {
		write.Claims = object.Claims
	}
	last := p.add(write, after...)
	// Postponing the first of these postpones them all.
	switch object.State {
	case fields.Drifted:
		p.writes[start].Repair = repairOf(stored, fields.RivalIn(wanted, stored))
	case fields.Unmanaged:
		p.writes[start].Repair = &Repair{}
	default:
	}
	return last
}

// adopt settles whose a Service or a routing object is. One that Serin creates is owned by the
// Canary. One that was there before stays the user's, and keeps a note of what it was.
func (w *World) adopt(object *Managed, handedBack bool) {
	wanted, stored := object.Wanted, object.Stored
	annotations := map[string]string{}
	maps.Copy(annotations, wanted.GetAnnotations())

	switch object.handedBack = handedBack; {
	case handedBack:
		w.handBack(wanted, stored, annotations)
	case stored != nil && !w.Owns(stored):
		if original := originalOf(stored); original != "" {
			annotations[fields.OriginalAnnotation] = original
		}
	case w.deleting() && w.Keeper != nil && (stored == nil || !metav1.IsControlledBy(stored, w.Canary)):
		// The garbage collector would take a deleted Canary's reference off again.
		wanted.SetOwnerReferences([]metav1.OwnerReference{w.keeperReference()})
	default:
		w.setOwner(wanted)
	}
	if len(annotations) > 0 {
		wanted.SetAnnotations(annotations)
	}
}

// handBack makes an object the user's again, with the spec that it had if that still works.
func (w *World) handBack(wanted, stored *unstructured.Unstructured, annotations map[string]string) {
	for key := range manifest.WithFluxAnnotations(nil).Annotations {
		delete(annotations, key)
	}
	if !services.SharesPorts(stored) {
		delete(annotations, services.AddedPortsAnnotation)
	}
	annotations[fields.HandedBackAnnotation] = "true"
	if stored != nil && !w.made(stored) {
		wanted.SetLabels(nil)
	}
	original := w.original(stored)
	if original == nil {
		return
	}
	annotations[fields.OriginalAnnotation] = stored.GetAnnotations()[fields.OriginalAnnotation]
	if wanted.GroupVersionKind() != workload.ServiceKind {
		wanted.Object["spec"] = original
		return
	}
	spec, _ := wanted.Object["spec"].(map[string]any)
	if ports, ok := original["ports"]; ok && !services.SharesPorts(stored) {
		spec["ports"] = ports
	}
	selector, _, _ := unstructured.NestedStringMap(original, "selector")
	if services.Selects(selector, w.Target.Template.Labels()) {
		spec["selector"] = original["selector"]
	}
}

// made reports whether Serin created an object. That stays so while it is being handed back, so
// that it keeps what the Canary's spec gave it: a label may be what selects it.
func (w *World) made(stored *unstructured.Unstructured) bool {
	if stored == nil {
		return false
	}
	annotations := stored.GetAnnotations()
	return w.Owns(stored) || w.deleting() && annotations[fields.HandedBackAnnotation] != "" && annotations[fields.OriginalAnnotation] == ""
}

// originalOf is the note that an object has, or on first contact the one that it gets.
func originalOf(stored *unstructured.Unstructured) string {
	noted := stored.GetAnnotations()[fields.OriginalAnnotation]
	if !fields.FirstContact(stored) || noted != "" && stored.GetAnnotations()[fields.HandedBackAnnotation] == "" {
		return noted
	}
	text, _ := json.Marshal(stored.Object["spec"]) // it came from JSON
	return string(text)
}

// original returns the spec that the user gave an object, unless it leads to a Service that
// goes with the Canary. What kubectl last applied may be newer than the note, and comes first.
func (w *World) original(stored *unstructured.Unstructured) map[string]any {
	if stored == nil {
		return nil
	}
	var lastApplied struct {
		Spec json.RawMessage `json:"spec"`
	}
	annotations := stored.GetAnnotations()
	_ = json.Unmarshal([]byte(annotations[corev1.LastAppliedConfigAnnotation]), &lastApplied) // absent is the usual case

	doomed := []string{w.Canary.Spec.PrimaryServiceName(), w.Canary.Spec.CanaryServiceName()}
	for _, text := range []string{string(lastApplied.Spec), annotations[fields.OriginalAnnotation]} {
		var spec map[string]any
		usable := utiljson.Unmarshal([]byte(text), &spec) == nil && len(spec) > 0
		if usable && !slices.ContainsFunc(doomed, func(name string) bool { return strings.Contains(text, `"`+name) }) {
			return spec
		}
	}
	return nil
}

// unownedKinds are those of a router whose objects can have no owner reference, being cluster-scoped or in another cluster.
func (w *World) unownedKinds(description router.Description) []schema.GroupVersionKind {
	if !w.Options.RemoteMesh {
		return description.ClusterScoped
	}
	return slices.DeleteFunc(slices.Clone(description.Kinds), func(kind schema.GroupVersionKind) bool { return slices.Contains(description.BesidePods, kind) })
}

func (w *World) ownerName() string { return w.Canary.Namespace + "/" + w.Canary.Name }

// markOwner swaps the owner reference for the annotation, and notes who else has the stored object.
func (w *World) markOwner(object *Managed, occupant string) {
	object.unowned = true
	object.Wanted.SetOwnerReferences(nil)
	if !object.handedBack {
		_ = unstructured.SetNestedField(object.Wanted.Object, w.ownerName(), "metadata", "annotations", ownerAnnotation) // the path is one of maps
	}
	if object.Stored == nil {
		return
	}
	switch owner := object.Stored.GetAnnotations()[ownerAnnotation]; owner {
	case "":
		object.occupant = occupant
	case w.ownerName():
	default:
		object.occupant = "Canary " + owner
	}
}

// takenBy reports a stored object that is somebody else's.
func (w *World) takenBy(object Managed) *flagger.Finding {
	switch {
	case object.Stored == nil:
		return nil
	case object.occupant == "":
		return w.NameTaken(object.Stored)
	default:
		return new(flagger.Findingf("NameTaken", "%s %s belongs to %s; use another service.name, or delete it if that is gone",
			object.Stored.GetKind(), object.Stored.GetName(), object.occupant))
	}
}

// mayDelete keeps Serin from deleting a namesake of an optional object that it never wrote.
func (w *World) mayDelete(object Managed) bool {
	return object.Stored != nil && object.occupant == "" && (w.Owns(object.Stored) || !fields.FirstContact(object.Stored))
}

// goesWithCanary is false of an object that was the user's before Serin wrote to it.
func (w *World) goesWithCanary(stored *unstructured.Unstructured) bool {
	return w.Owns(stored) || stored.GetAnnotations()[ownerAnnotation] == w.ownerName() && w.original(stored) == nil
}
