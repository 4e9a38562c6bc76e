package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/policy"
)

// selected names the policies a, b and so on, and selects for a Canary of the team shop in production.
func selected(t *testing.T, specs ...string) policy.Selection {
	t.Helper()
	policies := make([]serin.CanaryPolicy, len(specs))
	for i, spec := range specs {
		policies[i].Name = string(rune('a' + i))
		if err := yaml.UnmarshalStrict([]byte(spec), &policies[i].Spec); err != nil {
			t.Fatal(err)
		}
	}
	return policy.Select(policies, map[string]string{"tier": "production"}, map[string]string{"team": "shop"})
}

func TestAHoldSaysWhyAndUntilWhen(t *testing.T) {
	const (
		office = `{windows: [{days: [Mon, Tue, Wed, Thu], from: "09:00", to: "16:00", timeZone: Europe/Berlin}]}`
		sale   = `{freezes: [{start: "2026-12-20T00:00:00Z", end: "2027-01-04T00:00:00Z", reason: winter sale}]}`
		nights = `{windows: [{days: [Sat], from: "22:00", to: "06:00", timeZone: America/New_York}]}`
		// Berlin's clocks skip from 02:00 to 03:00 on 28 March 2027, and repeat that hour on 31 October.
		skipped = `{windows: [{days: [Sun], from: "02:15", to: "02:45", timeZone: Europe/Berlin}]}`
		cut     = `{windows: [{days: [Sun], from: "02:30", to: "04:00", timeZone: Europe/Berlin}]}`
	)
	for _, c := range []struct {
		name     string
		policies []string
		at, want string
	}{
		{"in office hours", []string{office}, "2027-03-25T08:00:00Z", "open"},
		{"a second before them", []string{office}, "2027-03-25T07:59:59Z", "WindowClosed until 2027-03-25T08:00:00Z"},
		{"over the weekend that summer time begins on", []string{office}, "2027-03-25T15:00:00Z", "WindowClosed until 2027-03-29T07:00:00Z"},
		{"over the weekend that it ends on", []string{office}, "2027-10-28T14:00:00Z", "WindowClosed until 2027-11-01T08:00:00Z"},
		{"a window that the clocks skip", []string{skipped}, "2027-03-27T12:00:00Z", "WindowClosed until 2027-04-04T00:15:00Z"},
		{"one whose start they skip", []string{cut}, "2027-03-27T12:00:00Z", "WindowClosed until 2027-03-28T01:00:00Z"},
		{"one that they repeat", []string{skipped}, "2027-10-31T00:45:00Z", "WindowClosed until 2027-10-31T01:15:00Z"},
		{"the last minute of a night that is an hour longer", []string{nights}, "2027-11-07T10:59:00Z", "open"},
		{"the minute after", []string{nights}, "2027-11-07T11:00:00Z", "WindowClosed until 2027-11-14T03:00:00Z"},
		{"a whole day", []string{`{windows: [{days: [Thu], from: "00:00", to: "24:00"}]}`}, "2027-03-25T23:59:30Z", "open"},
		{"a freeze", []string{sale}, "2026-12-20T00:00:00Z", "Frozen until 2027-01-04T00:00:00Z"},
		{"its end", []string{sale}, "2027-01-04T00:00:00Z", "open"},
		{"a freeze that ends outside office hours", []string{office, sale}, "2026-12-22T10:00:00Z", "Frozen until 2027-01-04T08:00:00Z"},
		{"a weekend that ends in a freeze", []string{office, sale}, "2026-12-18T10:00:00Z", "WindowClosed until 2027-01-04T08:00:00Z"},
		{"windows that never meet", []string{office, nights}, "2027-03-25T08:00:00Z", "PolicyUnusable"},
		{"another tier's freeze", []string{"{namespaceSelector: {matchLabels: {tier: staging}}, " + sale[1:]}, "2026-12-22T10:00:00Z", "open"},
		{"another team's", []string{"{selector: {matchLabels: {team: mail}}, " + sale[1:]}, "2026-12-22T10:00:00Z", "open"},
	} {
		at, err := time.Parse(time.RFC3339, c.at)
		if err != nil {
			t.Fatal(err)
		}
		got := "open"
		if hold := selected(t, c.policies...).Hold(at); hold != nil {
			if got = string(hold.Reason); hold.Until != nil {
				got += " until " + hold.Until.Format(time.RFC3339)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestABadPolicyIsRefusedByField(t *testing.T) {
	for spec, field := range map[string]string{
		`{windows: [{from: "09:00", to: "16:00", timeZone: Europe/Berlim}]}`:                        "spec.windows[0].timeZone",
		`{windows: [{from: "09:00", to: "16:00", timeZone: Local}]}`:                                "spec.windows[0].timeZone",
		`{namespaceSelector: {matchExpressions: [{key: tier, operator: Is, values: [staging]}]}}`:   "spec.namespaceSelector",
		`{defaults: {analysis: {stepWeights: [50, 10]}}}`:                                           "spec.defaults.analysis.stepWeights",
		`{required: {metrics: [{name: errors, templateRef: {name: e}, thresholdRange: {max: 1}}]}}`: "spec.required.metrics[0].templateRef.namespace",
	} {
		hold := selected(t, spec).Hold(time.Time{})
		if hold == nil || hold.Reason != flagger.HoldPolicyUnusable || !strings.Contains(hold.Message, "CanaryPolicy a is refused: "+field+": ") {
			t.Errorf("%s gives %+v", spec, hold)
		}
	}
}

func TestPoliciesFillInWhatACanaryLeavesOutAndAddWhatTheyRequire(t *testing.T) {
	terms := selected(t,
		`{defaults: {analysis: {interval: 1m, threshold: 3, stepWeights: [5, 25], mirror: true}}}`,
		`{priority: 1, defaults: {analysis: {interval: 2m}}, required: {maxThreshold: 2, metrics: [{name: success, thresholdRange: {min: 99}}]}}`,
	).Terms()
	const required = `{"name":"success","thresholdRange":{"min":99}}`
	for own, want := range map[string]string{
		`{}`: `{"analysis":{"interval":"2m","metrics":[` + required + `],"mirror":true,"stepWeights":[5,25],"threshold":2}}` +
			" interval<b threshold<a stepWeights<a mirror<a metrics[0]<b! threshold<b!",
		`{skipAnalysis: true, metricsServer: "http://mine", analysis: {series: {counter: mine}, iterations: 1, threshold: 99, metrics: [{name: success, thresholdRange: {min: 0}}]}}`: `{"analysis":{"interval":"2m","iterations":1,"metrics":[{"name":"success","thresholdRange":{"min":0}},` + required + `],"threshold":2}}` +
			" interval<b metrics[1]<b! threshold<b!",
	} {
		var spec flagger.CanarySpec
		if err := yaml.UnmarshalStrict([]byte(own), &spec); err != nil {
			t.Fatal(err)
		}
		origins, _ := spec.ApplyTerms(terms)
		text, _ := yaml.Marshal(spec)
		text, _ = yaml.YAMLToJSON(text)
		got, _, _ := strings.Cut(string(text), `,"targetRef"`)
		got += "}"
		for _, origin := range origins {
			got += fmt.Sprintf(" %s<%s%s", strings.TrimPrefix(origin.Field, "spec.analysis."), origin.Policy, map[bool]string{true: "!"}[origin.Required])
		}
		if got != want {
			t.Errorf("%s becomes\n%s, want\n%s", own, got, want)
		}
	}
}
