package desired

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router/manifest"
	"serin.dev/serin/internal/router/userroutes"
	"serin.dev/serin/internal/workload"
)

const (
	// editsAnnotation says, by Canary, what a user's object has been edited for. It goes with the last edit.
	editsAnnotation = "serin.dev/edits"
	// addedAnnotation lists those that keep Flux from taking the edits back, unless the user has set them.
	addedAnnotation = "serin.dev/added-annotations"
)

// Borrowed is an object of the user's that Serin edits during a release, and owns no part of.
type Borrowed struct{ Stored, Wanted *unstructured.Unstructured }

// InSync reports whether it needs no write.
func (b Borrowed) InSync() bool { return reflect.DeepEqual(b.Stored.Object, b.Wanted.Object) }

// EditedFor lists the Canaries whose edits an object has.
func EditedFor(object *unstructured.Unstructured) []string {
	return slices.Sorted(maps.Keys(editsOf(object)))
}

func editsOf(object *unstructured.Unstructured) map[string]string {
	edits := map[string]string{}
	if text := object.GetAnnotations()[editsAnnotation]; text != "" && json.Unmarshal([]byte(text), &edits) == nil && edits != nil {
		return edits
	}
	return map[string]string{}
}

// noteEdit records a Canary's edit in words, or without any, that it has none.
func noteEdit(object *unstructured.Unstructured, canary, what string) {
	annotate := func(key, value string) { fields.SetMetadata(object, "annotations", key, value) }
	edits := editsOf(object)
	if edits[canary] == what {
		return
	}
	if edits[canary] = what; what == "" {
		delete(edits, canary)
	}
	added := strings.Fields(object.GetAnnotations()[addedAnnotation])
	if len(edits) == 0 {
		for _, key := range append(added, addedAnnotation, editsAnnotation) {
			annotate(key, "")
		}
		return
	}
	forFlux := manifest.WithFluxAnnotations(nil).Annotations
	for _, key := range slices.Sorted(maps.Keys(forFlux)) {
		if object.GetAnnotations()[key] == "" {
			annotate(key, forFlux[key])
			added = append(added, key)
		}
	}
	text, _ := json.Marshal(edits) // a map of strings always encodes
	annotate(editsAnnotation, string(text))
	annotate(addedAnnotation, strings.Join(added, " "))
}

// weighUserRoutes gives the user's routes some traffic, or takes the canary out of them.
func (w *World) weighUserRoutes(traffic flagger.Traffic) []Borrowed {
	spec := &w.Canary.Spec
	split := userroutes.Split{Service: spec.ServiceName(), Canary: spec.CanaryServiceName(), Traffic: traffic}
	var routes []Borrowed
	for _, stored := range w.UserRoutes {
		wanted, what := WithoutEdits(stored, w.Canary.Name, spec), ""
		if w.Canary.Status.UserRoutes && traffic.ReachesCanary() && !w.letsGoAtOnce() {
			userroutes.Weigh(wanted, split)
			what = split.Canary + " gets " + release.Describe(traffic)
		}
		noteEdit(wanted, w.Canary.Name, what)
		routes = append(routes, Borrowed{stored, wanted})
	}
	return routes
}

// letsGoAtOnce is true of a deleted Canary that waits for nothing, and so takes its edits back whatever they were for.
func (w *World) letsGoAtOnce() bool {
	return w.deleting() && (w.Target == nil || !w.Canary.Spec.HandsBack())
}

// InState is a target in place as a Canary wants it. While it rolls to another template than the user's, Flux is told to
// leave it alone, as each sync would pause the rollout and take the new pods away. That ends if the rollout gets
// stuck, since the next sync may bring the fix. Only a Deployment tells when it is stuck.
func InState(target *workload.Workload, canary string, state workload.HoldState) *unstructured.Unstructured {
	wanted, what := target.InState(state), ""
	begins := target.Object.GetAnnotations()[workload.AskedForAnnotation] != state.AskedFor
	goesOn := editsOf(target.Object)[canary] != "" && target.State.GaveUpAt.IsZero()
	if state.AskedFor != "" && (begins || goesOn) && wanted.GroupVersionKind() == workload.DeploymentKind {
		what = "has another template in place of revision " + state.AskedFor
	}
	noteEdit(wanted, canary, what)
	return wanted
}

// WithoutEdits is a Service or a route of the user's as it was before a Canary edited it.
func WithoutEdits(stored *unstructured.Unstructured, canary string, spec *flagger.CanarySpec) *unstructured.Unstructured {
	if stored.GroupVersionKind() == workload.ServiceKind {
		return pinned(stored, canary, pin{})
	}
	wanted := stored.DeepCopy()
	if editsOf(stored)[canary] != "" {
		userroutes.Restore(wanted, userroutes.Split{Service: spec.ServiceName(), Canary: spec.CanaryServiceName()})
		noteEdit(wanted, canary, "")
	}
	return wanted
}

// edit adds the write that a user's object needs, if any.
func (p *planner) edit(b Borrowed, after ...int) []int {
	if b.InSync() {
		if fields.UpdatedBySerin(b.Stored) {
			p.add(Write{Verb: GiveUpFields, Stored: b.Stored}) // an edit was cut short
		}
		return nil
	}
	write := Write{Verb: Edit, Stored: b.Stored, Wanted: b.Wanted}
	if noted := editsOf(b.Stored)[p.Canary.Name]; noted != "" && noted == editsOf(b.Wanted)[p.Canary.Name] {
		rival := fields.RivalAt(b.Stored, fields.Path{"spec"})
		write.Repair = repairOf(b.Stored, rival)
		write.Repair.Occasional = rival.Manager == "helm"
	}
	return p.add(write, after...)
}
