package main

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

var phaseNews = map[flagger.Mode]map[flagger.Phase]view.Line{
	flagger.ModeInPlace: {
		flagger.PhaseInitialized: view.Good.Text("Adopted. web serves on with the same pods, and from now on each push to it waits for a canary."),
		flagger.PhasePromoting:   view.Normal.Text("Every step has passed. Serin lets web roll to the new version."),
	},
	flagger.ModeCopy: {
		flagger.PhaseInitializing: view.Normal.Text("Serin copies the Deployment to web-primary, and moves the traffic there once that is ready."),
		flagger.PhaseInitialized:  view.Good.Text("Adopted. web-primary serves; web is scaled to 0, and is the canary of each release."),
		flagger.PhasePromoting:    view.Normal.Text("Every step has passed. Serin rolls the new version into web-primary."),
	},
}

// news tells what happened between two looks at the Canary, causes before their effects.
func news(before, now *flagger.Canary) [][]view.Line {
	was, is := &before.Status, &now.Status
	var items [][]view.Line
	say := func(lines ...view.Line) { items = append(items, lines) }

	if len(is.Measurements) > 0 && !equality.Semantic.DeepEqual(was.Measurements, is.Measurements) {
		say(measured(now)...)
	}
	if c := is.Comparison; c != nil && (was.Comparison == nil || !was.Comparison.LookedAt.Equal(&c.LookedAt)) {
		counted := slices.DeleteFunc(slices.Clone(c.Results), func(r flagger.ComparisonResult) bool { return r.Verdict == flagger.VerdictPending })
		if len(counted) > 0 {
			say(view.Comparisons(counted)...)
		}
	}
	if len(is.History) > 0 && (len(was.History) == 0 || was.History[0].Number != is.History[0].Number) {
		say(view.OutcomeTone(is.History[0].Outcome).Text(is.History[0].Message))
	}
	if r := is.Release; r != nil && (was.Release == nil || was.Release.Number != r.Number) {
		say(view.Normal.Textf("Serin starts pods of %s beside the stable ones.", release.Name(r.Candidate)))
	}
	if line := phaseNews[now.Spec.Mode][is.Phase]; line != nil && is.Phase != was.Phase {
		say(line)
	}
	if is.CanaryWeight != was.CanaryWeight && now.Name != "" {
		say(view.Traffic(is))
	}
	for _, concern := range view.Concerns(now) {
		if !slices.Contains(view.Concerns(before), concern) {
			say(concern.Tone.Text(concern.Detail))
		}
	}
	if now.Name == "" && before.Name != "" {
		say(view.Normal.Text("The Canary is gone."))
	}
	return items
}

// measured shows a round of checks, and how many rounds have failed if this one did.
func measured(canary *flagger.Canary) []view.Line {
	status, threshold := &canary.Status, canary.Spec.Analysis.Threshold
	count := status.FailedChecks
	if status.Phase == flagger.PhaseFailed && endedFor(*status, release.ReasonChecksFailed) {
		count = threshold // the rollback has reset the count
	}

	lines := view.Checks(status.Measurements)
	failed := slices.IndexFunc(status.Measurements, func(m flagger.Measurement) bool { return m.Outcome != flagger.CheckPassed })
	if failed >= 0 && count > 0 {
		lines[failed] = view.Join("  ", lines[failed], view.Warning.Textf("failure %d of %d", count, threshold))
	}
	return lines
}
