package release

import (
	"fmt"
	"slices"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// percentOf rounds up, so that any share needs a pod.
func percentOf(pods, percent int32) int32 {
	return int32((int64(pods)*int64(percent) + 99) / 100)
}

// enough is how many of some pods must be ready under a ready threshold.
func enough(pods int32, threshold *int32) int32 {
	if threshold != nil {
		pods = percentOf(pods, min(max(*threshold, 0), 100))
	}
	return max(pods, 1)
}

// canarySize is how many pods the canary needs for some traffic.
func (m *machine) canarySize(t flagger.Traffic) int32 {
	size := m.release().Size
	if m.Partitioned {
		return m.leavingOneStable(percentOf(size.Primary, share(t)))
	}
	if weight := share(t); m.SplitsByPods && weight < 100 {
		// The primary keeps all its pods, so the canary gets as many beside them as come nearest.
		return max((size.Primary*weight+(100-weight)/2)/(100-weight), 1)
	}
	if a := m.spec.Analysis.SessionAffinity; a != nil && a.PrimaryCookieName == "" && share(t) > 0 {
		// Users stick to the canary alone, so at any weight it ends up with all who keep coming.
		return max(size.Canary, size.Primary)
	}
	if m.InPlace && len(t.Match) > 0 {
		return percentOf(size.Primary, max(t.Weight, 1)) // all requests may match
	}
	return max(size.Canary, percentOf(size.Primary, max(share(t), t.Mirror)))
}

// scaleWithPrimary measures shares against the most pods that a target in place has had during the release.
// Its canary has no autoscaler, and would otherwise take its share of a rising load with the pods that it began with.
// Where pods are the share, it shrinks with the target too, or it would get more than its step's.
func (m *machine) scaleWithPrimary() {
	if !m.InPlace || m.Partitioned || !m.underWay() || m.status.Route == nil {
		return
	}
	r, size := m.release(), max(m.Primary.Replicas, 1)
	shrinks := size < r.Size.Primary && m.SplitsByPods && share(m.traffic()) < 100
	if size <= r.Size.Primary && !shrinks {
		return
	}
	hadItsPods := m.canaryShort(r.Wanted) == nil
	r.Size.Primary = size
	if hadItsPods && m.canaryShort(r.Wanted) != nil && r.Promotion == "" {
		m.interruptStep() // before the shortage is taken for lost pods
	}
	if needed := m.canarySize(m.traffic()); m.traffic().ReachesCanary() && (shrinks || needed > r.Size.Peak) {
		r.Size.Peak = needed
	}
}

// canaryShort reports whether the canary has too few ready pods for some traffic. Pods that
// an autoscaler has asked for beyond those do not count against it.
func (m *machine) canaryShort(t flagger.Traffic) *blocker {
	needed := enough(m.Target.atMostItsSize(m.canarySize(t)), m.spec.Analysis.CanaryReadyThreshold)
	if m.Target.Ready >= needed {
		return nil
	}
	return podsBlocker(ReasonCanaryNotReady, m.Target, readyPods(needed, "canary"))
}

// carried is the weight that the canary's ready pods can carry, if that is less than it has.
// Where the primary is short of pods too, each pod of either side takes an equal part.
func (m *machine) carried() int32 {
	weight, all := share(m.traffic()), m.release().Size.Primary
	needed := enough(m.Target.atMostItsSize(m.leavingOneStable(percentOf(all, weight))), m.spec.Analysis.CanaryReadyThreshold)
	if m.Target.Ready >= needed || m.SplitsByPods {
		return weight
	}
	return min(max(100*m.Target.Ready/min(all, m.Target.Ready+m.Primary.Ready), 1), weight)
}

// canaryBlocker says what keeps the canary from being given some traffic.
func (m *machine) canaryBlocker(t flagger.Traffic) *blocker {
	if b := m.canaryShort(t); b != nil {
		return b
	}
	if !m.Target.Rolled {
		return podsBlocker(ReasonCanaryNotReady, m.Target, "all canary pods to run the new revision")
	}
	return nil
}

// primaryShort says what keeps the primary from being given a percentage of traffic.
func (m *machine) primaryShort(percent int32) *blocker {
	return m.primaryShortOf(m.primaryNeeds(percent))
}

func (m *machine) primaryNeeds(percent int32) int32 {
	return enough(percentOf(m.release().Size.Primary, percent), m.spec.Analysis.PrimaryReadyThreshold)
}

// primaryWeakened reports a primary that could no longer take everything back. It is held
// only to what it had when the release began, and not at all once it has nothing: the release
// may be what mends it.
func (m *machine) primaryWeakened() *blocker {
	if m.Primary.Ready == 0 {
		return nil
	}
	return m.primaryShortOf(min(m.primaryNeeds(100), m.release().Size.PrimaryReady))
}

func (m *machine) primaryShortOf(needed int32) *blocker {
	if needed = m.Primary.atMostItsSize(needed); m.Primary.Ready >= needed || m.scaledToZero() {
		return nil
	}
	return primaryBlocker(m.Primary, readyPods(needed, "primary"))
}

func (m *machine) primaryRuns(id string) bool {
	return m.Primary.Revision.ID == id && m.Primary.Rolled
}

func (m *machine) targetIsCandidate() bool {
	return m.Target.Revision.ID == m.release().Candidate.ID
}

func (m *machine) stored(id string) bool { return m.snapshot(id) != nil }

func (m *machine) snapshot(id string) *flagger.Revision {
	if at := slices.IndexFunc(m.Snapshots, func(r flagger.Revision) bool { return r.ID == id }); at >= 0 {
		return &m.Snapshots[at]
	}
	return nil
}

func primaryBlocker(primary Workload, what string) *blocker {
	return podsBlocker(ReasonPrimaryNotReady, primary, what)
}

func podsBlocker(reason string, side Workload, what string) *blocker {
	if side.Trouble != "" {
		what += ": " + side.Trouble
	}
	return &blocker{reason: reason, what: what, gaveUpAt: side.GaveUpAt, paused: side.Paused && !side.Rolled}
}

func readyPods(count int32, side string) string {
	if count == 1 {
		return "a ready " + side + " pod"
	}
	return fmt.Sprintf("%d ready %s pods", count, side)
}
