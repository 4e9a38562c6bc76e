package view

import (
	"slices"
	"strings"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// Field is a labelled line. One without a label continues the field before it.
type Field struct {
	Label string
	Value Line
}

// Fields lays fields out under each other.
func Fields(fields ...Field) []Line {
	rows := make([][]Line, len(fields))
	for i, field := range fields {
		rows[i] = []Line{Faint.Text(field.Label), field.Value}
	}
	return Table(rows...)
}

// labelled turns lines into fields, of which only the first has the label.
func labelled(label string, lines []Line) []Field {
	fields := make([]Field, len(lines))
	for i, line := range lines {
		fields[i], label = Field{label, line}, ""
	}
	return fields
}

// Status tells where a Canary stands, and what needs attention. It must have its spec in force.
func Status(canary *flagger.Canary, sides Sides, now time.Time) []Line {
	fields := StatusFields(canary, now)
	pods := sides.line()
	if canary.Spec.Partitioned() {
		pods = sides.Primary.line("StatefulSet") // it has both sides' pods
	}
	if pods != nil {
		traffic := slices.IndexFunc(fields, func(f Field) bool { return f.Label == "Traffic" })
		fields = slices.Insert(fields, traffic, Field{"Pods", pods})
	}
	lines := Fields(fields...)
	lines = append(lines, nil, Strong.Text(Sentence(&canary.Status)))

	var concerns [][]Line
	for _, concern := range Concerns(canary) {
		concerns = append(concerns, []Line{concern.Tone.Text("! " + concern.Name), Normal.Text(concern.Detail)})
	}
	if len(concerns) > 0 {
		lines = append(append(lines, nil), Table(concerns...)...)
	}
	return lines
}

// StatusFields are the facts of Status, without its sentences.
func StatusFields(canary *flagger.Canary, now time.Time) []Field {
	status := &canary.Status
	fields := []Field{
		{"Canary", Strong.Text(canary.Namespace + "/" + canary.Name)},
		{"Phase", Phase(canary)},
	}
	if status.Group != nil {
		fields = append(fields, Field{"Group", Join("  ", Normal.Text(status.Group.Name), Faint.Textf("serin status group/%s shows all members", status.Group.Name))})
	}
	fields = append(fields, revisionFields(status, now)...)
	if release.UnderWay(status) != nil {
		fields = append(fields, stepFields(canary, now)...)
	}
	if status.Gate != nil {
		fields = append(fields, Field{"Gate", Gate(status.Gate, now)})
	}
	if status.Hold != nil {
		fields = append(fields, labelled("Held", holdLines(canary, now))...)
	}
	fields = append(fields, labelled("Commands", Commands(openCommands(status), now))...)
	fields = append(fields, labelled("Datacenters", Datacenters(status.Datacenters))...)
	if status.Partition != nil {
		fields = append(fields, Field{"Partition", partitionLine(canary.Spec.TargetRef.Name, status.Partition)})
	}
	fields = append(fields, Field{"Traffic", Traffic(status)})
	if len(status.Measurements) > 0 {
		fields = append(fields, Field{"Checks", ChecksSummary(canary, now)})
		fields = append(fields, labelled("", Checks(status.Measurements))...)
	}
	if c := status.Comparison; c != nil {
		fields = append(fields, Field{"Compared", Normal.Textf("with the primary %s ago", Elapsed(c.LookedAt.Time, now))})
		fields = append(fields, labelled("", Comparisons(c.Results))...)
	}
	if w := status.Watch; w != nil {
		end := w.PromotedAt.Add(release.WatchLength(&canary.Spec))
		fields = append(fields, Field{"Watched", Normal.Textf("against the time before the release, for another %s", Elapsed(now, end))})
		fields = append(fields, labelled("", Comparisons(w.Results))...)
	}
	if series := status.Series; series != nil && series.Canary.Family != "" {
		fields = append(fields, Field{"Series", Series(series.Canary)})
	}
	if status.Policy != nil {
		fields = append(fields, labelled("Policies", SettingLines(Settings(&canary.Spec, status.Policy.Origins)))...)
	}
	return fields
}

func revisionFields(status *flagger.CanaryStatus, now time.Time) []Field {
	var fields []Field
	add := func(label string, revision flagger.Revision, remark Line) {
		fields = append(fields, Field{label, Join("  ", Normal.Text(revision.ID), Normal.Text(strings.Join(revision.Images, ", ")), remark)})
	}
	if status.Stable != nil {
		add("Stable", *status.Stable, nil)
	}
	if r := release.UnderWay(status); r != nil {
		add("Candidate", r.Candidate, Faint.Textf("release %d, started %s ago", r.Number, Elapsed(r.StartedAt.Time, now)))
	}
	if status.Pending != nil {
		add("Pending", *status.Pending, Faint.Text("not started"))
	}
	if status.Rejected != "" {
		revision, when := rejection(status, now)
		add("Rejected", revision, when)
	}
	return fields
}

// rejection finds the revision on the target that was rolled back or undone, and says when.
func rejection(status *flagger.CanaryStatus, now time.Time) (flagger.Revision, Line) {
	revision := flagger.Revision{ID: status.Rejected}
	if at := slices.IndexFunc(status.History, func(r flagger.ReleaseRecord) bool { return r.Revision.ID == revision.ID }); at >= 0 {
		revision = status.History[at].Revision
	}
	for _, record := range status.History {
		switch ago := Elapsed(record.EndedAt.Time, now); {
		case record.Revision.ID == revision.ID && record.Outcome == flagger.OutcomeRolledBack:
			return revision, Faint.Textf("release %d, rolled back %s ago", record.Number, ago)
		case record.Stable == revision.ID && record.Outcome == flagger.OutcomeRestored:
			return revision, Faint.Textf("undone by release %d, %s ago", record.Number, ago)
		}
	}
	if undo := release.Rejection(status); undo != nil {
		return revision, Faint.Textf("had yet to start at the undo in release %d", undo.Number)
	}
	return revision, nil
}

// ChecksSummary gives the age of the measurements and the count of failed checks. Status must have measurements.
func ChecksSummary(canary *flagger.Canary, now time.Time) Line {
	status := &canary.Status
	summary := Normal.Textf("measured %s ago", Elapsed(status.Measurements[0].Time.Time, now))
	if release.UnderWay(status) == nil && len(status.History) > 0 && status.History[0].Outcome == flagger.OutcomeRolledBack {
		summary = Join(", ", summary, Normal.Text("of the revision that was rolled back"))
	}
	if status.FailedChecks > 0 {
		summary = Join(", ", summary, Warning.Textf("%d failed so far, rollback at %d", status.FailedChecks, max(canary.Spec.Analysis.Threshold, 1)))
	}
	return summary
}
