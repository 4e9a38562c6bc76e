package page

import (
	"regexp"
	"strings"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// Tone is a view.Tone, as the name of a CSS class.
type Tone string

var tones = map[view.Tone]Tone{
	view.Normal: "normal", view.Strong: "strong", view.Faint: "faint",
	view.Good: "good", view.Busy: "busy", view.Warning: "warning", view.Bad: "bad",
}

// Span is text in one tone. Characters that would hide or reorder text are spelled out.
type Span struct {
	Text string `json:"text"`
	Tone Tone   `json:"tone"`
}

func span(tone view.Tone, text string) Span { return Span{view.Escape(text), tones[tone]} }

func spans(line view.Line) []Span {
	var converted []Span
	for _, s := range line {
		converted = append(converted, span(s.Tone, s.Text))
	}
	return converted
}

func plain(line view.Line) string {
	return strings.TrimSuffix(view.Terminal{}.Render(line), "\n")
}

var (
	identifier = regexp.MustCompile(`^([A-Z][a-z]+)+$`)
	wordStart  = regexp.MustCompile(`\B[A-Z]`)
)

// words spells an identifier such as RolledBack out, and leaves any other text as it is.
func words(name string) string {
	if name == string(flagger.PhaseWaitingPromotion) {
		return "Waiting for promotion"
	}
	if !identifier.MatchString(name) {
		return name
	}
	return wordStart.ReplaceAllStringFunc(name, func(letter string) string { return " " + strings.ToLower(letter) })
}

// label is an identifier in words, and in a tone.
func label(tone view.Tone, name string) Span { return span(tone, words(name)) }

func phaseLabel(phase flagger.Phase) Span {
	name := view.PhaseName(phase)[0]
	if phase == release.ShownUndone {
		name.Text += " after its promotion"
	}
	return label(name.Tone, name.Text)
}

// nameOf names a revision by its images. Two revisions can have the same name.
func nameOf(revision *flagger.Revision) string { return plain(view.ShortImages(revision)) }

// fullNameOf adds the ID, which makes the name unique.
func fullNameOf(revision *flagger.Revision) string {
	if len(revision.Images) == 0 {
		return "revision " + nameOf(revision)
	}
	return nameOf(revision) + " (revision " + view.Escape(revision.ID) + ")"
}

// revisionByID finds the images of a revision, if status still has them.
func revisionByID(status *flagger.CanaryStatus, id string) *flagger.Revision {
	known := []*flagger.Revision{status.Stable, status.Pending}
	if status.Release != nil {
		known = append(known, &status.Release.Candidate)
	}
	for i := range status.History {
		known = append(known, &status.History[i].Revision)
	}
	for _, record := range status.History {
		if len(record.StableImages) > 0 {
			known = append(known, &flagger.Revision{ID: record.Stable, Images: record.StableImages})
		}
	}
	for _, revision := range known {
		if revision != nil && revision.ID == id {
			return revision
		}
	}
	return &flagger.Revision{ID: id}
}
