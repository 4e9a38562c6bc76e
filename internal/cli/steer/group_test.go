package steer_test

import (
	"fmt"
	"strings"
	"testing"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/steer"
	"serin.dev/serin/internal/cli/view"
)

// ordersFor tells what the members api, web and db of the group shop are ordered, or why none is.
func ordersFor(t *testing.T, action serin.Action, statuses ...string) string {
	t.Helper()
	group := view.Group{Name: "shop"}
	for i, status := range statuses {
		member := view.Member{Member: serin.Member{Name: []string{"api", "web", "db"}[i]}, Canary: canary(t, status)}
		member.Canary.Name = member.Name
		group.Members = append(group.Members, member)
	}
	orders, err := steer.BindGroup(group, action)
	if err != nil {
		return err.Error()
	}
	var given []string
	for _, order := range orders {
		if order.Skipped == nil {
			given = append(given, strings.TrimSpace(order.Name+" "+order.Spec.To))
		}
	}
	return strings.Join(given, ", ")
}

func releasing(more string) string {
	return "{stable: {id: v1}, release: {number: 7, candidate: {id: v2}, passing: true, " + stepRuns + "}, group: {name: shop, revision: v2}, " + more + "}"
}

// record is of a release from one revision to another, between two times of one day.
func record(outcome, from, to, started, ended, more string) string {
	return fmt.Sprintf("{outcome: %s, stable: %s, revision: {id: %s}, startedAt: '2026-03-02T%s:00Z', endedAt: '2026-03-02T%s:00Z', %s}", outcome, from, to, started, ended, more)
}

func after(status string, records ...string) string {
	return "{" + status + ", history: [" + strings.Join(records, ", ") + "]}"
}

func TestAnOrderToAGroupReachesTheMembersThatItAppliesTo(t *testing.T) {
	const (
		idle     = "{stable: {id: v1}}"
		renewing = "{stable: {id: v1}, release: {number: 3, candidate: {id: v2}, step: 1}}"
		later    = "{stable: {id: v1}, pending: {id: v2}, group: {name: shop, revision: v2}, hold: {reason: WaitingForGroup}}"
	)
	running, ahead, frozen := releasing(""), releasing("hold: {reason: WaitingForGroup}"), releasing("hold: {reason: Frozen, message: it is Christmas}")
	for name, story := range map[string]struct {
		action   serin.Action
		statuses []string
		want     string
	}{
		"abort also rejects what has yet to start":   {serin.ActionAbort, []string{running, later, idle}, "api, web"},
		"abort leaves a renewal alone":               {serin.ActionAbort, []string{running, renewing}, "api"},
		"pause holds those that have started":        {serin.ActionPause, []string{running, later, ahead}, "api, db"},
		"promote ends the steps that still run":      {serin.ActionPromote, []string{running, ahead, later}, "api"},
		"an approval cuts no other's checks short":   {serin.ActionPromote, []string{running, releasing("gate: {kind: approval}")}, "web"},
		"a full promotion covers the later waves":    {serin.ActionPromoteFull, []string{running, later, idle}, "api, web"},
		"an override covers those not yet held, too": {serin.ActionOverride, []string{frozen, later, idle}, "api, web"},
		"none is promoted while a policy holds one": {
			serin.ActionPromoteFull, []string{running, frozen}, "cannot promote web: it is held, as it is Christmas; only serin override lifts that",
		},
	} {
		if got := ordersFor(t, story.action, story.statuses...); got != story.want {
			t.Errorf("%s: got %q, want %q", name, got, story.want)
		}
	}
}

