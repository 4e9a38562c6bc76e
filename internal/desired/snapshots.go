package desired

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// MemoAnnotation holds a release.Memo. It is on the Canary, which a restore brings before Serin acts,
// and on the stable revision's snapshot, for a Canary that comes back from git instead.
const MemoAnnotation = "serin.dev/memo"

// MissingCopies are a snapshot's configs that have no copy.
func (w *World) MissingCopies(snapshot *workload.Snapshot) []workload.Config {
	return slices.DeleteFunc(slices.Clone(snapshot.Configs), func(config workload.Config) bool {
		return w.Configs[config.CopyRef()].Metadata != nil
	})
}

// objectsOf are a snapshot's ControllerRevision and the copies that Serin made for it.
func (w *World) objectsOf(snapshot Snapshot) []Object {
	if snapshot.Snapshot == nil {
		return nil
	}
	var objects []Object
	for _, config := range snapshot.Configs {
		if stored := w.Configs[config.CopyRef()].Metadata; stored != nil && stored.Labels[workload.CanaryLabel] == workload.LabelValue(w.Canary.Name) {
			objects = append(objects, stored)
		}
	}
	if snapshot.Object != nil {
		objects = append(objects, snapshot.Object)
	}
	return objects
}

// writeSnapshots stores the revisions that status names, and mends any part of them that has gone.
// It returns the writes for each.
func (p *planner) writeSnapshots() map[string][]int {
	revisions := InUse(&p.Canary.Status)
	for _, revision := range Remembered(&p.Canary.Status) {
		// These are stored only to tell later what has changed since, and only the target has them.
		if p.OfTarget != nil && p.OfTarget.ID == revision.ID && p.Snapshots[revision.ID].Snapshot == nil {
			revisions = append(revisions, revision)
		}
	}
	writes := map[string][]int{}
	for _, revision := range revisions {
		if _, done := writes[revision.ID]; !done {
			start := len(p.writes)
			p.writeSnapshot(revision)
			writes[revision.ID] = p.indexesFrom(start)
		}
	}
	return writes
}

func (p *planner) writeSnapshot(revision flagger.Revision) {
	start, snapshot := len(p.writes), p.Snapshots[revision.ID]
	if snapshot.Snapshot == nil {
		snapshot.Snapshot = p.sourceOf(revision)
	}
	if snapshot.Snapshot == nil {
		p.fail(fmt.Errorf("the snapshot of %s is gone, and neither side runs it; release a revision to have one again", release.Name(revision)))
		return
	}
	for _, config := range p.MissingCopies(snapshot.Snapshot) {
		p.copyConfig(config, revision.ID)
	}
	for _, object := range p.objectsOf(snapshot) {
		p.own(object)
	}
	if snapshot.Object != nil {
		return
	}

	var number int64
	if r := p.Canary.Status.Release; r != nil {
		number = r.Number
	}
	object, err := snapshot.Stored(p.Canary, number)
	if err != nil {
		p.fail(err)
		return
	}
	p.setOwner(object)
	// The ControllerRevision comes last, so that it stands for a whole snapshot.
	p.add(Write{Verb: Create, Wanted: object, CoOwner: p.keeperOf(revision.ID)}, p.indexesFrom(start)...)
	p.Snapshots[revision.ID] = snapshot
}

func (p *planner) fail(err error) { p.add(Write{Verb: Fail, Err: err}) }

// sourceOf finds a revision in a live workload.
func (w *World) sourceOf(revision flagger.Revision) *workload.Snapshot {
	sources := []*workload.Snapshot{w.OfTarget, w.OfPrimary}
	if revision.Inherited {
		slices.Reverse(sources)
		if w.OfTarget != nil && w.OfPrimary != nil {
			sources[1] = w.OfPrimary.As(w.OfTarget) // the primary stays as it is, under whichever name
		}
	}
	for _, source := range sources {
		if source != nil && source.ID == revision.ID {
			return source
		}
	}
	// A Canary that was taken over while suspended has stored nothing, and its target may have moved on.
	if _, copied := w.Sides.(*Copied); copied && revision.Inherited && w.OfPrimary != nil && w.Primary.RevisionID() == "" {
		return w.OfPrimary.As(&workload.Snapshot{ID: revision.ID, Template: w.OfPrimary.Template})
	}
	return nil
}

// copyConfig copies a config only while it still holds the data that the revision had.
func (p *planner) copyConfig(config workload.Config, revision string) {
	source := p.Configs[config.ConfigRef]
	if !source.Version.Matches(config.Checksum) {
		p.fail(fmt.Errorf("%s is missing, and %s no longer holds its data; restore either, or release a new revision", config.CopyRef(), config.ConfigRef))
		return
	}
	duplicate := p.Options.Workload.CopyOf(source.Metadata, config, p.Canary.Name, revision)
	p.setOwner(duplicate)
	p.add(Write{Verb: Copy, Wanted: duplicate, Source: config, CoOwner: p.keeperOf(revision)})
}

// Referenced returns a test of whether status, or the primary's annotation, has a use for a snapshot or a copy.
func (w *World) Referenced() func(Object) bool {
	status := &w.Canary.Status
	revisions, copies := sets.New[string](), sets.New[string]()
	for _, revision := range slices.Concat(InUse(status), Remembered(status)) {
		revisions.Insert(revision.ID)
		copies.Insert(slices.Collect(maps.Values(revision.Renewed))...)
	}
	for _, record := range status.History {
		revisions.Insert(record.Revision.ID, record.Stable)
	}
	for _, renewal := range status.Renewals {
		copies.Insert(renewal.Copy)
	}
	if w.Primary != nil {
		revisions.Insert(w.Primary.RevisionID(), w.Primary.Object.GetAnnotations()[workload.AskedForAnnotation])
	}
	return func(object Object) bool {
		return revisions.Has(object.GetLabels()[workload.RevisionLabel]) || copies.Has(object.GetName())
	}
}

// pruneSnapshots spares what the decision has just found a use for.
func (p *planner) pruneSnapshots() {
	if len(p.Unreferenced) == 0 {
		return
	}
	referenced := p.Referenced()
	for _, object := range p.Unreferenced {
		if !referenced(object) {
			p.add(Write{Verb: Delete, Stored: object})
		}
	}
}

// writeMemo keeps what a backup needs of the status in annotations.
func (p *planner) writeMemo() {
	memo := release.MemoOf(&p.Canary.Status)
	if memo == nil || p.Snapshots[memo.Stable.ID].Object == nil || p.deleting() {
		return
	}
	text, _ := json.Marshal(memo) // it is made of status, which came from JSON
	p.annotate(p.Stored, MemoAnnotation, string(text))
	if p.want.Scope != release.WriteEverything {
		return
	}
	for _, revision := range p.Revisions {
		if revision.GetLabels()[workload.RevisionLabel] == memo.Stable.ID {
			p.annotate(revision, MemoAnnotation, string(text))
		} else {
			p.annotate(revision, MemoAnnotation, "")
		}
	}
}
