package page

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/steer"
	"serin.dev/serin/internal/cli/view"
)

// Offer is a button, with the orders that it gives: one for each Canary.
type Offer struct {
	ID     string `json:"id"`
	Label  string `json:"label"`
	Effect string `json:"effect"`
	// Subject tells the viewer what the order is bound to.
	Subject string `json:"subject"`
	// Drastic orders end a release or its analysis. Awaited is the one that the release waits for.
	Drastic bool    `json:"drastic,omitempty"`
	Awaited bool    `json:"awaited,omitempty"`
	Orders  []Order `json:"orders"`
}

// Order comes back from the browser as it went there, so it is bound to what the viewer saw.
type Order struct {
	Namespace string `json:"namespace"`
	// UID tells the Canary from a later one of the same name.
	UID types.UID `json:"uid"`
	serin.CanaryCommandSpec
}

const onlyLooking = " You may look, but not give orders here."

// WithdrawOffers leaves the page of a viewer who may give no orders.
func (c *Canary) WithdrawOffers() {
	c.Offers, c.About = nil, c.About+onlyLooking
	for i := range c.History {
		c.History[i].Undo = nil
	}
}

// WithdrawOffers leaves the page of a viewer who may give no orders.
func (g *Group) WithdrawOffers() { g.Offers, g.About = nil, g.About+onlyLooking }

func offers(canary *flagger.Canary) []Offer {
	var all []Offer
	for _, spec := range steer.Offered(canary) {
		all = append(all, offerOf(canary, spec))
	}
	return all
}

func undoTo(canary *flagger.Canary, revision string) *Offer {
	spec, err := steer.BindUndo(canary, revision)
	if err != nil {
		return nil
	}
	offer := offerOf(canary, spec)
	offer.ID, offer.Label = offer.ID+"-to-"+revision, "Undo to this"
	return &offer
}

func offerOf(canary *flagger.Canary, spec serin.CanaryCommandSpec) Offer {
	status := &canary.Status
	offer := Offer{ID: string(spec.Action), Subject: subjectOf(status, spec), Orders: []Order{{canary.Namespace, canary.UID, spec}}}
	switch spec.Action {
	case serin.ActionPromote:
		offer.Label, offer.Effect = "Promote", "Ends the current step now, and goes on to the next."
		if gate := status.Gate; gate != nil {
			offer.Effect, offer.Awaited = view.Escape(fmt.Sprintf("Opens the %s gate, so that the release goes on.", gate.Kind)), true
		}
	case serin.ActionPromoteFull:
		offer.Label, offer.Drastic = "Promote fully", true
		offer.Effect = "Skips all remaining steps, checks and gates, and puts the candidate into the primary."
	case serin.ActionPause:
		offer.Label, offer.Effect = "Pause", "Keeps the release at its step until it is resumed. Checks go on, and can still roll it back."
	case serin.ActionResume:
		offer.Label, offer.Effect, offer.Awaited = "Resume", "Lets the release advance again.", true
	case serin.ActionAbort:
		offer.Label, offer.Drastic = "Abort", true
		offer.Effect = "Gives all traffic to " + nameOf(status.Stable) + ", the stable revision. The candidate stays rejected until someone retries it."
	case serin.ActionRetry:
		offer.Label, offer.Effect = "Retry", "Releases the rejected revision again, from the first step."
	case serin.ActionUndo:
		offer.Label, offer.Drastic = "Undo", true
		offer.Effect = "Puts " + fullNameOf(revisionByID(status, spec.To)) + " and its configuration back into the primary, without analysis."
	case serin.ActionOverride: // not offered, as it is a kind and a right of its own
	}
	return offer
}

func subjectOf(status *flagger.CanaryStatus, spec serin.CanaryCommandSpec) string {
	subject := fullNameOf(revisionByID(status, spec.Revision))
	if spec.Action == serin.ActionUndo {
		return "Holds only while " + subject + " is stable."
	}
	if spec.Release > 0 {
		subject += fmt.Sprint(", release ", spec.Release)
	}
	if spec.Step != nil {
		subject += fmt.Sprint(", step ", *spec.Step)
	}
	return "Holds only for " + subject + "."
}
