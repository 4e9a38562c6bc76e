package release

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// In a StatefulSet the primary cannot keep the pods to take everything back. Each side has the pods for its share
// instead, short of one at most, as in any of the set's rollouts.

// notePartition keeps the canary's pods apart for as long as there are any, or the candidate is to get some.
func (m *machine) notePartition() {
	s := m.status
	if !m.Partitioned || m.Unread {
		return
	}
	if m.Primary.Exists {
		s.PrimaryReplicas = m.Primary.Replicas + m.Target.Replicas
	}
	if r := m.release(); r != nil {
		r.Size.Primary = max(s.PrimaryReplicas, 1)
	}
	onTrial := m.underWay() && m.release().Undo == nil && m.release().Candidate.ID == m.CanaryRevision && !s.StalePods
	if s.Partition = m.Partition.DeepCopy(); !onTrial && m.Target.Replicas+m.Target.Pods == 0 && m.Target.Rolled {
		s.Partition = nil
	}
}

// beginPartition lets the candidate have pods, once the rest can be told from them by one revision.
func (m *machine) beginPartition() *blocker {
	switch s := m.status; {
	case !m.Partitioned || s.Partition != nil:
	case !m.primaryRuns(s.Stable.ID):
		return primaryBlocker(m.Primary, "all pods to run "+Name(*s.Stable))
	default:
		s.Partition = &flagger.Partition{Revision: m.release().Candidate.ID}
	}
	return nil
}

// endPartition makes the canary's pods the primary's. They are then the first of its rollout.
func (m *machine) endPartition() {
	if m.Partitioned {
		m.status.Partition = nil
		m.shift(nothing)
	}
}

// followPods raises the weight with each pod on the way to a step, so that the stable pods that are left do not carry it all.
func (m *machine) followPods() {
	r := m.release()
	if !m.Partitioned || len(r.Wanted.Match) > 0 || firstBlocker(m.candidateBlocker(), m.routeBlocker()) != nil || m.unfit() {
		return
	}
	weight := min(100*m.Target.Ready/r.Size.Primary, r.Wanted.Weight)
	if weight > share(m.traffic()) && (m.traffic().ReachesCanary() || m.endpointsPending() == nil) {
		m.shift(flagger.Traffic{Weight: weight})
	}
}

// leavingOneStable is as many of some pods as the canary can have.
func (m *machine) leavingOneStable(pods int32) int32 {
	if !m.Partitioned {
		return pods
	}
	return max(min(pods, m.release().Size.Primary-1), 1)
}
