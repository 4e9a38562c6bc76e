package page

import (
	"fmt"
	"slices"
	"strings"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// Split is how the route divides requests.
type Split struct {
	// Words say what the shares alone do not, such as that they are of matching requests.
	Words string `json:"words"`
	// Idle means that no side is known to get requests. There are then only words.
	Idle    bool `json:"idle,omitempty"`
	Primary Side `json:"primary"`
	Canary  Side `json:"canary"`
	// Copied is the percentage of requests that is mirrored to the canary.
	Copied int32 `json:"copied"`
}

// Side is the primary or the canary, and the revision on it.
type Side struct {
	Share  int32    `json:"share"`
	Role   string   `json:"role"`
	Name   string   `json:"name"`
	Images []string `json:"images,omitempty"`
	ID     string   `json:"id"`
	// Runs names the workload, or the pods of a StatefulSet.
	Runs   string `json:"runs"`
	Remark string `json:"remark"`
	// Pods is nil if the viewer may not read the workload.
	Pods *view.Pods `json:"pods,omitempty"`
}

func split(canary *flagger.Canary, pods view.Sides, now time.Time) *Split {
	status := &canary.Status
	traffic := flagger.Traffic{Weight: status.CanaryWeight}
	if status.Route != nil {
		traffic = status.Route.Traffic
	}
	s := &Split{Primary: primarySide(status), Canary: canarySide(status, now), Copied: traffic.Mirror}
	s.Primary.Share, s.Canary.Share = 100-traffic.Weight, traffic.Weight
	s.Primary.Runs, s.Canary.Runs = workloads(canary)

	route, refs, target := status.Route, status.Condition(flagger.ConditionResolvedRefs), pods.Canary
	if canary.Spec.InPlace() {
		target = pods.Primary
	}
	byItself := route != nil && route.HandedBack || route == nil && (status.Phase == "" || status.Phase == flagger.PhaseInitializing)
	switch {
	case refs != nil && refs.Reason == "TargetNotFound" && (byItself || canary.Spec.InPlace() && !traffic.ReachesCanary()):
		return &Split{Idle: true, Words: "no traffic, as the target does not exist"}
	case byItself && target != nil && target.Ready == 0:
		return &Split{Idle: true, Words: "no traffic, as the target has no ready pods"}
	case byItself && target == nil && status.Target == nil:
		return &Split{Idle: true, Words: "nothing is known of the target yet"}
	case byItself:
		return &Split{
			Words: plain(view.Traffic(status)), Primary: Side{Role: "Primary", Name: "not in use"},
			Canary: Side{Share: 100, Role: "Target", Name: "serves by itself", Pods: target},
		}
	case len(traffic.Match) > 0:
		s.Words = "the shares are of matching requests; the primary gets all others"
	default:
		s.Words = "the canary gets " + release.Describe(traffic)
	}
	// The counts of a StatefulSet are of both sides together.
	if status.Partition == nil {
		s.Primary.Pods, s.Canary.Pods = pods.Primary, pods.Canary
	}
	return s
}

// workloads says what each side runs in, which differs with the mode.
func workloads(canary *flagger.Canary) (primary, candidate string) {
	spec := &canary.Spec
	named := func(name string) string { return view.Escape(spec.TargetRef.Kind + " " + name) }
	switch partition := canary.Status.Partition; {
	case spec.TargetsKnative():
		return "", ""
	case partition != nil:
		return podNames(spec.TargetRef.Name, partition.StableOrdinals), podNames(spec.TargetRef.Name, partition.Ordinals)
	case spec.Partitioned(), spec.InPlace() && canary.Status.Release == nil:
		return named(spec.PrimaryName()), ""
	default:
		return named(spec.PrimaryName()), named(spec.CanaryName())
	}
}

func podNames(set string, ordinals []int32) string {
	const mostNamed = 4
	var names []string
	for _, ordinal := range slices.Sorted(slices.Values(ordinals)) {
		names = append(names, view.Escape(fmt.Sprint(set, "-", ordinal)))
	}
	switch count := len(names); {
	case count == 0:
		return "no pods"
	case count == 1:
		return "Pod " + names[0]
	case count > mostNamed:
		return fmt.Sprintf("%d pods, from %s to %s", count, names[0], names[count-1])
	default:
		return "Pods " + strings.Join(names, ", ")
	}
}

func primarySide(status *flagger.CanaryStatus) Side {
	r := release.UnderWay(status)
	if r != nil && (r.Promotion == flagger.PromotionRolling || r.Promotion == flagger.PromotionRolled) {
		return sideOf("Primary, being updated", &r.Candidate, "")
	}
	return sideOf("Primary, stable", status.Stable, "")
}

func canarySide(status *flagger.CanaryStatus, now time.Time) Side {
	switch r := status.Release; {
	case release.OnTrial(status) != nil:
		return sideOf("Canary, candidate", &r.Candidate, "started "+view.Elapsed(r.StartedAt.Time, now)+" ago")
	case status.Pending != nil:
		return sideOf("Canary, pending", status.Pending, "not started")
	case release.ShownPhase(status) != status.Phase:
		return sideOf("Canary, undone", revisionByID(status, status.Rejected), "")
	case status.Rejected != "":
		return sideOf("Canary, rejected", revisionByID(status, status.Rejected), "")
	case r != nil && r.Undo == nil:
		return sideOf("Canary, winding down", &r.Candidate, "")
	default:
		return Side{Role: "Canary", Name: "no candidate"}
	}
}

func sideOf(role string, revision *flagger.Revision, remark string) Side {
	if revision == nil {
		return Side{Role: role, Name: "not known"}
	}
	return Side{Role: role, Name: nameOf(revision), Images: revision.Images, ID: view.Escape(revision.ID), Remark: remark}
}
