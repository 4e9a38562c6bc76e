package cli_test

import (
	"context"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/lint"
)

const (
	productionPolicy = `---
apiVersion: serin.dev/v1alpha1
kind: CanaryPolicy
metadata: {name: production}
spec:
  namespaceSelector: {matchLabels: {tier: production}}
  defaults: {analysis: {interval: 1m, stepWeights: [5, 25, 50]}}
  required: {metrics: [{name: request-success-rate, thresholdRange: {min: 99}}]}
  freezes: [{start: "2026-12-20T00:00:00Z", end: "2027-01-04T00:00:00Z"}]
`
	shopNamespace = `---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: production}}}
`
	bareCanary = `---
{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, service: {port: 8080}}}
`
	frozen = progressing + `hold: {reason: Frozen, message: CanaryPolicy holidays freezes releases, until: 2099-01-04T00:00:00Z}
`
)

func TestFilesGoByThePoliciesAmongThem(t *testing.T) {
	d, path := offline(t), saved(t, webApp+bareCanary+productionPolicy+shopNamespace)
	origins := []string{"analysis.stepWeights default of production [5, 25, 50]", "analysis.metrics[0] required by production request-success-rate {min: 99}"}

	d.serin("lint", "--strict", path).prints(origins...).prints("for shop/web", "windows and freezes of production")
	d.serin("render", path, "--step", "2").prints("host: web-canary weight: 25").printsStderr(0, origins...)
	d.serin("simulate", path, "--rps", "200", "--canary-errors", "20%", "--releases", "3").prints("good as written 0.0%", "bad as written 100.0%")

	var report lint.Report
	d.serin("lint", path, "-o", "json").decode(&report)
	if len(report.InForce) != 1 || len(report.InForce[0].Settings) != 3 || report.InForce[0].Settings[0].Value != "1m" {
		t.Errorf("a script is told %+v", report.InForce)
	}

	urgent := strings.NewReplacer("{name: production}", "{name: urgent}", "spec:\n", "spec:\n  priority: 1\n", "interval: 1m, stepWeights: [5, 25, 50]", "stepWeights: [50]").Replace(productionPolicy)
	d.serin("lint", path, saved(t, urgent)).prints("analysis.stepWeights default of urgent [50]", "analysis.interval default of production 1m")
}

func TestWithoutTheNamespaceNothingIsGuessed(t *testing.T) {
	d, path := offline(t), saved(t, webApp+bareCanary+productionPolicy)
	d.serin("lint", path).prints("whose labels decide whether CanaryPolicy production applies").printsStderr(0, "0 errors, 1 warning")
	d.serin("render", path).printsStderr(1, "nothing is rendered", "include the Namespace shop")
	d.serin("simulate", path, "--rps", "9").printsStderr(1, "nothing is simulated", "include the Namespace shop")
}

func TestACanaryInTheClusterIsShownWithItsSpecInForce(t *testing.T) {
	d := newUser(t)
	d.canary("web", frozen+`failedChecks: 1
measurements: [{name: request-success-rate, outcome: Fail, time: 2026-03-02T11:01:00Z}]
policy:
  terms: [{name: production, defaults: {analysis: {threshold: 4}}}]
  origins: [{field: spec.analysis.threshold, policy: production}]
`)
	d.serin("status", "web").prints("rollback at 4", "analysis.threshold default of production 4", "Held Frozen, as CanaryPolicy holidays freezes releases until 2099-01-04T00:00:00Z")
	d.serin("list").prints("Frozen-until-2099-01-04T00:00:00Z")
	d.serin("promote", "web").printsStderr(1, "it is held until 2099-01-04T00:00:00Z", "only serin override lifts that")

	var stored flagger.Canary
	if d.serin("status", "web", "-o", "json").decode(&stored); stored.Spec.Analysis.Threshold != 0 || stored.Spec.Analysis.StepWeight != 25 {
		t.Errorf("want the spec as it is stored, got %+v", stored.Spec.Analysis)
	}
}

func TestAnOverrideNeedsAReasonAndARightOfItsOwn(t *testing.T) {
	d := newUser(t)
	canary := d.canary("web", frozen)
	d.canary("failed", rolledBack)
	var err error
	d.kubeconfig, err = server.UserKubeconfig("lead")
	must(t, err)
	d.grant("lead", rbacv1.PolicyRule{APIGroups: []string{"flagger.app"}, Resources: []string{"canaries"}, Verbs: []string{"get"}})
	d.grant("lead", rbacv1.PolicyRule{APIGroups: []string{"serin.dev"}, Resources: []string{"canarycommands"}, Verbs: []string{"create", "get"}})

	d.serin("override", "web").printsStderr(1, "--reason: say why")
	d.serin("override", "failed", "--reason", "outage").printsStderr(1, "no release is under way")
	d.serin("override", "web", "--reason", "outage", "--revision", "other").printsStderr(1, "it would act on revision new, not other")
	d.serin("override", "web", "--reason", "outage").printsStderr(1, `cannot create resource "canaryoverrides"`, "serin-overrider")

	d.grant("lead", rbacv1.PolicyRule{APIGroups: []string{"serin.dev"}, Resources: []string{"canaryoverrides"}, Verbs: []string{"create", "get"}})
	asked := d.start("override", "web", "--reason", "outage")
	var overrides serin.CanaryOverrideList
	must(t, wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, 30*time.Second, true, func(ctx context.Context) (bool, error) {
		err := d.admin.List(ctx, &overrides)
		return len(overrides.Items) > 0, err
	}))
	override := &overrides.Items[0]
	want := serin.CanaryOverrideSpec{Canary: "web", Revision: "new", Release: 7, By: "lead", Reason: "outage"}
	if override.Spec != want || override.OwnerReferences[0].UID != canary.UID {
		t.Errorf("got %+v, want %+v, owned by its Canary", override, want)
	}
	override.Status = serin.CanaryCommandStatus{Phase: serin.CommandObeyed, Message: "Exempted."}
	must(t, d.admin.Status().Update(t.Context(), override))
	asked.ends().prints("Exempted.")

	d.serin("override", "web", "--reason", "outage", "--timeout", "300ms").printsStderr(2, "delete canaryoverride web-override-")
}
