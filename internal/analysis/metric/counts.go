package metric

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"serin.dev/serin/internal/release/compare"
)

// overdueSeconds is how long a series that was never marked stale is waited for.
const overdueSeconds = 120

// Counter counts one workload's requests exactly, from the series of the built-in checks.
//
// It does not use increase(), which extrapolates, needs two samples in every window, and misses
// the first error of a series. It subtracts each series' last sample before a window from its last
// sample within it, so that every request is in one window of any run of adjoining ones.
// It misses what a pod served after its last scrape, and samples that reach Prometheus after later ones.
type Counter struct {
	selection
	// all and good select the series that count every request, and those that went well.
	all, good counted
	// bound is the bucket that good stands for, if it does.
	bound string
	// ofTimings is set where they are a histogram's.
	ofTimings bool
	// addsAbandoned is set where all leaves out the abandoned requests.
	addsAbandoned bool
}

// Count is the requests of one window.
type Count struct{ All, Good float64 }

// Failures counts a workload's requests, or connections, and those that succeeded.
func Failures(w Workload) (*Counter, error) {
	s, err := selectSeries(w.forSuccessRate())
	if err != nil {
		return nil, err
	}
	answered := slices.Concat(s.matchers, s.answered)
	return &Counter{
		selection: s, addsAbandoned: s.abandoned != nil,
		all: s.counted(selector(s.counter, answered)), good: s.counted(selector(s.counter, slices.Concat(answered, s.success))),
	}, nil
}

// Timings counts a workload's requests by its histogram. Within says which of them are good.
func Timings(w Workload) (*Counter, error) {
	s, err := selectSeries(w.forDuration())
	if err != nil {
		return nil, err
	}
	if s.buckets == "" {
		return nil, Errorf(ReasonUnsupportedBuiltin, "%s keeps no histogram of durations here; use a custom comparison", w.Provider)
	}
	s.matchers = slices.Concat(s.matchers, s.timed)
	c := &Counter{selection: s, ofTimings: true}
	if c.all.selector = c.series(c.buckets, is("le", "+Inf")); s.workload.Series.Native {
		c.all = counted{selector: c.series(c.histogram()), native: true}
	}
	return c, nil
}

// Within returns a Counter for which the requests of one bucket are good. That may be another side's, in another unit.
func (c *Counter) Within(bucket compare.Bucket) *Counter {
	le, narrowed := bucket.Label, *c
	if bound, _ := strconv.ParseFloat(le, 64); bound*float64(c.millisecondsPerUnit) != bucket.Milliseconds {
		le = c.inUnits(bucket.Milliseconds)
	}
	if c.all.native {
		narrowed.good = counted{selector: c.all.selector, native: true, within: c.inUnits(bucket.Milliseconds)}
		return &narrowed
	}
	// Prometheus 3 spells 1 as 1.0, and two versions of an application can differ likewise.
	narrowed.good.selector, narrowed.bound = c.series(c.buckets, like("le", regexp.QuoteMeta(strings.TrimSuffix(le, ".0"))+`(\.0)?`)), le
	return &narrowed
}

// SameSeries reports whether two Counters count the same requests.
func (c *Counter) SameSeries(other *Counter) bool {
	return c.own(c.all.selector) == other.own(other.all.selector)
}

// Scrapes says when the workload's series were last scraped: the one longest ago, and the latest.
// Going by these times and not by a clock leaves nothing uncounted when samples arrive late.
func (c *Counter) Scrapes(ctx context.Context, archive Archive) (oldest, newest time.Time, err error) {
	if err := c.requireMeans(); err != nil {
		return oldest, newest, err
	}
	times := "(" + c.own("timestamp("+c.all.selector+")") + ")"
	answer, err := archive.At(ctx, inParts(
		fmt.Sprintf("min(%s > time() - %d)", times, overdueSeconds),
		fmt.Sprintf("max(%s)", times),
	), time.Time{})
	if err != nil {
		return oldest, newest, err
	}
	if len(answer) == 0 {
		name, _, _ := strings.Cut(c.all.selector, "{")
		return oldest, newest, Errorf(ReasonNoSeries, "it gets no traffic, or Prometheus does not scrape its %s", name+c.alsoNeeds)
	}
	byTime := func(a, b Series) int { return cmp.Compare(a.value(), b.value()) }
	return fromSeconds(slices.MinFunc(answer, byTime).value()), fromSeconds(slices.MaxFunc(answer, byTime).value()), nil
}

// requireMeans is an error if the series were found to lack what tells good requests from bad.
func (c *Counter) requireMeans() error {
	switch {
	case !c.ofTimings:
		return c.requireStatus()
	case c.workload.Series.NoBuckets:
		return Errorf(ReasonNoSeries, "Prometheus has no %s; have the app export a histogram with buckets", c.buckets)
	default:
		return nil
	}
}

