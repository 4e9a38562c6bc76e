package page

import (
	"fmt"
	"strings"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// Failure says why the latest release was rolled back, or why the watch undid it.
type Failure struct {
	Summary string `json:"summary"`
	// Message is empty while the page's sentence says the same.
	Message string `json:"message"`
	// Member is the Canary of the same group whose failure took this one with it.
	Member string `json:"member,omitempty"`
	Facts  []Fact `json:"facts,omitempty"`
}

// Fact is a release.Fact, or the query of a check.
type Fact struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Code is for pasting into a terminal or a query field.
	Code bool `json:"code,omitempty"`
}

func failure(canary *flagger.Canary) *Failure {
	status := &canary.Status
	if release.UnderWay(status) != nil || len(status.History) == 0 {
		return nil
	}
	latest := status.History[0]
	if latest.Outcome != flagger.OutcomeRolledBack && latest.Reason != release.ReasonWorseThanBefore {
		return nil
	}
	f := &Failure{
		Summary: view.Escape(fmt.Sprintf("release %d: %s", latest.Number, words(latest.Reason))),
		Message: view.Escape(latest.Message), Member: view.Escape(latest.FailedMember),
	}
	if strings.Contains(status.Message, latest.Message) {
		f.Message = ""
	}
	if report := status.Failure; report != nil && report.Release == latest.Number {
		for _, fact := range release.Explain(canary) {
			f.Facts = append(f.Facts, Fact{fact.Name, view.Escape(fact.Text), fact.Name == "Logs"})
		}
		for _, query := range report.Queries {
			f.Facts = append(f.Facts, Fact{"Query of " + view.Escape(query.Check), view.Escape(query.Query), true})
		}
	}
	return f
}
