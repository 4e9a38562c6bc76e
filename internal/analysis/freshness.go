package analysis

import (
	"context"
	"strings"
	"time"

	"serin.dev/serin/internal/analysis/metric"
	"serin.dev/serin/internal/release"
)

// freshValue measures a check by this revision's data alone. Every candidate has the target's
// name, so the series also hold what earlier ones did.
func (j *Judge) freshValue(ctx context.Context, c check, now time.Time) (float64, error) {
	from, err := j.sourceOf(ctx, c)
	if err != nil {
		return 0, err
	}
	whole := c
	if c.cutAt, err = j.cutFor(ctx, c, from, now); err != nil {
		return 0, err
	}
	reading, err := j.ask(ctx, c, from)

	young := now.Sub(c.earliest()) < release.ReportingDelay
	cut := young && c.isCut(from.Type)
	switch {
	case err != nil && (cut || young && from.ReportsLate()) && lacksData(err):
		return 0, metric.Errorf(metric.ReasonNoFreshData, "it is early for this revision's data: %v", err)
	case err != nil, !c.passes(reading):
		return reading.Value, err
	case predates(reading, c.stepSince()):
		return 0, tooOld(reading, "and this step needs a newer one")
	case cut && strings.Contains(from.query, "interval"):
		// A short window can lack the two scrapes that a rate needs, which "or vector(0)" turns into a pass.
		if ofWhole, err := j.ask(ctx, whole, from); err == nil && !c.passes(ofWhole) {
			return 0, metric.Errorf(metric.ReasonNoFreshData, "it passes over the last %s, but not yet over the whole %s, which began before this revision was put to the test",
				c.window(from.Type), whole.window(from.Type))
		}
	}
	return reading.Value, nil
}

// cutFor returns the present, less the time that a lagging source has no data of this revision for. That is
// its lag twice: its window ends one lag ago, and its rates begin at the last scrape before the window.
func (j *Judge) cutFor(ctx context.Context, c check, from source, now time.Time) (time.Time, error) {
	if now.Sub(c.earliest()) > c.length()+release.ReportingDelay {
		return now, nil // no lag could take the window back that far
	}
	lag, err := j.client.Lag(ctx, from.Endpoint)
	cutAt := now.Add(-2 * lag)
	if lag > 0 && cutAt.Sub(c.earliest()) < time.Second {
		err = metric.Errorf(metric.ReasonNoFreshData, "it is early for this revision's data: the server answers for %v ago", lag)
	}
	return cutAt, err
}

// lacksData is true if data is missing for any reason but NoFreshData.
func lacksData(err error) bool {
	reason := metric.ReasonOf(err)
	return reason.NoData() && reason != metric.ReasonNoFreshData
}

// since is when the candidate's analysis began, or zero.
func (c check) since() time.Time {
	if r := c.canary.Status.Release; r != nil && r.JudgedSince != nil {
		return r.JudgedSince.Time
	}
	return time.Time{}
}

// earliest is how far back a window may reach. In a StatefulSet's step, that is to when its last pod changed sides.
func (c check) earliest() time.Time {
	status := &c.canary.Status
	if p := status.Partition; p != nil && p.GrownAt != nil && status.Release != nil && release.StepRuns(status.Release) && p.GrownAt.After(c.since()) {
		return p.GrownAt.Time
	}
	return c.since()
}

// stepSince moves on by one interval with each step, so that a canary which falls silent cannot
// pass them all on its last point. The step's real start would cost a vendor's delay at every step.
func (c check) stepSince() time.Time {
	since := c.since()
	if since.IsZero() {
		return since
	}
	steps := release.Compile(&c.canary.Spec, release.Settings{}).Steps
	for _, step := range steps[:min(max(int(c.canary.Status.Release.Step)-1, 0), len(steps))] {
		since = since.Add(min(step.Duration, c.canary.Spec.Analysis.Interval.Or(time.Minute)))
	}
	return since
}

// isCut is true while the window is longer than the release is old. Only in PromQL, Flux and a URL is
// the interval a span that ends now; elsewhere it sizes buckets, whose times tell their age.
func (c check) isCut(provider string) bool {
	spans := provider == metric.Prometheus || provider == metric.InfluxDB || provider == metric.HTTP
	return spans && !c.cutAt.IsZero() && c.cutAt.Sub(c.earliest()) < c.length()
}

func predates(reading metric.Reading, moment time.Time) bool {
	return !reading.At.IsZero() && reading.At.Before(moment)
}

func tooOld(reading metric.Reading, why string) error {
	return metric.Errorf(metric.ReasonNoFreshData, "the newest point is from %s, %s", reading.At.UTC().Format(time.RFC3339), why)
}
