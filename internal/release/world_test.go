package release_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
)

var (
	epoch    = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	settings = release.Settings{MinInterval: 10 * time.Second, DrainDelay: 15 * time.Second}
)

type failer interface {
	Fatalf(format string, args ...any)
}

// route is what the proxies do.
type route struct {
	exists, apexOnTarget, handedBack bool
	traffic                          flagger.Traffic
}

// world is a cluster on a virtual clock, with a controller that makes the writes which package desired lists for each decision.
// The controller runs only when something has changed or it asked to be woken, so a missing
// timer shows up as a release that never ends.
type world struct {
	t   failer
	now time.Time

	canary    *flagger.Canary
	finalizer bool
	gone      bool
	commands  []release.Command
	sent      int

	target, primary deployment
	inPlace         *heldApp
	config          string
	startup         time.Duration
	snapshots       []string
	// secret is the version of a certificate, if the app has one; served, the version that the primary reads.
	secret, served string
	copies         []string
	memo           *release.Memo
	heldBack       backup

	// written is the route object, and serving what the gateway has accepted of it.
	written, serving route
	applied          map[desired.Key]*unstructured.Unstructured
	keeper           *metav1.PartialObjectMetadata
	appliedTraffic   flagger.Traffic
	servingSince     time.Time
	gatewayDown      bool
	// routeRefused makes the API server refuse the route, which was last written at writtenAt.
	routeRefused bool
	writtenAt    time.Time

	outcome     flagger.CheckOutcome
	sides       sides
	staleData   bool
	podsProblem string
	obstacle    string
	// unfit makes the obstacle one that no traffic can be judged under. unread fails the reads of both workloads.
	unfit, unread bool
	checksMissing string
	peers         release.Peers
	freeze        *flagger.Hold
	group         *group
	legacy        release.TargetChange
	// neverAccepted makes the obstacle a refusal with no earlier spec to go by, so that nothing is read.
	neverAccepted bool
	// hooks are the names of the webhooks that answer with an error, or hang; called hears of each call.
	hooks  map[string]string
	called func(flagger.Webhook, release.Question)
	jobs   jobs

	// The controller's volatile state, and its faults.
	answers    []release.Answer
	asked      []release.Question
	wakeAt     time.Time
	lastInput  release.Input
	down       bool
	staleReads bool
	clockError time.Duration
	crashAfter int // the number of the write that is lost with the process, from 1

	laws  laws
	heard func(release.Decision)
}

func newWorld(t failer, spec flagger.CanarySpec, replicas int32) *world {
	spec.TargetRef = targetRef
	w := &world{
		t: t, now: epoch, canary: &flagger.Canary{Spec: spec}, startup: 2 * time.Second, outcome: flagger.CheckPassed,
		target:  deployment{exists: true, template: "v1", replicas: replicas, requested: true, broken: map[string]bool{}},
		primary: deployment{broken: map[string]bool{}},
		keeper:  keeper, written: route{apexOnTarget: true}, applied: map[desired.Key]*unstructured.Unstructured{},
		heard: func(release.Decision) {},
		hooks: map[string]string{}, called: func(flagger.Webhook, release.Question) {},
	}
	w.laws.world, w.laws.unwatchedSince = w, epoch
	w.target.run(epoch.Add(-time.Hour), 0, "v1")
	w.target.report(epoch)
	return w
}

func (w *world) status() *flagger.CanaryStatus { return &w.canary.Status }

func (w *world) targetRevision() string {
	revision := w.target.template
	if w.config != "" {
		revision += "+" + w.config
	}
	if w.secret != "" {
		revision += "@" + w.secret
	}
	return revision
}

func (w *world) push(image string) {
	if w.inPlace != nil {
		w.inPlace.apply(image)
	} else {
		w.target.setTemplate(image)
	}
}

// canaryPods are Serin's Deployment in place, and else the target.
func (w *world) canaryPods() *deployment {
	if w.inPlace != nil {
		return &w.inPlace.beside
	}
	return &w.target
}

func (w *world) edit(change func(*flagger.CanarySpec)) {
	change(&w.canary.Spec)
	w.canary.Generation++
}

func (w *world) order(action serin.Action, revision string) {
	w.send(serin.CanaryCommandSpec{Action: action, Revision: revision})
}

func (w *world) undo(to string) {
	if stable := w.status().Stable; stable != nil {
		w.send(serin.CanaryCommandSpec{Action: serin.ActionUndo, Revision: stable.ID, To: to})
	}
}

func (w *world) send(spec serin.CanaryCommandSpec) {
	w.sent++
	name := fmt.Sprintf("%s-%d", spec.Action, w.sent)
	w.commands = append(w.commands, release.Command{UID: types.UID(name), Name: name, CanaryCommandSpec: spec})
}

func (w *world) deleteCanary() {
	w.canary.DeletionTimestamp = &metav1.Time{Time: w.now}
	w.gone = !w.finalizer
}

func (w *world) restartController() {
	w.answers, w.asked, w.wakeAt, w.lastInput = nil, nil, time.Time{}, release.Input{}
}

// wait lets time pass, a second at a time.
func (w *world) wait(duration time.Duration) {
	w.react()
	for range int(duration / time.Second) {
		w.now = w.now.Add(time.Second)
		w.runPods()
		if w.freeze != nil && w.freeze.Until != nil && !w.now.Before(w.freeze.Until.Time) {
			w.freeze = nil
		}
		if !w.gatewayDown && !reflect.DeepEqual(w.serving, w.written) {
			w.serving, w.servingSince = w.written, w.now
		}
		w.react()
		w.laws.ofTimePassing()
	}
}