func TestUndoOfAGroupTakesBackOneReleaseOfIt(t *testing.T) {
	morning := record("Promoted", "v1", "v2", "08:00", "08:20", "group: shop")
	noon := record("Promoted", "v2", "v3", "12:00", "12:20", "number: 2, group: shop")
	noonsSecondWave := record("Promoted", "v2", "v3", "12:10", "12:21", "group: shop")
	onlyMorning, both, secondWave := after("stable: {id: v2}", morning), after("stable: {id: v3}", noon, morning), after("stable: {id: v3}", noonsSecondWave, morning)
	undone := after("stable: {id: v2}", record("Restored", "v3", "v2", "13:00", "13:01", ""), noon, morning)
	promotedSince := after("stable: {id: v4}", record("Promoted", "v3", "v4", "14:00", "14:10", ""), noon, morning)

	for name, story := range map[string]struct {
		statuses []string
		want     string
	}{
		"db had no part in the latest":         {[]string{both, secondWave, onlyMorning}, "api v2, web v2"},
		"db was promoted outside of the group": {[]string{both, secondWave, after("stable: {id: v2}", record("Promoted", "v1", "v2", "12:00", "12:30", ""))}, "api v2, web v2"},
		"an undo that reached api is finished": {[]string{undone, secondWave, onlyMorning}, "web v2"},
		"a second undo goes further back":      {[]string{undone, undone, onlyMorning}, "api v1, web v1, db v1"},
		"a later failure hides no promotion":   {[]string{after("stable: {id: v3}", record("RolledBack", "v3", "v4", "15:00", "15:05", "group: shop"), noon), secondWave}, "api v2, web v2"},
		"the group has never released":         {[]string{"{stable: {id: v1}}", "{}"}, ""},
		"the group is releasing":               {[]string{both, releasing("")}, "cannot undo web: a release of the group is under way; abort it first"},
		"api has moved on by itself": {
			[]string{promotedSince, onlyMorning}, "cannot undo api: it has been promoted by itself since its release 2 with the group; undo each member by name, with --to",
		},
	} {
		if got := ordersFor(t, serin.ActionUndo, story.statuses...); got != story.want {
			t.Errorf("%s: got %q, want %q", name, got, story.want)
		}
	}
}

func TestRetryOfAGroupLeavesAnOlderRejectionAlone(t *testing.T) {
	const rejected = "stable: {id: v1}, rejected: v2"
	failed := after(rejected, record("RolledBack", "v1", "v2", "12:00", "12:05", "group: shop"))
	neverStarted := after(rejected, record("RolledBack", "v1", "v2", "12:30", "12:30", "group: shop, failedMember: api"))
	thisMorning := after(rejected, record("RolledBack", "v1", "v2", "08:00", "08:05", "group: shop"))
	if got := ordersFor(t, serin.ActionRetry, failed, neverStarted, thisMorning); got != "api, web" {
		t.Errorf("after a failure, it retries %q", got)
	}
	undone := after(rejected, record("Restored", "v2", "v1", "13:00", "13:01", ""), record("Promoted", "v1", "v2", "12:00", "12:20", "group: shop"))
	if got := ordersFor(t, serin.ActionRetry, undone, undone, thisMorning); got != "api, web" {
		t.Errorf("after an undo, it retries %q", got)
	}
}

func TestPromoteIsNotOfferedAgainstAPolicy(t *testing.T) {
	const required = "policy: {terms: [{name: production, required: {webhooks: [{name: audit, type: confirm-promotion}]}}]}"
	for status, want := range map[string]string{
		releasing("hold: {reason: WindowClosed}"):                                 "pause abort",
		releasing("hold: {reason: WaitingForGroup}"):                              "promote-full pause abort",
		releasing(required):                                                       "promote pause abort",
		releasing(required + ", gate: {kind: confirm-promotion}"):                 "pause abort",
		"{pending: {id: v2}, clearance: {override: {name: a}}, " + required + "}": "promote-full abort",
	} {
		var offered []string
		for _, spec := range steer.Offered(canary(t, status)) {
			offered = append(offered, string(spec.Action))
		}
		if got := strings.Join(offered, " "); got != want {
			t.Errorf("%s is offered %q, want %q", status, got, want)
		}
	}
}
