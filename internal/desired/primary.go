package desired

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// RenderPrimary renders the primary from a stored snapshot, and never from the target.
func (w *World) RenderPrimary(id string) *unstructured.Unstructured {
	run := *w.Snapshots[id].Snapshot
	for _, revision := range InUse(&w.Canary.Status) {
		if revision.ID == id {
			if run = *w.Snapshots[id].Renewed(revision.Renewed); revision.Surge {
				run.Settings = workload.Surging(run.Settings)
			}
		}
	}
	// A config that has come into being untracked is meant for the primary as it is.
	run.Absent = slices.DeleteFunc(slices.Clone(run.Absent), func(absent workload.Config) bool {
		config, exists := w.Configs[absent.ConfigRef]
		return exists && workload.TrackingDisabled(config.Metadata)
	})
	return run.Primary(w.Canary, w.Primary)
}

func (p *planner) createPrimary(after []int) {
	rendered := p.RenderPrimary(p.want.Primary.Revision)
	p.setOwner(rendered)
	workload.Resize(rendered, p.want.Primary.Replicas)
	p.add(Write{Verb: Create, Wanted: rendered, CoOwner: p.keeper}, after...)
}

// updatePrimary gives the primary its size, and another revision or a repair if it needs one.
func (p *planner) updatePrimary(snapshotWrites []int) {
	want, primary := p.want.Primary, p.Primary
	if p.Snapshots[want.Revision].Object != nil {
		snapshotWrites = nil // a lost copy must not keep the primary from being scaled or rolled back
	}
	p.own(primary.Object)
	rendered := p.RenderPrimary(want.Revision)
	if primary.Matches(rendered) {
		p.scale(primary, want.Replicas, snapshotWrites...)
		return
	}

	previous, unedited := p.Snapshots[primary.RevisionID()].Snapshot, rendered
	if previous != nil {
		unedited = p.RenderPrimary(previous.ID)
	}
	updated := primary.Updated(rendered, previous)
	workload.Resize(updated, want.Replicas)
	write := p.replacing(updated)

	edits := slices.DeleteFunc(primary.Edits(unedited), workload.IsPause)
	if primary.RevisionID() == want.Revision || primary.RolledBack() {
		if len(edits) == 0 {
			edits = append(edits, fields.RivalAt(primary.Object, fields.Path{"spec"}))
		}
		write.Repair = repairOf(primary.Object, edits[0])
	}
	if len(edits) > 0 {
		write.Notice = &release.Notice{Reason: "EditDropped", Warning: true, Message: p.ExplainEdits(edits, ", and Serin has written over that.")}
	}
	p.add(write, snapshotWrites...)
}

// replacing replaces the primary, and keeps the owners that earlier patches gave it.
func (p *planner) replacing(updated *unstructured.Unstructured) Write {
	updated.SetOwnerReferences(p.current(p.Primary.Object).GetOwnerReferences())
	return Write{Verb: Replace, Stored: p.Primary.Object, Wanted: updated}
}

// ExplainEdits tells who has edited the primary, what comes of that, and how to change the app instead.
func (w *World) ExplainEdits(edits []fields.Rival, outcome string) string {
	described := make([]string, len(edits))
	for i, edit := range edits {
		described[i] = repairOf(w.Primary.Object, edit).Rival
	}
	target := w.Canary.Spec.TargetRef
	return fmt.Sprintf("%s%s To change the app, edit %s %s. To go back to an earlier revision, run `serin undo %s`.",
		strings.Join(described, "; "), outcome, target.Kind, target.Name, w.Canary.Name)
}

func repairOf(object *unstructured.Unstructured, rival fields.Rival) *Repair {
	return &Repair{Rival: fmt.Sprintf("%s changed %s of %s %s", rival.Manager, rival.Field, object.GetKind(), object.GetName())}
}

// writeRenewals copies renewed Secrets, and points the primary at those that status gives it. It
// changes nothing else there, so that it can go ahead while the Canary is suspended. It reports
// whether it writes the primary.
func (c *Copied) writeRenewals(p *planner) bool {
	for _, config := range c.Renewals {
		p.copyConfig(config, config.Checksum)
	}
	names := map[workload.ConfigRef]string{}
	for _, revision := range InUse(&p.Canary.Status) {
		if len(revision.Renewed) == 0 || p.Primary == nil || revision.ID != p.Primary.RevisionID() || revision.ID != p.want.Primary.Revision {
			continue
		}
		for _, use := range p.Primary.Template.ConfigUses() {
			if name := revision.Renewed[p.OriginalOf(use.ConfigRef).Key()]; name != "" && name != use.Name {
				names[use.ConfigRef] = name
			}
		}
	}
	if len(names) > 0 {
		p.add(p.replacing(p.Primary.Reading(names)))
	}
	return len(names) > 0
}

// OriginalOf names the config that one of the primary's is a copy of, or else that one itself.
func (w *World) OriginalOf(ref workload.ConfigRef) workload.ConfigRef {
	config, exists := w.Configs[ref]
	// What the target reads under the same name is no copy, whatever it is called.
	if !exists || w.Target != nil && slices.ContainsFunc(w.Target.Template.ConfigUses(), func(use workload.ConfigUse) bool { return use.ConfigRef == ref }) {
		return ref
	}
	ref.Name, _ = workload.OriginalOf(ref.Name, config.Metadata.Annotations)
	return ref
}
