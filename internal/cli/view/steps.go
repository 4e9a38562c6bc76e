package view

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// longestRound is well above the time that the controller allows a round of checks.
const longestRound = time.Minute

// stepFields show the steps of the release under way, and what the present one is doing.
func stepFields(canary *flagger.Canary, now time.Time) []Field {
	fields := []Field{{"Step", Step(canary, now)}}
	if bar := stepBar(canary); bar != nil {
		fields = append(fields, Field{Value: bar})
	}
	return fields
}

// Step says which step the release under way is on, and when it is next judged.
func Step(canary *flagger.Canary, now time.Time) Line {
	r := canary.Status.Release
	position := Normal.Textf("%d of %d", r.Step, r.Steps)
	switch {
	case r.Undo != nil:
		return Normal.Text("none, as this is an undo")
	case r.Promotion != "":
		return Normal.Text("none left, promoting")
	case r.Waived:
		return Warning.Text("waived, promoting once the pods are ready")
	case r.Step == 0:
		return Normal.Text("none yet, preparing")
	case canary.Spec.Suspend:
		return Join(", ", position, Warning.Text("suspended"))
	case r.Paused:
		position = Join(", ", position, Warning.Text("paused"))
	case r.EndsAt == nil && canary.Status.Route != nil && !canary.Status.Route.ReachesCanary():
		return Join(", ", position, Normal.Text(notStarted))
	case r.Served:
		position = Join(", ", position, Good.Text("passed"))
	case r.EndsAt != nil && r.DueAt != nil && r.EndsAt.After(r.DueAt.Time):
		position = Join(", ", position, Normal.Text("ends in "+countdown(now, r.EndsAt.Time)))
	}
	return Join(", ", position, nextCheck(r, now))
}

const notStarted = "starts once its pods and route are in place"

func nextCheck(r *flagger.Release, now time.Time) Line {
	switch {
	case r.DueAt == nil:
		return Normal.Text(notStarted)
	case r.DueAt.After(now):
		return Normal.Text("next check in " + countdown(now, r.DueAt.Time))
	case now.Sub(r.DueAt.Time) > longestRound:
		return Warning.Textf("the check was due %s ago; is the controller running?", Elapsed(r.DueAt.Time, now))
	default:
		return Normal.Text("checking now")
	}
}

// countdown rounds up, so that it ends at 1s.
func countdown(now, to time.Time) string { return Elapsed(now, to.Add(time.Second-1)) }

// stepBar names each step, as in "✓ 10% › ● 20% › 50%, approval". Of a long plan it shows the
// stretch around the present step.
func stepBar(canary *flagger.Canary) Line {
	const shown, behind = 7, 2
	r := canary.Status.Release
	// Without a record, only an unedited plan tells which steps the release took.
	unknown := len(release.StepsTaken(&canary.Status)) == 0 && len(Plan(canary).Steps) != int(r.Steps)
	if unknown || r.Undo != nil || r.Waived || canary.Spec.SkipAnalysis {
		return nil
	}
	taken, ahead := Steps(canary)
	steps, present := slices.Concat(taken, ahead), len(taken)-1
	if r.Promotion != "" {
		present = len(steps)
	}
	first := max(min(present-behind, len(steps)-shown), 0)
	last := min(first+shown, len(steps))

	var cells []Line
	if first > 0 {
		cells = append(cells, Good.Textf("✓ %d more", first))
	}
	for i := first; i < last; i++ {
		switch name := stepName(steps[i]); {
		case i < present:
			cells = append(cells, Good.Text("✓ "+name))
		case i == present:
			cells = append(cells, Busy.Text("● "+name))
		default:
			cells = append(cells, Faint.Text("○ "+name))
		}
	}
	if last < len(steps) {
		cells = append(cells, Faint.Textf("○ %d more", len(steps)-last))
	}
	return Join(" › ", cells...)
}

// Steps are those that the release under way has begun, and those that it has not. The first come
// from status, as the spec may have been edited since.
func Steps(canary *flagger.Canary) (taken, ahead []flagger.StepRecord) {
	r, plan := canary.Status.Release, Plan(canary)
	if taken = release.StepsTaken(&canary.Status); len(taken) == 0 {
		// The release came from Flagger or from an earlier controller, which kept no record.
		for number := range min(r.Step, int32(len(plan.Steps))) {
			taken = append(taken, plan.Record(number+1))
		}
	}
	if r.Undo != nil || r.Promotion != "" && !r.Waived {
		return taken, nil
	}
	return taken, plan.Ahead(r)
}

// Plan takes the provider from status, which has the controller's default filled in.
func Plan(canary *flagger.Canary) release.Plan {
	spec := canary.Spec
	if spec.SkipAnalysis {
		return release.Plan{}
	}
	if accepted := canary.Status.AcceptedSpec; accepted != nil {
		var routing struct{ Provider string }
		if json.Unmarshal(accepted.Raw, &routing) == nil {
			spec.Provider = routing.Provider
		}
	}
	return release.Compile(&spec, release.Settings{})
}

func stepName(step flagger.StepRecord) string {
	name := fmt.Sprintf("%d%%", step.Weight)
	switch {
	case step.Matched:
		name = strings.TrimPrefix(name+" of matches", "100% of ")
	case step.Mirror > 0:
		name = "mirror"
	}
	if step.Approval {
		name += ", approval"
	}
	return name
}
