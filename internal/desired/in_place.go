package desired

import (
	"fmt"
	"maps"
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
	// Running are the target's ReplicaSets that have pods, the one with the most available first.
	Running []RunningRevision
	// Misleading are its empty ReplicaSets that Kubernetes would prefer to the stable one, if it scaled the paused target up from zero.
	Misleading []*unstructured.Unstructured
	// Services are the user's that select the app's pods and no other workload's, or that have been pinned.
	Services []*unstructured.Unstructured
}

// RunningRevision is a ReplicaSet with the ID of its revision.
type RunningRevision struct {
	workload.ReplicaSet
	ID string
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
		r := status.Release
		onTrial := r != nil && r.Outcome == "" && r.Undo == nil && r.Candidate.ID != wanted
		// A target that cannot settle must not keep out the release that would mend it.
		stuck := state.Ready == 0 || !state.GaveUpAt.IsZero() ||
			len(s.Running) > 1 && s.Running[0].ID == wanted && s.Running[1].Available == 0
		begun := onTrial && s.Canary != nil && s.Canary.RevisionID() == r.Candidate.ID && s.Canary.State.Replicas > 0
		st.starts = onTrial && !status.StalePods && (st.settled || stuck || begun)
		standsIn = state.Ready == 0 && status.Route != nil && status.Route.Weight > 0
	}

	present := s.Canary != nil && (s.Canary.State.Replicas > 0 || s.Canary.State.Pods > 0)
	foreign := present && !standsIn && s.Canary.RevisionID() != wanted &&
		!slices.ContainsFunc(s.Running, func(r RunningRevision) bool { return r.ID == s.Canary.RevisionID() })
	st.frozen = (foreign || st.starts) && !w.letsGoAtOnce()
	if st.frozen || st.settled && present && !w.letsGoAtOnce() {
		if st.hash = "none"; len(s.Running) > 0 {
			st.hash = s.Running[0].Hash
		}
	}
	return st
}

// PodSelectors implements Sides.
func (s *InPlace) PodSelectors(w *World) (primary, canary map[string]string) {
	if w.Target == nil {
		return nil, nil
	}
	if len(s.Running) > 0 {
		primary = pinnedTo(w.Target.Selector, s.Running[0].Hash)
	}
	return primary, w.Target.CanarySelector()
}

func pinnedTo(selector map[string]string, hash string) map[string]string {
	pinned := maps.Clone(selector)
	if hash != "" && pinned != nil {
		pinned[workload.HashLabel] = hash
	}
	return pinned
}

func (s *InPlace) address(*World, *router.Route) bool { return true }

func (s *InPlace) write(p *planner) {
	switch p.want.Scope {
	case release.WriteNothing:
	case release.WriteRouteOnly:
		p.writeRoutes()
	default:
		selectors, _ := p.writeRoutes()
		if _, err := p.routing(); err != nil {
			selectors = p.add(Write{Verb: Wait}) // nothing says what the Services select
		}
		var stored map[string][]int
		if !p.letsGoAtOnce() {
			stored = p.writeSnapshots()
		}
		s.writeCanary(p, selectors, stored)
		s.writeTarget(p, selectors, stored)
		p.pruneSnapshots()
	}
	p.writeMemo()
}

// writeCanary deletes the Deployment only once it has no pods, as those would otherwise outlast the Services' pins.
func (s *InPlace) writeCanary(p *planner, selectors []int, stored map[string][]int) {
	replicas, r := p.want.Target.Replicas, p.Canary.Status.Release
	var rendered *unstructured.Unstructured
	if r != nil && r.Outcome == "" && r.Undo == nil && p.Target != nil && p.Snapshots[r.Candidate.ID].Snapshot != nil &&
		(s.standing(&p.World).starts || r.Candidate.ID == p.want.Primary.Revision) {
		rendered = p.Snapshots[r.Candidate.ID].Canary(p.Canary, p.Target)
		p.setOwner(rendered)
		workload.Resize(rendered, replicas)
	}
	switch canary := s.Canary; {
	case canary == nil:
		if rendered != nil && replicas > 0 {
			p.add(Write{Verb: Create, Wanted: p.kept(rendered)}, slices.Concat(selectors, stored[r.Candidate.ID])...)
		}
	case canary.State.Replicas == 0 && canary.State.Pods == 0 && canary.State.Rolled:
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
func (s *InPlace) writeTarget(p *planner, selectors []int, stored map[string][]int) {
	if p.Target == nil || p.OfTarget == nil || p.Canary.Status.Stable == nil || p.want.Vacate {
		return
	}
	st, asked, wanted := s.standing(&p.World), p.OfTarget, p.want.Primary.Revision
	state := workload.HoldState{Holder: p.Canary.Name, Template: asked.Template, Held: asked.ID != wanted || !st.settled && st.frozen}
	var after []int
	var notice *release.Notice
	switch {
	case wanted == "": // the Canary is as good as gone
		state.Holder, state.Held = "", asked.ID != p.Primary.State.Revision.ID
		if state.Held {
			notice = &release.Notice{Reason: "LeftPaused", Warning: true, Message: fmt.Sprintf(
				"%s stays paused, as its template is %s, which was never promoted. Put the stable one back, or roll it out with kubectl rollout resume.",
				p.Target, release.Name(asked.Revision()))}
		}
	case p.Canary.Status.Route == nil:
		state.Held, after = state.Held && p.Target.State.Paused, stored[wanted]
	case st.settled:
		for _, set := range s.Misleading {
			p.add(Write{Verb: Delete, Stored: set})
		}
	case st.frozen || p.Snapshots[wanted].Snapshot == nil:
	case asked.ID == wanted:
		after = selectors
	default:
		start := len(p.writes)
		if p.Snapshots[asked.ID].Snapshot == nil {
			p.writeSnapshot(asked.Revision())
		}
		state.Template, state.AskedFor, state.Held = p.Snapshots[wanted].Template, asked.ID, false
		after = slices.Concat(selectors, stored[asked.ID], p.indexesFrom(start))
	}
	if written := p.edit(Borrowed{p.Target.Object, p.Target.InState(state)}, after...); written != nil {
		p.writes[written[0]].Notice = notice
	}
}

// vacate gives the target the stable template, as a copy's hand-back does.
func (s *InPlace) vacate(p *planner) {
	p.freeTarget()
	if stable := p.Stable(); p.Target != nil && stable != nil {
		p.edit(Borrowed{p.Target.Object, p.Target.InState(workload.HoldState{Template: stable.Template})})
	}
}

func (s *InPlace) serving(*World) (objects []Object, ok bool) {
	if s.Canary != nil {
		objects = append(objects, s.Canary.Object)
	}
	return objects, true
}
