package page

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/cli/view"
)

// Checks are the comparisons and the checks of the latest release.
type Checks struct {
	Summary []Span  `json:"summary,omitempty"`
	Charts  []Chart `json:"charts,omitempty"`
}

// Chart is a latest result, and the rounds that led to it.
type Chart struct {
	Name    string `json:"name"`
	Outcome Span   `json:"outcome"`
	// Origin names the policy that the check came from, if any.
	Origin string `json:"origin,omitempty"`
	// Value is empty where the provider gave no number.
	Value  string   `json:"value"`
	Bounds string   `json:"bounds"`
	Remark string   `json:"remark"`
	Unit   string   `json:"unit"`
	Min    *float64 `json:"min,omitempty"`
	Max    *float64 `json:"max,omitempty"`
	Rounds []Round  `json:"rounds,omitempty"`
	Series []Series `json:"series"`
}

// Round is a place on the horizontal axis. Its step is 0 if that is not known.
type Round struct {
	Time   metav1.Time `json:"time"`
	Step   int32       `json:"step"`
	Weight int32       `json:"weight"`
}

// Series has a point for each round, which is nil where the side had no value.
type Series struct {
	Side   string   `json:"side"`
	Points []*Point `json:"points,omitempty"`
}

// Point is one value.
type Point struct {
	Value   float64 `json:"value"`
	Text    string  `json:"text"`
	Outside bool    `json:"outside,omitempty"`
}

var outcomes = map[flagger.CheckOutcome]Span{
	flagger.CheckPassed: span(view.Good, "✓ Pass"),
	flagger.CheckFailed: span(view.Bad, "✗ Fail"),
	flagger.CheckNoData: span(view.Warning, "? No data"),
	flagger.CheckError:  span(view.Warning, "? Error"),
}

func checks(canary *flagger.Canary, now time.Time) *Checks {
	status := &canary.Status
	c := &Checks{Charts: comparisons(status)}
	for i := range c.Charts {
		c.Charts[i].Origin = originOf(canary, "comparison")
	}
	for _, m := range status.Measurements {
		chart := chartOf(m, status.Trail)
		chart.Origin = originOfCheck(canary, m)
		c.Charts = append(c.Charts, chart)
	}
	switch a := &canary.Spec.Analysis; {
	case len(status.Measurements) > 0:
		c.Summary = spans(view.ChecksSummary(canary, now))
	case len(c.Charts) > 0:
	case len(a.Metrics) == 0 && a.Comparison == nil:
		c.Summary = spans(view.Normal.Text("the analysis has no metrics"))
	default:
		c.Summary = spans(view.Normal.Text("nothing has been measured yet"))
	}
	return c
}

func chartOf(m flagger.Measurement, trail []flagger.TrailPoint) Chart {
	chart := Chart{
		Name: view.Escape(m.Name), Outcome: cmp.Or(outcomes[m.Outcome], label(view.Warning, string(m.Outcome))),
		Value: analysis.FormatMeasured(m), Bounds: view.Bounds(m), Unit: m.Unit, Min: m.Min, Max: m.Max,
	}
	if m.Value == nil || m.PrimaryValue != nil {
		chart.Remark = view.Escape(m.Message)
	}
	line := Series{Side: "canary"}
	for _, round := range trail {
		chart.Rounds = append(chart.Rounds, Round{round.Time, round.Step, round.Weight})
		var point *Point
		if value, measured := round.Values[m.Name]; measured {
			m.Value = &value
			point = &Point{value, analysis.FormatMeasured(m), m.Min != nil && value < *m.Min || m.Max != nil && value > *m.Max}
		}
		line.Points = append(line.Points, point)
	}
	chart.Series = []Series{line}
	return chart
}
