package release

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// These are shown to people after an undo. status.phase never has them.
const (
	// ShownRestored follows an undo that a person asked for.
	ShownRestored flagger.Phase = "Restored"
	// ShownUndone follows one that the watch after a promotion began.
	ShownUndone flagger.Phase = "Undone"
)

// ShownPhase is the phase, except after an undo. That leaves the phase Failed, because the target's revision is rejected.
func ShownPhase(s *flagger.CanaryStatus) flagger.Phase {
	switch record := Rejection(s); {
	case s.Phase != flagger.PhaseFailed || record == nil || record.Outcome != flagger.OutcomeRestored || s.History[0].Outcome == flagger.OutcomeRolledBack:
		return s.Phase
	case record.Reason == ReasonUndone:
		return ShownRestored
	default:
		return ShownUndone
	}
}
