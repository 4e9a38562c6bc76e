package page

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/steer"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// Past is a release in the history. One under way is there once it has obeyed an order.
type Past struct {
	// Number is 0 for a revision that has no release.
	Number  int64  `json:"number"`
	Name    string `json:"name"`
	Outcome Span   `json:"outcome"`
	When    string `json:"when"`
	// Remarks say why it was not promoted, and which orders it obeyed.
	Remarks []string `json:"remarks,omitempty"`
	// Overridden releases were exempted from the policies.
	Overridden bool  `json:"overridden,omitempty"`
	Pair       *Pair `json:"pair,omitempty"`
	// Undo returns to this release's revision.
	Undo *Offer `json:"undo,omitempty"`
}

// Pair is two revisions to compare, by their IDs.
type Pair struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Title string `json:"title"`
}

func history(canary *flagger.Canary, now time.Time) []Past {
	earlier := steer.EarlierRevisions(&canary.Status)
	var pasts []Past
	if r := release.UnderWay(&canary.Status); r != nil && len(r.Commands) > 0 {
		pasts = append(pasts, Past{
			Number: r.Number, Name: nameOf(&r.Candidate), Outcome: span(view.Busy, "Under way"),
			Remarks: commands(r.Commands, r.Override, now), Overridden: r.Override != nil, Pair: latestPair(&canary.Status),
		})
	}
	if status := &canary.Status; status.Pending != nil && status.Clearance != nil && len(status.Clearance.Commands) > 0 {
		pasts = append(pasts, Past{
			Name: nameOf(status.Pending), Outcome: span(view.Warning, "Pending"),
			Remarks: commands(status.Clearance.Commands, status.Clearance.Override, now), Overridden: status.Clearance.Override != nil,
		})
	}
	for _, record := range canary.Status.History {
		past := Past{
			Number: record.Number, Name: nameOf(&record.Revision), Pair: pairOf(&canary.Status, record.Number, record.Stable, record.Revision.ID),
			Outcome: label(view.OutcomeTone(record.Outcome), string(record.Outcome)),
			When:    fmt.Sprintf("%s ago, took %s", view.Elapsed(record.EndedAt.Time, now), view.Elapsed(record.StartedAt.Time, record.EndedAt.Time)),
		}
		past.Overridden = record.Override != nil
		if record.Outcome != flagger.OutcomePromoted && record.Message != "" {
			past.Remarks = append(past.Remarks, view.Escape(record.Message))
		}
		past.Remarks = append(past.Remarks, commands(record.Commands, record.Override, now)...)
		for _, e := range earlier {
			if e.Release == record.Number {
				past.Undo = undoTo(canary, e.Revision.ID)
			}
		}
		pasts = append(pasts, past)
	}
	// The first version was never released, and other releases drop out of the history.
	for _, e := range earlier {
		if e.Release == 0 {
			pasts = append(pasts, Past{
				Name: nameOf(&e.Revision), Outcome: span(view.Faint, "Stable before"), Undo: undoTo(canary, e.Revision.ID),
			})
		}
	}
	return pasts
}

var deeds = map[serin.Action]string{
	serin.ActionAbort: "Aborted", serin.ActionRetry: "Retried", serin.ActionPromote: "Promoted", serin.ActionPromoteFull: "Promoted fully",
	serin.ActionPause: "Paused", serin.ActionResume: "Resumed", serin.ActionUndo: "Brought back", serin.ActionOverride: "Exempted from the policies",
}

func commands(records []flagger.CommandRecord, override *flagger.CommandRecord, now time.Time) []string {
	records = slices.Clone(view.WithOverride(records, override))
	for i, record := range records {
		records[i].Action = cmp.Or(deeds[serin.Action(record.Action)], record.Action)
	}
	var texts []string
	for _, line := range view.Commands(records, now) {
		texts = append(texts, plain(line))
	}
	return texts
}

// latestPair is of the release under way, the one that waits, or else the latest.
func latestPair(status *flagger.CanaryStatus) *Pair {
	switch r := release.UnderWay(status); {
	case status.Stable == nil:
		return nil
	case r != nil:
		return pairOf(status, r.Number, status.Stable.ID, r.Candidate.ID)
	case status.Pending != nil:
		return &Pair{From: status.Stable.ID, To: status.Pending.ID, Title: "from the stable revision to the pending one"}
	case len(status.History) > 0:
		latest := status.History[0]
		return pairOf(status, latest.Number, latest.Stable, latest.Revision.ID)
	default:
		return nil
	}
}

func pairOf(status *flagger.CanaryStatus, number int64, from, to string) *Pair {
	if from == "" {
		return nil
	}
	return &Pair{From: from, To: to, Title: fmt.Sprintf("release %d, from %s to %s", number, fullNameOf(revisionByID(status, from)), fullNameOf(revisionByID(status, to)))}
}
