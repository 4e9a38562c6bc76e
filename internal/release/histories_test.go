package release_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/release"
)

// TestMain fixes the seed, so that a run is repeatable. To search further:
// go test ./internal/release -run Laws -rapid.seed=0 -rapid.checks=100000
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "20260101", "rapid.checks": "100", "rapid.nofailfile": "true", "rapid.shrinktime": "5s"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestLawsHoldOverRandomHistories(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, anySpec(t), rapid.Int32Range(1, 10).Draw(t, "replicas"))
		w.hooks = map[string]string{"rollback": "refuses"}
		w.target.recreates = rapid.IntRange(0, 4).Draw(t, "recreates") == 4
		if rapid.Bool().Draw(t, "autoscaled") {
			w.target.autoscaler = &autoscaler{own: 1, min: 1, demand: w.target.replicas}
			w.primary.autoscaler = &autoscaler{own: 1, min: 1, demand: w.target.replicas}
		}
		if rapid.Bool().Draw(t, "certificate") {
			w.mountCertificate()
		}
		if rapid.IntRange(0, 3).Draw(t, "adopted") > 0 {
			w.wait(time.Minute)
			w.target.setTemplate("v2")
			w.wait(time.Duration(rapid.IntRange(0, 70).Draw(t, "into the release")) * time.Second)
		}

		disturb(t, w, slices.Concat(events, copyEvents), 25)
		mendAndFinish(w)
	})
}

func disturb(t *rapid.T, w *world, from []func(*rapid.T, *world), most int) {
	for range rapid.IntRange(1, most).Draw(t, "events") {
		from[rapid.IntRange(0, len(from)-1).Draw(t, "event")](t, w)
		w.wait(time.Duration(rapid.SampledFrom([]int{0, 1, 2, 3, 5, 11, 20, 70}).Draw(t, "seconds")) * time.Second)
	}
}

// TestLawsHoldOverRandomDeletions spends its events on the hand-back, which few of the other histories reach.
func TestLawsHoldOverRandomDeletions(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, anySpec(t), rapid.Int32Range(1, 10).Draw(t, "replicas"))
		w.hooks = map[string]string{"rollback": "refuses"}
		if rapid.Bool().Draw(t, "autoscaled") {
			w.target.autoscaler = &autoscaler{own: 1, min: 1, demand: w.target.replicas}
		}
		w.outcome = rapid.SampledFrom([]flagger.CheckOutcome{flagger.CheckPassed, flagger.CheckFailed}).Draw(t, "outcome")
		w.wait(time.Duration(rapid.IntRange(0, 40).Draw(t, "into the adoption")) * time.Second)
		w.push(anyImage(t))
		w.wait(time.Duration(rapid.IntRange(0, 70).Draw(t, "into the release")) * time.Second)

		w.deleteCanary()
		for range rapid.IntRange(1, 6).Draw(t, "events") {
			from := rapid.SampledFrom([][]func(*rapid.T, *world){slices.Concat(events, copyEvents), deletionEvents}).Draw(t, "kind")
			from[rapid.IntRange(0, len(from)-1).Draw(t, "event")](t, w)
			w.wait(time.Duration(rapid.SampledFrom([]int{0, 1, 3, 7, 20, 70}).Draw(t, "seconds")) * time.Second)
		}
		w.routeRefused, w.target.paused = false, false
		w.restartController() // a refused write is tried again
		mendAndFinish(w)
	})
}

// deletionEvents are what can hold a hand-back up.
var deletionEvents = []func(*rapid.T, *world){
	func(_ *rapid.T, w *world) { w.routeRefused = !w.routeRefused; w.restartController() },
	func(_ *rapid.T, w *world) { w.gatewayDown = !w.gatewayDown },
	func(_ *rapid.T, w *world) { w.target.paused = !w.target.paused },
}

