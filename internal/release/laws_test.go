package release_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/release"
)

// laws watches every decision and every write of a world, in stories and in random histories
// alike. It keeps its own books, and takes nothing on the state machine's word.
type laws struct {
	*world
	// trusted are the revisions that were adopted, or passed every step.
	trusted []string

	// Of the release under way:
	number     int64
	baseline   int32
	passed     int
	lastPassed bool
	// judged and waived are of the current step.
	judged, waived bool
	stepBeganAt    time.Time
	// unwatchedSince is when the canary last had no traffic, a check, or a reason to have none.
	unwatchedSince time.Time

	// stoodIn is set from when a canary stands in, in place, until the Services are put right.
	stoodIn bool
	// restored is set once the status has been lost.
	restored bool
	// barred is the image that a person has aborted, until a person says otherwise.
	barred string
	// suppliedAt is when the primary last had the latest certificate, or nobody could have given it that.
	suppliedAt time.Time
	// editedAt is when a person last changed the target, and suspect the certificate that came with
	// such a change, or was on trial by itself.
	editedAt, renewedAt time.Time
	lastSeen            contents
	suspect             string
}

func (l *laws) hold(law int, holds bool, format string, args ...any) {
	if !holds {
		l.t.Fatalf("law %d is broken at %s: %s\nstatus: %s", law, l.clock(), fmt.Sprintf(format, args...), text(l.status()))
	}
}

func weightOf(status *flagger.CanaryStatus) int32 {
	if status.Route == nil || len(status.Route.Match) > 0 {
		return 0
	}
	return status.Route.Weight
}

func reaches(status *flagger.CanaryStatus) bool {
	return status.Route != nil && status.Route.Weight > 0
}

func underWay(status *flagger.CanaryStatus) bool {
	return status.Release != nil && status.Release.Outcome == ""
}

// ofDecision holds of every decision, recorded or not.
func (l *laws) ofDecision(in release.Input, d release.Decision) {
	before, after, seen := &in.Canary.Status, &d.Status, in.Observed
	deleting, suspended := in.Canary.DeletionTimestamp != nil, in.Canary.Spec.Suspend

	l.hold(4, reflect.DeepEqual(before, l.status()), "Decide changed its input")
	l.hold(8, after.Message != "", "status does not say what it is waiting for")
	l.ofHold(in, d)
	inPlace, partitioned := in.Canary.Spec.InPlace(), in.Canary.Spec.Partitioned()
	joinsPrimary := partitioned && (after.Partition == nil || seen.Primary.Replicas == 0)
	if !inPlace {
		l.ofHandBack(in, after)
	}

	if !deleting && !seen.Unread {
		l.hold(1, seen.Target.Ready > 0 || !reaches(after) || joinsPrimary, "a canary with no ready pod keeps traffic")
		l.ofCapacity(in, after)
	}
	if weightOf(after) < weightOf(before) && seen.Target.Ready > 0 && !after.Route.HandedBack && !joinsPrimary {
		l.hold(1, seen.Primary.Ready > 0, "traffic goes to a primary with no ready pod")
	}
	if !inPlace && !seen.Unread && after.Release != nil && reaches(after) && before.Release != nil && before.Release.Number == after.Release.Number {
		l.hold(1, d.Want.Primary.Replicas >= l.baseline && d.Want.Primary.Floor >= l.baseline,
			"the primary is not kept at %d pods: %+v", l.baseline, d.Want.Primary)
	}

	if !inPlace && reaches(before) && seen.Target.Ready > 0 && (!deleting || in.Canary.Spec.HandsBack()) && after.Phase != flagger.PhaseTerminated {
		needed := min((l.baseline*weightOf(before)+99)/100, seen.Target.Replicas, max(after.PrimaryReplicas, 1))
		l.hold(2, d.Want.Target.Floor >= needed, "an autoscaler may take pods that still have traffic")
	}

	if c := in.Command; c != nil && c.Action == serin.ActionAbort && !deleting && underWay(before) &&
		before.Release.Candidate.ID == c.Revision && (before.LastCommand == nil || before.LastCommand.UID != c.UID) {
		record := after.History[slices.IndexFunc(after.History, func(r flagger.ReleaseRecord) bool { return r.Number == before.Release.Number })]
		l.hold(5, record.Reason == release.ReasonAborted, "an abort had to wait")
		l.hold(5, !reaches(after) || seen.Primary.Ready == 0 || seen.Primary.Recreates, "an aborted canary keeps traffic")
	}
	if underWay(before) && !deleting && !suspended && seen.Target.Revision.ID == before.Stable.ID {
		l.hold(5, !underWay(after) || after.Release.Undo != nil, "the run goes on although the target is back at the stable revision")
	}
	if underWay(after) && !suspended && !deleting && d.Want.Target.Replicas == seen.Target.Replicas {
		// An answer that is outstanding comes by its timeout. The watch on rollback hooks ends no wait.
		outstanding := slices.ContainsFunc(d.Questions, func(q release.Question) bool {
			answered := slices.ContainsFunc(in.Answers, func(a release.Answer) bool { return a.Topic == q.Topic && a.Key == q.Key && a.At.After(q.After) })
			return !answered && !strings.Contains(q.Key, "/watch/")
		})
		overdue, windsDownAtOnce := after.Wait != nil && after.Wait.Overdue, after.Phase == flagger.PhaseFinalising
		held := after.Release.Paused || after.Hold != nil || seen.Target.Paused || seen.Primary.Paused
		l.hold(5, !d.WakeAt.IsZero() || overdue || windsDownAtOnce || outstanding || held, "a release waits with no deadline")
	}

	if underWay(before) && underWay(after) && before.Release.Number == after.Release.Number && seen.Obstacle != "" {
		l.hold(8, after.Release.Step <= before.Release.Step, "a refused Canary advances")
	}
}

