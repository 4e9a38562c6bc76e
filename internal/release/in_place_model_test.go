package release_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// heldApp is a world's app in place. The user's workload is a real object under the real hold, and its pods are the
// world's primary. The world's target only holds the revision that the user asks for.
type heldApp struct {
	*world
	object, service *unstructured.Unstructured
	// pushed is the image in the user's own files, and unheld are those that got in before the mark.
	pushed string
	unheld []string

	// Of a Deployment: Serin's beside it, and the sizes of its ReplicaSets.
	beside       deployment
	besideObject *unstructured.Unstructured
	sizes        map[string]int32
	// Of a StatefulSet.
	set *statefulSet

	// shown are the user's pods as the controller's cache has them.
	shown []shownPod
	// seen is kept for as long as seenFrom, all that it follows from, stays the same.
	seen              release.Observed
	seenFrom, wokenBy string
	writes            int
}

type shownPod struct {
	pod
	ready bool
}

var appLabels = map[string]any{"app": "web"}

func (w *world) releaseInPlace(kind string) *heldApp {
	a := &heldApp{world: w, pushed: "v1", unheld: []string{"v1"}, beside: deployment{broken: map[string]bool{}}}
	w.inPlace, w.canary.Spec.Mode, w.canary.Spec.TargetRef.Kind = a, flagger.ModeInPlace, kind
	w.primary, w.target = w.target, deployment{exists: true, template: "v1"}
	w.written.apexOnTarget = false
	a.object = object(workload.DeploymentKind.GroupVersion().WithKind(kind), "web", map[string]any{
		"selector": map[string]any{"matchLabels": maps.Clone(appLabels)}, "template": map[string]any(snapshotOf("v1").Template),
	})
	a.resetService()
	if a.sizes = map[string]int32{"v1": w.primary.replicas}; kind == workload.StatefulSetKind.Kind {
		a.set = newStatefulSet(a)
	}
	a.report()
	return a
}

// resetService is a sync of the user's Service.
func (a *heldApp) resetService() {
	a.service = object(workload.ServiceKind, "web", map[string]any{"selector": maps.Clone(appLabels), "ports": []any{map[string]any{"port": int64(80)}}})
	a.service.SetUID("service")
	a.writes++
}

// apply is the user's write. Like Helm's, it keeps what others have added to the metadata.
func (a *heldApp) apply(image string) {
	after := a.object.DeepCopy()
	after.Object["spec"] = map[string]any{"selector": map[string]any{"matchLabels": maps.Clone(appLabels)}, "template": map[string]any(snapshotOf(image).Template)}
	if err := workload.Hold(a.object, after, "helm"); err != nil {
		a.t.Fatalf("%v", err)
	}
	if a.pushed = image; after.GetLabels()[workload.HeldByLabel] == "" {
		a.unheld = append(a.unheld, image)
	}
	a.store(after)
}

func (a *heldApp) store(object *unstructured.Unstructured) {
	a.primary.edited = a.primary.edited || text(object.Object["spec"]) != text(a.object.Object["spec"])
	a.object, a.primary.template = object, workload.TemplateOf(object).Images()[0]
	a.primary.paused, _, _ = unstructured.NestedBool(object.Object, "spec", "paused")
	a.target.template = cmp.Or(object.GetAnnotations()[workload.AskedForAnnotation], a.primary.template)
	a.writes++
}

// run is one second's work of Kubernetes. A paused Deployment's ReplicaSets keep their pods up, and it scales a lone one.
func (a *heldApp) run() {
	a.beside.run(a.now, a.startup, a.beside.template)
	switch d := &a.primary; {
	case a.set != nil:
		a.set.run()
	case !d.paused:
		d.run(a.now, a.startup, d.template)
		clear(a.sizes)
		for _, p := range d.pods {
			a.sizes[p.template]++
		}
	default:
		for _, template := range slices.Sorted(maps.Keys(a.sizes)) {
			if len(a.sizes) == 1 {
				a.sizes[template] = d.replicas
			}
			ofSet := func(p *pod) bool { return p.template == template }
			for d.count(ofSet) < a.sizes[template] {
				d.pods = append(d.pods, &pod{template: template, revision: template, readyAt: a.now.Add(a.startup)})
			}
			d.remove(d.count(ofSet)-a.sizes[template], ofSet)
		}
	}
}

func (a *heldApp) report() {
	a.primary.report(a.now)
	a.beside.report(a.now)
	a.shown = nil
	for _, p := range a.primary.pods {
		if ready := a.primary.isReady(p, a.now); ready != p.wasReady {
			p.wasReady, p.changedAt = ready, a.now
		}
		a.shown = append(a.shown, shownPod{*p, p.wasReady})
	}
	if a.set != nil {
		a.set.report()
	}
}

func (a *heldApp) read(object *unstructured.Unstructured, d *deployment) *workload.Workload {
	side, err := workload.Read(object.DeepCopy())
	if err != nil {
		a.t.Fatalf("%v", err)
	}
	side.State = d.observed("")
	return side
}

func (a *heldApp) sides() desired.Sides {
	if a.set != nil {
		return &desired.Partitioned{}
	}
	return &desired.InPlace{}
}

