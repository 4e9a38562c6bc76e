package view

import (
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// Failure tells why the latest release that was rolled back failed. The Canary must have a report of one.
func Failure(canary *flagger.Canary, now time.Time) []Line {
	report, history := canary.Status.Failure, canary.Status.History
	var lines []Line
	fields := []Field{{"Release", Normal.Textf("%d", report.Release)}}
	if at := slices.IndexFunc(history, func(r flagger.ReleaseRecord) bool { return r.Number == report.Release }); at >= 0 {
		lines = []Line{Strong.Text(history[at].Message), nil}
		if history[at].FailedMember != "" {
			lines = slices.Insert(lines, 1, groupPart(history[at]))
		}
		fields[0].Value = Normal.Textf("%d, %s, %s ago", report.Release, history[at].Reason, Elapsed(history[at].EndedAt.Time, now))
	}
	for _, fact := range release.Explain(canary) {
		fields = append(fields, Field{fact.Name, Normal.Text(fact.Text)})
	}
	lines = append(lines, Fields(fields...)...)
	for _, query := range report.Queries {
		lines = append(lines, nil, Normal.Textf("The query of %s:", query.Check), Faint.Text(query.Query))
	}
	return lines
}