// movesForward reports a decision that starts a release or takes a step, and one that begins a promotion.
func movesForward(before, after *flagger.CanaryStatus) (advances, promotes bool) {
	if !underWay(after) || after.Release.Undo != nil || release.LeftByFlagger(before) {
		return false, false
	}
	was := before.Release
	if was == nil || was.Number != after.Release.Number {
		was = &flagger.Release{}
	}
	return after.Release.Step > was.Step, was.Promotion == "" && after.Release.Promotion != ""
}

// ofHold is law 15. The other laws say that checks, aborts and renewals go on whatever holds.
func (l *laws) ofHold(in release.Input, d release.Decision) {
	before, after := &in.Canary.Status, &d.Status
	if hold := after.Hold; hold != nil && hold.Until != nil && hold.Reason != flagger.HoldGroup {
		l.hold(15, !d.WakeAt.IsZero() && !d.WakeAt.After(hold.Until.Time), "a hold does not end by itself")
	}
	if in.Observed.Hold == nil || !underWay(after) || after.Release.Undo != nil {
		return
	}
	r := after.Release
	change := contentsOf(r.Candidate.ID).minus(contentsOf(after.Stable.ID))
	if byMachine := !change.Template && !change.Restarted && change.Configs == nil; byMachine || r.Override != nil {
		return
	}
	advances, promotes := movesForward(before, after)
	l.hold(15, !advances && !promotes && before.Release != nil && before.Release.Number == r.Number, "a release goes forward in a freeze")
}

// ofCapacity holds if no pod of the canary gets more than a pod of the whole primary did, or than one does now.
func (l *laws) ofCapacity(in release.Input, after *flagger.CanaryStatus) {
	canary, primary, weight := in.Observed.Target.Ready, in.Observed.Primary.Ready, weightOf(after)
	if !underWay(after) || after.Release.Number != l.number || in.Observed.Primary.Recreates || in.Canary.Spec.SplitsByReplicas() || weight <= 1 {
		return
	}
	if in.Canary.Spec.Partitioned() {
		l.hold(1, after.Partition == nil || weight*min(in.Observed.Primary.Replicas+in.Observed.Target.Replicas, canary+primary) <= 100*(canary+1), "%d%% stay with %d ready pods, beside %d", weight, canary, primary)
		return
	}
	l.hold(1, weight*min(l.baseline, canary+primary) <= 100*canary, "%d%% stay with %d ready pods, beside %d", weight, canary, primary)
}

