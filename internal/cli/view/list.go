package view

import (
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

var listColumns = []string{"NAMESPACE", "NAME", "PHASE", "STEP", "WEIGHT", "STABLE", "CANDIDATE", "CHANGED", "ATTENTION"}

// List shows Canaries one to a line. No cell has a space or is empty, so that awk can count them.
func List(canaries []flagger.Canary, withNamespace bool, now time.Time) []Line {
	rows := [][]Line{heading(listColumns...)}
	for i := range canaries {
		rows = append(rows, listRow(&canaries[i], now))
	}
	if !withNamespace {
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	return Table(rows...)
}

func listRow(canary *flagger.Canary, now time.Time) []Line {
	status := &canary.Status
	none := Faint.Text("-")
	step, candidate, changed, attention := none, status.Pending, none, none
	if r := release.UnderWay(status); r != nil {
		step, candidate = Normal.Textf("%d/%d", r.Step, r.Steps), &r.Candidate
	}
	if at := status.LastTransitionTime; at != nil {
		changed = Normal.Text(Elapsed(at.Time, now))
	}

	var reasons []Line
	if status.Hold != nil {
		reasons = append(reasons, holdWord(status.Hold))
	}
	for _, concern := range ConcernsBesidesHold(canary) {
		reasons = append(reasons, concern.Tone.Text(concern.Name))
	}
	if len(reasons) > 0 {
		attention = Join(",", reasons...)
	}

	return []Line{
		Normal.Text(canary.Namespace), Normal.Text(canary.Name), Phase(canary), step, Normal.Textf("%d%%", status.CanaryWeight),
		ShortImages(status.Stable), ShortImages(candidate), changed, attention,
	}
}
