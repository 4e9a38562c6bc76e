package release_test

import (
	"cmp"
	"strconv"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release/compare"
)

// sides is how the canary does beside the primary. Each has 20 requests a second, and the primary no errors.
type sides struct {
	canaryPerMille int64
	bothFail       bool
	// flooded is true if both fail only while the canary has traffic.
	flooded bool
	// idle is true if the canary gets no request.
	idle    bool
	problem flagger.ComparisonVerdict
	// millicores is what a pod of the canary uses, unless that is the primary's 200.
	millicores float64
	// unsampled is true while cAdvisor has yet to be scraped for the canary's pods.
	unsampled bool
}

func (s *sides) become(t failer, words []string) {
	switch words[0] {
	case "fine":
		*s = sides{}
	case "both-fail":
		*s = sides{bothFail: true}
	case "flooded":
		*s = sides{bothFail: true, flooded: true}
	case "idle":
		*s = sides{idle: true}
	case "canary-burns":
		*s = sides{millicores: 900}
	case "canary-unsampled":
		*s = sides{unsampled: true}
	case "canary-fails":
		percent, err := strconv.ParseInt(words[1], 10, 64)
		if err != nil {
			t.Fatalf("%v", err)
		}
		*s = sides{canaryPerMille: 10 * percent}
	default:
		*s = sides{problem: flagger.ComparisonVerdict(words[0])}
	}
}

// count covers the time since each cursor, so a cursor that is lost or stuck shows in the totals.
func (w *world) count(results []flagger.ComparisonResult) []compare.Reading {
	var readings []compare.Reading
	for _, result := range results {
		if result.Name == flagger.ComparisonOfCPU && w.sides.unsampled {
			readings = append(readings, compare.Reading{})
			continue
		}
		if result.Name == flagger.ComparisonOfCPU {
			readings = append(readings, compare.Reading{Usage: &flagger.Usage{Canary: cmp.Or(w.sides.millicores, 200), Primary: 200}})
			continue
		}
		requests := 20 * int64(w.now.Sub(result.Memory.Cursor.Canary.Time)/time.Second)
		reading := compare.Reading{Problem: w.sides.problem, Cause: "Prometheus is away", Cursor: compare.Horizon(w.now, w.now, w.now)}
		reading.Window.Canary = flagger.Tally{Total: requests, Bad: requests * w.sides.canaryPerMille / 1000}
		reading.Window.Primary.Total = requests
		if w.status().Watch != nil {
			reading.Window.Primary.Total = 20 * 1800
		}
		if w.sides.idle {
			reading.Window.Canary.Total = 0
		}
		for range 20 {
			reading.Past = append(reading.Past, flagger.Tally{Total: 600})
		}
		readings = append(readings, reading)
	}
	return readings
}
