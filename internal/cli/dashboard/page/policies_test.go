package page_test

import (
	"fmt"
	"strings"
	"testing"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/dashboard/page"
	"serin.dev/serin/internal/cli/view"
)

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestACheckOfAPolicyIsToldFromTheCanarysOwnOfTheSameName(t *testing.T) {
	shown := pageOf(t, "metrics: [{name: rate, thresholdRange: {min: 90}}]", `
		policy: {
			terms: [{name: production, defaults: {analysis: {stepWeights: [5]}}, required: {metrics: [{name: rate, thresholdRange: {min: 99}}]}}],
			origins: [{field: spec.analysis.stepWeights, policy: production}, {field: "spec.analysis.metrics[1]", policy: production, required: true}]},
		measurements: [{name: rate, min: 90}, {name: rate, min: 99}]`)
	expect(t, shown.Checks.Charts[0].Origin, "")
	expect(t, shown.Checks.Charts[1].Origin, "required by the policy production")
	expect(t, fmt.Sprint(shown.Policies), "[{production [the check rate] [analysis.stepWeights]}]")
	expect(t, shown.Timeline.Stages[0].Traffic, "5%")
}

func TestAnOverrideStaysInTheHistoryAfterLaterCommands(t *testing.T) {
	past := pageOf(t, "", `history: [{number: 1, outcome: Promoted, commands: [{action: resume}], override: {action: override, by: ann, reason: a hotfix}}]`).History[0]
	if !past.Overridden || !strings.Contains(past.Remarks[0], "by ann") || !strings.HasSuffix(past.Remarks[0], "a hotfix") {
		t.Errorf("the history has %+v", past)
	}
}

func TestEachModeNamesWhatItsSidesRunIn(t *testing.T) {
	for _, c := range []struct {
		kind         string
		mode         flagger.Mode
		status, want string
	}{
		{"Deployment", flagger.ModeCopy, "release: {}", "Deployment db, released into a copy. | Deployment db-primary | Deployment db"},
		{"Deployment", flagger.ModeInPlace, "release: {}", "Deployment db, released in place. | Deployment db | Deployment db-canary"},
		{"Deployment", flagger.ModeInPlace, "", "Deployment db, released in place. | Deployment db | "},
		{"StatefulSet", "", "release: {}, partition: {ordinals: [6, 5], stableOrdinals: [0, 1, 2, 3, 4]}",
			"StatefulSet db, released by partition. | 5 pods, from db-0 to db-4 | Pods db-5, db-6"},
	} {
		db := canary(t, "", "phase: Progressing, "+c.status)
		db.Spec.TargetRef.Kind, db.Spec.TargetRef.Name, db.Spec.Mode = c.kind, "db", c.mode
		shown := page.Of(db, view.Sides{}, noon)
		expect(t, shown.About+" | "+shown.Split.Primary.Runs+" | "+shown.Split.Canary.Runs, c.want)
	}
}

func TestApprovingAGroupCutsNoOtherMembersStepShort(t *testing.T) {
	const running = `group: {name: store}, release: {step: 1, endsAt: "2026-03-02T13:00:00.000000Z", dueAt: "2026-03-02T12:01:00.000000Z"}`
	roster := page.Roster{Group: view.Group{Name: "store"}}
	for _, member := range [][2]string{{"api", running + ", gate: {kind: approval}"}, {"web", running}, {"idle", "phase: Succeeded"}} {
		c := canary(t, "", member[1])
		c.Name = member[0]
		roster.Members = append(roster.Members, view.Member{Member: serin.Member{Name: c.Name}, Canary: c})
	}
	roster.Members = append(roster.Members, view.Member{Member: serin.Member{Name: "gone"}})
	group := page.OfGroup(roster, noon)
	var orders []string
	for _, offer := range group.Offers {
		for _, order := range offer.Orders {
			orders = append(orders, fmt.Sprint(order.Action, " ", order.Canary))
		}
	}
	expect(t, strings.Join(orders, ", "), "promote api, promote-full api, promote-full web, pause api, pause web, abort api, abort web")
	expect(t, group.Sentence.Text, "Needs a person: api, gone. Under way: web. At rest: idle.")
}