func anySpec(t *rapid.T) flagger.CanarySpec {
	staff := []flagger.AnalysisMatch{{SourceLabels: map[string]string{"team": "staff"}}}
	analysis := rapid.SampledFrom([]flagger.CanaryAnalysis{
		{StepWeight: 20, MaxWeight: 60},
		{StepWeights: []int32{1, 50, 100}, StepWeightPromotion: 40},
		{StepWeight: 50, Mirror: true},
		{Iterations: 2},
		{Iterations: 2, Match: staff},
		{Steps: []flagger.AnalysisStep{{Match: staff}, {Weight: new(int32(10)), Duration: "25s"}, {Approval: true}, {Weight: new(int32(50))}}},
	}).Draw(t, "analysis")
	if rapid.Bool().Draw(t, "hooked") {
		for _, kind := range hookTypes {
			analysis.Webhooks = append(analysis.Webhooks, flagger.Webhook{Name: string(kind), Type: kind, Deadline: "90s"})
		}
	}
	if rapid.IntRange(0, 2).Draw(t, "compared") == 2 {
		analysis.Comparison = &flagger.Comparison{ErrorRate: &flagger.Tolerance{WarmUp: rapid.SampledFrom([]flagger.Duration{"", "12s"}).Draw(t, "warm-up")}}
		analysis.Comparison.WatchAfterPromotion = rapid.SampledFrom([]flagger.Duration{"", "90s"}).Draw(t, "watch")
	}
	analysis.KeepFailedPod = rapid.SampledFrom([]flagger.Duration{"", "", "40s"}).Draw(t, "kept")
	analysis.Interval, analysis.Threshold = "10s", rapid.Int32Range(1, 3).Draw(t, "threshold")
	policy := rapid.SampledFrom([]flagger.CheckPolicy{flagger.PolicyFail, flagger.PolicyHold}).Draw(t, "policy")
	analysis.Metrics = []flagger.Metric{{Name: "success", OnNoData: policy, OnError: policy}}
	return flagger.CanarySpec{Analysis: analysis, ProgressDeadlineSeconds: ptr.To[int32](60), RevertOnDeletion: rapid.Ptr(rapid.Bool(), true).Draw(t, "revert")}
}

var hookTypes = []flagger.HookType{
	flagger.HookConfirmRollout, flagger.HookPreRollout, flagger.HookRollout, flagger.HookConfirmTrafficIncrease,
	flagger.HookConfirmPromotion, flagger.HookPostRollout, flagger.HookRollback,
}

func anyImage(t *rapid.T) string { return fmt.Sprintf("v%d", rapid.IntRange(1, 4).Draw(t, "image")) }

func anySide(t *rapid.T, w *world) *deployment {
	if rapid.Bool().Draw(t, "primary") || w.canary.Spec.Partitioned() {
		return &w.primary
	}
	return w.canaryPods()
}

