package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"serin.dev/serin/internal/cli/lint"
	"serin.dev/serin/internal/cli/userfiles"
	"serin.dev/serin/internal/workload"
)

var controller = lint.Options{DefaultProvider: "istio", Workload: workload.Options{SelectorLabels: []string{"app", "name"}}}

// problemsOf has one to a line, as in "5: error: spec.x is not a field".
func problemsOf(t *testing.T, text string, paths ...string) (string, lint.Report) {
	t.Helper()
	set, err := userfiles.ReadAll(append(paths, "-"), strings.NewReader(text), "default")
	if err != nil {
		t.Fatal(err)
	}
	report := lint.Files(set, controller)
	var lines []string
	for _, p := range report.Problems {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", strings.TrimPrefix(p.Place(), "<stdin>:"), p.Severity, p.Sentence()))
	}
	return strings.Join(lines, "\n"), report
}

const valid = `apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: web
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  service:
    port: 80
  analysis:
    stepWeight: 10
    metrics:
    - name: request-success-rate
      thresholdRange: {min: 99}
    - name: errors
      thresholdRange: {max: 1}
      templateRef: {name: errors}
      templateVariables: {route: cart}
---
apiVersion: flagger.app/v1beta1
kind: MetricTemplate
metadata: {name: errors}
spec:
  provider: {type: prometheus, address: "http://prometheus:9090"}
  query: sum(rate(errors{ns="{{ namespace }}",route="{{ variables.route }}"}[{{ interval }}]))
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
`

