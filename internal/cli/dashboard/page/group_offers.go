package page

import (
	"strings"

	serin "serin.dev/serin/api/serin/v1alpha1"
)

// groupActions leave undo out: the members' latest promotions need not have been one release.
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
}

// groupOffers has one button for each action that any member can take, with an order for each that can.
func groupOffers(roster Roster) []Offer {
	byAction := map[serin.Action][]Offer{}
	for _, member := range roster.Members {
		if canary := roster.Canaries[member.Name]; canary != nil {
			for _, offer := range offers(canary) {
				action := offer.Orders[0].Action
				byAction[action] = append(byAction[action], offer)
			}
		}
	}

	var all []Offer
	for _, kind := range groupActions {
		parts := byAction[kind.action]
		if len(parts) == 0 {
			continue
		}
		whole := Offer{ID: parts[0].ID, Label: parts[0].Label, Drastic: parts[0].Drastic, Effect: kind.effect}
		for _, part := range parts {
			whole.Awaited = whole.Awaited || part.Awaited
		}
		var subjects []string
		for _, part := range parts {
			// Approving one member must not cut short a step that another is still being judged on.
			if part.Awaited == whole.Awaited {
				whole.Orders = append(whole.Orders, part.Orders...)
				subjects = append(subjects, part.Orders[0].Canary+": "+part.Subject)
			}
		}
		whole.Subject = strings.Join(subjects, "\n")
		all = append(all, whole)
	}
	return all
}
