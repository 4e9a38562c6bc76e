package analysis_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
)

func TestADatadogSeriesThatHasJustTurnedBadFailsTheCheck(t *testing.T) {
	judge := judgeOf(t, "datadog", "sum:errors{app:{{ target }}}", func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(r.FormValue("from"))
		// Nine good minutes, a bad one, and one that has only just begun.
		var points []string
		for minute, errors := range []int{0, 0, 0, 0, 0, 0, 0, 0, 0, 50, 0} {
			points = append(points, fmt.Sprintf("[%d000,%d]", from+60*minute, errors))
		}
		_, _ = fmt.Fprintf(w, `{"status":"ok","series":[{"interval":60,"pointlist":[%s]}]}`, strings.Join(points, ","))
	})

	got := judge.Measure(t.Context(), canaryWith(fewErrors), noon)[0]
	if got.Outcome != flagger.CheckFailed || !strings.HasPrefix(got.Message, "is 50, above the maximum of 1") {
		t.Errorf("got %s: %s", got.Outcome, got.Message)
	}
}

func TestATemplateThatNeedsASecretMustNameOne(t *testing.T) {
	for secret, want := range map[string]string{"keys": "<nil>", "": "dynatrace needs a secretRef to a Secret with dynatrace_token"} {
		reviewed := template(unusedAddress, "errors", secret)
		reviewed.Spec.Provider.Type = "dynatrace"
		if got := fmt.Sprint(analysis.ReviewTemplate(reviewed)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAValueInAURLStaysOneValue(t *testing.T) {
	const query = `/apps/{{ variables.page }}/stats?app={{ target }}&page={{ variables.page }} $.apps[?(@.name=="{{ target }}")].errors`
	judge := judgeOf(t, "http", query, func(w http.ResponseWriter, r *http.Request) {
		const page = "a%2Fb%20c%3Fapp%3Dbank%26x%23"
		if got := r.URL.EscapedPath(); got != "/apps/"+page+"/stats" {
			t.Errorf("the path is %s", got)
		}
		if got := fmt.Sprint(r.URL.Query()); got != "map[app:[web] page:[a/b c?app=bank&x#]]" {
			t.Errorf("the parameters are %s", got)
		}
		_, _ = fmt.Fprint(w, `{"apps":[{"name":"web-primary","errors":0},{"name":"web","errors":50}]}`)
	})
	check := fewErrors
	check.TemplateVariables = map[string]string{"page": "a/b c?app=bank&x#"}

	if got := judge.Measure(t.Context(), canaryWith(check), noon)[0]; !strings.HasPrefix(got.Message, "is 50, above the maximum of 1") {
		t.Errorf("got %s: %s", got.Outcome, got.Message)
	}
}

func TestAnotherNamespacesJSONIsReadOnlyWhereItsTemplateSays(t *testing.T) {
	shared := template(unusedAddress, "/stats $.apps.{{ variables.app }}.errors", "")
	shared.Spec.Provider.Type = "http"
	for app, want := range map[string]string{"web": "<nil>", "web.private": "could change the query", "": "could change the query"} {
		canary := canaryWith(flagger.Metric{Name: "errors", TemplateRef: ref("ops", "errors"), TemplateVariables: map[string]string{"app": app}})
		if got := fmt.Sprint(analysis.ReviewUse(canary, analysis.Templates(canary)[0], shared)); !strings.Contains(got, want) {
			t.Errorf("with %q: got %s, want %s", app, got, want)
		}
	}
}