func TestEachMistakeIsOneProblemWithItsLineFieldAndFix(t *testing.T) {
	const inlineQuery = "      templateRef: {name: errors}\n"
	for _, mistake := range []struct{ right, wrong, want string }{
		{"", "", ""},
		{"thresholdRange: {max: 1}", "tresholdRange: {max: 1}\n      threshold: 1", "15: error: spec.analysis.metrics[1].tresholdRange is not a field; did you mean thresholdRange?"},
		{"targetRef:", "target_ref:", "6: error: spec.target_ref is not a field; did you mean targetRef?"},
		{"  analysis:\n", "  maxWeight: 50\n  analysis:\n", "9: error: spec.maxWeight is not a field here; it belongs under spec.analysis, so check its indentation"},
		{"    port: 80\n", "    port: 80\n    portName: yes\n", "9: error: spec.service.portName takes text, which YAML reads here as true or false; put it in quotes"},
		{"{max: 1}", "{max: 1%}", "15: error: spec.analysis.metrics[1].thresholdRange.max takes a number, not text; write it without quotes or a unit"},
		{"port: 80", "port: ${PORT}", "8: error: spec.service.port takes a whole number, and has a variable; substitute it first, as with envsubst"},
		{"port: 80", "port: 99999999999", "8: error: spec.service.port has far too many digits; correct it"},
		{"stepWeight: 10", "stepWeight: 10\n    interval: 30", "11: error: spec.analysis.interval has no unit; write a duration such as 30s"},
		{"stepWeight: 10", "stepWeight: 10\n    webhooks: {name: a}", "11: error: spec.analysis.webhooks takes a list, not a mapping; begin each entry with a dash"},
		{"stepWeight: 10", "stepWeight: 10\n    stepWeight: 20", "11: error: repeats the key stepWeight; keep one"},
		{"stepWeight: 10", "stepWeight: 10\n    maxWeight: 150", "11: error: spec.analysis.maxWeight is above 100, which no release can reach; use 100 or less"},
		{"port: 80", "port: [{number: 80}]", "8: error: spec.service.port takes a whole number, not a list"},
		{"port: 80", "port: 80\n    targetPort: 99999999999", "9: error: spec.service.targetPort takes a whole number, not this number 99999999999"},
		{"stepWeight: 10", "stepWeight: 10\n    comparison: {custom: [{name: '', badRef: {name: a}, totalRef: {name: b}}]}",
			"11: error: spec.analysis.comparison.custom[0].name has 0 characters; give it 1 at least"},
		{"port: 80", "port: 80.5", "8: error: spec.service.port takes a whole number, not a number"},
		{"port: 80", "port: 80\n    targetPort: true", "9: error: spec.service.targetPort takes text, which YAML reads here as true or false; put it in quotes"},
		{"port: 80", "port: 80\n    hosts: [a, null]", "9: error: spec.service.hosts[1] is empty; fill it in, or remove it"},
		{"port: 80", "port: 80\n    apex:\n      annotations:\n        prometheus.io/scrape: true",
			"11: error: spec.service.apex.annotations[prometheus.io/scrape] takes text, which YAML reads here as true or false; put it in quotes"},
		{"stepWeight: 10", "stepWeight: 10\n    threshold: 99999999999", "11: error: spec.analysis.threshold has far too many digits; correct it"},
		{"stepWeight: 10", "stepWeight: 10\n    comparison: {latency: {percentile: 100}}", "11: error: spec.analysis.comparison.latency.percentile is above 99.9; use that or less"},
		{"{max: 1}", "{max: 1}\n      holdDeadline: 5m", "16: error: spec.analysis.metrics[1].holdDeadline has no hold to limit; set onNoData or onError to hold, or remove it"},
		{"stepWeight: 10", "steps: [{mirror: 5, weight: 5}]", "10: error: spec.analysis.steps[0].mirror cannot share a step with weight or match; give it a step of its own"},
		{"{max: 1}", "{min: 2, max: 1}", "15: error: spec.analysis.metrics[1].thresholdRange.min is above max, so no value can pass; lower it, or raise max"},
		{"  service:\n", "  provider: gatewayapi:v1\n  service:\n    gatewayRefs: [{namespace: edge}]\n", "9: error: spec.service.gatewayRefs[0].name is missing; add it"},
		{"  service:", "  provider: itsio\n  service:", "7: error: spec.provider is not a known value; did you mean istio?"},
		{"  analysis:\n", "  provider: appmesh\n  analysis:\n    mirror: true\n",
			"11: error: spec.analysis.mirror needs mirroring, which Serin lacks for provider appmesh:v1beta2; remove it"},
		{"  service:", "  provider: consul\n  service:", "6: error: spec.targetRef cannot be released: the pod template of Deployment web " +
			"lacks the label serin.dev/service: web, by which one Service registers both sides with Consul; add it"},
		{"kind: Canary", "kind: Canery", "2: error: kind is not a kind of flagger.app; did you mean Canary?"},
		{"kind: Canary", "Kind: Canary", "1: error: kind is not a kind of flagger.app; use one of AlertProvider, Canary, MetricTemplate"},
		{"flagger.app/v1beta1", "flager.app/v1beta1", "1: error: apiVersion is not one that a Canary has; use flagger.app/v1beta1"},
		{"flagger.app/v1beta1\nkind: Canary", "canaries.example.com/v1\nkind: Canary\nanything: goes", ""},
		{"  name: web\n", "  name: Web\n", "4: error: metadata.name is missing, or not a name; use up to 253 small letters, digits, hyphens and dots"},
		{"  name: web\n", "  name: web\n  lables: {}\n", "5: error: metadata.lables is not a field; did you mean labels?"},
		{"  name: web\n", "  name: web\n  labels:\nstatus: {phase: 7}\n", ""},
		{"  name: web\n", "  name: \"{{ .Release.Name }}\"\n", "4: error: is a template, such as Helm's, and not yet YAML; use its output, as from helm template"},

		{"{{ namespace }}", "{{ namspace }}",
			`24: error: spec.query cannot be used: the query template is broken: line 1: function "namspace" not defined; did you mean namespace?`},
		{"{route: cart}", "{rout: cart}", "17: error: spec.analysis.metrics[1].templateVariables lacks route, which the MetricTemplate errors uses; add it"},
		{"stepWeight: 10", "stepWeight: 10\n    comparison: {custom: [{name: declined, badRef: {name: errors}, totalRef: {name: all}}]}",
			"11: error: spec.analysis.comparison.custom[0].templateVariables lacks route, which the MetricTemplate errors uses; add it"},
		{"}}]))", "}}])", "24: error: spec.query is not PromQL: a ( is never closed; add its partner"},
		{inlineQuery, "      query: sum(up{a=\"(\"]) # )\n", "16: error: spec.analysis.metrics[1].query is not PromQL: a ] comes where a } is due; add that"},
		{inlineQuery, "      templateRef: {name: erors}\n", "16: warning: spec.analysis.metrics[1].templateRef.name names no MetricTemplate in these files; did you mean errors?"},
		{inlineQuery, "      templateRef: {name: kept-in-the-cluster}\n", ""},
		{"{app: web}", "{tier: web}", "6: error: spec.targetRef cannot be released: Deployment web has none of app, name in spec.selector.matchLabels; " +
			"add one, or name its label in the controller's -selector-labels"},
		{"---\n", "---\n{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: b}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, service: {port: 80}, skipAnalysis: true}}\n---\n",
			"19: error: spec.targetRef has the same target or Service as the Canary web on line 1; give each its own"},
		{"---\n", "---\n{apiVersion: flagger.app/v1beta1, kind: AlertProvider, metadata: {name: chat}, spec: {type: slack}}\n---\n", "19: error: spec needs exactly one of address and secretRef"},
	} {
		if got, _ := problemsOf(t, strings.Replace(valid, mistake.right, mistake.wrong, 1)); got != mistake.want {
			t.Errorf("with %q:\n got %s\nwant %s", mistake.wrong, got, mistake.want)
		}
	}
}

