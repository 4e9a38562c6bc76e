// Package page turns a Canary into what the dashboard draws. It does no I/O, and takes its words
// from package view, so that the dashboard and the CLI tell the same story.
package page

import (
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// Canary is the page of one Canary.
type Canary struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// About names the target, the mode and the provider.
	About string `json:"about"`
	// Group names the CanaryGroup that it is a member of.
	Group    string `json:"group,omitempty"`
	Labels   []Span `json:"labels"`
	Sentence Span   `json:"sentence"`
	// Gate is the closed one, if any.
	Gate        []Span       `json:"gate,omitempty"`
	Hold        *Hold        `json:"hold,omitempty"`
	Failure     *Failure     `json:"failure,omitempty"`
	Policies    []Policy     `json:"policies,omitempty"`
	Concerns    []Concern    `json:"concerns,omitempty"`
	Offers      []Offer      `json:"offers,omitempty"`
	Split       *Split       `json:"split,omitempty"`
	Timeline    *Timeline    `json:"timeline,omitempty"`
	Checks      *Checks      `json:"checks,omitempty"`
	Datacenters []Datacenter `json:"datacenters,omitempty"`
	// Pair is what to compare unless the viewer picks a release.
	Pair    *Pair  `json:"pair,omitempty"`
	History []Past `json:"history,omitempty"`
}

// Concern is a view.Concern.
type Concern struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
	Tone   Tone   `json:"tone"`
}

// Of returns a Canary's page as it is at a moment. The Canary must have the spec in force.
func Of(canary *flagger.Canary, pods view.Sides, now time.Time) *Canary {
	status := &canary.Status
	page := &Canary{
		Namespace:   canary.Namespace,
		Name:        canary.Name,
		About:       about(&canary.Spec),
		Labels:      RowOf(canary).Labels,
		Sentence:    Span{view.Escape(view.Sentence(status)), phaseLabel(release.ShownPhase(status)).Tone},
		Hold:        holdOf(canary, now),
		Failure:     failure(canary),
		Policies:    policies(status),
		Offers:      offers(canary),
		Split:       split(canary, pods, now),
		Timeline:    timeline(canary, now),
		Checks:      checks(canary, now),
		Datacenters: datacenters(status),
		Pair:        latestPair(status),
		History:     history(canary, now),
	}
	if status.Gate != nil {
		page.Gate = spans(view.Gate(status.Gate, now))
	}
	awaited := view.NeedsAction(canary)
	if awaited != nil {
		page.Sentence.Tone = tones[view.Warning]
	}
	for _, concern := range view.ConcernsBesidesHold(canary) {
		if slices.Contains(awaited, concern) {
			continue // it names a command, which here is a button
		}
		page.Concerns = append(page.Concerns, Concern{view.Escape(words(concern.Name)), view.Escape(concern.Detail), tones[concern.Tone]})
	}
	return page
}

// OfUnreadable is the page of a Canary that cannot be decoded.
func OfUnreadable(row Row) *Canary {
	return &Canary{Namespace: row.Namespace, Name: row.Name, Labels: row.Labels, Sentence: Span{row.Sentence, tones[view.Bad]}}
}

func about(spec *flagger.CanarySpec) string {
	text := spec.TargetRef.Kind + " " + spec.TargetRef.Name
	switch {
	case spec.TargetsKnative():
	case spec.Partitioned():
		text += ", released by partition"
	case spec.InPlace():
		text += ", released in place"
	default:
		text += ", released into a copy"
	}
	if spec.Provider != "" {
		text += ", routed by " + spec.Provider
	}
	return view.Escape(text + ".")
}
