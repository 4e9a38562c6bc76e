package release_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

func TestStatusKeepsTheStepsThatAReleaseReallyTook(t *testing.T) {
	w := newWorld(t, weighted(), 2)
	reach := func(weight int32) {
		for range 200 {
			if r := w.status().Release; r != nil && r.Outcome == "" && r.Wanted.Weight == weight {
				return
			}
			w.wait(5 * time.Second)
		}
		t.Fatalf("the release did not reach %d%%: %s", weight, w.status().Message)
	}
	expect := func(want string) {
		t.Helper()
		var got []string
		for _, step := range w.status().Steps {
			got = append(got, fmt.Sprintf(map[bool]string{false: "%d%%", true: "(%d%%)"}[step.NotReached], step.Weight))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("status has the steps %s, want %s", got, want)
		}
	}
	w.wait(time.Minute)
	w.target.setTemplate("v2")
	reach(20)
	w.edit(func(spec *flagger.CanarySpec) { spec.Analysis.StepWeight, spec.Analysis.MaxWeight = 25, 75 })
	reach(50)
	expect("20% 25% 50%")

	w.order(serin.ActionAbort, "v2")
	w.wait(time.Minute)
	w.edit(func(spec *flagger.CanarySpec) { spec.Analysis.StepWeight, spec.Analysis.MaxWeight = 5, 10 })
	w.wait(time.Minute)
	expect("20% 25% 50% (75%)")

	w.target.setTemplate("v3")
	w.wait(10 * time.Minute)
	expect("5% 10%")

	w.edit(func(spec *flagger.CanarySpec) { spec.Analysis.Iterations = 150 })
	w.target.setTemplate("v4")
	w.wait(2 * time.Hour)
	if steps := w.status().Steps; len(steps) != 100 || steps[99].Number != 151 {
		t.Errorf("of 151 steps, status has %v", steps)
	}
}
