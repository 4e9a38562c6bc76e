package release

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release/compare"
)

// TopicComparison is a look at both sides' counts, from the cursors in status.comparison on.
const TopicComparison Topic = "comparison"

// Comparisons are the tests of a spec, in the order of status.comparison.results.
func Comparisons(spec *flagger.CanarySpec, settings Settings) []compare.Test {
	tests := compare.Tests(spec.Analysis.Comparison, interval(&spec.Analysis, settings))
	if len(tests) > 0 && spec.Analysis.Comparison.ErrorRate != nil {
		tests[0].Glaring = glaringShare(spec.Analysis.Metrics)
	}
	return tests
}

// glaringShare is ten times the share of failures that a check of the success rate allows, and at least a tenth.
// Without such a check it is 0, as nothing then says what is healthy.
func glaringShare(metrics []flagger.Metric) float64 {
	for _, metric := range metrics {
		least := &metric.Threshold
		if metric.ThresholdRange != nil {
			least = metric.ThresholdRange.Min
		}
		if metric.BuiltIn() && metric.BuiltInName() == flagger.MetricSuccessRate && least != nil {
			return max(100-*least, 1) / 10
		}
	}
	return 0
}

// Comparable reports whether some traffic gives both sides requests.
func Comparable(t flagger.Traffic) bool { return t.ReachesCanary() && share(t) < 100 }

func (m *machine) comparing() bool {
	return m.spec.Analysis.Comparison != nil && !m.skipsAnalysis() && !m.unfit() && m.release().Step > 0 &&
		Comparable(m.traffic()) && m.Primary.Ready > 0 && m.Target.Ready > 0
}

// worseThanPrimary looks at both sides when that is due, and rolls back a canary that is shown to be worse.
// It does so whatever the step is waiting for, as the canary is serving meanwhile.
func (m *machine) worseThanPrimary() bool {
	m.looking = false
	if m.spec.Analysis.Comparison == nil {
		m.status.Comparison = nil
	}
	if !m.comparing() {
		if c := m.status.Comparison; c != nil {
			c.Pods = 0
		}
		return false
	}
	if m.status.Comparison == nil && m.status.Route.Since == nil {
		return false
	}

	tests := Comparisons(m.spec, m.settings)
	c := m.keepComparisons(tests)
	m.warmUp(tests)
	if !m.reached(m.nextLook()) {
		return m.worseAtAGlance(tests)
	}
	// A warm-up moves the cursors, which voids a look that is under way.
	answer := m.askPrometheus(TopicComparison, fmt.Sprint(c.LookedAt.UnixMicro(), c.WarmAt.UnixMicro()))
	if m.looking = answer == nil || len(answer.Readings) != len(tests); m.looking {
		return false
	}

	c.LookedAt = *m.stamp()
	for i, test := range tests {
		reading := answer.Readings[i]
		reading.Load = m.relativeLoad()
		test.Absorb(&c.Results[i], reading, m.now)
	}
	if worse := m.comparisonsThatAre(flagger.VerdictWorse); len(worse) > 0 {
		m.rollBack(ReasonWorseThanPrimary, summary(worse))
		return true
	}
	m.reached(m.nextLook())
	return m.worseAtAGlance(tests)
}

// relativeLoad is the most requests that a pod of the canary gets for each that a pod of the primary does.
func (m *machine) relativeLoad() float64 {
	t := m.traffic()
	odds := float64(t.Weight) / float64(max(100-t.Weight, 1))
	switch {
	case m.SplitsByPods:
		return 1
	case len(t.Match) > 0:
		odds = 1 // nothing says how many match, but they are hardly the majority
	case t.Weight == 0:
		odds = float64(t.Mirror) / 100
	}
	return odds * float64(m.Primary.Ready) / float64(m.Target.Ready)
}

func (m *machine) keepComparisons(tests []compare.Test) *flagger.ComparisonStatus {
	if m.status.Comparison == nil {
		m.status.Comparison = &flagger.ComparisonStatus{Release: m.release().Number, LookedAt: *m.stamp()}
	}
	c := m.status.Comparison
	c.Results = m.resultsFor(tests, c.Results)
	return c
}

// resultsFor gives each test its result: the stored one, unless the test is new or was edited.
func (m *machine) resultsFor(tests []compare.Test, stored []flagger.ComparisonResult) []flagger.ComparisonResult {
	var results []flagger.ComparisonResult
	for _, test := range tests {
		if at := slices.IndexFunc(stored, test.Continues); at >= 0 {
			results = append(results, stored[at])
		} else {
			results = append(results, test.Begin(m.now))
		}
	}
	return results
}