// show reads the sides with the code that the controller uses.
func (a *heldApp) show(objects *desired.World, seen *release.Observed) {
	objects.Target, objects.OfTarget = a.read(a.object, &a.primary), snapshotOf(a.target.template)
	objects.UserServices = []*unstructured.Unstructured{a.service}
	identify := func(template workload.Template) *workload.Snapshot { return snapshotOf(template.Images()[0]) }
	switch sides := objects.Sides.(type) {
	case *desired.Partitioned:
		a.set.show(objects.Target, sides)
		sides.Show(objects, identify(objects.Target.Template), seen)
	case *desired.InPlace:
		if a.beside.exists {
			workload.Resize(a.besideObject, a.beside.replicas)
			sides.Canary = a.read(a.besideObject, &a.beside)
		}
		sides.Read(objects, a.replicaSets(), identify)
		sides.Show(objects, seen)
	}
	seen.Target.Revision, seen.Marked = flagger.Revision{ID: a.target.template}, a.object.GetLabels()[workload.HeldByLabel] != ""
}

func (a *heldApp) replicaSets() []workload.ReplicaSet {
	var sets []workload.ReplicaSet
	for _, p := range a.shown {
		at := slices.IndexFunc(sets, func(set workload.ReplicaSet) bool { return set.Hash == p.template })
		if at < 0 {
			at, sets = len(sets), append(sets, workload.ReplicaSet{Object: a.object, Hash: p.template, Template: snapshotOf(p.template).Template, Active: true})
		}
		if p.ready {
			sets[at].Available++
		}
	}
	return sets
}

// observe fills in the sides, and reports whether the route and the Services are written.
func (a *heldApp) observe(seen *release.Observed) bool {
	from := fmt.Sprint(a.writes, a.shown, a.primary.edited, a.primary.observed(""), a.beside.observed(""), a.set.shown(), a.snapshots, a.written, a.canary.DeletionTimestamp, text(a.status()))
	if from != a.seenFrom {
		a.seen, a.seenFrom = release.Observed{}, from
		objects := a.objects(release.Observed{Unread: true})
		a.showRevisions(objects, &desired.Copied{})
		a.show(objects, &a.seen)
		routing, err := objects.Routing()
		if err != nil {
			a.t.Fatalf("%v", err)
		}
		a.seen.RouteWritten = !slices.ContainsFunc(routing.Due, func(o desired.Managed) bool { return o.State != fields.InSync }) &&
			!slices.ContainsFunc(routing.Borrowed, func(o desired.Borrowed) bool { return !o.InSync() })
	}
	seen.Target, seen.Primary, seen.Marked, seen.CanaryRevision = a.seen.Target, a.seen.Primary, a.seen.Marked, a.seen.CanaryRevision
	seen.Partition, seen.ReplacedAt, seen.ChecksMissing = a.seen.Partition, a.seen.ReplacedAt, cmp.Or(seen.ChecksMissing, a.seen.ChecksMissing)
	seen.UnreadySince = a.seen.UnreadySince
	return a.seen.RouteWritten
}

// hasChanged is true once for each change of the objects, which wakes the controller whatever its summary says.
func (a *heldApp) hasChanged() bool {
	if a == nil || a.wokenBy == a.seenFrom {
		return false
	}
	a.wokenBy = a.seenFrom
	return true
}

// perform reports whether a write was one of the app's pods or objects.
func (a *heldApp) perform(write desired.Write) bool {
	a.writes++
	wanted, _ := write.Wanted.(*unstructured.Unstructured)
	stored, _ := write.Stored.(*unstructured.Unstructured)
	switch {
	case write.Verb == desired.Edit && wanted.GetKind() == workload.ServiceKind.Kind:
		a.service = wanted
	case write.Verb == desired.Edit:
		a.store(wanted)
	case write.Verb == desired.Delete && stored.GetKind() == workload.PodKind.Kind:
		a.set.delete(stored)
	case write.Verb == desired.Delete:
		a.beside = deployment{broken: a.beside.broken}
	case wanted != nil && wanted.GetName() == "web-canary" && wanted.GroupVersionKind() == workload.DeploymentKind:
		// Where pods are the share, no route comes before them.
		if replicas := count(wanted, "replicas"); replicas < a.beside.replicas && (replicas == 0 || !a.canary.Spec.SplitsByReplicas()) {
			a.laws.ofCanaryPodGoing()
		}
		a.besideObject, a.beside.exists = wanted.DeepCopy(), true
		a.besideObject.SetUID("web-canary")
		a.beside.setTemplate(workload.TemplateOf(wanted).Images()[0])
		a.beside.scale(count(wanted, "replicas"), false)
	default:
		return false
	}
	return true
}

// behind lists the images of the ready pods that a Service selects.
func (a *heldApp) behind(service *unstructured.Unstructured) []string {
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	hash := cmp.Or(selector[workload.HashLabel], selector[workload.RevisionHashLabel])
	var images []string
	for _, p := range a.primary.pods {
		if a.primary.isReady(p, a.now) && selector[workload.CanaryPodLabel] == "" && cmp.Or(hash, p.template) == p.template {
			images = append(images, p.template)
		}
	}
	for _, p := range a.beside.pods {
		if a.beside.isReady(p, a.now) && hash == "" {
			images = append(images, p.template)
		}
	}
	return images
}
