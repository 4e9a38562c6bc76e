// Package desired turns a decision into the writes that carry it out. It has no client and no
// clock: the controller, `serin render` and the tests of the laws give it a World, and get a list.
package desired

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// Object is a whole Kubernetes object, or its metadata.
type Object interface {
	metav1.Object
	runtime.Object
}

// Verb is the kind of a write. Each but Apply fails if what it changes is no longer as it was read.
type Verb string

// The verbs.
const (
	// Apply is server-side apply of Wanted, after taking Claims from their managers.
	Apply  Verb = "apply"
	Create Verb = "create"
	// Copy creates Wanted with the data of Source, which is never kept in memory.
	Copy    Verb = "copy"
	Replace Verb = "replace"
	// Patch sends the difference between Stored and Wanted.
	Patch Verb = "patch"
	// PatchField sets Field alone, and so is not put off by the status of a busy Deployment.
	PatchField Verb = "patch-field"
	SetStatus  Verb = "set-status"
	// Edit is Patch for an object of the user's. Its fields stay with their managers, whose next apply then meets no conflict.
	Edit Verb = "edit"
	// GiveUpFields ends Serin's ownership of fields in a user's object, and changes no value.
	GiveUpFields Verb = "give-up-fields"
	Delete       Verb = "delete"
	// Publish passes the status on to a mesh whose routes are not objects in the cluster.
	Publish Verb = "publish"
	// Fail stands for a write that cannot be made, for the reason in Err.
	Fail Verb = "fail"
	// Wait stands for a write that needs another look at the cluster first.
	Wait Verb = "wait"
)

// Write is one change to the cluster.
type Write struct {
	Verb           Verb
	Stored, Wanted Object
	Field          fields.Path
	Claims         []fields.Path
	Source         workload.Config
	Err            error
	// CoOwner is a further owner of what is created or applied, and no part of Wanted's digest. Without a UID,
	// it is what an earlier write creates, and is left out if that fails.
	CoOwner *metav1.OwnerReference

	// After are the indexes of the writes that must have succeeded first. One failure holds up no other write.
	After []int
	// Repair is set if the write undoes somebody else's change. The controller limits how often it does that.
	Repair *Repair
	// Notice is told once the write has succeeded.
	Notice *release.Notice
}

// Repair describes a change that a write undoes.
type Repair struct {
	// Rival says who changed what, if that is known.
	Rival string
	// Occasional is true of a rival that writes only when somebody deploys. It is named only if it outruns the repairs.
	Occasional bool
	// CanWait is true if no request depends on the repair.
	CanWait bool
}

// Writes lists, in order, what is to be written once the decision's status is recorded. It is empty at rest.
func Writes(world *World, decision release.Decision) []Write {
	canary := *world.Canary
	canary.Status = decision.Status
	p := &planner{World: *world, want: decision.Want, latest: map[types.UID]planned{}}
	p.Canary, p.Snapshots = &canary, maps.Clone(world.Snapshots)
	if !equality.Semantic.DeepEqual(&world.Canary.Status, &canary.Status) {
		p.CachedRouting = nil
	}

	p.writeKeeper()
	p.prerequisites = p.addFinalizer()
	if p.Mesh != nil {
		p.add(Write{Verb: Publish})
	}
	if canary.Status.AcceptedSpec != nil {
		p.Sides.write(p)
	}
	if p.want.Vacate {
		p.prerequisites = p.indexesFrom(0)
		p.annotate(p.Stored, MemoAnnotation, "")
		p.Sides.vacate(p)
	}
	p.prerequisites = nil
	p.writeJobs()
	p.answerCommands()
	p.removeFinalizer()
	return p.writes
}

// planner is one list of writes in the making. Its Canary has the decided status.
type planner struct {
	World
	want   release.Want
	writes []Write
	// prerequisites are the writes that each new one has to follow.
	prerequisites []int
	// keeper is set if there is one, or is about to be, to hold what is created for the app.
	keeper *metav1.OwnerReference
	// latest is what earlier patches will have made of an object.
	latest map[types.UID]planned
}

type planned struct {
	object Object
	by     []int
}

// add appends a write, and returns it in the form of another's After.
func (p *planner) add(write Write, after ...int) []int {
	write.After = slices.Concat(p.prerequisites, after)
	if write.Stored != nil {
		write.After = append(write.After, p.latest[write.Stored.GetUID()].by...)
	}
	p.writes = append(p.writes, write)
	return []int{len(p.writes) - 1}
}

// indexesFrom returns the writes from an index on.
func (p *planner) indexesFrom(start int) []int {
	var indexes []int
	for index := start; index < len(p.writes); index++ {
		indexes = append(indexes, index)
	}
	return indexes
}

// current is an object as the patches so far leave it.
func (p *planner) current(stored Object) Object {
	if latest, patched := p.latest[stored.GetUID()]; patched {
		return latest.object
	}
	return stored
}

// patch adds what a change does to an object.
func (p *planner) patch(stored Object, change func(Object), after ...int) []int {
	stored = p.current(stored)
	wanted, _ := stored.DeepCopyObject().(Object)
	change(wanted)
	index := p.add(Write{Verb: Patch, Stored: stored, Wanted: wanted}, after...)
	p.latest[stored.GetUID()] = planned{wanted, index}
	return index
}

// dropDependencyOn lets later writes of an object go ahead even if the patches so far fail.
func (p *planner) dropDependencyOn(stored Object) {
	p.latest[stored.GetUID()] = planned{object: p.current(stored)}
}

// annotate sets an annotation, or with no value removes it.
func (p *planner) annotate(stored Object, key, value string) {
	if stored.GetAnnotations()[key] == value {
		return
	}
	p.patch(stored, func(object Object) {
		annotated := metav1.ObjectMeta{Annotations: object.GetAnnotations()}
		if metav1.SetMetaDataAnnotation(&annotated, key, value); value == "" {
			delete(annotated.Annotations, key)
		}
		object.SetAnnotations(annotated.Annotations)
	})
}
