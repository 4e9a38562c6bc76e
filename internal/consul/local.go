package consul

import (
	"slices"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	entries "serin.dev/serin/internal/router/consul"
)

// Local is what a Canary's controller has observed in its own cluster that Consul needs to know.
type Local struct {
	// Candidate is the target's revision, as other datacenters know it.
	Candidate Candidate
	// Agreed are the other holders of the service's name who let this Canary have it.
	Agreed []Holder
	// Isolated is true while the canary is kept from traffic without Consul's help.
	Isolated    bool
	PrimaryDown bool
}

// Wish is what a Canary with a decided status wants of Consul.
func (l *Local) Wish(canary *flagger.Canary, want release.Want) Wish {
	status := &canary.Status
	wish := Wish{
		Service: canary.Spec.ServiceName(), Statement: l.Statement(canary), Turn: want.Turn, Outcomes: outcomesOf(status.History),
		Agreed: l.Agreed, Leaving: want.Leave, Frozen: want.Scope == release.WriteNothing,
		CountPods: status.Phase == flagger.PhaseInitializing || status.Release != nil || l.Isolated,
	}
	if status.Route != nil {
		wish.Traffic = status.Route.Traffic
	}
	return wish
}

// Statement is what the other datacenters hear of a Canary.
func (l *Local) Statement(canary *flagger.Canary) Statement {
	spec, status, stage := &canary.Spec, &canary.Status, router.StageOf(canary)
	statement := Statement{
		Namespace: canary.Namespace, Canary: canary.Name, UID: canary.UID, Target: spec.TargetRef.Name,
		Adopted: stage == router.Adopting || stage == router.Adopted,
		Policy:  entries.PolicyOf(&spec.Service), Matches: entries.UsesMatches(&spec.Analysis),
		Candidate: l.Candidate, Phase: release.ShownPhase(status), Message: flagger.Clip(status.Message),
	}
	statement.PrimaryDown = statement.Adopted && l.PrimaryDown
	if status.Stable != nil {
		statement.Images = status.Stable.Images
	}
	return statement
}

// circumstantial are the reasons for a rollback that say nothing against the revision.
var circumstantial = []string{release.ReasonRouteNotInEffect, release.ReasonPrimaryNotReady, release.ReasonBlocked, release.ReasonBothSidesFailing}

func outcomesOf(history []flagger.ReleaseRecord) []Outcome {
	var outcomes []Outcome
	for _, record := range slices.Backward(history) {
		outcome := Outcome{
			Number: record.Number, Revision: record.Revision, Message: flagger.Clip(record.Message),
			Promoted: record.Outcome == flagger.OutcomePromoted,
			Rejected: record.Outcome == flagger.OutcomeRolledBack && !slices.Contains(circumstantial, record.Reason),
		}
		// An undo rejects the revision that it goes back from.
		undone := slices.IndexFunc(history, func(earlier flagger.ReleaseRecord) bool { return earlier.Revision.ID == record.Stable })
		if record.Outcome == flagger.OutcomeRestored && undone >= 0 {
			outcome.Revision, outcome.Rejected = history[undone].Revision, true
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}
