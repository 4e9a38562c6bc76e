package desired

import (
	"cmp"
	"slices"

	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/workload"
)

// Partitioned are the sides of a StatefulSet. The canary is those of its pods that run the revision in status.partition.
//
// Kubernetes makes a pod from the set's template at or above the partition, and from the set's current revision below it.
// The partition is lowered only until a step has its pods, so that whatever an autoscaler adds is stable. The current
// revision moves on once all pods have the template, so one pod at least stays stable until the promotion.
type Partitioned struct {
	// Pods are in the order of their ordinals.
	Pods []workload.Pod
	// Revisions are those of the pods, and the set's current and next one, by hash.
	Revisions map[string]*workload.Snapshot
	// Autoscalers are the user's, which must not scale the canary's pods away.
	Autoscalers []workload.Autoscaler
}

// id is empty for a revision that Kubernetes no longer has.
func (s *Partitioned) id(hash string) string {
	if revision := s.Revisions[hash]; revision != nil {
		return revision.ID
	}
	return ""
}

// canaryID is empty while all pods are the primary's.
func canaryID(w *World) string {
	if partition := w.Canary.Status.Partition; partition != nil {
		return partition.Revision
	}
	return ""
}

// podsWhere leaves out those that are stopping.
func (s *Partitioned) podsWhere(chosen func(id string) bool) []workload.Pod {
	return slices.DeleteFunc(slices.Clone(s.Pods), func(pod workload.Pod) bool { return pod.Stopping || !chosen(s.id(pod.Hash)) })
}

func (s *Partitioned) podsOf(id string) []workload.Pod {
	return s.podsWhere(func(other string) bool { return other == id && id != "" })
}

// pins tell the sides apart while there is a canary.
func (s *Partitioned) pins(w *World) (stable, canary pin) {
	id, set := canaryID(w), w.Target.Set
	stable, canary = pin{label: workload.RevisionHashLabel}, pin{workload.RevisionHashLabel, "none"}
	if id == "" {
		if r := w.Canary.Status.Release; r != nil && r.Size.Peak > 0 {
			canary.hash = "" // the route may still be draining
		}
		return stable, canary
	}
	if s.id(set.Current) != id {
		stable.hash = set.Current
	}
	if at := slices.IndexFunc(s.Pods, func(pod workload.Pod) bool { return s.id(pod.Hash) == id }); at >= 0 {
		canary.hash = s.Pods[at].Hash
	} else if s.id(set.Update) == id {
		canary.hash = set.Update
	}
	return stable, canary
}

// PodSelectors implements Sides.
func (s *Partitioned) PodSelectors(w *World) (primary, canary map[string]string) {
	if w.Target == nil {
		return nil, nil
	}
	ofStable, ofCanary := s.pins(w)
	return ofStable.narrow(w.Target.Selector), ofCanary.narrow(w.Target.Selector)
}

func (s *Partitioned) services(w *World, r *Routing) error {
	if w.Target == nil {
		return w.servicesInPlace(r, pin{}, nil)
	}
	stable, canary := s.pins(w)
	return w.servicesInPlace(r, stable, canary.narrow(w.Target.Selector))
}

func (s *Partitioned) address(*World, *router.Route) bool { return true }

func (s *Partitioned) vacate(*planner) {}

func (s *Partitioned) serving(*World) (objects []Object, ok bool) { return nil, true }

func (s *Partitioned) write(p *planner) {
	p.writeInPlace(func(selectors []int, stored map[string][]int) {
		s.writeAutoscalers(p)
		if p.managesTarget() {
			s.writeSet(p, selectors, stored)
		}
	})
}

// writeAutoscalers keeps the set at its size up to the canary's last pod, since scaling down takes the highest ordinals.
func (s *Partitioned) writeAutoscalers(p *planner) {
	var floor int32
	if pods := s.podsOf(canaryID(&p.World)); len(pods) > 0 && p.want.Target.Replicas > 0 {
		floor = min(pods[len(pods)-1].Ordinal-p.Target.Set.Start+1, p.Target.State.Replicas)
	}
	for _, a := range s.Autoscalers {
		if stored := a.Object; a.Compare(floor) != fields.InSync {
			a.Object = stored.DeepCopy()
			a.SetFloor(floor)
			p.edit(Borrowed{stored, a.Object})
		}
	}
}

func (s *Partitioned) writeSet(p *planner, selectors []int, stored map[string][]int) {
	asked, wanted, canary := p.OfTarget, p.want.Primary.Revision, canaryID(&p.World)
	current, size := s.id(p.Target.Set.Current), p.Target.State.Replicas
	held := workload.HoldState{Holder: p.Canary.Name, Template: asked.Template, Held: true}
	unwanted := s.podsWhere(func(id string) bool { return id != wanted })
	switch {
	case wanted == "":
		// A set without pods takes any template for its current revision, held or not.
		if stable := p.Stable(); size == 0 && stable != nil {
			asked = stable
		}
		p.letTargetGo(asked, "partitioned", "set spec.updateStrategy.rollingUpdate.partition to 0")
	case p.Canary.Status.Route == nil:
		held.Held = asked.ID != wanted || canary != ""
		p.editTarget(held, stored[wanted]...)
	case canary != "" && current != canary && size > 0:
		s.writeCanary(p, held, slices.Concat(selectors, stored[canary]))
	case current == wanted && size > 0:
		held.Held = asked.ID != wanted || len(unwanted) > 0 && workload.IsHeld(p.Target.Object)
		if p.editTarget(held, selectors...) == nil && held.Held {
			s.replaceOne(p, unwanted, selectors)
		} else {
			s.replaceStuck(p, unwanted, selectors)
		}
	case p.Snapshots[wanted].Snapshot == nil:
		p.editTarget(held)
	case p.rollTarget(new(int32(0)), selectors, stored) == nil:
		s.replaceStuck(p, unwanted, selectors)
	}
}

