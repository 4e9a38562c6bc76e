package desired

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// The keeper is a ConfigMap that is the second owner of whatever serves the app, and itself belongs
// to the target. The garbage collector removes only what has no owner left. So the app outlives a
// foreground deletion, which does not wait for finalizers, and a Canary that goes while no
// controller runs; yet it all goes with the Canary and the target. To let it go with the Canary
// alone, Serin gives the keeper to the Canary.

// KeeperLabel names the Canary whose objects a keeper holds.
const KeeperLabel = "serin.dev/keeps-for"

const keeperNote = "Serin made this ConfigMap. It keeps the primary and its Services running if their Canary is deleted " +
	"before the app is handed back. If that Canary is gone, deleting this ConfigMap deletes them."

// KeeperName goes by the target, so that a Canary of another name finds what its predecessor left.
func KeeperName(target flagger.ObjectRef) string {
	return "serin-keeper-" + strings.ToLower(target.Kind) + "-" + workload.LabelValue(target.Name)
}

func (w *World) isKeeper(owner metav1.OwnerReference) bool {
	return owner.Kind == workload.ConfigMap && owner.Name == KeeperName(w.Canary.Spec.TargetRef)
}

// keeperReference has no UID until the keeper exists.
func (w *World) keeperReference() metav1.OwnerReference {
	reference := metav1.OwnerReference{APIVersion: "v1", Kind: workload.ConfigMap, Name: KeeperName(w.Canary.Spec.TargetRef)}
	if w.Keeper != nil {
		reference.UID = w.Keeper.UID
	}
	return reference
}

// KeptFromPredecessor reports whether an object has outlived an earlier Canary because the keeper holds it.
// A keeper that was dismissed has that Canary as its controller.
func (w *World) KeptFromPredecessor(object metav1.Object) bool {
	return w.Keeper != nil && metav1.GetControllerOf(w.Keeper) == nil &&
		slices.ContainsFunc(object.GetOwnerReferences(), w.isKeeper) && !metav1.IsControlledBy(object, w.Canary)
}

// GoesWithPredecessor reports whether the garbage collector is taking an object of an earlier Canary's.
func (w *World) GoesWithPredecessor(object metav1.Object) bool {
	stays := func(owner metav1.OwnerReference) bool {
		return owner.UID == w.Canary.UID || w.KeptFromPredecessor(object) && owner.UID == w.Keeper.UID
	}
	return w.Owns(object) && !slices.ContainsFunc(object.GetOwnerReferences(), stays)
}

// writeKeeper makes the keeper what the spec calls for, and an owner of all that serves the app. That is
// no part of what is rendered, so a new keeper does not make a route look unwritten.
func (p *planner) writeKeeper() {
	status := &p.Canary.Status
	workloads, kept := p.Sides.serving(&p.World)
	leaving := p.deleting() && !p.want.Finalizer && status.Phase != flagger.PhaseTerminated
	switch {
	case status.Stable == nil || !kept || leaving:
		return
	case !p.Canary.Spec.HandsBack():
		p.dismissKeeper()
		return
	case p.Target == nil:
		return
	}
	makesPrimary := p.want.Scope == release.WriteEverything && !p.deleting()
	if p.Primary == nil && (p.Keeper != nil || !makesPrimary) {
		return
	}

	target := p.Target.Object
	owner := metav1.OwnerReference{APIVersion: target.GetAPIVersion(), Kind: target.GetKind(), Name: target.GetName(), UID: target.GetUID()}
	if p.Keeper == nil {
		p.createKeeper(owner)
		return
	}
	given := p.giveKeeperTo(owner)
	if given == nil {
		p.keeper = new(p.keeperReference())
	}
	for _, stored := range append(workloads, p.routesAndSnapshots()...) {
		owners := p.current(stored).GetOwnerReferences()
		if p.Owns(stored) && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == p.Keeper.UID }) {
			p.patch(stored, func(object Object) {
				object.SetOwnerReferences(append(slices.DeleteFunc(object.GetOwnerReferences(), p.isKeeper), p.keeperReference()))
			}, given...)
			p.dropDependencyOn(stored) // a keeper that cannot be added must not hold up a rollback
		}
	}
}

// keeperToApply is the keeper's reference for an apply. One that left it out would take away what an earlier one has set.
func (p *planner) keeperToApply(object Managed) *metav1.OwnerReference {
	switch {
	case !metav1.IsControlledBy(object.Wanted, p.Canary):
		return nil
	case object.Stored == nil:
		return p.keeper
	}
	owners := p.current(object.Stored).GetOwnerReferences()
	if at := slices.IndexFunc(owners, p.isKeeper); at >= 0 {
		return &owners[at]
	}
	return nil
}

// keeperOf is the keeper's reference for the objects of a revision. It holds only those in use.
func (p *planner) keeperOf(revision string) *metav1.OwnerReference {
	if slices.ContainsFunc(InUse(&p.Canary.Status), func(used flagger.Revision) bool { return used.ID == revision }) {
		return p.keeper
	}
	return nil
}

func (p *planner) createKeeper(owner metav1.OwnerReference) {
	p.keeper = new(p.keeperReference())
	p.add(Write{Verb: Create, Wanted: &corev1.ConfigMap{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: workload.ConfigMap},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: p.Canary.Namespace, Name: p.keeper.Name,
			Labels: map[string]string{KeeperLabel: workload.LabelValue(p.Canary.Name)}, OwnerReferences: []metav1.OwnerReference{owner},
		},
		Data: map[string]string{"purpose": keeperNote},
	}})
	if p.deleting() {
		p.add(Write{Verb: Wait}) // it holds nothing yet, so the Canary must stay
	}
}

// dismissKeeper lets all that the keeper holds go with the Canary.
func (p *planner) dismissKeeper() {
	if p.Keeper != nil {
		p.giveKeeperTo(*metav1.NewControllerRef(p.Canary, CanaryKind))
	}
}

func (p *planner) giveKeeperTo(owner metav1.OwnerReference) []int {
	keeper, holder := p.current(p.Keeper), workload.LabelValue(p.Canary.Name)
	if owners := keeper.GetOwnerReferences(); len(owners) == 1 && owners[0].UID == owner.UID && keeper.GetLabels()[KeeperLabel] == holder {
		return nil
	}
	return p.patch(keeper, func(object Object) {
		labelled := metav1.ObjectMeta{Labels: object.GetLabels()}
		metav1.SetMetaDataLabel(&labelled, KeeperLabel, holder)
		object.SetLabels(labelled.Labels)
		object.SetOwnerReferences([]metav1.OwnerReference{owner})
	})
}

// routesAndSnapshots are what the app needs besides its workloads, to go on as it is and to be handed back.
func (p *planner) routesAndSnapshots() []Object {
	routing, _ := p.routing() // writing the routes reports the error
	objects := slices.Clone(routing.serving)
	for _, revision := range InUse(&p.Canary.Status) {
		objects = append(objects, p.objectsOf(p.Snapshots[revision.ID])...)
	}
	return objects
}
