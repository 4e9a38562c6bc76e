package view

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// Concern is something about a Canary that needs a person's attention.
type Concern struct {
	// Name is one word.
	Name   string
	Detail string
	Tone   Tone
}

func (c Concern) line() Line { return c.Tone.Textf("! %s  %s", c.Name, c.Detail) }

// onlyWarnings hold nothing up, and can stay for months.
var onlyWarnings = []flagger.ConditionType{flagger.ConditionConfigOutdated, flagger.ConditionAdoptionWarning, flagger.ConditionChecksWarning}

// Concerns returns what needs attention. A rollback does not: it is Serin working as meant.
func Concerns(canary *flagger.Canary) []Concern {
	status := &canary.Status
	concerns := NeedsAction(canary)
	for _, condition := range status.Conditions {
		switch {
		case condition.Restates() || condition.Message == "":
			// The other conditions have a message only while something is amiss.
		case condition.Type == flagger.ConditionAccepted && condition.Status == metav1.ConditionTrue, slices.Contains(onlyWarnings, condition.Type):
			concerns = append(concerns, Concern{condition.Reason, condition.Message, Warning})
		default:
			concerns = append(concerns, Concern{condition.Reason, condition.Message, Bad})
		}
	}
	if status.Wait != nil && status.Wait.Overdue {
		concerns = append(concerns, Concern{"Overdue", "The progress deadline has passed, and giving up would cost requests.", Bad})
	}
	if seen := status.ObservedGeneration; seen != 0 && seen < canary.Generation {
		concerns = append(concerns, Concern{"Outdated", "The controller has yet to see the latest edit of this Canary.", Warning})
	}
	return concerns
}
