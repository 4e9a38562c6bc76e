package release_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

func (l *laws) unjudged(image string) bool {
	return !slices.Contains(l.trusted, image) && !slices.Contains(l.inPlace.unheld, image)
}

// ofServices goes by the pods that each selector really finds.
func (l *laws) ofServices() {
	a, s := l.inPlace, l.status()
	primary := l.applied[desired.Key{Kind: workload.ServiceKind, Name: "web-primary"}]
	if primary == nil || l.canary.DeletionTimestamp != nil && !l.canary.Spec.HandsBack() {
		return
	}
	for _, p := range l.primary.pods {
		l.hold(3, a.set != nil && p.ordinal > 0 || !l.unjudged(p.template), "the user's workload runs %s, which was never judged", p.template)
	}
	// A promotion without analysis takes along the pods that a rollback could not replace.
	if r := s.Release; a.set != nil && r != nil && r.Promotion != "" && (r.Waived || l.canary.Spec.SkipAnalysis) {
		for _, p := range l.primary.pods {
			a.unheld = append(a.unheld, p.template)
		}
	}
	// A canary may stand in for a primary that has nothing, until that has rolled.
	standsIn := reaches(s) && a.seen.Primary.Ready == 0
	if l.stoodIn = standsIn || l.stoodIn && !a.seen.RouteWritten; l.stoodIn {
		return
	}
	l.hold(3, !slices.ContainsFunc(a.behind(primary), l.unjudged), "the primary's Service leads to %v", a.behind(primary))

	if l.down || l.unread || l.staleReads || l.canary.Spec.Suspend || !a.seen.RouteWritten || l.crashAfter == 0 || s.Route == nil {
		return
	}
	takesBoth := weightOf(s) == 100 || l.canary.Spec.SplitsByReplicas()
	l.hold(3, takesBoth || !slices.ContainsFunc(a.behind(a.service), l.unjudged), "the user's Service leads to %v", a.behind(a.service))
	serves := slices.ContainsFunc(l.primary.pods, func(p *pod) bool { return l.primary.isReady(p, l.now) && !l.unjudged(p.template) })
	l.hold(14, !serves || len(a.behind(primary)) > 0 && len(a.behind(a.service)) > 0, "a Service leads to none of the stable pods that are ready")
}

func (l *laws) ofCanaryPodGoing() {
	letsGo := l.canary.DeletionTimestamp != nil && (!l.canary.Spec.HandsBack() || l.gatewayHadItsTime(l.now) || l.gatewayHadItsTime(l.servingSince))
	l.hold(2, letsGo || !l.serving.traffic.ReachesCanary() && l.now.Sub(l.servingSince) >= settings.DrainDelay,
		"a canary pod goes %s after the route became %+v", l.now.Sub(l.servingSince), l.serving)
}

// ofPodDeletion holds if Serin costs a StatefulSet no more than its own rollouts do.
func (l *laws) ofPodDeletion(p *pod) {
	a := l.inPlace
	l.hold(14, p.template != release.PrimaryRevision(l.status()) || l.status().Partition != nil, "a pod of the wanted revision is deleted")
	if l.unjudged(p.template) {
		l.ofCanaryPodGoing()
	}
	ready := slices.DeleteFunc(slices.Clone(a.shown), func(other shownPod) bool { return !other.ready })
	serves := slices.ContainsFunc(ready, func(other shownPod) bool { return other.uid() == p.uid() })
	l.hold(1, !serves || int32(len(ready)) >= l.primary.replicas, "a pod that serves is deleted while another is not ready: %s", a.set)
	l.hold(1, serves || l.staleReads || l.now.Sub(p.changedAt) >= 30*time.Second, "a pod is deleted %s after it turned unready", l.now.Sub(p.changedAt))
}

