package view

import (
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// holdLines say why a revision is held, until when, and how to go on regardless. Status must have a hold.
func holdLines(canary *flagger.Canary, now time.Time) []Line {
	hold := canary.Status.Hold
	lines := []Line{Join(", as ", HoldTone(hold).Text(string(hold.Reason)), Normal.Text(hold.Message))}
	if hold.Until != nil {
		lines = append(lines, Normal.Textf("until %s, in %s", hold.Until.UTC().Format(time.RFC3339), countdown(now, hold.Until.Time)))
	}
	if release.HeldByPolicy(&canary.Status) {
		lines = append(lines, Faint.Textf("If it cannot wait: serin override %s -n %s --reason TEXT", canary.Name, canary.Namespace))
	}
	return lines
}

// holdWord has no space, to fit a cell of the list.
func holdWord(hold *flagger.Hold) Line {
	word := string(hold.Reason)
	if hold.Until != nil {
		word += "-until-" + hold.Until.UTC().Format(time.RFC3339)
	}
	return HoldTone(hold).Text(word)
}

// HoldTone is Bad for a hold that lasts until somebody mends a policy or a group.
func HoldTone(hold *flagger.Hold) Tone {
	switch hold.Reason {
	case flagger.HoldPolicyUnusable, flagger.HoldGroupUnusable:
		return Bad
	case flagger.HoldGroup:
		return Busy
	default:
		return Warning
	}
}

// ConcernsBesidesHold is Concerns for a place that shows the hold by itself.
func ConcernsBesidesHold(canary *flagger.Canary) []Concern {
	hold := canary.Status.Hold
	return slices.DeleteFunc(Concerns(canary), func(c Concern) bool { return hold != nil && c.Name == string(hold.Reason) })
}
