package release

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// Fact is one line of an explanation.
type Fact struct{ Name, Text string }

// Explain puts the report of a rollback into words, for the CLI and alerts alike. Status must have one.
func Explain(canary *flagger.Canary) []Fact {
	report := canary.Status.Failure
	var facts []Fact
	if report.Step > 0 {
		facts = append(facts, Fact{"Reached", fmt.Sprintf("step %d of %d, with %s", report.Step, report.Steps, Describe(report.Traffic))})
	}
	if requests := report.Requests; requests.Bad > 0 {
		facts = append(facts, Fact{"Failed requests", fmt.Sprintf("about %d of the %d that it served", requests.Bad, requests.Total)})
	}
	var kinds []string
	for _, kind := range report.Requests.Worst {
		what := cmp.Or(kind.Code, "no code")
		if kind.Endpoint != "" {
			what += " at " + kind.Endpoint
		}
		kinds = append(kinds, fmt.Sprintf("%s (%d)", what, kind.Requests))
	}
	if len(kinds) > 0 {
		facts = append(facts, Fact{"Most often", strings.Join(kinds, ", ")})
	}
	if report.Crash != "" {
		facts = append(facts, Fact{"Last crash", report.Crash})
	}
	if report.KeptUntil != nil {
		facts = append(facts, Fact{"Kept", "a pod, without traffic, until " + report.KeptUntil.UTC().Format(time.RFC3339)})
	}
	windingDown := canary.Status.Release != nil && canary.Status.Release.Number == report.Release
	switch {
	case report.PodSelector == "":
	case !windingDown && report.KeptUntil == nil:
		facts = append(facts, Fact{"Pods", "are gone; if you collect logs, look for the labels " + report.PodSelector})
	default:
		// Labels and namespaces have no character that a shell would read.
		facts = append(facts, Fact{"Logs", fmt.Sprintf("kubectl -n %s logs -l %s --all-containers --prefix --tail=100", canary.Namespace, report.PodSelector)})
	}
	return facts
}
