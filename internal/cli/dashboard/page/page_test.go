package page_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/dashboard/page"
	"serin.dev/serin/internal/cli/view"
)

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func canary(t *testing.T, analysis, status string) *flagger.Canary {
	t.Helper()
	var c flagger.Canary
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, "{spec: {analysis: {%s}}, status: {%s}}", analysis, status), &c); err != nil {
		t.Fatal(err)
	}
	return c.InForce()
}

func pageOf(t *testing.T, analysis, status string) *page.Canary {
	t.Helper()
	return page.Of(canary(t, analysis, status), view.Sides{}, noon)
}

func TestEachCanaryIsInTheSectionThatSaysWhoMustAct(t *testing.T) {
	for status, want := range map[string]page.Section{
		"phase: Succeeded": page.AtRest,
		`phase: Succeeded, conditions: [{type: Accepted, status: "True", message: a warning}]`:  page.AtRest,
		`phase: Succeeded, conditions: [{type: Accepted, status: "False", message: a refusal}]`: page.NeedsPerson,
		"phase: Initializing":                            page.UnderWay,
		"phase: Waiting, pending: {id: b}":               page.UnderWay,
		"phase: Waiting, gate: {kind: confirm-rollout}":  page.NeedsPerson,
		"phase: Progressing, release: {}":                page.UnderWay,
		"phase: Progressing, release: {paused: true}":    page.NeedsPerson,
		"phase: Promoting, wait: {overdue: true}":        page.NeedsPerson,
		"phase: Waiting, hold: {reason: Frozen}":         page.UnderWay,
		"phase: Waiting, hold: {reason: PolicyUnusable}": page.NeedsPerson,
		"phase: Failed": page.RolledBack,
	} {
		if got := page.RowOf(canary(t, "", status)).Section; got != want {
			t.Errorf("%s: got %s, want %s", status, got, want)
		}
	}
}

func TestTheTimelineShowsHowFarAReleaseHasCome(t *testing.T) {
	const (
		weights = "stepWeights: [10, 50]"
		// taken is what a release went through before the spec became weights.
		taken   = "steps: [{number: 1, weight: 5}, {number: 2, weight: 20}"
		stopped = taken + ", {number: 3, weight: 40, notReached: true}]"
	)
	for _, c := range []struct{ analysis, status, want string }{
		{weights, "phase: Succeeded", "1 10% ahead, 2 50% ahead, Promote 100% ahead"},
		{weights, `release: {step: 2, wanted: {weight: 50}, endsAt: "2026-03-02T12:00:15.000000Z"}`, "1 10% passed, 2 50% current 75%, Promote 100% ahead"},
		{weights, "release: {step: 2, promotion: Rolling}", "1 10% passed, 2 50% passed, Promote 100% current 0%"},
		{weights, "release: {step: 1, promotion: Rolling, waived: true}", "1 10% skipped, 2 50% skipped, Promote 100% current 0%"},
		{weights, "release: {undo: {}}, " + stopped, "Promote 100% current 0%"},
		{weights, "release: {step: 2, wanted: {weight: 20}}, " + taken + "]", "1 5% passed, 2 20% current 0%, 2 50% ahead, Promote 100% ahead"},
		{weights, "release: {step: 0}, " + stopped, "1 10% ahead, 2 50% ahead, Promote 100% ahead"},
		{weights, "history: [{outcome: Promoted}], " + taken + "]", "1 5% passed, 2 20% passed, Promote 100% passed"},
		{weights, "history: [{outcome: Promoted, reason: AnalysisSkipped}], " + stopped, "1 5% passed, 2 20% skipped, 3 40% skipped, Promote 100% passed"},
		// A comparison can stop a release before its step has had a round of checks.
		{weights, "history: [{outcome: RolledBack}], trail: [{step: 1}], " + stopped, "1 5% passed, 2 20% stopped, 3 40% ahead, Promote 100% ahead"},
		{weights, "history: [{outcome: RolledBack, reason: PromotionFailed}], " + taken + "]", "1 5% passed, 2 20% passed, Promote 100% stopped"},
		{weights, "history: [{outcome: RolledBack}], steps: [{number: 1, weight: 5, notReached: true}]", "1 5% ahead, Promote 100% ahead"},
		{weights, "history: [{outcome: RolledBack}], pending: {id: b}, " + stopped, "1 10% ahead, 2 50% ahead, Promote 100% ahead"},
		{"steps: [{mirror: 50}, {match: [{headers: {a: {exact: b}}}]}]", "", "1 mirror ahead, 2 match ahead, Promote 100% ahead"},
		{"stepWeight: 1", "release: {step: 21, wanted: {weight: 21}}",
			"1–15 15% passed, 16–30 21% current 33%, 31–45 45% ahead, 46–60 60% ahead, 61–75 75% ahead, 76–90 90% ahead, 91–100 100% ahead, Promote 100% ahead"},
	} {
		var stages []string
		for _, stage := range pageOf(t, c.analysis, c.status).Timeline.Stages {
			text := fmt.Sprint(stage.Label, " ", stage.Traffic, " ", stage.State)
			if stage.State == page.Current {
				text += fmt.Sprintf(" %d%%", stage.Done)
			}
			stages = append(stages, text)
		}
		if got := strings.Join(stages, ", "); got != c.want {
			t.Errorf("%s with %s:\n got %s\nwant %s", c.analysis, c.status, got, c.want)
		}
	}
}

