package lint_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"serin.dev/serin/internal/cli/lint"
)

const platform = `apiVersion: serin.dev/v1alpha1
kind: CanaryPolicy
metadata: {name: production}
spec:
  namespaceSelector: {matchLabels: {tier: production}}
  defaults: {analysis: {interval: 1m, stepWeights: [5, 25, 50]}}
  required:
    metrics: [{name: request-success-rate, thresholdRange: {min: 99}}]
  windows: [{days: [Mon, Tue], from: "09:00", to: "16:00", timeZone: Europe/Berlin}]
  freezes: [{start: "2026-12-20T00:00:00Z", end: "2027-01-04T00:00:00Z"}]
---
{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {tier: production}}}
---
apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: db}
spec:
  targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 3
  selector: {matchLabels: {app: db}}
---
{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
---
apiVersion: serin.dev/v1alpha1
kind: CanaryGroup
metadata: {name: shop}
spec:
  members:
  - name: db
  - name: web
    after: [db]
---
apiVersion: serin.dev/v1alpha1
kind: CanaryOverride
metadata: {generateName: web-}
spec: {canary: web, revision: b83d70e5c2, reason: outage}
`

func TestEachMistakeInAPolicyAGroupOrAnOverrideIsOneProblem(t *testing.T) {
	const (
		target     = "  targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}\n"
		tooFew     = "18: warning: spec.targetRef names the StatefulSet db, which can have fewer than 2 replicas, so none stays stable beside a canary and no release starts; give it 2 or more"
		autoscaler = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: db}, spec: {scaleTargetRef: {kind: StatefulSet, name: db}, minReplicas: 2, maxReplicas: 5}}\n"
		selector   = "  selector: {matchLabels: {app: db}}\n"
	)
	for _, mistake := range []struct{ right, wrong, want string }{
		{"", "", ""},
		{"{name: production}", "{name: production, namespace: set-by-kustomize}", ""},
		{"serin.dev/v1alpha1", "flagger.app/v1beta1", "1: error: apiVersion is not one that a CanaryPolicy has; use serin.dev/v1alpha1"},
		{"kind: CanaryGroup", "kind: CanaryGruop", "30: error: kind is not a kind of serin.dev; did you mean CanaryGroup?"},
		{"kind: CanaryPolicy", "kind: Canarypolicy", "2: error: kind is not a kind of serin.dev; did you mean CanaryPolicy?"},
		{"freezes:", "freeze:", "10: error: spec.freeze is not a field; did you mean freezes?"},
		{"Europe/Berlin", "Berlin", "9: error: spec.windows[0].timeZone is not in the IANA database; write one such as Europe/Berlin or UTC"},
		{`"09:00"`, "9am", "9: error: spec.windows[0].from is not a time of day; write one such as 09:00"},
		{"Tue]", "Tues]", "9: error: spec.windows[0].days[1] is not a known value; did you mean Tue?"},
		{`"2026-12-20T00:00:00Z"`, "2026-12-20", "10: error: spec.freezes[0].start is not a date with a time and a zone; write one such as 2026-12-20T00:00:00Z"},
		{"2027-01-04", "2026-01-04", "10: error: spec.freezes[0].end is not after start; correct one of the two"},
		{"{name: request-success-rate,", "{name: errors, templateRef: {name: errors},",
			"8: error: spec.required.metrics[0].templateRef.namespace is empty, so each team could write the query itself; name a namespace of yours"},
		{"  required:\n", "  required:\n    webhooks: [{name: smoke, job: {cronJobRef: {name: smoke}}}]\n",
			"8: error: spec.required.webhooks[0].job names a CronJob of each team's namespace, which that team could empty; require a url of yours, or put the hook under defaults"},
		{"{name: request-success-rate,", "{name: errors, query: sum(up,", "8: error: spec.required.metrics[0].query is not PromQL: a ( is never closed; add its partner"},

		{"interval: 1m,", "interval: 1m, mirror: true,",
			"17: error: spec.analysis.mirror needs pods beside the stable ones, which a StatefulSet does not have; remove it (CanaryPolicy production sets it)"},
		{target, target + "  skipAnalysis: true\n", "19: warning: spec.skipAnalysis has no effect, as CanaryPolicy production requires checks; remove it"},

		{"replicas: 3", "replicas: 1", tooFew},
		{"  replicas: 3\n", "", tooFew},
		{"  replicas: 3\n" + selector, selector + autoscaler, ""},
		{"replicas: 3", "replicas: 3\n  updateStrategy: {type: OnDelete}",
			"18: error: spec.targetRef cannot be released: StatefulSet db has the update strategy OnDelete, which has no partition to hold a push with; use RollingUpdate"},

		{"after: [db]", "after: [dbs]", "36: error: spec.members[1].after[0] is not a member of the group; correct or remove it"},
		{"- name: db", "- {name: db, after: [web]}", "34: error: spec.members[0].after leads into a circle of members that wait for each other; remove one entry of it"},
		{"- name: web", "- name: wep", "35: warning: spec.members[1].name names no Canary in these files; did you mean web?"},
		{"- name: web", "- name: billing", "35: warning: spec.members[1].name names no Canary of the namespace default in these files; include it, or correct the name"},
		{"after: [db]", "after: [db]\n  - name: db", "37: error: spec.members[2] repeats an earlier entry; remove one"},
		{"  members:\n  - name: db\n  - name: web\n    after: [db]", "  members: []", "33: error: spec.members has too few entries; give it 1 at least"},
		{"after: [db]", "after: [db]\n  gatherFor: soon", "37: error: spec.gatherFor is not a duration; write one such as 30s or 2m"},
		{"after: [db]", "after: [db]\n---\n{apiVersion: serin.dev/v1alpha1, kind: CanaryGroup, metadata: {name: front}, spec: {members: [{name: web}]}}",
			"38: error: spec.members[0].name is also a member of the CanaryGroup shop (<stdin>:29), and a Canary can be in one group only; remove it from one"},

		{"reason: outage", "reason: ' '", "41: error: spec.reason is empty; say why the release cannot wait"},
		{" revision: b83d70e5c2,", "", "41: error: spec.revision is missing; add it"},
	} {
		if got, _ := problemsOf(t, strings.Replace(platform, mistake.right, mistake.wrong, 1)); got != mistake.want {
			t.Errorf("with %q:\n got %s\nwant %s", mistake.wrong, got, mistake.want)
		}
	}
}

