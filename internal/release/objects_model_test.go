package release_test

import (
	"encoding/json"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/manifest"
	"serin.dev/serin/internal/workload"
)

// This file shows the world to package desired as objects, and reads its writes back into the world.

var (
	routeKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Route"}
	targetRef = flagger.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	tls       = workload.ConfigRef{Kind: workload.Secret, Name: "tls"}
	keeper    = &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Name: desired.KeeperName(targetRef), UID: "keeper", Labels: map[string]string{desired.KeeperLabel: "web"}, OwnerReferences: []metav1.OwnerReference{{UID: "web"}},
	}}
	owners = []metav1.OwnerReference{
		{APIVersion: flagger.GroupVersion.String(), Kind: "Canary", Name: "web", UID: "canary", Controller: new(true)},
		{APIVersion: "v1", Kind: workload.ConfigMap, Name: keeper.Name, UID: keeper.UID},
	}
)

// plainRouter writes the traffic down as it is.
type plainRouter struct{ router.Router }

type routeSpec struct {
	Traffic    flagger.Traffic
	HandedBack bool
}

func (plainRouter) Describe() router.Description { return router.Description{} }

func (plainRouter) Render(r router.Route) (router.Plan, error) {
	return router.PlanOf(manifest.Head{Kind: routeKind, Name: r.Apex}, map[string]string{"route": text(routeSpec{r.Traffic, r.HandedBack})}), nil
}

func object(kind schema.GroupVersionKind, name string, spec map[string]any) *unstructured.Unstructured {
	o := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	o.SetGroupVersionKind(kind)
	o.SetName(name)
	o.SetUID(types.UID(name))
	return o
}

// snapshotOf has the whole name of a revision as its image.
func snapshotOf(id string) *workload.Snapshot {
	pod := map[string]any{"containers": []any{map[string]any{"name": "app", "image": id}}}
	s := &workload.Snapshot{
		ID: id, Label: workload.Label{Key: "app", Value: "web"},
		Template: workload.Template{"metadata": map[string]any{"labels": map[string]any{"app": "web"}}, "spec": pod},
	}
	if version := contentsOf(id).secret; version != "" {
		pod["volumes"] = []any{map[string]any{"secret": map[string]any{"secretName": tls.Name}}}
		s.Configs = []workload.Config{{ConfigRef: tls, Checksum: version, Copy: version}}
	}
	return s
}

func (w *world) side(o *unstructured.Unstructured, d *deployment) *workload.Workload {
	workload.Resize(o, d.replicas)
	side, err := workload.Read(o)
	if err != nil {
		w.t.Fatalf("%v", err)
	}
	return side
}

func (w *world) objects(seen release.Observed) *desired.World {
	canary := w.canary.DeepCopy()
	canary.Name, canary.UID, canary.Spec.Service.Port = "web", "canary", 80
	if w.finalizer {
		canary.Finalizers = []string{desired.Finalizer}
	}
	stored := object(desired.CanaryKind, "canary", nil)
	stored.SetFinalizers(canary.Finalizers)
	if w.memo != nil {
		stored.SetAnnotations(map[string]string{desired.MemoAnnotation: text(w.memo)})
	}
	sides := &desired.Copied{}
	objects := &desired.World{
		Canary: canary, Stored: stored, Sides: sides, Keeper: w.keeper, Routers: map[string]router.Router{canary.Spec.Provider: plainRouter{}},
		Snapshots: map[string]desired.Snapshot{}, Configs: map[workload.ConfigRef]desired.Config{}, Lookup: w.lookUp, HookJobs: w.showJobs(),
	}
	if len(w.commands) > 0 {
		command := serin.CanaryCommand{ObjectMeta: metav1.ObjectMeta{UID: w.commands[0].UID}}
		objects.Commands = []desired.Command{{CanaryCommand: command, Object: object(serin.GroupVersion.WithKind("CanaryCommand"), "command", nil)}}
	}
	if w.inPlace != nil {
		objects.Sides = w.inPlace.sides()
	}
	if seen.Unread {
		return objects
	}
	if w.showRevisions(objects, sides); w.inPlace != nil {
		w.inPlace.show(objects, &release.Observed{})
	} else {
		w.showSides(objects, sides)
	}
	return objects
}

