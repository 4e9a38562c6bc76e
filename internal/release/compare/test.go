// Package compare is the statistics of judging a canary against its primary. It does no I/O and
// keeps no state: counts go in, and all that it remembers is in a flagger.ComparisonResult.
// docs/releases/comparison.md gives the method and its assumptions.
package compare

import (
	"fmt"
	"hash/fnv"
	"time"

	"k8s.io/utils/ptr"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

const (
	defaultRatio             = 1.5
	defaultFloorPercent      = 0.05
	defaultSlowFloorPercent  = 0.5
	defaultUsageFloor        = 50
	defaultFalseAlarmPercent = 1
	defaultPercentile        = 95
	defaultFastEnough        = 10 * time.Millisecond
	longestDefaultWarmUp     = 30 * time.Second
	longestPeriod            = 15 * time.Second
)

// Test is one comparison, with its defaults filled in. It asks whether the canary's share of
// bad events is more than Ratio times the primary's, plus Floor.
type Test struct {
	Name         string
	Ratio, Floor float64
	// Level is this test's part of the chance of stopping a good release.
	Level float64
	// Window is how much time one count is meant to cover.
	Window time.Duration
	WarmUp time.Duration

	// Quantile and FastEnough say which requests are slow. Only the latency test has them.
	Quantile   float64
	FastEnough time.Duration
	// Custom is nil for a built-in test.
	Custom *flagger.CustomComparison
	// Unit is set for cpu and memory, which count no events. Floor is then in that unit.
	Unit string

	// Glaring, if set, is a share of bad events that only a known past can excuse as a burst.
	Glaring float64
	// AfterPromotion is set where the primary's part is played by the time before the release.
	AfterPromotion bool
}

// Period is the time between two looks, for steps of the given length.
func Period(interval time.Duration) time.Duration { return min(interval, longestPeriod) }

// Tests lists the tests that a comparison asks for, for steps of the given length.
func Tests(c *flagger.Comparison, interval time.Duration) []Test {
	if c == nil {
		return nil
	}
	var tests []Test
	basic := func(name string, t *flagger.Tolerance, floorPercent float64, warmUp time.Duration) Test {
		return Test{
			Name:   name,
			Ratio:  ptr.Deref(t.ToleratedRatio, defaultRatio),
			Floor:  ptr.Deref(t.FloorPercent, floorPercent) / 100,
			Window: Period(interval),
			WarmUp: t.WarmUp.Or(warmUp),
		}
	}
	if c.ErrorRate != nil {
		tests = append(tests, basic(flagger.ComparisonErrorRate, c.ErrorRate, defaultFloorPercent, 0))
	}
	if l := c.Latency; l != nil {
		test := basic(flagger.ComparisonLatency, &l.Tolerance, defaultSlowFloorPercent, min(interval/2, longestDefaultWarmUp))
		test.Quantile, test.FastEnough = ptr.Deref(l.Percentile, defaultPercentile)/100, l.FastEnough.Or(defaultFastEnough)
		tests = append(tests, test)
	}
	usage := func(name, unit string, u *flagger.UsageComparison) {
		if u != nil {
			test := basic(name, &flagger.Tolerance{ToleratedRatio: u.ToleratedRatio, WarmUp: u.WarmUp}, 0, min(interval/2, longestDefaultWarmUp))
			test.Unit, test.Floor = unit, float64(ptr.Deref(u.Floor, defaultUsageFloor))
			tests = append(tests, test)
		}
	}
	ofEvents := len(tests) + len(c.Custom)
	usage(flagger.ComparisonOfCPU, "m", c.CPU)
	usage(flagger.ComparisonOfMemory, "Mi", c.Memory)
	for i := range c.Custom {
		custom := &c.Custom[i]
		test := basic(custom.Name, &custom.Tolerance, defaultFloorPercent, 0)
		test.Custom, test.Window = custom, max(custom.Interval.Or(interval).Truncate(time.Second), time.Second)
		tests = append(tests, test)
	}
	for i := range tests {
		tests[i].Level = ptr.Deref(c.FalseAlarmPercent, defaultFalseAlarmPercent) / 100 / float64(max(ofEvents, 1))
	}
	return tests
}

// IsLatency reports whether the test's bad events are slow requests.
func (t Test) IsLatency() bool { return t.Quantile > 0 }

// IsUsage reports whether the test is of what pods use, and not of events.
func (t Test) IsUsage() bool { return t.Unit != "" }

// digest covers the settings that give stored evidence its meaning. Level and WarmUp do not.
func (t Test) digest() string {
	hash := fnv.New32a()
	_, _ = fmt.Fprintln(hash, t.Name, t.Ratio, t.Floor, t.Quantile, t.FastEnough)
	if c := t.Custom; c != nil {
		_, _ = fmt.Fprintln(hash, c.BadRef, c.TotalRef, c.TemplateVariables, t.Window)
	}
	return fmt.Sprintf("%08x", hash.Sum32())
}