func (w *world) runPods() {
	if a := w.inPlace; a != nil {
		if a.run(); !w.staleReads {
			a.report()
		}
		return
	}
	w.target.run(w.now, w.startup, w.targetRevision())
	w.primary.run(w.now, w.startup, w.primary.template)
	if !w.staleReads {
		w.target.report(w.now)
		w.primary.report(w.now)
	}
}

// react runs passes until the controller has nothing new to look at.
func (w *world) react() {
	for passes := 0; !w.down && !w.gone; passes++ {
		if passes == 30 {
			w.t.Fatalf("the controller spins at %s: %s", w.clock(), w.status().Message)
		}
		w.answer()
		input := w.observe()
		news := release.Input{Canary: input.Canary, Observed: input.Observed, Command: input.Command, Answers: input.Answers}
		if reflect.DeepEqual(news, w.lastInput) && !w.inPlace.hasChanged() && (w.wakeAt.IsZero() || input.Now.Before(w.wakeAt)) {
			return
		}
		w.lastInput = news
		if !w.pass(input) {
			w.restartController()
			return
		}
	}
}

func (w *world) observe() release.Input {
	if w.memo != nil && release.Blank(w.status()) {
		w.memo.Restore(w.status())
	}
	seen := release.Observed{
		Target: w.target.observed(w.targetID()), Primary: w.primary.observed(w.primary.template),
		Peers: w.peers, Legacy: w.legacy, AdoptInStages: true, Obstacle: w.obstacle, ChecksMissing: w.checksMissing,
	}
	for _, id := range w.snapshots {
		seen.Snapshots = append(seen.Snapshots, flagger.Revision{ID: id})
	}
	seen.TemplateDigest = w.target.template
	w.observeConfigs(&seen)
	if !w.target.exists {
		seen.Obstacle = "the target does not exist"
	}
	if seen.RouteWritten = w.routeIsWritten(); w.inPlace != nil {
		seen.RouteWritten = w.inPlace.observe(&seen)
	}
	switch {
	case !seen.RouteWritten:
		seen.RoutePending = "it is yet to be written"
	case w.status().Route != nil && !reflect.DeepEqual(w.written, w.serving):
		seen.RoutePending = "the gateway has yet to accept it"
	}
	for _, d := range []*deployment{&w.target, &w.primary} {
		if a := d.autoscaler; a != nil {
			seen.Autoscalers = append(seen.Autoscalers, flagger.AutoscalerBounds{MinReplicas: a.own})
			seen.AutoscalersRaised = seen.AutoscalersRaised || a.min != a.own
		}
	}
	seen.Unfit = w.unfit && w.obstacle != ""
	if w.unread {
		seen = release.Observed{Obstacle: "the workloads could not be read", Unread: true, Unfit: seen.Unfit, RoutePending: seen.RoutePending}
	}
	if w.neverAccepted && w.obstacle != "" {
		seen = release.Observed{Obstacle: w.obstacle}
	}
	seen.Hold, seen.Group = w.freeze, w.group.seenBy(w)
	seen.Jobs = w.observeJobs()
	seen.TargetGone = w.canary.DeletionTimestamp != nil && !w.target.exists

	input := release.Input{Canary: w.canary.DeepCopy(), Observed: seen, Answers: slices.Clone(w.answers), Settings: settings, Now: w.now.Add(w.clockError)}
	if len(w.commands) > 0 {
		input.Command = &w.commands[0]
	}
	return input
}

func (w *world) routeIsWritten() bool {
	r, written := w.status().Route, w.written
	if r == nil {
		return true
	}
	apexLeftAlone := r.ApexOnTarget && w.canary.DeletionTimestamp == nil
	return written.exists && written.handedBack == r.HandedBack && text(written.traffic) == text(r.Traffic) && (apexLeftAlone || written.apexOnTarget == r.ApexOnTarget)
}

// pass is the controller's loop, and reports false if the process died in it.
func (w *world) pass(input release.Input) bool {
	decision := release.Decide(input)
	w.laws.ofDecision(input, decision)
	writes := w.writes(input, decision)

	// The status goes through JSON, as it does through the API server.
	if text(decision.Status) != text(w.status()) {
		if !w.survivesWrite() {
			return false
		}
		w.canary.Status = flagger.CanaryStatus{}
		if err := json.Unmarshal([]byte(text(decision.Status)), w.status()); err != nil {
			w.t.Fatalf("status does not survive storage: %v", err)
		}
		w.laws.ofRecord(input, decision)
	}
	w.heard(decision)
	w.wakeAt, w.asked = decision.WakeAt, decision.Questions
	w.dropAnswers()

	done := make([]bool, len(writes))
	for i, write := range writes {
		if !slices.ContainsFunc(write.After, func(earlier int) bool { return !done[earlier] }) {
			if !w.survivesWrite() {
				return false
			}
			done[i] = w.perform(write)
		}
	}
	return true
}

func (w *world) survivesWrite() bool {
	w.crashAfter--
	return w.crashAfter != 0
}

func (w *world) clock() string {
	elapsed := w.now.Sub(epoch)
	return fmt.Sprintf("%2d:%02d", int(elapsed.Minutes()), int(elapsed.Seconds())%60)
}

func text(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}