func TestTheSplitNeverPassesMatchesOrCopiesOffAsShares(t *testing.T) {
	for status, want := range map[string]string{
		"phase: Progressing, route: {weight: 20}":                                                     "80/20, the canary gets 20% of traffic",
		"phase: Progressing, canaryWeight: 30":                                                        "70/30, the canary gets 30% of traffic",
		"phase: Progressing, route: {mirror: 50}":                                                     "100/0, the canary gets a copy of 50% of traffic",
		"phase: Progressing, route: {weight: 100, match: [{}]}":                                       "0/100, the shares are of matching requests; the primary gets all others",
		"phase: Initializing":                                                                         "0/0, nothing is known of the target yet",
		"phase: Initializing, conditions: [{type: ResolvedRefs, reason: TargetNotFound}], target: {}": "0/0, no traffic, as the target does not exist",
		"phase: Initializing, target: {}":                                                             "0/100, not taken over yet",
		"phase: Terminating, route: {handedBack: true}, target: {}":                                   "0/100, handed back to the target",
	} {
		split := pageOf(t, "", status).Split
		if got := fmt.Sprintf("%d/%d, %s", split.Primary.Share, split.Canary.Share, split.Words); got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}

func TestARoundWithoutANumberIsAGapAndNeverZero(t *testing.T) {
	charts := pageOf(t, "", `
		measurements: [{name: rate, outcome: NoData, min: 99, unit: "%", message: has no data}],
		trail: [{values: {rate: 100}}, {values: {other: 1}}, {values: {rate: 98.9999}}],
		comparison: {results: [{name: errorRate, points: [{canary: {total: 0}, primary: {total: 200, bad: 1}}]}]}`).Checks.Charts
	var lines []string
	for _, chart := range charts {
		for _, series := range chart.Series {
			line := []string{chart.Value + chart.Remark, "|", series.Side}
			for _, point := range series.Points {
				switch {
				case point == nil:
					line = append(line, "gap")
				case point.Outside:
					line = append(line, "!"+point.Text)
				default:
					line = append(line, point.Text)
				}
			}
			lines = append(lines, strings.Join(line, " "))
		}
	}
	if got, want := strings.Join(lines, "\n"), " | canary gap\n | primary 0.5%\nhas no data | canary 100% gap !98.9999%"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestARollbackIsExplainedUntilTheNextRelease(t *testing.T) {
	const failure = `failure: {release: 7, requests: {total: 900, bad: 40, worst: [{endpoint: /checkout, code: "503", requests: 40}]}}`
	for latest, explained := range map[int]bool{7: true, 8: false} {
		summary := fmt.Sprint(pageOf(t, "", fmt.Sprintf("%s, history: [{number: %d, outcome: RolledBack}]", failure, latest)).Failure)
		if strings.Contains(summary, "503 at /checkout (40)") != explained {
			t.Errorf("after release %d the page says %s", latest, summary)
		}
	}
}

func TestTheHistoryOffersAnUndoOnlyToWhatWasStable(t *testing.T) {
	var offered []string
	for _, past := range pageOf(t, "", `stable: {id: d}, history: [
		{number: 3, revision: {id: d}, stable: b, outcome: Promoted},
		{number: 2, revision: {id: c}, stable: b, outcome: RolledBack},
		{number: 1, revision: {id: b, images: ["web:2"]}, stable: a, outcome: Promoted}]`).History {
		if past.Undo != nil {
			offered = append(offered, fmt.Sprint(past.Number, " from ", past.Undo.Orders[0].Revision, " to ", past.Undo.Orders[0].To))
		}
	}
	if got := strings.Join(offered, ", "); got != "1 from d to b, 0 from d to a" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAnUndoThatAPersonAskedForAndGotLooksLikeSuccess(t *testing.T) {
	for history, want := range map[string]string{
		"{outcome: Restored, reason: Undone}":                                           "Restored good resting",
		"{outcome: Restored, reason: WorseThanBefore}":                                  "Undone after its promotion warning rejected",
		"{outcome: RolledBack, revision: {id: z}}, {outcome: Restored, reason: Undone}": "Failed bad rejected",
	} {
		row := page.RowOf(canary(t, "", "phase: Failed, rejected: b, history: ["+history+"]"))
		expect(t, fmt.Sprint(row.Labels[0].Text, " ", row.Labels[0].Tone, " ", row.Section), want)
	}
}