// ofTimePassing holds if traffic never goes long without a check. A slow hook may add an interval,
// and falling in with a new step half of one.
func (l *laws) ofTimePassing() {
	s, spec := l.status(), &l.canary.Spec
	byChoice := spec.Suspend || spec.SkipAnalysis || s.Release != nil && s.Release.Waived || len(spec.Analysis.Metrics) == 0
	primary := l.primary.observed(l.primary.template)
	if l.inPlace != nil {
		l.ofServices()
		primary = l.inPlace.seen.Primary
		primary.Rolled = primary.Rolled && primary.Revision.ID == release.PrimaryRevision(s)
	}
	nowhereElse := primary.Ready == 0 || spec.Partitioned() && s.Partition == nil || primary.Recreates && !primary.Rolled
	if s.Route == nil || !s.Route.ReachesCanary() || byChoice || nowhereElse || l.down || l.canary.DeletionTimestamp != nil {
		l.unwatchedSince = l.now
	}
	l.ofCertificate()
	l.hold(11, l.now.Sub(l.unwatchedSince) <= 5*spec.Analysis.Interval.Or(time.Minute)/2+2*time.Second,
		"the canary has had traffic and no check for %s", l.now.Sub(l.unwatchedSince))
}

// ofCertificate holds if a renewal reaches the primary within a deadline, unless it is suspect.
func (l *laws) ofCertificate() {
	s, now := l.status(), contentsOf(l.targetRevision())
	blind := l.down || l.unread || !l.target.exists || l.crashAfter > 0
	if was := l.lastSeen; !blind {
		if now.minus(was).Template || now.config != was.config {
			l.editedAt = l.now
		}
		if now.secret != was.secret {
			l.renewedAt = l.now
		}
		l.lastSeen = now
	}
	alone := s.Stable != nil && !now.minus(contentsOf(s.Stable.ID)).Template && now.config == contentsOf(s.Stable.ID).config
	undoing := s.Release != nil && s.Release.Undo != nil
	if l.editedAt.Sub(l.renewedAt).Abs() <= 32*time.Second || alone && (s.FailedChecks > 0 || s.Rejected != "" || s.Wait != nil) || undoing || s.Phase == flagger.PhaseInitializing {
		l.suspect = l.secret
	}
	if l.served == l.secret || l.secret == l.suspect || blind || !l.primary.exists || l.canary.DeletionTimestamp != nil {
		l.suppliedAt = l.now
	}
	l.hold(13, l.now.Sub(l.suppliedAt) <= l.canary.Spec.ProgressDeadline()+30*time.Second, "the primary has lacked %s for %s", l.secret, l.now.Sub(l.suppliedAt))
}

// ofVerdict holds if an image that a person aborted is not released again while the target keeps it.
func (l *laws) ofVerdict(in release.Input, after *flagger.CanaryStatus) {
	target := contentsOf(l.targetRevision())
	if c := in.Command; c != nil && after.LastCommand.Obeyed {
		switch stable := contentsOf(after.Stable.ID); {
		case c.Action == serin.ActionAbort && target.image != stable.image && target.config == stable.config && after.Rejected == in.Observed.Target.Revision.ID:
			l.barred = target.image
		case c.Action == serin.ActionRetry || c.Action == serin.ActionUndo:
			l.barred = ""
		}
	}
	if target.image != l.barred {
		l.barred = ""
	}
	l.hold(13, !underWay(after) || l.barred == "" || image(after.Release.Candidate.ID) != l.barred, "%s was aborted, and is released again", l.barred)
}

