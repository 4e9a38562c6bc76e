package steer

import (
	"errors"
	"fmt"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

func bindOverride(spec *serin.CanaryCommandSpec, status *flagger.CanaryStatus) error {
	if err := bindReleaseOrPending(spec, status); err != nil {
		return err
	}
	if r := release.UnderWay(status); r != nil && pastAnalysis(r) {
		return errors.New("it is on its way into the primary already, which no policy holds")
	}
	if view.OpenOverride(status) != nil {
		return errors.New("it is exempt already")
	}
	return nil
}

// policyObstacle says what a CanaryPolicy has against a promote, or is nil.
func policyObstacle(action serin.Action, status *flagger.CanaryStatus) error {
	var why string
	switch r := release.UnderWay(status); {
	case view.OpenOverride(status) != nil:
	case release.HeldByPolicy(status):
		why = "it is held" + release.UntilAndWhy(status.Hold)
	case action == serin.ActionPromoteFull && status.Policy.Requiring() != "":
		why = fmt.Sprintf("that would skip checks that CanaryPolicy %s requires", status.Policy.Requiring())
	case view.RequiringGate(status) != "":
		why = fmt.Sprintf("that would skip a gate that CanaryPolicy %s requires", view.RequiringGate(status))
	case status.Gate == nil && r != nil && release.StepRuns(r) && !r.Passing && status.Policy.Requiring() != "":
		why = fmt.Sprintf("that would skip checks, yet to pass, that CanaryPolicy %s requires", status.Policy.Requiring())
	}
	if why == "" {
		return nil
	}
	return obstacle{errors.New(why + "; only serin override lifts that")}
}
