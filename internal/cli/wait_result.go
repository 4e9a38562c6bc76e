package cli

import (
	"fmt"
	"slices"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// outcomeTimedOut is an outcome of wait only. No release ends with it.
const outcomeTimedOut flagger.Outcome = "TimedOut"

// waitResult is how a wait ended.
type waitResult struct {
	Outcome flagger.Outcome `json:"outcome"`
	// Revision is empty if the controller never saw it.
	Revision string `json:"revision,omitempty"`
	// Release and Reason are those of the history, and empty if it has no record.
	Release int64  `json:"release,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message"`
}

// trackedRevision is the revision that a wait is about.
type trackedRevision struct {
	id string
	// after is the last release that had ended when the revision was seen on the target.
	after int64
}

func trackRevision(status *flagger.CanaryStatus) trackedRevision {
	return trackedRevision{id: status.Target.Revision, after: release.LastEnded(status)}
}

func overtaken() *waitResult {
	return &waitResult{Outcome: flagger.OutcomeSuperseded, Message: "Another push came before this one was seen to be released."}
}

// result is nil while the revision is still undecided.
func (t trackedRevision) result(status *flagger.CanaryStatus) *waitResult {
	adopted := status.Stable != nil && status.Phase != flagger.PhaseInitializing
	switch r := release.UnderWay(status); {
	case r != nil && r.Candidate.ID == t.id:
		return nil
	case status.Target != nil && status.Target.Revision != t.id:
		return t.afterAnotherPush(status)
	case adopted && status.Stable.ID == t.id && status.Release == nil:
		return t.serving(status)
	case status.Rejected == t.id:
		return t.rejected(status)
	case status.Condition(flagger.ConditionRejectedElsewhere) != nil:
		return &waitResult{Outcome: flagger.OutcomeRolledBack, Revision: t.id, Reason: string(flagger.ConditionRejectedElsewhere), Message: status.Message}
	default:
		return nil
	}
}

func (t trackedRevision) afterAnotherPush(status *flagger.CanaryStatus) *waitResult {
	for _, record := range status.History {
		if record.Number > t.after && record.Revision.ID == t.id {
			return t.recorded(record)
		}
	}
	return &waitResult{
		Outcome: flagger.OutcomeSuperseded, Revision: t.id,
		Message: fmt.Sprintf("The target has moved on from revision %s to %s.", t.id, status.Target.Revision),
	}
}

func (t trackedRevision) serving(status *flagger.CanaryStatus) *waitResult {
	if len(status.History) > 0 && status.History[0].Revision.ID == t.id {
		return t.recorded(status.History[0])
	}
	return &waitResult{Outcome: flagger.OutcomePromoted, Revision: t.id, Message: fmt.Sprintf("The target asks for %s, which is the stable one.", release.Name(*status.Stable))}
}

// rejected finds the release that rolled the revision back, or undid it.
func (t trackedRevision) rejected(status *flagger.CanaryStatus) *waitResult {
	end := &waitResult{Revision: t.id, Message: status.Message}
	if at := slices.IndexFunc(status.History, func(r flagger.ReleaseRecord) bool {
		return r.Outcome == flagger.OutcomeRolledBack && r.Revision.ID == t.id || r.Outcome == flagger.OutcomeRestored && r.Stable == t.id
	}); at >= 0 {
		end = t.recorded(status.History[at])
	}
	end.Outcome = flagger.OutcomeRolledBack
	return end
}

func (t trackedRevision) recorded(record flagger.ReleaseRecord) *waitResult {
	outcome := record.Outcome
	switch outcome {
	case flagger.OutcomeRestored:
		outcome = flagger.OutcomePromoted
	case flagger.OutcomeCancelled:
		outcome = flagger.OutcomeSuperseded
	default:
	}
	return &waitResult{Outcome: outcome, Revision: t.id, Release: record.Number, Reason: record.Reason, Message: record.Message}
}