// ofRecord keeps the books when a status is stored.
func (l *laws) ofRecord(in release.Input, d release.Decision) {
	before, after, seen := &in.Canary.Status, &d.Status, in.Observed
	l.ofVerdict(in, after)
	l.ofGroup(before, after)
	if before.Route == nil && after.Stable != nil && !l.restored {
		l.trusted = []string{after.Stable.ID}
	}
	r := after.Release
	if r == nil {
		return
	}
	if release.LeftByFlagger(before) {
		l.number, l.baseline, l.passed, l.stepBeganAt = r.Number, seen.Primary.Replicas, max(int(r.Step)-1, 0), l.now
		return // Flagger answers for the steps so far
	}
	if r.Number != l.number {
		forAnother := release.Rejection(before) != nil && release.Rejection(before).Reason == release.ReasonGroupFailed
		l.hold(3, r.Candidate.ID != before.Rejected || in.Command != nil || forAnother, "a rejected revision is released again unasked")
		l.number, l.passed, l.lastPassed = r.Number, 0, false
		if l.baseline = max(seen.Primary.Replicas, 1); !seen.Primary.Exists {
			l.baseline = max(before.PrimaryReplicas, 1)
		}
		before = &flagger.CanaryStatus{Route: before.Route, Release: &flagger.Release{}}
	}

	if checked := r.CheckedAt; checked != nil && !checked.Equal(before.Release.CheckedAt) && checked.Time.Equal(in.Now) {
		for _, answer := range in.Answers {
			if answer.Topic == release.TopicChecks && reflect.DeepEqual(after.Measurements, answer.Measurements) {
				l.lastPassed, l.judged = answer.Measurements[0].Outcome == flagger.CheckPassed, true
			}
		}
	}
	obeyed := in.Command != nil && after.LastCommand.Obeyed && (in.Canary.Status.LastCommand == nil || in.Canary.Status.LastCommand.UID != in.Command.UID)
	l.waived = l.waived || obeyed && in.Command.Action == serin.ActionPromote
	if r.Undo != nil {
		return // ofPrimaryWrite sees to it that only a trusted revision returns
	}
	promoted := before.Release.Promotion == "" && r.Promotion != ""
	skipped := in.Canary.Spec.SkipAnalysis || r.Waived
	if before.Release.Paused && r.Paused {
		l.hold(5, r.Step <= before.Release.Step && !promoted, "a paused release advances")
	}
	if r.Step == 0 {
		l.passed = 0
	}
	if before.Release.Step > 0 && r.Step > 0 && (r.Step != before.Release.Step || promoted && !skipped) {
		l.ofPassedStep(in)
	}
	if r.Step != before.Release.Step {
		l.stepBeganAt, l.judged, l.waived = l.now, false, false
	}
	if promoted {
		steps := len(stepsInTheManual(&in.Canary.Spec))
		l.hold(3, skipped || l.passed >= steps, "promoted after %d of %d steps", l.passed, steps)
		l.trusted = append(l.trusted, r.Candidate.ID)
	}

	if before.Release.Promotion != r.Promotion && r.Promotion == flagger.PromotionRolling && seen.Target.Recreates && seen.Primary.Ready > 0 {
		l.hold(2, l.serving.traffic.Weight == 100 && l.now.Sub(l.servingSince) >= settings.DrainDelay,
			"the primary is to stop all its pods before its traffic has left")
	}

	if weight := weightOf(after); weight > weightOf(before) {
		needed := (l.baseline*weight + 99) / 100
		if in.Canary.Spec.SplitsByReplicas() {
			needed = 1 // each pod takes its own share, and no more
		}
		inPlan := weight == r.Wanted.Weight && len(r.Wanted.Match) == 0
		if in.Canary.Spec.Partitioned() {
			size := seen.Primary.Replicas + seen.Target.Replicas
			needed, inPlan = min((size*weight+99)/100, size-1), weight <= r.Wanted.Weight
		}
		l.hold(1, seen.Target.Ready >= needed, "%d%% go to %d ready pods, of %d needed", weight, seen.Target.Ready, needed)
		l.hold(1, seen.Peers.Turn != release.TurnAwaited, "the canary gets traffic in another datacenter's turn")
		l.hold(3, sameButForRenewals(seen.Target.Revision.ID, r.Candidate.ID) && (seen.Target.Rolled || in.Canary.Spec.Partitioned()), "traffic goes to pods that are not the candidate's")
		l.hold(1, inPlan || seen.Primary.Ready == 0 && l.lastPassed,
			"the canary gets %d%% outside its plan", weight)
	}
}

func (l *laws) ofPassedStep(in release.Input) {
	l.passed++
	if l.waived {
		return
	}
	step := stepsInTheManual(&in.Canary.Spec)[in.Canary.Status.Release.Step-1]
	l.hold(3, !step.approval, "a step ended without its approval")
	l.hold(6, l.judged && l.lastPassed || len(in.Canary.Spec.Analysis.Metrics) == 0, "a step ended without a passing check")

	if c := l.status().Comparison; c != nil {
		l.hold(6, c.Results[0].Verdict != flagger.VerdictWorse, "a step ended although the canary is worse")
	}

	l.hold(4, l.now.Sub(l.stepBeganAt) >= step.duration, "a step lasted %s", l.now.Sub(l.stepBeganAt))
	for _, p := range l.canaryPods().pods {
		l.hold(3, sameButForRenewals(p.revision, in.Canary.Status.Release.Candidate.ID) || l.staleReads, "a pod of %s was judged", p.revision)
	}
}