// Between counts the requests that were scraped after one time, and up to another.
func (c *Counter) Between(ctx context.Context, archive Archive, after, upTo time.Time) (Count, error) {
	return c.count(ctx, archive, growth, lengthOf(after, upTo), upTo)
}

// StrictlyBetween is Between without any request from before the first time. Unless all series
// are newer than that, it begins at the first scrape after it.
func (c *Counter) StrictlyBetween(ctx context.Context, archive Archive, after, upTo time.Time) (Count, error) {
	window := lengthOf(after, upTo)
	if window <= 0 {
		return Count{}, nil
	}
	older, err := archive.At(ctx, c.sum("", c.all.number(c.all.lastBefore(window))+" > 0 and "+c.all.lastWithin(window)), upTo)
	switch {
	case err != nil:
		return Count{}, err
	case len(older) > 0:
		return c.count(ctx, archive, innerGrowth, window, upTo)
	default:
		return c.count(ctx, archive, growth, window, upTo)
	}
}

func lengthOf(from, to time.Time) time.Duration {
	return time.Duration(to.UnixMilli()-from.UnixMilli()) * time.Millisecond
}

func (c *Counter) count(ctx context.Context, archive Archive, by measure, window time.Duration, upTo time.Time) (Count, error) {
	if window <= 0 {
		return Count{}, nil
	}
	answer, err := archive.At(ctx, c.query(by, window), upTo)
	if err != nil {
		return Count{}, err
	}
	all, good := c.parts(answer)
	if c.bound != "" && all.Values != nil && good.Values == nil {
		return Count{}, Errorf(ReasonNoSeries, "its histogram has no bucket le=%q; give both sides the same buckets", c.bound)
	}
	return Count{All: all.value(), Good: good.value()}, nil
}

// Past counts the adjoining windows that lead up to a time, oldest first.
func (c *Counter) Past(ctx context.Context, archive Archive, upTo time.Time, window time.Duration, windows int) ([]Count, error) {
	answer, err := archive.Over(ctx, c.query(growth, window), upTo, window, windows)
	if err != nil {
		return nil, err
	}
	all, good := c.parts(answer)
	var counts []Count
	for _, at := range slices.Sorted(maps.Keys(all.Values)) {
		if _, known := good.Values[at]; known || c.bound == "" {
			counts = append(counts, Count{All: all.Values[at], Good: good.Values[at]})
		}
	}
	return counts, nil
}

// Histogram returns the finite buckets of a recent stretch of time in rising order, and how many requests there were.
func (c *Counter) Histogram(ctx context.Context, archive Archive, upTo time.Time, length time.Duration) ([]compare.Bucket, float64, error) {
	if c.all.native {
		return c.nativeBuckets(ctx, archive, upTo, length)
	}
	by := strings.TrimSuffix("le, "+c.reporter, ", ")
	answer, err := archive.At(ctx, c.sum(by, growth(counted{selector: c.series(c.buckets)}, length)), upTo)
	if err != nil {
		return nil, 0, err
	}
	var buckets []compare.Bucket
	var requests float64
	for _, series := range c.ofBusiestReporter(answer) {
		switch bound, err := strconv.ParseFloat(series.Labels["le"], 64); {
		case err != nil || math.IsNaN(bound):
		case math.IsInf(bound, 0):
			requests = series.value()
		default:
			buckets = append(buckets, compare.Bucket{Label: series.Labels["le"], Milliseconds: bound * float64(c.millisecondsPerUnit), Requests: series.value()})
		}
	}
	slices.SortFunc(buckets, func(a, b compare.Bucket) int { return cmp.Compare(a.Milliseconds, b.Milliseconds) })
	return buckets, requests, nil
}

// query asks for both counts at once, so that no scrape can come between them.
func (c *Counter) query(by measure, window time.Duration) string {
	all := c.sum(c.reporter, by(c.all, window))
	if c.addsAbandoned {
		all = c.withExcessAbandoned(all, func(series string) string { return by(c.counted(series), window) })
	}
	return inParts(all, c.sum(c.reporter, by(c.good, window)))
}

func (c *Counter) parts(answer []Series) (first, second Series) {
	for _, series := range c.ofBusiestReporter(answer) {
		if series.Labels[partLabel] == "1" {
			first = series
		} else {
			second = series
		}
	}
	return first, second
}

// ofBusiestReporter drops what other proxies report of the same requests.
func (c *Counter) ofBusiestReporter(answer []Series) []Series {
	var busiest string
	most := -1.0
	for _, series := range answer {
		var sum float64
		for _, value := range series.Values {
			sum += value
		}
		if sum > most {
			busiest, most = series.Labels[c.reporter], sum
		}
	}
	return slices.DeleteFunc(answer, func(s Series) bool { return s.Labels[c.reporter] != busiest })
}
