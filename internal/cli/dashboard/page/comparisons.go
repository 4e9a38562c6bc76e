package page

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/cli/view"
)

var verdicts = map[flagger.ComparisonVerdict]Span{
	flagger.VerdictPending:   span(view.Faint, "Pending"),
	flagger.VerdictUndecided: span(view.Busy, "Undecided"),
	flagger.VerdictNoWorse:   span(view.Good, "✓ No worse"),
	flagger.VerdictWorse:     span(view.Bad, "✗ Worse"),
	flagger.VerdictNoData:    outcomes[flagger.CheckNoData],
	flagger.VerdictError:     outcomes[flagger.CheckError],
}

func comparisons(status *flagger.CanaryStatus) []Chart {
	var charts []Chart
	if status.Watch != nil {
		for _, result := range status.Watch.Results {
			charts = append(charts, comparison(result, " against the time before the release", status))
		}
	}
	if status.Comparison != nil {
		for _, result := range status.Comparison.Results {
			charts = append(charts, comparison(result, " against the primary", status))
		}
	}
	return charts
}

func comparison(result flagger.ComparisonResult, against string, status *flagger.CanaryStatus) Chart {
	chart := Chart{
		Name: comparisonName(result.Name) + against, Outcome: cmp.Or(verdicts[result.Verdict], label(view.Warning, string(result.Verdict))),
		Remark: view.Escape(result.Message), Unit: "%", Series: []Series{{Side: "canary"}, {Side: "primary"}},
	}
	if total := shareOf(result.Canary); total != nil {
		chart.Value, chart.Bounds = total.Text, fmt.Sprintf("evidence at %d%%", result.Evidence)
	}
	for _, point := range result.Points {
		chart.Rounds = append(chart.Rounds, roundAt(point.Time, status))
		for i, tally := range []flagger.Tally{point.Canary, point.Primary} {
			chart.Series[i].Points = append(chart.Series[i].Points, shareOf(tally))
		}
	}
	return chart
}

// comparisonName leaves the name of a custom comparison as its author wrote it.
func comparisonName(name string) string {
	if name == "errorRate" {
		return "Error rate"
	}
	return view.Escape(name)
}

// shareOf is the percentage of bad requests. With no requests it is nil, so that the chart shows a gap.
func shareOf(tally flagger.Tally) *Point {
	if tally.Total == 0 {
		return nil
	}
	return &Point{Value: tally.Percent(), Text: analysis.FormatValue(tally.Percent(), "%")}
}

// roundAt finds the step of a moment: that of the next round of checks, or else the present one.
func roundAt(moment metav1.Time, status *flagger.CanaryStatus) Round {
	for _, round := range status.Trail {
		if !round.Time.Before(&moment) {
			return Round{moment, round.Step, round.Weight}
		}
	}
	if r := status.Release; r != nil {
		return Round{moment, r.Step, r.Wanted.Weight}
	}
	return Round{Time: moment}
}