func TestAnObjectWithManyErrorsGetsABoundedReport(t *testing.T) {
	var fields strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&fields, "  field%d: 1\n", i)
	}
	got, report := problemsOf(t, strings.Replace(valid, "  service:\n", fields.String()+"  service:\n", 1))
	if len(report.Problems) != 101 || !strings.Contains(got, "has more problems") {
		t.Errorf("got %d problems, want 100 and a word on the rest", len(report.Problems))
	}
}

func TestAnObjectTooLargeToValidateQuicklyIsRefused(t *testing.T) {
	got, _ := problemsOf(t, strings.Replace(valid, "port: 80", "hosts: ["+strings.Repeat("1,", 20_000)+"]", 1))
	if got != "5: error: spec has more than 10000 values, which is too many to check; shorten its lists" {
		t.Errorf("got %.300q", got)
	}
}

func TestTheExamplesHaveNoError(t *testing.T) {
	if got, report := problemsOf(t, "", "../../../examples"); report.Count(lint.Error) > 0 || len(report.Canaries) < 4 {
		t.Errorf("of %d Canaries:\n%s", len(report.Canaries), got)
	}
}

func TestAPieceOfAQueryForAnotherNamespacesTemplateIsAnError(t *testing.T) {
	shared := strings.NewReplacer(
		"templateRef: {name: errors}", "templateRef: {name: errors, namespace: monitoring}",
		"metadata: {name: errors}", "metadata: {name: errors, namespace: monitoring}",
	).Replace(valid)
	if got, _ := problemsOf(t, shared); got != "" {
		t.Errorf("a plain value: %s", got)
	}
	got, _ := problemsOf(t, strings.Replace(shared, "route: cart", `route: 'x"} or orders{a="'`, 1))
	if !strings.Contains(got, "error: spec.analysis cannot use the MetricTemplate monitoring/errors: the variable route could change the query") {
		t.Errorf("got %q", got)
	}
}

func TestACanaryWithNothingToJudgeByDrawsAWarning(t *testing.T) {
	unjudged, _, _ := strings.Cut(valid, "    metrics:")
	if got, _ := problemsOf(t, unjudged); !strings.HasPrefix(got, "9: warning: spec.analysis has no metric, comparison or webhook") {
		t.Errorf("got %q", got)
	}
}

func TestAQueryForJSONNeedsAJSONPath(t *testing.T) {
	forJSON := func(query string) string {
		before, rest, _ := strings.Cut(strings.Replace(valid, "type: prometheus", "type: http", 1), "  query: ")
		_, after, _ := strings.Cut(rest, "\n")
		got, _ := problemsOf(t, before+"  query: "+query+"\n"+after)
		return got
	}
	if got := forJSON("/stats?route={{ variables.route }} $.apps.{{ target }}.errors"); got != "" {
		t.Errorf("a good query: %s", got)
	}
	if got := forJSON("/stats"); !strings.Contains(got, "24: error: spec.query cannot be used: the query has no JSONPath") {
		t.Errorf("got %q", got)
	}
}

func TestAHooksCronJobMustBeSuspendedAndLabelled(t *testing.T) {
	hooked := strings.Replace(valid, "stepWeight: 10", "stepWeight: 10\n    webhooks: [{name: a, job: {cronJobRef: {name: smoke}}}]", 1) +
		"---\n{apiVersion: batch/v1, kind: CronJob, metadata: {name: smoke, labels: {serin.dev/hook: 'true'}}, spec: {schedule: '@yearly', suspend: true}}\n"
	const field = "11: error: spec.analysis.webhooks[0].job.cronJobRef.name cannot be run: CronJob smoke "
	for without, want := range map[string]string{
		"":                       "",
		"suspend: true":          field + "is not suspended, so it is more than a template; set its spec.suspend to true",
		"serin.dev/hook: 'true'": field + "lacks the label serin.dev/hook=true, by which its owner lets Canaries run it",
	} {
		if got, _ := problemsOf(t, strings.Replace(hooked, without, "", 1)); got != want {
			t.Errorf("without %q:\n got %s\nwant %s", without, got, want)
		}
	}
}
