package page

import (
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// course is a release's steps, and where it stands in them. The steps behind it come from status,
// as the spec may have been edited since.
type course struct {
	summary view.Line
	steps   []flagger.StepRecord
	// at counts the steps from 1, with the promotion as one more. It is 0 before the first.
	at    int
	state State
	// done is the part of the step's time that has passed, from 0 to 1.
	done float64
	// skippedFrom is the first step that was waived, or 0.
	skippedFrom int
}

func courseOf(canary *flagger.Canary, now time.Time) course {
	status := &canary.Status
	switch {
	case release.UnderWay(status) != nil:
		return courseUnderWay(canary, now)
	case status.Pending == nil && len(status.History) > 0 && len(status.Steps) > 0:
		return courseEnded(status)
	default:
		return course{summary: view.Normal.Text("what the next release goes through"), steps: view.Plan(canary).Ahead(&flagger.Release{})}
	}
}

func courseUnderWay(canary *flagger.Canary, now time.Time) course {
	r := canary.Status.Release
	taken, ahead := view.Steps(canary)
	c := course{summary: view.Step(canary, now), state: Current, steps: slices.Concat(taken, ahead), at: len(taken)}
	switch {
	case r.Waived && r.Undo == nil:
		c.skippedFrom, c.at = max(c.at, 1), len(c.steps)+1
	case r.Undo != nil, r.Promotion != "":
		c.at++
	default:
		if r.Served {
			c.done = 1
		} else if r.EndsAt != nil && c.at > 0 {
			c.done = min(max(1-r.EndsAt.Sub(now).Seconds()/float64(max(c.steps[c.at-1].Seconds, 1)), 0), 1)
		}
	}
	return c
}

func courseEnded(status *flagger.CanaryStatus) course {
	latest := status.History[0]
	c := course{steps: status.Steps, state: Stopped, at: len(status.Steps)}
	if first := slices.IndexFunc(c.steps, func(step flagger.StepRecord) bool { return step.NotReached }); first >= 0 {
		c.at = first
	}
	switch {
	case latest.Outcome == flagger.OutcomePromoted:
		if c.summary = view.Normal.Textf("release %d was promoted", latest.Number); latest.Reason == release.ReasonAnalysisSkipped {
			c.skippedFrom = max(c.at, 1)
		}
		c.at = len(c.steps) + 2
	case latest.Reason == release.ReasonPromotionFailed:
		if c.at < len(c.steps) {
			c.skippedFrom = max(c.at, 1)
		}
		c.summary, c.at = view.Normal.Textf("release %d was stopped in its promotion", latest.Number), len(c.steps)+1
	case c.at == 0:
		c.summary = view.Normal.Textf("release %d was stopped before its first step", latest.Number)
	default:
		c.summary = view.Normal.Textf("release %d got as far as step %d", latest.Number, c.steps[c.at-1].Number)
	}
	return c
}
