// Package steer gives a person's orders to a Canary. An order is bound to the status that the
// person saw, so that it cannot hit a later release, step or gate.
package steer

import (
	"errors"
	"fmt"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/release"
)

var errNoRelease = errors.New("no release is under way")

// Bind returns the order for an action on the Canary's current status, or says why the action is not
// possible now. An undo goes to the previous stable revision. The controller checks the order again.
func Bind(canary *flagger.Canary, action serin.Action) (serin.CanaryCommandSpec, error) {
	spec := serin.CanaryCommandSpec{Canary: canary.Name, Action: action}
	status := &canary.Status
	var err error
	switch action {
	case serin.ActionAbort:
		err = bindReleaseOrPending(&spec, status)
	case serin.ActionRetry:
		err = bindRejected(&spec, status)
	case serin.ActionPromote, serin.ActionPromoteFull:
		err = bindPromotion(&spec, status)
	case serin.ActionPause, serin.ActionResume:
		err = bindPause(&spec, status)
	case serin.ActionOverride:
		err = bindOverride(&spec, status)
	case serin.ActionUndo:
		return BindUndo(canary, "")
	default:
		err = errors.New("there is no such action")
	}
	return spec, cannot(spec, err)
}

// Offered returns the CanaryCommands that are possible now, for the dashboard's buttons.
func Offered(canary *flagger.Canary) []serin.CanaryCommandSpec {
	var offered []serin.CanaryCommandSpec
	for _, action := range []serin.Action{
		serin.ActionPromote, serin.ActionPromoteFull, serin.ActionPause, serin.ActionResume, serin.ActionAbort, serin.ActionRetry, serin.ActionUndo,
	} {
		if spec, err := Bind(canary, action); err == nil && !addsNothing(&canary.Status, action) {
			offered = append(offered, spec)
		}
	}
	return offered
}

// addsNothing reports a promote that a script may give, but that does no more than an earlier order or a resume.
func addsNothing(status *flagger.CanaryStatus, action serin.Action) bool {
	r := release.UnderWay(status)
	waived := r != nil && r.Waived || r == nil && status.Clearance != nil && status.Clearance.Waived
	resumes := r != nil && r.Step == 0 && status.Gate == nil
	return action == serin.ActionPromoteFull && waived || action == serin.ActionPromote && (waived || resumes)
}

func cannot(spec serin.CanaryCommandSpec, why error) error {
	if why == nil {
		return nil
	}
	verb := spec.Action
	if verb == serin.ActionPromoteFull {
		verb = serin.ActionPromote
	}
	return fmt.Errorf("cannot %s %s: %w", verb, spec.Canary, why)
}

func bindReleaseOrPending(spec *serin.CanaryCommandSpec, status *flagger.CanaryStatus) error {
	switch r := release.UnderWay(status); {
	case r != nil:
		spec.Revision, spec.Release = r.Candidate.ID, r.Number
	case status.Pending != nil:
		spec.Revision = status.Pending.ID
	default:
		return errNoRelease
	}
	return nil
}

func bindRejected(spec *serin.CanaryCommandSpec, status *flagger.CanaryStatus) error {
	if status.Pending != nil && status.Condition(flagger.ConditionRejectedElsewhere) != nil {
		spec.Revision = status.Pending.ID
		return nil
	}
	if status.Rejected == "" {
		return errors.New("the target's revision has not been rolled back")
	}
	spec.Revision = status.Rejected
	if len(status.History) > 0 {
		spec.Release = status.History[0].Number
	}
	return nil
}

func bindPromotion(spec *serin.CanaryCommandSpec, status *flagger.CanaryStatus) error {
	if err := bindReleaseOrPending(spec, status); err != nil {
		return err
	}
	r := release.UnderWay(status)
	if r != nil && pastAnalysis(r) {
		return errors.New("it is on its way into the primary already")
	}
	if err := policyObstacle(spec.Action, status); err != nil || spec.Action == serin.ActionPromoteFull {
		return err
	}
	if err := nothingToLift(status); err != nil {
		return err
	}
	// Two people who both approve one gate must not skip the step behind it.
	spec.Gate = new("")
	if status.Gate != nil {
		spec.Gate = new(string(status.Gate.Kind))
	}
	if r != nil {
		spec.Step = new(r.Step)
	}
	return nil
}

// nothingToLift says why a promote would open no gate and end no step, or is nil.
func nothingToLift(status *flagger.CanaryStatus) error {
	switch r := release.UnderWay(status); {
	case status.Gate != nil:
		return nil
	case status.Hold != nil && !release.HeldByPolicy(status):
		return errors.New("it is held, as " + status.Hold.Message)
	case r == nil:
		return errors.New("it is at no gate, and has not started; see what it waits for, or waive that with --full")
	case r.Step == 0 && r.Paused:
		return nil // the controller takes that for a resume
	case r.Step == 0 || !release.StepRuns(r):
		return errors.New("no step is running yet; status says what is missing, and --full skips all but the pods")
	default:
		return nil
	}
}

func bindPause(spec *serin.CanaryCommandSpec, status *flagger.CanaryStatus) error {
	r := release.UnderWay(status)
	if r == nil {
		return errNoRelease
	}
	spec.Revision, spec.Release = r.Candidate.ID, r.Number
	switch pausing := spec.Action == serin.ActionPause; {
	case pausing && r.Paused:
		return errors.New("it is paused already")
	case pausing && pastAnalysis(r):
		return errors.New("it is on its way into the primary already; abort it to stop that")
	case !pausing && !r.Paused:
		return errors.New("it is not paused")
	}
	return nil
}

func pastAnalysis(r *flagger.Release) bool { return r.Promotion != "" || r.Undo != nil }