func (w *world) showRevisions(objects *desired.World, sides *desired.Copied) {
	copies := append([]string{w.served}, w.copies...)
	for _, id := range w.snapshots {
		objects.Snapshots[id] = desired.Snapshot{Snapshot: snapshotOf(id), Object: &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{OwnerReferences: owners}}}
		copies = append(copies, contentsOf(id).secret)
	}
	for _, name := range copies {
		objects.Configs[workload.ConfigRef{Kind: tls.Kind, Name: name}] = desired.Config{
			Metadata: &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{workload.CopyOfAnnotation: tls.Name}}},
		}
	}
	objects.Configs[tls] = desired.Config{Metadata: &metav1.PartialObjectMetadata{}, Version: workload.Fingerprint{Content: w.secret}}
	if w.secret != "" && !slices.Contains(copies, w.secret) {
		sides.Renewals = []workload.Config{{ConfigRef: tls, Checksum: w.secret, Copy: w.secret}}
	}
	if stable := objects.Stable(); stable != nil {
		sides.HandBack = map[string]workload.Template{stable.ID: stable.Template}
	}
}

func (w *world) showSides(objects *desired.World, sides *desired.Copied) {
	if w.target.exists {
		spec := map[string]any{"selector": map[string]any{"matchLabels": map[string]any{"app": "web"}}, "template": map[string]any(snapshotOf(w.targetRevision()).Template)}
		objects.Target, objects.OfTarget = w.side(object(workload.DeploymentKind, "web", spec), &w.target), snapshotOf(w.targetID())
		sides.CanarySelector = objects.Target.Selector
	}
	if w.primary.exists {
		running := snapshotOf(w.primary.template)
		if w.served != contentsOf(running.ID).secret {
			running = running.Renewed(map[string]string{tlsKey: w.served})
		}
		primary := running.Primary(objects.Canary, nil)
		primary.SetUID("web-primary")
		primary.SetOwnerReferences(owners)
		if objects.Primary = w.side(primary, &w.primary); objects.Stable() == nil {
			objects.OfPrimary = running
		}
	}
	for name, side := range map[string]struct {
		*deployment
		into *[]workload.Autoscaler
	}{"target": {&w.target, &sides.Autoscalers.OfTarget}, "primary": {&w.primary, &sides.Autoscalers.OfPrimary}} {
		if a := side.autoscaler; a != nil {
			o := object(workload.AutoscalerKind, name, map[string]any{"minReplicas": int64(a.min), "maxReplicas": int64(100)})
			o.SetAnnotations(a.annotations)
			*side.into = []workload.Autoscaler{workload.ReadAutoscaler(o, nil)}
		}
	}
}

// lookUp has no route once somebody has edited it.
func (w *world) lookUp(key desired.Key) (*unstructured.Unstructured, bool) {
	if key.Kind == routeKind && !reflect.DeepEqual(w.written.traffic, w.appliedTraffic) {
		return nil, true
	}
	if w.inPlace != nil && key == (desired.Key{Kind: workload.ServiceKind, Name: "web"}) {
		return w.inPlace.service, true
	}
	return w.applied[key], true
}

func (w *world) writes(input release.Input, decision release.Decision) []desired.Write {
	objects := w.objects(input.Observed)
	if !w.neverAccepted || w.obstacle == "" {
		decision.Status.AcceptedSpec = objects.Canary.Spec.Routing()
	}
	return desired.Writes(objects, decision)
}

