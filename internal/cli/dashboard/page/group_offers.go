package page

import (
	"strings"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/steer"
)

var groupActions = []struct {
	action serin.Action
	effect string
}{
	{serin.ActionPromote, "Opens the gate that each of these members is at, or else ends its step."},
	{serin.ActionPromoteFull, "Skips all remaining steps, checks and gates of these members, and puts their candidates into the primaries."},
	{serin.ActionPause, "Keeps these members at their steps until they are resumed. Checks go on, and can still roll the group back."},
	{serin.ActionResume, "Lets these members advance again."},
	{serin.ActionAbort, "Gives all traffic back to these members' stable revisions. Their candidates stay rejected until someone retries them."},
	{serin.ActionRetry, "Releases these members' rejected revisions again, from the first step."},
	{serin.ActionUndo, "Takes back the group's latest release, without analysis."},
}

// groupOffers has a button for each order that the CLI would give to the group.
func groupOffers(roster Roster) []Offer {
	var all []Offer
	for _, kind := range groupActions {
		orders, err := steer.BindGroup(roster.Group, kind.action)
		// An undo spreads to no other member, so it needs all of them to be known.
		if err != nil || kind.action == serin.ActionUndo && roster.Inferred {
			continue
		}
		whole := Offer{Effect: kind.effect}
		var subjects []string
		for _, order := range orders {
			if order.Skipped != nil {
				continue
			}
			part := offerOf(order.Canary, order.Spec)
			whole.ID, whole.Label, whole.Drastic, whole.Awaited = part.ID, part.Label, part.Drastic, whole.Awaited || part.Awaited
			whole.Orders = append(whole.Orders, part.Orders...)
			if kind.action == serin.ActionUndo {
				part.Subject = part.Effect
			}
			subjects = append(subjects, order.Name+": "+part.Subject)
		}
		if whole.Subject = strings.Join(subjects, "\n"); len(subjects) > 0 {
			all = append(all, whole)
		}
	}
	return all
}