func sameButForRenewals(one, other string) bool {
	d := contentsOf(one).minus(contentsOf(other))
	return !d.Template && !d.Restarted && d.Configs == nil
}

func (l *laws) ofPrimaryWrite(revision string) {
	l.hold(3, slices.Contains(l.trusted, revision), "the primary gets %s, which was never judged", revision)
}

func (l *laws) ofTargetScale(replicas int32) {
	if replicas >= l.target.replicas {
		if l.canary.DeletionTimestamp != nil && l.target.replicas == 0 {
			l.hold(14, !l.target.paused, "a paused target is given pods of whatever it last rolled out")
			l.hold(3, slices.Contains(l.trusted, l.targetRevision()), "%s is handed the app, and was never judged", l.targetRevision())
		}
		return
	}
	left := l.serving.exists && !l.serving.apexOnTarget && !l.serving.traffic.ReachesCanary()
	l.hold(2, left && l.now.Sub(l.servingSince) >= settings.DrainDelay,
		"the target is scaled down %s after the route became %+v", l.now.Sub(l.servingSince), l.serving)
}

func (l *laws) ofAutoscaler(a *autoscaler) {
	if a.min != a.own {
		l.hold(4, len(l.status().Autoscalers) > 0, "an autoscaler is raised before status knows its bounds")
		l.hold(4, l.finalizer || l.canary.DeletionTimestamp != nil, "an autoscaler is raised, and a deletion would leave it so")
	}
}

func (l *laws) ofLettingGo() {
	for _, d := range []*deployment{&l.target, &l.primary} {
		l.hold(1, d.autoscaler == nil || d.autoscaler.min == d.autoscaler.own, "an autoscaler is left raised")
	}
	if l.canary.DeletionTimestamp == nil || !l.canary.Spec.HandsBack() || !l.target.exists || l.status().Route == nil {
		return
	}
	if l.status().Phase == flagger.PhaseTerminated {
		l.hold(14, !slices.Contains(l.snapshots, l.status().Stable.ID), "the app is not handed back, although its snapshot is there")
		return
	}
	l.hold(2, l.written.handedBack, "the primary goes while the route that Serin wrote leads to it")
	if l.serving.handedBack {
		l.hold(2, l.now.Sub(l.servingSince) >= settings.DrainDelay || l.gatewayHadItsTime(l.servingSince), "the primary goes before its traffic has left")
	} else {
		l.hold(2, l.gatewayHadItsTime(l.now), "the primary goes before the gateway has had its time")
	}
}

// gatewayHadItsTime reports whether the route had been written for a whole deadline at some moment.
func (l *laws) gatewayHadItsTime(at time.Time) bool {
	return at.Sub(l.writtenAt) >= l.canary.Spec.ProgressDeadline()
}

// ofHandBack holds of the decision that sends a deleted Canary's traffic to the target.
func (l *laws) ofHandBack(in release.Input, after *flagger.CanaryStatus) {
	before, target := in.Canary.Status.Route, in.Observed.Target
	if in.Canary.DeletionTimestamp == nil || after.Route == nil || !after.Route.ApexOnTarget || before != nil && before.ApexOnTarget {
		return
	}
	l.hold(14, target.Revision.ID == after.Stable.ID && target.Rolled, "the app is handed to pods that are not the stable revision's")
	l.hold(14, target.Ready >= max(after.PrimaryReplicas, 1), "the app is handed to %d ready pods, of %d", target.Ready, after.PrimaryReplicas)
}

// atRest holds when nothing is going on: law 7.
func (l *laws) atRest() {
	in := l.observe()
	d := release.Decide(in)
	l.hold(7, text(d.Status) == text(l.status()), "a settled Canary writes its status")
	l.hold(7, d.WakeAt.IsZero() && len(d.Questions) == 0 && len(d.Notices) == 0, "a settled Canary has a timer, a check or a notice")
	writes := l.writes(in, d)
	l.hold(7, len(writes) == 0, "a settled Canary needs the writes %+v", writes)
}