// events are what can happen to a Canary.
var events = []func(*rapid.T, *world){
	func(*rapid.T, *world) {},
	func(t *rapid.T, w *world) { w.push(anyImage(t)) },
	func(t *rapid.T, w *world) { w.push(anyImage(t)) },
	func(t *rapid.T, w *world) {
		w.outcome = rapid.SampledFrom([]flagger.CheckOutcome{flagger.CheckPassed, flagger.CheckFailed, flagger.CheckNoData, flagger.CheckError}).Draw(t, "outcome")
	},
	func(t *rapid.T, w *world) {
		w.order(rapid.SampledFrom([]serin.Action{serin.ActionAbort, serin.ActionRetry}).Draw(t, "action"), w.shownRevision())
	},
	func(t *rapid.T, w *world) { w.order(serin.ActionAbort, anyImage(t)) },
	func(t *rapid.T, w *world) {
		steering := []serin.Action{serin.ActionPromote, serin.ActionPromoteFull, serin.ActionPause, serin.ActionResume}
		w.order(rapid.SampledFrom(steering).Draw(t, "action"), w.shownRevision())
	},
	func(t *rapid.T, w *world) {
		w.undo(rapid.SampledFrom(append([]string{"v1"}, w.snapshots...)).Draw(t, "to"))
	},
	func(t *rapid.T, w *world) {
		w.hooks[string(rapid.SampledFrom(hookTypes).Draw(t, "hook"))] = rapid.SampledFrom([]string{"agrees", "refuses", "hangs"}).Draw(t, "answer")
	},
	func(t *rapid.T, w *world) {
		w.peers.Turn = rapid.SampledFrom([]release.Turn{release.TurnHeld, release.TurnAwaited, release.TurnUnknown}).Draw(t, "turn")
	},
	func(t *rapid.T, w *world) {
		w.sides = rapid.SampledFrom([]sides{{}, {canaryPerMille: 200}, {bothFail: true}, {bothFail: true, flooded: true}, {problem: flagger.VerdictError}}).Draw(t, "sides")
	},

	// Pods
	func(t *rapid.T, w *world) {
		anySide(t, w).remove(rapid.Int32Range(1, 10).Draw(t, "lost"), func(*pod) bool { return true })
	},
	func(t *rapid.T, w *world) { anySide(t, w).sicken(rapid.Int32Range(0, 4).Draw(t, "unready")) },
	func(t *rapid.T, w *world) {
		crash := release.Crash{At: w.now, What: "container app was OOMKilled", AtStart: rapid.Bool().Draw(t, "at start")}
		anySide(t, w).crash(rapid.Int32Range(1, 3).Draw(t, "crashed"), crash, w.startup)
	},
	func(t *rapid.T, w *world) { anySide(t, w).broken[anyImage(t)] = rapid.Bool().Draw(t, "broken") },
	func(t *rapid.T, w *world) {
		w.startup = time.Duration(rapid.IntRange(1, 20).Draw(t, "startup")) * time.Second
	},

	// Routes
	func(t *rapid.T, w *world) {
		if w.written.exists && !w.down {
			w.written.traffic.Weight = rapid.Int32Range(0, 100).Draw(t, "edited weight")
		}
	},
	func(t *rapid.T, w *world) { w.gatewayDown = rapid.Bool().Draw(t, "gateway down") },

	// Policies
	func(t *rapid.T, w *world) {
		until := &metav1.Time{Time: w.now.Add(90 * time.Second)}
		w.freeze = rapid.SampledFrom([]*flagger.Hold{{Reason: flagger.HoldFrozen, Until: until}, {Reason: flagger.HoldPolicyUnusable}, nil}).Draw(t, "hold")
	},
	func(_ *rapid.T, w *world) {
		w.freeze = &flagger.Hold{Reason: flagger.HoldWindowClosed, Until: &metav1.Time{Time: w.now.Add(time.Hour)}}
	},
	func(_ *rapid.T, w *world) { w.order(serin.ActionOverride, w.shownRevision()) },

	// The spec
	func(_ *rapid.T, w *world) { w.edit(func(s *flagger.CanarySpec) { s.Suspend = !s.Suspend }) },
	func(_ *rapid.T, w *world) { w.edit(func(s *flagger.CanarySpec) { s.SkipAnalysis = !s.SkipAnalysis }) },
	func(t *rapid.T, w *world) {
		w.obstacle = rapid.SampledFrom([]string{"", "the spec is refused"}).Draw(t, "obstacle")
		w.unfit = rapid.Bool().Draw(t, "unfit")
	},
	func(t *rapid.T, w *world) {
		w.checksMissing = rapid.SampledFrom([]string{"", "no template"}).Draw(t, "missing")
	},
	func(t *rapid.T, w *world) {
		if rapid.IntRange(0, 2).Draw(t, "really") == 2 && w.canary.DeletionTimestamp == nil {
			w.deleteCanary()
		}
	},

	// The controller
	func(_ *rapid.T, w *world) { w.restartController() },
	func(t *rapid.T, w *world) { w.crashAfter = rapid.IntRange(1, 6).Draw(t, "crash after") },
	func(t *rapid.T, w *world) { w.down = rapid.Bool().Draw(t, "down"); w.restartController() },
	func(t *rapid.T, w *world) { w.unread = rapid.Bool().Draw(t, "reads fail") },
	func(t *rapid.T, w *world) { w.podsProblem = rapid.SampledFrom([]string{"", "timeout"}).Draw(t, "pods") },
	func(t *rapid.T, w *world) { w.staleReads = rapid.Bool().Draw(t, "stale") },
}

// copyEvents happen only to an app that is copied.
var copyEvents = []func(*rapid.T, *world){
	func(t *rapid.T, w *world) {
		// Only a running controller can know of an edit that is undone again.
		if !w.down && !w.unread && w.crashAfter <= 0 {
			w.config = rapid.SampledFrom([]string{"", "blue", "green"}).Draw(t, "config")
		}
	},
	func(_ *rapid.T, w *world) {
		if w.secret != "" {
			w.secret = fmt.Sprint("cert", w.now.Sub(epoch).Seconds()+2)
		}
	},
	func(t *rapid.T, w *world) {
		w.target.setTemplate(image(w.target.template) + "!" + rapid.SampledFrom([]string{"restarted", "reloaded", "new-chart"}).Draw(t, "mark"))
	},
	func(t *rapid.T, w *world) {
		// A backup has the memo of its moment only if the controller was keeping up.
		if w.canary.DeletionTimestamp == nil && w.memo != nil && text(w.memo) == text(release.MemoOf(w.status())) && w.heldBack.snapshots == nil {
			w.restoreFromBackup(rapid.Bool().Draw(t, "primary first"), rapid.Bool().Draw(t, "snapshots first"))
			w.wait(time.Duration(rapid.IntRange(0, 20).Draw(t, "until the rest")) * time.Second)
			w.restoreRest(true, true)
		}
	},
	func(t *rapid.T, w *world) { anySide(t, w).quota = rapid.Int32Range(0, 3).Draw(t, "quota") },
	func(t *rapid.T, w *world) {
		d, size := anySide(t, w), rapid.Int32Range(1, 12).Draw(t, "size")
		if d.autoscaler != nil {
			d.autoscaler.demand = size
		} else if d.exists {
			d.scale(size, true)
		}
	},
	func(_ *rapid.T, w *world) {
		w.primary = deployment{broken: w.primary.broken, autoscaler: w.primary.autoscaler}
	},
	func(_ *rapid.T, w *world) {
		w.target.exists, w.target.pods, w.target.edited = !w.target.exists, nil, true
		w.target.report(w.now)
	},
}

