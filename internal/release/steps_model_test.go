package release_test

import (
	"cmp"
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

type promisedStep struct {
	duration time.Duration
	approval bool
}

// stepsInTheManual works out a release's steps from docs/releases/strategies.md, so that the laws do not
// judge the plan by the code that made it.
func stepsInTheManual(spec *flagger.CanarySpec) []promisedStep {
	a := spec.Analysis
	interval := a.Interval.Or(time.Minute)

	var steps []promisedStep
	for _, step := range a.Steps {
		if step.Approval && step.Duration == "" && !step.SetsTraffic() && len(steps) > 0 {
			steps[len(steps)-1].approval = true
		} else {
			steps = append(steps, promisedStep{step.Duration.Or(interval), step.Approval})
		}
	}

	var count int32
	switch top := cmp.Or(a.MaxWeight, 100); {
	case len(steps) > 0:
		return steps
	case !spec.ShiftsTraffic():
		count = cmp.Or(a.Iterations, 10)
	case a.Iterations > 0 && len(a.Match) > 0:
		count = a.Iterations
	case a.Iterations > 0:
		count = a.Iterations + 1 // and then all traffic
	case len(a.StepWeights) > 0:
		count = int32(len(a.StepWeights))
	default:
		count = (top + a.StepWeight - 1) / a.StepWeight
	}
	if a.Mirror && a.Iterations == 0 && len(a.Match) == 0 {
		count++
	}
	return slices.Repeat([]promisedStep{{duration: interval}}, int(count))
}