// perform does what the cluster would on a write, and reports whether that succeeded.
func (w *world) perform(write desired.Write) bool {
	wanted, _ := write.Wanted.(*unstructured.Unstructured)
	switch {
	case write.Verb == desired.Fail || write.Verb == desired.Wait:
		return false
	case isJob(write.Wanted) || isJob(write.Stored):
		return w.writeJob(write)
	case w.inPlace != nil && w.inPlace.perform(write):
	case write.Verb == desired.SetStatus:
		w.commands = w.commands[1:]
	case write.Verb == desired.Copy:
		w.copies = append(w.copies, write.Source.Copy)
	case write.Verb == desired.Apply:
		return w.applyRoute(wanted)
	case write.Verb == desired.Patch && write.Stored.GetUID() == keeper.UID:
		w.keeper, _ = write.Wanted.(*metav1.PartialObjectMetadata)
	case wanted == nil: // who manages which field
	case wanted.GroupVersionKind() == workload.SnapshotKind:
		w.snapshots = append(w.snapshots, wanted.GetLabels()[workload.RevisionLabel])
	case wanted.GroupVersionKind() == desired.CanaryKind:
		w.patchCanary(wanted)
	case wanted.GroupVersionKind() == workload.AutoscalerKind:
		a := map[string]*deployment{"target": &w.target, "primary": &w.primary}[wanted.GetName()].autoscaler
		a.min, a.annotations = count(wanted, "minReplicas"), wanted.GetAnnotations()
		w.laws.ofAutoscaler(a)
	case wanted.GroupVersionKind() == workload.DeploymentKind:
		w.writeDeployment(write, wanted)
	}
	return true
}

func count(o *unstructured.Unstructured, field string) int32 {
	n, _, _ := unstructured.NestedInt64(o.Object, "spec", field)
	return int32(n)
}

func (w *world) patchCanary(wanted *unstructured.Unstructured) {
	if memo := wanted.GetAnnotations()[desired.MemoAnnotation]; memo != "" {
		w.memo = &release.Memo{}
		w.decode(memo, w.memo)
	}
	held := len(wanted.GetFinalizers()) > 0
	if w.finalizer && !held {
		w.laws.ofLettingGo()
		w.gone = w.canary.DeletionTimestamp != nil
	}
	w.finalizer = held
}

func (w *world) writeDeployment(write desired.Write, wanted *unstructured.Unstructured) {
	template, replicas := workload.TemplateOf(wanted), count(wanted, "replicas")
	switch revision := template.Images()[0]; {
	case wanted.GetName() == "web-primary":
		w.laws.ofPrimaryWrite(revision)
		w.primary.exists, w.primary.recreates = true, w.target.recreates
		w.primary.setTemplate(revision)
		w.primary.scale(replicas, false)
		for _, use := range template.ConfigUses() {
			w.served = use.Name
		}
	case slices.Equal(write.Field, workload.ReplicasField):
		w.laws.ofTargetScale(replicas)
		w.target.scale(replicas, false)
	default:
		w.config, w.secret = "", ""
		w.target.setTemplate(revision)
	}
}

// applyRoute stores a Service or the route as server-side apply would.
func (w *world) applyRoute(wanted *unstructured.Unstructured) bool {
	if w.routeRefused {
		return false
	}
	stored, err := fields.WithDigest(wanted)
	if err != nil {
		w.t.Fatalf("%v", err)
	}
	managed, _ := fieldpath.SetFromValue(value.NewValueInterface(stored.Object)).ToJSON()
	stored.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: fields.Manager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(string(managed))}})
	if stored.SetUID(types.UID(wanted.GetKind() + wanted.GetName())); len(wanted.GetOwnerReferences()) > 0 {
		stored.SetOwnerReferences(owners)
	}
	w.applied[desired.Key{Kind: wanted.GroupVersionKind(), Name: wanted.GetName()}] = stored

	before := w.written
	if spec, isRoute, _ := unstructured.NestedString(wanted.Object, "spec", "route"); isRoute {
		var r routeSpec
		w.decode(spec, &r)
		w.written.exists, w.written.handedBack, w.written.traffic, w.appliedTraffic = true, r.HandedBack, r.Traffic, r.Traffic
	} else if app, _, _ := unstructured.NestedString(wanted.Object, "spec", "selector", "app"); wanted.GetName() == "web" {
		w.written.apexOnTarget = app == "web"
	}
	if !reflect.DeepEqual(before, w.written) {
		w.writtenAt = w.now
	}
	return true
}

func (w *world) decode(encoded string, into any) {
	if err := json.Unmarshal([]byte(encoded), into); err != nil {
		w.t.Fatalf("%v", err)
	}
}