func TestWithoutItsNamespaceOnlyASelectorByNameIsDecided(t *testing.T) {
	policyAndCanary, _, _ := strings.Cut(strings.Replace(platform, "kind: Namespace", "kind: ConfigMap", 1), "---\napiVersion: apps/v1")
	const unselected = "17: error: spec.analysis has no steps"
	for selector, want := range map[string]string{
		"{matchLabels: {tier: production}}": "16: warning: metadata.namespace is default, whose labels decide whether CanaryPolicy production applies, " +
			"so that is left out; include the Namespace in the files",
		"{}": "",
		"{matchLabels: {kubernetes.io/metadata.name: default}}":                   "",
		"{matchLabels: {kubernetes.io/metadata.name: other, tier: production}}":   unselected,
		"{matchLabels: {tier: production}}\n  selector: {matchLabels: {team: a}}": "18: error: spec.analysis has no steps",
	} {
		got, _ := problemsOf(t, strings.Replace(policyAndCanary, "{matchLabels: {tier: production}}", selector, 1))
		if begins, _, _ := strings.Cut(got, "; set stepWeight"); begins != want {
			t.Errorf("with %s:\n got %s\nwant %s", selector, got, want)
		}
	}
}

func TestAnUnreadablePolicyInADirectoryIsOneErrorAndNotOneForEachCanary(t *testing.T) {
	directory := t.TempDir()
	if err := os.WriteFile(filepath.Join(directory, "policy.yaml"), []byte("apiVersion: serin.dev/v1alpha1\nkind: [CanaryPolicy\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, withoutPolicy, _ := strings.Cut(platform, "---\n")
	if got, report := problemsOf(t, withoutPolicy, directory); len(report.Problems) != 1 || !strings.Contains(got, "policy.yaml") || report.Count(lint.Error) != 1 {
		t.Errorf("got %q", got)
	}
}