// mendAndFinish ends all faults. Whatever came before, a good revision is then promoted, or
// the deletion completes, and nothing borrowed is kept.
func mendAndFinish(worlds ...*world) {
	all := &group{worlds: worlds}
	for _, w := range worlds {
		w.mend()
	}
	all.wait(30 * time.Second)
	for _, w := range worlds {
		if w.canary.DeletionTimestamp == nil {
			w.push("v9")
		}
	}
	for tries := 0; tries < 15*len(worlds) && slices.ContainsFunc(worlds, (*world).busy); tries++ {
		all.wait(20 * time.Second)
		for _, w := range worlds {
			if gate := w.status().Gate; gate != nil && gate.Kind == flagger.GateApproval {
				w.order(serin.ActionPromote, gate.Revision)
			}
		}
	}
	all.wait(5 * time.Second)
	for _, w := range worlds {
		w.laws.atTheEnd()
	}
}

func (w *world) mend() {
	w.down, w.staleReads, w.gatewayDown, w.crashAfter = false, false, false, 0
	w.obstacle, w.checksMissing, w.outcome, w.startup = "", "", flagger.CheckPassed, time.Second
	w.edit(func(s *flagger.CanarySpec) { s.Suspend = false })
	w.sides, w.unread, w.podsProblem, w.freeze = sides{}, false, "", nil
	w.target.exists, w.hooks, w.peers = true, map[string]string{"rollback": "refuses"}, release.Peers{}
	for _, d := range []*deployment{w.canaryPods(), &w.primary} {
		d.quota = 0
		d.sicken(0)
		clear(d.broken)
	}
	if w.canary.Spec.Partitioned() {
		w.primary.scale(max(w.primary.replicas, 2), true)
	}
}

func (w *world) busy() bool {
	if w.canary.DeletionTimestamp != nil {
		return !w.gone
	}
	s := w.status()
	return s.Stable == nil || s.Stable.ID != w.targetRevision() || s.Release != nil || s.Watch != nil
}

func (l *laws) atTheEnd() {
	if l.canary.DeletionTimestamp != nil {
		l.hold(5, l.gone, "the Canary is never deleted")
		return
	}
	l.hold(5, !l.busy() && l.primary.template == l.targetRevision(), "a good revision is not promoted")
	l.hold(2, l.canaryPods().replicas == 0 && !l.serving.traffic.ReachesCanary(), "the canary is not retired")
	l.hold(1, len(l.status().Autoscalers) == 0 && l.finalizer == (l.canary.Spec.HandsBack() || l.inPlace != nil), "something borrowed is kept")
	if l.inPlace != nil {
		l.asTheUserWroteIt()
	}
	l.atRest()
}

func TestACrashAtAnyWriteChangesNothingButTiming(t *testing.T) {
	for _, outcome := range []flagger.CheckOutcome{flagger.CheckPassed, flagger.CheckFailed} {
		run := func(crashAfter int) *world {
			w := newWorld(t, weighted(), 5)
			w.target.autoscaler = &autoscaler{own: 1, min: 1, demand: 1}
			w.crashAfter, w.outcome = crashAfter, outcome
			w.wait(time.Minute)
			w.target.setTemplate("v2")
			w.wait(5 * time.Minute)
			w.laws.atRest()
			return w
		}
		summary := func(w *world) string {
			s := w.status()
			return fmt.Sprint(s.Phase, s.Stable.ID, len(s.History), s.History[0].Reason, w.primary.template, w.primary.replicas, w.target.replicas)
		}

		undisturbed := run(0)
		writes := -undisturbed.crashAfter
		if writes < 20 {
			t.Fatalf("only %d writes were counted", writes)
		}
		for crash := 1; crash <= writes; crash++ {
			if got, want := summary(run(crash)), summary(undisturbed); got != want {
				t.Errorf("checks %s, crash at write %d: ends as %s, not %s", outcome, crash, got, want)
			}
		}
	}
}

func weighted() flagger.CanarySpec {
	return flagger.CanarySpec{
		ProgressDeadlineSeconds: ptr.To[int32](180),
		Analysis: flagger.CanaryAnalysis{
			Interval: "30s", Threshold: 2, StepWeight: 20, MaxWeight: 60, Metrics: []flagger.Metric{{Name: "success"}},
		},
	}
}
