package desired

import (
	"cmp"
	"slices"

	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// Identify returns the revision that a template of the target is.
type Identify func(workload.Template) *workload.Snapshot

// Read fills in the world's primary from the target's ReplicaSets, since a paused Deployment's status is about a template that has no pods.
func (s *InPlace) Read(w *World, sets []workload.ReplicaSet, identify Identify) {
	for _, set := range sets {
		if set.Active {
			s.running = append(s.running, runningRevision{identify(set.Template), set.Hash, set.Available})
		}
	}
	slices.SortStableFunc(s.running, func(a, b runningRevision) int { return cmp.Compare(b.available, a.available) })

	w.OfPrimary = s.primaryRevision(w, identify(w.Target.Template), s.findMisleading(w, sets))
	w.Primary = new(*w.Target)
	w.Primary.State = s.primaryState(w)
}

// findMisleading reports whether a held target has a ReplicaSet of the revision that it is meant to run. From zero,
// Kubernetes scales up the one that matches the template, or else the newest.
func (s *InPlace) findMisleading(w *World, sets []workload.ReplicaSet) (hasWanted bool) {
	wanted := w.Snapshots[release.PrimaryRevision(&w.Canary.Status)].Snapshot
	if wanted == nil || !w.Target.State.Paused {
		return false
	}
	at := slices.IndexFunc(sets, func(set workload.ReplicaSet) bool { return set.Template.Equal(wanted.Template) })
	if at < 0 || wanted.Template.Equal(w.Target.Template) {
		return at >= 0
	}
	for i, set := range sets {
		older := set.Object.GetCreationTimestamp().Time.Before(sets[at].Object.GetCreationTimestamp().Time)
		if i != at && !set.Active && (!older || set.Template.Equal(w.Target.Template)) {
			s.misleading = append(s.misleading, set.Object)
		}
	}
	return true
}

// primaryRevision is the revision that the target is meant to run, if it has begun to, and else the one that serves most.
func (s *InPlace) primaryRevision(w *World, inTemplate *workload.Snapshot, canScaleUp bool) *workload.Snapshot {
	wanted, state := release.PrimaryRevision(&w.Canary.Status), w.Target.State
	switch at := slices.IndexFunc(s.running, func(r runningRevision) bool { return r.ID == wanted }); {
	case at >= 0:
		return s.running[at].Snapshot
	case !state.Paused && (inTemplate.ID == wanted || len(s.running) == 0):
		return inTemplate
	case len(s.running) > 0:
		return s.running[0].Snapshot
	case state.Replicas == 0 && canScaleUp:
		return w.Snapshots[wanted].Snapshot
	default:
		return nil
	}
}

func (s *InPlace) primaryState(w *World) release.Workload {
	state, held := w.Target.State, workload.IsHeld(w.Target.Object)
	if w.OfPrimary != nil {
		state.Revision = w.OfPrimary.Revision()
	}
	alone := true
	state.ReadyNew = 0
	for _, running := range s.running {
		if running.ID == state.Revision.ID {
			state.ReadyNew = running.available
		} else {
			alone = false
		}
	}
	state.Rolled = alone && w.OfPrimary != nil && (state.Paused || state.Rolled) && (len(s.running) > 0 || state.Replicas == 0)
	if held && state.Paused {
		state.Paused, state.Trouble = false, "" // Serin resumes it when it is time
	}
	state.Sizing, state.Requested = release.ByOthers, 0
	return state
}

// Show tells the state machine of both sides. The target's revision is left to the caller.
func (s *InPlace) Show(w *World, seen *release.Observed) {
	seen.Target = release.Workload{Exists: true, Rolled: true}
	if s.Canary != nil {
		seen.Target, seen.CanaryRevision = s.Canary.State, s.Canary.RevisionID()
		seen.Target.Requested, seen.Target.Paused = 0, false
	}
	if w.Primary != nil {
		seen.Primary, seen.Target.Recreates = w.Primary.State, w.Primary.State.Recreates
	}
}
