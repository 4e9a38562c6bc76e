package view

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// Phase is a Canary's phase, followed by Suspended if it is.
func Phase(canary *flagger.Canary) Line {
	line := PhaseName(release.ShownPhase(&canary.Status))
	if canary.Spec.Suspend {
		line = Join(",", line, Warning.Text("Suspended"))
	}
	return line
}

// PhaseName is a phase in its tone.
func PhaseName(phase flagger.Phase) Line {
	switch phase {
	case "":
		return Faint.Text("New")
	case flagger.PhaseInitialized, flagger.PhaseSucceeded, release.ShownRestored:
		return Good.Text(string(phase))
	case flagger.PhaseFailed:
		return Bad.Text(string(phase))
	case flagger.PhaseWaiting, flagger.PhaseWaitingPromotion, release.ShownUndone:
		return Warning.Text(string(phase))
	default:
		return Busy.Text(string(phase))
	}
}

// Sentence says what a Canary is doing or waiting for.
func Sentence(status *flagger.CanaryStatus) string {
	if status.Message != "" {
		return status.Message
	}
	// Flagger leaves its sentence only here.
	if promoted := status.Condition(flagger.ConditionPromoted); promoted != nil {
		return promoted.Message
	}
	return "No controller has reported on this Canary yet."
}

// OutcomeTone is the tone of a release's end.
func OutcomeTone(outcome flagger.Outcome) Tone {
	switch outcome {
	case flagger.OutcomePromoted, flagger.OutcomeRestored:
		return Good
	case flagger.OutcomeRolledBack:
		return Bad
	default:
		return Warning
	}
}

// ShortImages names a revision by its images, without their registries.
func ShortImages(revision *flagger.Revision) Line {
	if revision == nil {
		return Faint.Text("-")
	}
	if len(revision.Images) == 0 {
		return Normal.Text(revision.ID)
	}
	names := make([]string, len(revision.Images))
	for i, image := range revision.Images {
		name, digest, pinned := strings.Cut(image[strings.LastIndex(image, "/")+1:], "@sha256:")
		if names[i] = name; pinned {
			names[i] += "@" + digest[:min(len(digest), 7)]
		}
	}
	return Normal.Text(strings.Join(names, ","))
}

// Elapsed is never negative, though the controller's clock may be ahead.
func Elapsed(from, to time.Time) string { return duration.HumanDuration(max(to.Sub(from), 0)) }
