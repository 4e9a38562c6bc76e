package desired

import (
	"fmt"
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// Show fills in the world's primary, and tells the state machine of both sides. The target's revision is left to the caller.
func (s *Partitioned) Show(w *World, inTemplate *workload.Snapshot, seen *release.Observed) {
	set, size, id := w.Target.Set, w.Target.State.Replicas, canaryID(w)
	w.OfPrimary = s.primaryRevision(w, inTemplate)
	if w.Canary.Status.Route == nil && workload.IsHeld(w.Target.Object) {
		id = s.leftoverCanary(w)
	}

	canary := release.Workload{Exists: true, Rolled: set.Observed}
	primary := release.Workload{
		Exists: true, Sizing: release.ByOthers, Revision: w.OfPrimary.Revision(), Rolled: set.Observed && s.id(set.Current) == w.OfPrimary.ID,
	}
	partition := &flagger.Partition{Revision: id}
	var newest time.Time
	for _, pod := range s.Pods {
		side, ordinals, runs := &primary, &partition.StableOrdinals, s.id(pod.Hash) == w.OfPrimary.ID
		if id != "" && s.id(pod.Hash) == id {
			side, ordinals, runs = &canary, &partition.Ordinals, true
		}
		side.Pods, side.Rolled, *ordinals = side.Pods+1, side.Rolled && runs, append(*ordinals, pod.Ordinal)
		switch {
		case pod.Ready && runs:
			side.Ready, side.ReadyNew = side.Ready+1, side.ReadyNew+1
		case pod.Ready:
			side.Ready++
		}
		if pod.Ready && !pod.CreatedAt.Before(newest) {
			newest, seen.ReplacedAt = pod.CreatedAt, pod.Since
		}
		if !pod.Ready && s.id(pod.Hash) != w.OfPrimary.ID {
			seen.UnreadySince = append(seen.UnreadySince, pod.Since)
		}
	}

	if canary.Replicas = int32(len(s.podsOf(id))); id != "" && inTemplate.ID == id {
		canary.Replicas = max(canary.Replicas, size-set.Partition)
	}
	if id != "" && s.id(set.Update) == id {
		canary.Pods = max(canary.Pods, set.Updated) // the pods' cache may be behind the set's
	}
	primary.Replicas = max(size-canary.Replicas, 0)
	if pod := s.firstUnready(); pod != nil {
		primary.Trouble = fmt.Sprintf("pod %s is not ready, and no other is replaced until it is", pod.Object.GetName())
		canary.Trouble = primary.Trouble
	}
	if size < 2 {
		seen.ChecksMissing = fmt.Sprintf("%s has fewer than 2 replicas, so none can stay stable beside a canary; scale it up, or run serin promote --full", w.Target)
		canary.Trouble = seen.ChecksMissing
	}
	if id != "" {
		seen.Partition, seen.CanaryRevision = partition, id
	}
	w.Primary = new(*w.Target)
	w.Primary.State, seen.Primary, seen.Target = primary, primary, canary
}

// RunsOneRevision reports whether no rollout is under way. A template may wait behind a partition that is above
// all pods, as a deleted Canary leaves one.
func (s *Partitioned) RunsOneRevision(target *workload.Workload) bool {
	set := target.Set
	stopped := set.Partition >= max(target.State.Replicas, 1) && set.Updated == 0 && s.Revisions[set.Current] != nil &&
		!slices.ContainsFunc(s.Pods, func(pod workload.Pod) bool { return pod.Hash != set.Current })
	return set.Observed && (set.Current == set.Update || stopped)
}

// leftoverCanary is the revision of pods that a release had started when its status was lost. They must not join the primary.
func (s *Partitioned) leftoverCanary(w *World) string {
	if at := slices.IndexFunc(s.Pods, func(pod workload.Pod) bool { return s.id(pod.Hash) != w.OfPrimary.ID }); at >= 0 {
		return s.id(s.Pods[at].Hash)
	}
	return ""
}