// ofStepsPod holds of a pod that Kubernetes stops, if that is for a step.
func (l *laws) ofStepsPod(p *pod) {
	if l.status().Partition == nil || l.inPlace.set.partition() == 0 || p.ordinal >= l.primary.replicas {
		return
	}
	blind := l.down || l.unread || l.staleReads || l.canary.Spec.Suspend || l.crashAfter == 0
	down := slices.ContainsFunc(l.inPlace.shown, func(other shownPod) bool { return !other.ready && other.ordinal < l.inPlace.set.partition() })
	l.hold(1, blind || !down, "a step stops a pod while another is down: %s", l.inPlace.set)
}

func TestLawsHoldOverRandomHistoriesInPlace(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		spec, kind := anySpec(t), rapid.SampledFrom([]string{"Deployment", "StatefulSet"}).Draw(t, "kind")
		spec.Analysis.Mirror = spec.Analysis.Mirror && kind == "Deployment"
		w := newWorld(t, spec, rapid.Int32Range(2, 5).Draw(t, "replicas"))
		w.hooks = map[string]string{"rollback": "refuses"}
		w.target.recreates = kind == "Deployment" && rapid.IntRange(0, 4).Draw(t, "recreates") == 4
		if set := w.releaseInPlace(kind).set; set != nil {
			set.parallel = rapid.Bool().Draw(t, "parallel")
		}
		if rapid.IntRange(0, 5).Draw(t, "adopted") > 0 {
			w.wait(20 * time.Second)
			w.push("v2")
			w.wait(time.Duration(rapid.IntRange(0, 70).Draw(t, "into the release")) * time.Second)
		}
		disturb(t, w, slices.Concat(events, inPlaceEvents), 15)
		mendAndFinish(w)
	})
}

var inPlaceEvents = []func(*rapid.T, *world){
	func(_ *rapid.T, w *world) { w.inPlace.apply(w.inPlace.pushed) },
	func(_ *rapid.T, w *world) { w.inPlace.apply(w.inPlace.pushed); w.inPlace.resetService() },
	func(t *rapid.T, w *world) { w.primary.scale(rapid.Int32Range(1, 6).Draw(t, "size"), true) },
	func(t *rapid.T, w *world) { w.push(anyImage(t)) },
	func(_ *rapid.T, w *world) {
		// A restore from a backup loses the status.
		if w.canary.DeletionTimestamp == nil && w.memo != nil && text(w.memo) == text(release.MemoOf(w.status())) && !reaches(w.status()) {
			w.canary.Status, w.commands = flagger.CanaryStatus{}, nil
			w.restartController()
			w.laws.restored, w.laws.number = true, 0
		}
	},
}

// asTheUserWroteIt holds of an app in place whose latest push is the stable revision.
func (l *laws) asTheUserWroteIt() {
	a := l.inPlace
	l.hold(14, !a.beside.exists && !l.primary.paused && (a.set == nil || a.set.partition() == 0), "the target is still held, or has a canary beside it")
	l.hold(14, len(a.object.GetAnnotations())+len(a.service.GetAnnotations()) == 0, "the user's objects keep %v and %v", a.object.GetAnnotations(), a.service.GetAnnotations())
	l.hold(14, slices.Equal(a.behind(a.service), slices.Repeat([]string{a.pushed}, int(l.primary.replicas))), "the user's Service leads to %v", a.behind(a.service))
}

func TestAdoptionAndDeletionInPlaceReplaceNoPod(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		w := newWorld(t, weighted(), 3)
		w.releaseInPlace(kind)
		pods := slices.Clone(w.primary.pods)
		w.wait(time.Minute)
		w.laws.hold(14, w.status().Phase == flagger.PhaseInitialized, "the %s is not adopted", kind)
		w.deleteCanary()
		w.wait(time.Minute)
		w.laws.hold(14, w.gone && slices.Equal(w.primary.pods, pods) && len(w.inPlace.object.GetLabels()) == 0, "the %s is not left as it was", kind)
		w.laws.asTheUserWroteIt()
	}
}
