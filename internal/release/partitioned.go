package release

import (
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// In a StatefulSet the primary cannot keep the pods to take everything back. Each side has the pods for its share
// instead, short of one at most, as in any of the set's rollouts.

// stuckAfter is longer than an election, in which the members of a quorum may all be unready.
const stuckAfter = 30 * time.Second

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
	onTrial := m.onTrial() && m.release().Candidate.ID == m.CanaryRevision && !s.StalePods
	last := s.Partition
	switch s.Partition = m.Partition.DeepCopy(); {
	case s.Partition == nil || !onTrial && m.Target.Empty():
		s.Partition = nil
	case last == nil || slices.ContainsFunc(s.Partition.Ordinals, func(ordinal int32) bool { return !slices.Contains(last.Ordinals, ordinal) }):
		s.Partition.GrownAt = m.stamp()
	default:
		s.Partition.GrownAt = last.GrownAt
	}
}

func (m *machine) stuckSince() time.Time {
	for _, since := range m.UnreadySince {
		m.reached(since.Add(stuckAfter))
	}
	return m.now.Add(-stuckAfter)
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

// skipsPartition lets a revision that needs no analysis go without a canary, which a set with one pod or with unready
// ones cannot have. An earlier canary's pods go first, unless their replacement has come to a stop.
func (m *machine) skipsPartition() bool {
	if !m.Partitioned || !m.skipsAnalysis() || m.candidateBlocker() != nil {
		return false
	}
	wait := m.status.Wait
	return !m.status.StalePods || wait != nil && m.drained() && m.reached(wait.Since.Add(stuckAfter)) && m.reached(m.ReplacedAt.Add(stuckAfter))
}

// joinPrimary ends the canary's share of a promoted StatefulSet, whose Services now both lead to all pods.
// Until the proxies know that, the primary's is the few stable pods, which are about to stop.
func (m *machine) joinPrimary() *blocker {
	if !m.Partitioned || !m.traffic().ReachesCanary() {
		return nil
	}
	b := m.routeBlocker()
	if b == nil {
		b = m.endpointsPending()
	}
	if b == nil {
		m.shift(nothing)
	}
	return b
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
