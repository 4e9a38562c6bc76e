package desired

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/workload"
)

// InPlace are the sides of a Deployment that goes on serving. Its ReplicaSet is the primary, a push is held
// in its paused template, and the canary is a second Deployment whose pods have all the same labels.
//
// A selector cannot leave the canary's pods out, except by naming the hash of one ReplicaSet. So the target may
// roll only while the canary has no pods, or has pods that could as well be the target's.
type InPlace struct {
	// Canary is Serin's Deployment, if there is one.
	Canary *workload.Workload

	// running are the target's ReplicaSets that have pods, the one with the most available first.
	running []runningRevision
	// misleading are its empty ReplicaSets that Kubernetes would prefer to the stable one, if it scaled the paused target up from zero.
	misleading []*unstructured.Unstructured
}

// runningRevision is a ReplicaSet with its revision.
type runningRevision struct {
	*workload.Snapshot
	hash      string
	available int32
}

// standing is what may be done with the two sides, given a status.
type standing struct {
	// settled is true if the target runs the revision that it is meant to, and no other.
	settled bool
	// starts is true if a candidate that is yet to pass may have pods.
	starts bool
	// frozen keeps the target from rolling, and hash, if set, is what the Services select.
	frozen bool
	hash   string
}

func (s *InPlace) standing(w *World) standing {
	status := &w.Canary.Status
	wanted := release.PrimaryRevision(status)
	var st standing
	// A canary that stands in for a target without pods keeps its traffic until that has rolled.
	standsIn := false
	if w.Primary != nil {
		state := w.Primary.State
		st.settled = state.Revision.ID == wanted && state.Rolled
		r := release.OnTrial(status)
		onTrial := r != nil && r.Candidate.ID != wanted
		// A target that cannot settle must not keep out the release that would mend it.
		stuck := state.Ready == 0 || !state.GaveUpAt.IsZero() ||
			len(s.running) > 1 && s.running[0].ID == wanted && s.running[1].available == 0
		begun := onTrial && s.Canary != nil && s.Canary.RevisionID() == r.Candidate.ID && s.Canary.State.Replicas > 0
		st.starts = onTrial && !status.StalePods && (st.settled || stuck || begun)
		standsIn = state.Ready == 0 && status.Route != nil && status.Route.Weight > 0
	}

	present := s.Canary != nil && !s.Canary.State.Empty()
	foreign := present && !standsIn && s.Canary.RevisionID() != wanted &&
		!slices.ContainsFunc(s.running, func(r runningRevision) bool { return r.ID == s.Canary.RevisionID() })
	st.frozen = (foreign || st.starts) && !w.letsGoAtOnce()
	if st.frozen || st.settled && present && !w.letsGoAtOnce() {
		if st.hash = "none"; len(s.running) > 0 {
			st.hash = s.running[0].hash
		}
	}
	return st
}

// PodSelectors implements Sides.
func (s *InPlace) PodSelectors(w *World) (primary, canary map[string]string) {
	if w.Target == nil {
		return nil, nil
	}
	if len(s.running) > 0 {
		primary = pin{workload.HashLabel, s.running[0].hash}.narrow(w.Target.Selector)
	}
	return primary, w.Target.CanarySelector()
}

func (s *InPlace) services(w *World, r *Routing) error {
	var canary map[string]string
	if w.Target != nil {
		canary = w.Target.CanarySelector()
	}
	return w.servicesInPlace(r, pin{workload.HashLabel, s.standing(w).hash}, canary)
}

func (s *InPlace) address(*World, *router.Route) bool { return true }

func (s *InPlace) write(p *planner) {
	p.writeInPlace(func(selectors []int, stored map[string][]int) {
		st := s.standing(&p.World)
		s.writeCanary(p, st, selectors, stored)
		if p.managesTarget() {
			s.writeTarget(p, st, selectors, stored)
		}
	})
}

// writeCanary deletes the Deployment only once it has no pods, as those would otherwise outlast the Services' pins.
func (s *InPlace) writeCanary(p *planner, st standing, selectors []int, stored map[string][]int) {
	replicas, r := p.want.Target.Replicas, release.OnTrial(&p.Canary.Status)
	var rendered *unstructured.Unstructured
	if r != nil && p.Target != nil && p.Snapshots[r.Candidate.ID].Snapshot != nil &&
		(st.starts || r.Candidate.ID == p.want.Primary.Revision) {
		rendered = p.Snapshots[r.Candidate.ID].Canary(p.Canary, p.Target)
		p.setOwner(rendered)
		workload.Resize(rendered, replicas)
	}
	switch canary := s.Canary; {
	case canary == nil:
		if rendered != nil && replicas > 0 {
			p.add(Write{Verb: Create, Wanted: rendered, CoOwner: p.keeper}, slices.Concat(selectors, stored[r.Candidate.ID])...)
		}
	case canary.State.Empty():
		p.add(Write{Verb: Delete, Stored: canary.Object})
	case rendered == nil || canary.RevisionID() != r.Candidate.ID:
		p.scale(canary, min(replicas, canary.State.Replicas))
	case !workload.TemplateOf(rendered).Equal(canary.Template):
		// Pods that somebody has edited would be judged in the candidate's place.
		p.add(Write{Verb: PatchField, Stored: canary.Object, Wanted: rendered, Field: workload.TemplateField, Repair: &Repair{}})
	default:
		p.own(canary.Object)
		p.scale(canary, replicas, selectors...)
	}
}

// writeTarget leaves the target the user's template, paused unless that is the revision that it is meant
// to run. To roll to any other, it has that one's template for as long as the rollout takes.
func (s *InPlace) writeTarget(p *planner, st standing, selectors []int, stored map[string][]int) {
	asked, wanted := p.OfTarget, p.want.Primary.Revision
	// A resume makes the target look unsettled for a moment, so one that is frozen is never resumed.
	stopped := st.frozen && (!st.settled || workload.IsHeld(p.Target.Object))
	state := workload.HoldState{Holder: p.Canary.Name, Template: asked.Template, Held: asked.ID != wanted || stopped}
	switch {
	case wanted == "":
		p.letTargetGo(asked, "paused", "roll it out with kubectl rollout resume")
	case p.Canary.Status.Route == nil:
		state.Held = state.Held && p.Target.State.Paused
		p.editTarget(state, stored[wanted]...)
	case st.settled:
		for _, set := range s.misleading {
			p.add(Write{Verb: Delete, Stored: set})
		}
		p.editTarget(state)
	case st.frozen || p.Snapshots[wanted].Snapshot == nil:
		p.editTarget(state)
	default:
		p.rollTarget(nil, selectors, stored)
	}
}

// vacate gives the target the stable template, as a copy's hand-back does.
func (s *InPlace) vacate(p *planner) {
	p.freeTarget()
	if stable := p.Stable(); p.Target != nil && stable != nil {
		p.editTarget(workload.HoldState{Template: stable.Template})
	}
}

func (s *InPlace) serving(*World) (objects []Object, ok bool) {
	if s.Canary != nil {
		objects = append(objects, s.Canary.Object)
	}
	return objects, true
}
