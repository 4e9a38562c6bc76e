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

// maxStages fit a narrow window, beside the promotion.
const maxStages = 7

// Timeline is the steps of the latest release, or else of the next one.
type Timeline struct {
	Summary []Span  `json:"summary,omitempty"`
	Stages  []Stage `json:"stages"`
}

// State is where a stage stands.
type State string

// The states.
const (
	Passed  State = "passed"
	Skipped State = "skipped"
	Current State = "current"
	Stopped State = "stopped"
	Ahead   State = "ahead"
)

// Stage is a step, a run of steps in a long plan, or the promotion.
type Stage struct {
	Label string `json:"label"`
	Note  string `json:"note"`
	// Traffic is the candidate's in a word, and Share its percentage of all requests.
	Traffic     string `json:"traffic"`
	Share       int32  `json:"share"`
	Description string `json:"description"`
	State       State  `json:"state"`
	// Done is the percentage of its time that has passed.
	Done int `json:"done"`
}

func timeline(canary *flagger.Canary, now time.Time) *Timeline {
	c := courseOf(canary, now)
	t := &Timeline{Summary: spans(c.summary)}
	first := 1
	for run := range slices.Chunk(c.steps, max((len(c.steps)+maxStages-1)/maxStages, 1)) {
		t.Stages = append(t.Stages, c.place(stageOf(run, c.at-first), first, len(run)))
		first += len(run)
	}
	promotion := Stage{Label: "Promote", Traffic: "100%", Share: 100, Description: "The candidate goes into the primary."}
	t.Stages = append(t.Stages, c.place(promotion, first, 1))
	return t
}

// stageOf shows a run of steps by the one at an index if it has that, and else by its last.
func stageOf(run []flagger.StepRecord, index int) Stage {
	last := run[len(run)-1]
	shown := last
	if index >= 0 && index < len(run) {
		shown = run[index]
	}
	traffic := flagger.Traffic{Weight: shown.Weight, Mirror: shown.Mirror}
	stage := Stage{Label: fmt.Sprint(last.Number), Share: shown.Weight, Traffic: fmt.Sprint(shown.Weight, "%")}
	if len(run) > 1 {
		stage.Label = fmt.Sprintf("%d–%d", run[0].Number, last.Number)
	}
	// The share of a match or a mirror is unknown, so both get a short bar.
	const shortBar = 12
	if shown.Matched {
		stage.Traffic, stage.Share, traffic.Match = "match", shortBar, []flagger.AnalysisMatch{{}}
	} else if shown.Mirror > 0 {
		stage.Traffic, stage.Share = "mirror", shortBar
	}
	stage.Description = fmt.Sprintf("Step %d: the canary gets %s.", shown.Number, release.Describe(traffic))

	var total time.Duration
	for _, step := range run {
		total += time.Duration(step.Seconds) * time.Second
	}
	notes := []string{view.Elapsed(time.Time{}, time.Time{}.Add(total))}
	if slices.ContainsFunc(run, func(step flagger.StepRecord) bool { return step.Approval }) {
		notes = append(notes, "approval")
		stage.Description += " A person must promote it."
	}
	stage.Note = strings.Join(notes, ", ")
	return stage
}

// place marks a stage of count steps as behind, at or ahead of where the release stands.
func (c course) place(stage Stage, first, count int) Stage {
	switch {
	case c.at >= first+count && c.skippedFrom > 0 && c.skippedFrom < first+count && first <= len(c.steps):
		stage.State, stage.Note = Skipped, "skipped"
	case c.at >= first+count:
		stage.State, stage.Done = Passed, 100
	case c.at < first:
		stage.State = Ahead
	default:
		stage.State, stage.Done = c.state, int(100*(float64(c.at-first)+c.done)/float64(count))
	}
	return stage
}