// writeCanary gives the candidate as many pods as it lacks, or gives a parked canary's back to the stable revision.
func (s *Partitioned) writeCanary(p *planner, held workload.HoldState, after []int) {
	status, id := &p.Canary.Status, canaryID(&p.World)
	pods, r := s.podsOf(id), release.OnTrial(status)
	onTrial := r != nil && r.Candidate.ID == id && p.OfTarget.ID == id && !status.StalePods
	lacking := p.want.Target.Floor - int32(len(pods))
	if partition := partitionFor(p.Target, pods, lacking); onTrial && lacking > 0 && s.readyBelow(p.Target, partition) {
		held.Partition = &partition
	} else {
		after = nil // stopping the rollout waits for nothing
	}
	if p.editTarget(held, after...) == nil && p.want.Target.Replicas == 0 {
		s.replaceOne(p, pods, nil)
	}
}

// partitionFor is the highest that gives a canary so many more pods. It leaves the first pod out.
func partitionFor(set *workload.Workload, has []workload.Pod, lacking int32) int32 {
	partition := set.State.Replicas
	for ; lacking > 0 && partition > 1; partition-- {
		if !slices.ContainsFunc(has, func(pod workload.Pod) bool { return pod.Ordinal == set.Set.Start+partition-1 }) {
			lacking--
		}
	}
	return partition
}

// readyBelow is for the policy Parallel, under which Kubernetes replaces a pod whatever has become of those below the partition.
func (s *Partitioned) readyBelow(set *workload.Workload, partition int32) bool {
	var ready int32
	for _, pod := range s.Pods {
		if index := pod.Ordinal - set.Set.Start; pod.Ready && index >= 0 && index < partition {
			ready++
		}
	}
	return ready == partition
}

// replaceOne deletes a pod of a held set, which Kubernetes then makes from the current revision. As in
// its own rollouts, a pod that serves goes only while all do.
func (s *Partitioned) replaceOne(p *planner, doomed []workload.Pod, after []int) {
	if len(doomed) == 0 || !p.Target.Set.Observed {
		return
	}
	if at := slices.IndexFunc(doomed, func(pod workload.Pod) bool { return s.isStuck(p, pod) }); at >= 0 {
		p.add(Write{Verb: Delete, Stored: doomed[at].Object}, after...)
	} else if state := p.Target.State; s.firstUnready() == nil && min(int32(len(s.Pods)), state.Ready) >= state.Replicas {
		p.add(Write{Verb: Delete, Stored: doomed[len(doomed)-1].Object}, after...)
	}
}

// replaceStuck deletes the pod that a rollout would wait for in vain: the first that is not ready, if it has an earlier template.
func (s *Partitioned) replaceStuck(p *planner, doomed []workload.Pod, after []int) {
	first, set := s.firstUnready(), p.Target.Set
	if first == nil || !s.isStuck(p, *first) || !set.Observed || set.Partition > 0 || s.id(set.Update) != p.want.Primary.Revision {
		return
	}
	if slices.ContainsFunc(doomed, func(pod workload.Pod) bool { return pod.Ordinal == first.Ordinal }) {
		p.add(Write{Verb: Delete, Stored: first.Object}, after...)
	}
}

// isStuck spares a pod that may only be unready because another is stopping, as the members of a quorum are.
func (s *Partitioned) isStuck(p *planner, pod workload.Pod) bool {
	return !pod.Ready && !pod.Since.After(p.want.StuckSince) && !slices.ContainsFunc(s.Pods, func(other workload.Pod) bool { return other.Stopping })
}

func (s *Partitioned) firstUnready() *workload.Pod {
	if at := slices.IndexFunc(s.Pods, func(pod workload.Pod) bool { return !pod.Ready }); at >= 0 {
		return &s.Pods[at]
	}
	return nil
}

// primaryRevision is the one that the set is meant to run, if it has begun to, and else the one that it is heading for.
func (s *Partitioned) primaryRevision(w *World, inTemplate *workload.Snapshot) *workload.Snapshot {
	status, set := &w.Canary.Status, w.Target.Set
	wanted := release.PrimaryRevision(status)
	begun := s.id(set.Current) == wanted || len(s.podsOf(wanted)) > 0
	switch {
	case status.Route != nil && begun && w.Snapshots[wanted].Snapshot != nil:
		return w.Snapshots[wanted].Snapshot
	case set.Partition == 0:
		return inTemplate
	default:
		return cmp.Or(s.Revisions[set.Current], inTemplate)
	}
}
