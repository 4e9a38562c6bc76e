package compare

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

const maxPoints = 20

// Reading is what one look found for one test.
type Reading struct {
	// Window is what happened from the result's cursor up to Cursor.
	Window flagger.Tallies
	Cursor flagger.ComparisonCursor
	// Endpoints are the same window at the suspects, and where the canary failed most.
	Endpoints map[string]flagger.Tallies
	// Past is the primary's windows from before, oldest first. It is used once, and may be empty.
	Past []flagger.Tally
	// Slow is the bound that the latency test counted by.
	Slow Bucket

	// Usage is the answer for cpu and memory, and nil while the canary has no new sample.
	Usage *flagger.Usage
	// Load is how many times as many requests a pod of the canary gets as one of the primary, at most.
	Load float64

	// Problem is VerdictNoData or VerdictError if nothing could be counted, and Cause says why.
	Problem flagger.ComparisonVerdict
	Cause   string
}

// Begin returns the result of a test whose canary has its first traffic now.
func (t Test) Begin(now time.Time) flagger.ComparisonResult {
	r := flagger.ComparisonResult{Name: t.Name, Memory: flagger.ComparisonMemory{Settings: t.digest()}}
	SkipTo(&r, now.Add(t.WarmUp))
	t.conclude(&r)
	return r
}

// Continues reports whether a stored result is this test's, under the same settings.
func (t Test) Continues(r flagger.ComparisonResult) bool {
	return r.Name == t.Name && r.Memory.Settings == t.digest()
}

// SkipTo leaves all traffic before a time uncounted.
func SkipTo(r *flagger.ComparisonResult, until time.Time) {
	for _, cursor := range []*metav1.MicroTime{&r.Memory.Cursor.Canary, &r.Memory.Cursor.Primary} {
		if cursor.Time.Before(until) {
			cursor.Time, r.Memory.Cursor.Fresh = until, true
		}
	}
}

// Horizon is how far the sides can be counted, given when the canary was last scraped, and the
// primary's pods longest ago and last. The canary is counted no further than every primary pod,
// or an outage would show in its counts first, and be taken for its own.
func Horizon(canaryNewest, primaryOldest, primaryNewest time.Time) flagger.ComparisonCursor {
	if primaryOldest.Before(canaryNewest) {
		canaryNewest = primaryOldest
	}
	return flagger.ComparisonCursor{Canary: metav1.NewMicroTime(canaryNewest), Primary: metav1.NewMicroTime(primaryNewest)}
}

// Absorb adds a reading to a result. A window in which a side had no events is not taken: the
// cursor stays, so the next reading covers its time as well.
func (t Test) Absorb(r *flagger.ComparisonResult, reading Reading, now time.Time) {
	if reading.Problem != "" {
		r.Verdict, r.Message = reading.Problem, t.Name+" cannot be compared: "+reading.Cause
		return
	}
	if t.IsUsage() {
		t.absorbUsage(r, reading)
	}
	window := sensibleOnBoth(reading.Window)
	if window.Canary.Total == 0 || window.Primary.Total == 0 {
		t.conclude(r)
		return
	}

	memory := &r.Memory
	if memory.Windows == 0 || len(memory.Ratios) != len(doublings) {
		memory.Ratios, memory.Bucket, r.SlowerThan = make([]float64, len(doublings)), reading.Slow.Label, reading.Slow.Milliseconds
		for _, past := range reading.Past {
			learnBursts(&memory.Bursts, sensible(past))
		}
	}
	shape := t.shapeFor(window, r)
	weighed := t.weigh(window, shape)
	evidence(memory.Ratios).add(weighed)
	if memory.Windows++; memory.Windows > 1 {
		memory.Late = weighLate(memory.Late, weighed, memory.Windows)
	}
	t.weighEndpoints(memory, reading.Endpoints, shape)
	if !t.AfterPromotion {
		learnBursts(&memory.Bursts, window.Primary)
	}
	memory.Cursor = reading.Cursor
	r.Tallies = t.sum(r.Tallies, window)

	t.conclude(r)
	r.Points = thinned(append(r.Points, flagger.ComparisonPoint{
		Time: metav1.NewTime(now.Truncate(time.Second)), Tallies: window, Evidence: r.Evidence,
	}))
}

// sensible mends counts that were taken a moment apart, or across a counter's reset.
func sensible(t flagger.Tally) flagger.Tally {
	total := max(t.Total, 0)
	return flagger.Tally{Total: total, Bad: min(max(t.Bad, 0), total)}
}

func sensibleOnBoth(t flagger.Tallies) flagger.Tallies {
	return flagger.Tallies{Canary: sensible(t.Canary), Primary: sensible(t.Primary)}
}

// WantsEvidence reports whether a comparison is undecided, although the canary's counts so far are beyond the tolerance.
// So does one of usage that has no sample yet, since any pod gets one, with or without requests.
func (t Test) WantsEvidence(r flagger.ComparisonResult) bool {
	if t.IsUsage() {
		return r.Verdict == flagger.VerdictUndecided || r.Verdict == flagger.VerdictPending
	}
	return r.Verdict == flagger.VerdictUndecided && r.Canary.Percent() > t.Ratio*r.Primary.Percent()+100*t.Floor
}

// conclude restates the memory as a verdict, in figures and in words.
func (t Test) conclude(r *flagger.ComparisonResult) {
	r.Evidence, r.AtLeast, r.UnseenPercent, r.Endpoint = 0, 0, 0, ""
	if t.IsUsage() {
		t.concludeUsage(r)
		return
	}
	e := evidence(r.Memory.Ratios)
	if len(e) != len(doublings) {
		r.Verdict, r.Message = flagger.VerdictPending, t.nothingYet()
		return
	}

	share := worse(e, r.Memory.Late) / t.decisive()
	r.Evidence = int32(100 * min(max(share, 0), 1))
	switch suspect := t.convicted(r.Memory.Suspects); {
	case share >= 1:
		r.Verdict, r.AtLeast = flagger.VerdictWorse, twoDigitsDown(t.atLeast(e))
	case suspect != nil:
		r.Verdict, r.Evidence, r.Endpoint, r.Message = flagger.VerdictWorse, 100, suspect.Name, t.atEndpoint(suspect)
		return
	case e.against(tolerated, -1) >= t.decisive():
		r.Verdict = flagger.VerdictNoWorse
	default:
		r.Verdict = flagger.VerdictUndecided
		r.UnseenPercent = twoDigitsUp(100 * t.unseen(r.Tallies, r.Memory.Windows, burstShape(&r.Memory.Bursts)))
	}
	r.Message = t.shares(r) + ": " + finding(r)
}

// thinned keeps the points few by merging the two neighbours that cover the least time.
func thinned(points []flagger.ComparisonPoint) []flagger.ComparisonPoint {
	if len(points) <= maxPoints {
		return points
	}
	span := func(i int) time.Duration { return points[i+1].Time.Sub(points[i-1].Time.Time) }
	shortest := 1
	for i := 2; i < len(points)-1; i++ {
		if span(i) < span(shortest) {
			shortest = i
		}
	}
	points[shortest+1].Tallies = points[shortest+1].Plus(points[shortest].Tallies)
	return slices.Delete(points, shortest, shortest+1)
}
