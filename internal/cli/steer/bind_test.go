package steer_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/steer"
)

// stepRuns are the fields of a release whose pods and route are in place.
const stepRuns = `step: 2, endsAt: "2026-03-02T13:00:00.000000Z", dueAt: "2026-03-02T12:01:00.000000Z"`

func canary(t *testing.T, status string) *flagger.Canary {
	t.Helper()
	canary := &flagger.Canary{}
	canary.Name = "web"
	if err := yaml.UnmarshalStrict([]byte(status), &canary.Status); err != nil {
		t.Fatal(err)
	}
	return canary
}

func TestOnlyOrdersThatMakeSenseAreOfferedEachBoundToWhatIsShown(t *testing.T) {
	const candidate = "stable: {id: v1}, release: {number: 7, candidate: {id: v2}, " + stepRuns
	for status, want := range map[string]string{
		"{pending: {id: v2}, conditions: [{type: RejectedElsewhere}]}":                                                                            "promote-full v2 #0, abort v2 #0, retry v2 #0",
		"{stable: {id: v2}, release: {number: 2, candidate: {id: v1}, undo: {}}, history: [{revision: {id: v2}, stable: v1, outcome: Promoted}]}": "abort v1 #2",
		"{}":                   "",
		"{stable: {id: v1}}":   "",
		"{" + candidate + "}}": `promote v2 #7 step 2 gate "", promote-full v2 #7, pause v2 #7, abort v2 #7`,
		"{" + candidate + ", paused: true}, gate: {kind: approval}}":                         `promote v2 #7 step 2 gate "approval", promote-full v2 #7, resume v2 #7, abort v2 #7`,
		"{" + candidate + ", promotion: Rolling}}":                                           "abort v2 #7",
		"{" + candidate + ", outcome: RolledBack}, rejected: v2, history: [{number: 7}]}":    "retry v2 #7",
		"{stable: {id: v1}, pending: {id: v2}, gate: {kind: confirm-rollout}}":               `promote v2 #0 gate "confirm-rollout", promote-full v2 #0, abort v2 #0`,
		"{stable: {id: v2}, history: [{revision: {id: v2}, stable: v1, outcome: Promoted}]}": "undo v2 #0 to v1",
	} {
		var offered []string
		for _, spec := range steer.Offered(canary(t, status)) {
			text := fmt.Sprintf("%s %s #%d", spec.Action, spec.Revision, spec.Release)
			if spec.Step != nil {
				text += fmt.Sprint(" step ", *spec.Step)
			}
			if spec.Gate != nil {
				text += fmt.Sprintf(" gate %q", *spec.Gate)
			}
			if spec.To != "" {
				text += " to " + spec.To
			}
			offered = append(offered, text)
		}
		if got := strings.Join(offered, ", "); got != want {
			t.Errorf("%s is offered\n%s, want\n%s", status, got, want)
		}
	}
}

func TestPromoteIsOfferedOnlyWhereItCanWork(t *testing.T) {
	const required = ", policy: {terms: [{name: production, required: {metrics: [{name: rate}]}}]}"
	for status, want := range map[string]string{
		"release: {step: 0}":                                           "promote-full",
		"release: {step: 0, paused: true}":                             "promote-full",
		"release: {step: 1}":                                           "promote-full",
		"release: {" + stepRuns + "}":                                  "promote promote-full",
		"release: {" + stepRuns + ", waived: true}":                    "",
		"release: {" + stepRuns + "}, hold: {reason: Frozen}":          "",
		"release: {" + stepRuns + "}, hold: {reason: WaitingForGroup}": "promote-full",
		"release: {" + stepRuns + "}" + required:                       "",
		"release: {" + stepRuns + ", passing: true}" + required:        "promote",
		"release: {" + stepRuns + ", override: {}}" + required:         "promote promote-full",
		"pending: {id: b}, gate: {kind: confirm-rollout}":              "promote promote-full",
		"pending: {id: b}, clearance: {waived: true}":                  "",
	} {
		var offered []string
		for _, spec := range steer.Offered(canary(t, "{"+status+"}")) {
			if strings.HasPrefix(string(spec.Action), "promote") {
				offered = append(offered, string(spec.Action))
			}
		}
		if got := strings.Join(offered, " "); got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}

func TestAPipelineThatIsRunAgainCanWaiveTheAnalysisAgain(t *testing.T) {
	if _, err := steer.Bind(canary(t, "{release: {"+stepRuns+", waived: true}}"), serin.ActionPromoteFull); err != nil {
		t.Error(err)
	}
}

func TestUndoGoesOnlyWhereTheCanaryHasBeenStable(t *testing.T) {
	undoneOnce := canary(t, `
stable: {id: v2}
history:
- {number: 4, revision: {id: v2}, stable: v4, outcome: Restored}
- {number: 3, revision: {id: v4}, stable: v2, outcome: Promoted}
- {number: 2, revision: {id: v3}, stable: v2, outcome: RolledBack}
- {number: 1, revision: {id: v2}, stable: "0000000001", outcome: Promoted}`)
	const choices = "; it can return to 3 (v4), 0000000001"
	for to, want := range map[string]string{
		"":           "0000000001",
		"0000000001": "0000000001",
		"3":          "v4",
		"v4":         "v4",
		"2":          "cannot undo web: release 2 ended as RolledBack, and never became stable" + choices,
		"v3":         "cannot undo web: its history has no release or earlier stable revision v3" + choices,
		"1":          "cannot undo web: revision v2 is the stable one already" + choices,
	} {
		spec, err := steer.BindUndo(undoneOnce, to)
		got := spec.To
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("to %q: got %q, want %q", to, got, want)
		}
	}
}

func TestTheFirstVersionIsKnownByItsImagesThoughItHadNoRelease(t *testing.T) {
	promotedOnce := canary(t, `{stable: {id: v2}, history: [{number: 1, revision: {id: v2}, stable: v1, stableImages: ["web:1"], outcome: Promoted}]}`)
	if earlier := steer.EarlierRevisions(&promotedOnce.Status); len(earlier) != 1 || fmt.Sprint(earlier[0].Revision.Images) != "[web:1]" {
		t.Errorf("an undo can return to %+v", earlier)
	}
}