// warmUp leaves the first requests of new pods uncounted, and those of a time when only one side had any.
func (m *machine) warmUp(tests []compare.Test) {
	c := m.status.Comparison
	if m.canaryShort(m.release().Wanted) != nil {
		c.Pods = min(c.Pods, m.Target.Ready) // those that replace lost pods are new too
	}
	if m.Target.Ready <= c.Pods {
		return
	}
	for i, test := range tests {
		if test.WarmUp == 0 && c.Pods > 0 && !m.Partitioned { // there, a new pod has the name of a stable one
			continue
		}
		warm := m.now.Add(test.WarmUp)
		compare.SkipTo(&c.Results[i], warm)
		if warm.After(c.WarmAt.Time) {
			c.WarmAt = metav1.MicroTime{Time: warm}
		}
	}
	c.Pods = m.Target.Ready
}

// nextLook is a period after the last, or a little sooner if a round of checks can then go by it.
func (m *machine) nextLook() time.Time {
	period := compare.Period(m.interval())
	next := m.status.Comparison.LookedAt.Add(period)
	if due := m.release().DueAt; due != nil && due.Time.Before(next) && due.After(next.Add(-period/2)) {
		return due.Time
	}
	return next
}

// warming is true until there has been a look after the warm-up. No step ends before that.
func (m *machine) warming() bool {
	c := m.status.Comparison
	return m.comparing() && c != nil && !c.LookedAt.After(c.WarmAt.Time)
}

// uncounted are the comparisons that the latest look could not count.
func (m *machine) uncounted() []string {
	if !m.comparing() {
		return nil
	}
	findings := m.comparisonsThatAre(flagger.VerdictNoData, flagger.VerdictError)
	if len(findings) == 0 && len(m.spec.Analysis.Metrics) == 0 && !m.warming() && !m.countedLately() {
		return []string{"the comparison has had no requests of both sides to count, and no other check shows that the canary works"}
	}
	return findings
}

// slowestScrape is the longest time between two scrapes that Prometheus can work with.
const slowestScrape = 2 * time.Minute

func (m *machine) countedLately() bool {
	if m.status.Comparison == nil {
		return false
	}
	for _, test := range Comparisons(m.spec, m.settings) {
		since := m.now.Add(-max(2*m.interval(), 2*test.Window, slowestScrape))
		if r := m.resultOf(test); r != nil && len(r.Points) > 0 && r.Points[len(r.Points)-1].Time.After(since) {
			return true
		}
	}
	return false
}

func (m *machine) resultOf(test compare.Test) *flagger.ComparisonResult {
	if at := slices.IndexFunc(m.status.Comparison.Results, test.Continues); at >= 0 {
		return &m.status.Comparison.Results[at]
	}
	return nil
}

// wantsEvidence returns a comparison that leans towards worse or awaits its first sample, at the last step that could settle it.
// That step then goes on, for as long as a hold may.
func (m *machine) wantsEvidence() *flagger.ComparisonResult {
	r := m.release()
	if !m.comparing() || m.status.Comparison == nil || r.EndsAt == nil || !m.now.Before(r.EndsAt.Add(m.comparisonPatience())) {
		return nil
	}
	steps := Compile(m.spec, m.settings).Steps
	if slices.ContainsFunc(steps[min(int(r.Step), len(steps)):], func(later Step) bool { return Comparable(later.Traffic) }) {
		return nil
	}
	for _, test := range Comparisons(m.spec, m.settings) {
		if result := m.resultOf(test); result != nil && test.WantsEvidence(*result) {
			return result
		}
	}
	return nil
}

func (m *machine) comparisonsThatAre(verdicts ...flagger.ComparisonVerdict) []string {
	if m.status.Comparison == nil {
		return nil
	}
	return findingsOf(m.status.Comparison.Results, verdicts...)
}

func findingsOf(results []flagger.ComparisonResult, verdicts ...flagger.ComparisonVerdict) []string {
	var findings []string
	for _, result := range results {
		if slices.Contains(verdicts, result.Verdict) {
			findings = append(findings, result.Message)
		}
	}
	return findings
}

// comparisonPatience is how long an outage of both sides, or of the counts, may hold the release.
func (m *machine) comparisonPatience() time.Duration {
	return m.spec.Analysis.Comparison.HoldDeadline.Or(m.spec.ProgressDeadline())
}
