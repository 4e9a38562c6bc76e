package analysis_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
)

var noon = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

func between(minimum, maximum *float64) *flagger.ThresholdRange {
	return &flagger.ThresholdRange{Min: minimum, Max: maximum}
}

func wantMeasurements(t *testing.T, got []flagger.Measurement, want ...string) {
	t.Helper()
	var lines []string
	for _, m := range got {
		verdict := string(m.Outcome)
		if m.Reason != "" {
			verdict += "/" + m.Reason
		}
		lines = append(lines, verdict+": "+m.Name+" "+m.Message)
	}
	if diff := cmp.Diff(want, lines); diff != "" {
		t.Errorf("measurements (-want +got):\n%s", diff)
	}
	if _, err := json.Marshal(got); err != nil {
		t.Errorf("status could not hold them: %v", err)
	}
}

func TestAValueIsJudgedByItsBounds(t *testing.T) {
	success := flagger.Metric{Name: flagger.MetricSuccessRate, Threshold: 99}
	duration := flagger.Metric{Name: flagger.MetricDuration, Threshold: 500.5}
	ranged := flagger.Metric{Name: "queue", Query: "q", Threshold: 1, ThresholdRange: between(new(2.0), new(5.0))}
	for _, test := range []struct {
		check       flagger.Metric
		value, want string
	}{
		{success, "99.9", "Pass: request-success-rate is 99.9%, meeting the minimum of 99%"},
		{success, "99", "Pass: request-success-rate is 99%, meeting the minimum of 99%"},
		{success, "98.99999999999999", "Pass: request-success-rate is 99%, meeting the minimum of 99%"},
		{success, "98.999", "Fail/BelowMinimum: request-success-rate is 98.999%, below the minimum of 99%"},
		{success, "82.4012", "Fail/BelowMinimum: request-success-rate is 82.4%, below the minimum of 99%"},
		{success, "NaN", "NoData/NoTraffic: request-success-rate has no data: there were no requests in the last 1m"},
		{duration, "500.9", "Pass: request-duration is 500ms, within the maximum of 500ms"},
		{duration, "501", "Fail/AboveMaximum: request-duration is 501ms, above the maximum of 500ms"},
		{duration, "1e308", "Fail/AboveMaximum: request-duration is 1e+308ms, above the maximum of 500ms"},
		{ranged, "2", "Pass: queue is 2, within the range of 2 to 5"},
		{ranged, "5", "Pass: queue is 5, within the range of 2 to 5"},
		{ranged, "0.00123456", "Fail/BelowMinimum: queue is 0.00123, below the minimum of 2"},
		{ranged, "5.5", "Fail/AboveMaximum: queue is 5.5, above the maximum of 5"},
		{flagger.Metric{Name: "errors", Query: "q"}, "0.1", "Fail/AboveMaximum: errors is 0.1, above the maximum of 0"},
		{flagger.Metric{Name: "errors", Query: "q"}, "-Inf", "NoData/InfiniteValue: errors has no data: the query returned -Inf, as a division by 0 does"},
		{flagger.Metric{Name: "load", Query: "q", ThresholdRange: between(nil, nil)}, "3", "Pass: load is 3, and has no bounds"},
		{
			flagger.Metric{Name: flagger.MetricSuccessRate, MinSamples: 101}, "100",
			"NoData/TooFewSamples: request-success-rate has no data: only 100 of the 101 requests that minSamples asks for came in the last 1m",
		},
		{flagger.Metric{Name: flagger.MetricSuccessRate, MinSamples: 100}, "100", "Pass: request-success-rate is 100%, meeting the minimum of 0%"},
	} {
		judge := analysis.NewJudge(&objects{}, analysis.Options{MetricsServer: prometheusAnswering(t, always(test.value))})
		wantMeasurements(t, judge.Measure(t.Context(), canaryWith(test.check), noon), test.want)
	}
}

func TestAMeasurementCarriesItsValueBoundsUnitAndTime(t *testing.T) {
	canary := canaryWith(flagger.Metric{Name: flagger.MetricDuration, ThresholdRange: between(new(1.0), new(500.0))})
	canary.Spec.MetricsServer = prometheusAnswering(t, always("120.7"))
	judge := analysis.NewJudge(&objects{}, analysis.Options{MetricsServer: unusedAddress})

	want := []flagger.Measurement{{
		Name: flagger.MetricDuration, Outcome: flagger.CheckPassed,
		Value: new(120.0), Min: new(1.0), Max: new(500.0), Unit: "ms",
		Message: "is 120ms, within the range of 1ms to 500ms", Time: metav1.NewTime(noon),
	}}
	if diff := cmp.Diff(want, judge.Measure(t.Context(), canary, noon.Add(900*time.Millisecond))); diff != "" {
		t.Error(diff)
	}
}

func TestEveryCheckIsMeasuredWhateverBecomesOfTheOthers(t *testing.T) {
	address := prometheusAnswering(t, theQueryItself)
	abacus := template(address, "1", "")
	abacus.Spec.Provider.Type = "abacus"
	judge := analysis.NewJudge(&objects{
		templates: map[string]*flagger.MetricTemplate{
			"shop/seven": template(address, "7", ""), "shop/abacus": abacus, "shop/nil": nil,
			"shop/locked": template(address, "1", "gone"), "shop/blank": template(address, "1", "blank"),
		},
		secrets: map[string]map[string][]byte{"shop/blank": nil},
	}, analysis.Options{MetricsServer: address})

	wantMeasurements(t, judge.Measure(t.Context(), canaryWith(
		flagger.Metric{Name: "a", TemplateRef: ref("", "gone")},
		flagger.Metric{Name: "b", TemplateRef: ref("", "locked")},
		flagger.Metric{Name: "c", TemplateRef: ref("", "blank")},
		flagger.Metric{Name: "d", TemplateRef: ref("", "abacus")},
		flagger.Metric{Name: "e", TemplateRef: ref("", "nil")},
		flagger.Metric{Name: "f", Query: "{{ nope }}"},
		flagger.Metric{Name: "g"},
		flagger.Metric{Name: "h", Query: "1", TemplateRef: ref("", "seven"), Threshold: 7},
		flagger.Metric{Name: flagger.MetricSuccessRate, Query: "0.995", Threshold: 0.99},
		flagger.Metric{Name: flagger.MetricDuration, Query: "0.7", Threshold: 0.5},
	), noon),
		"Error/TemplateNotFound: a could not be measured: MetricTemplate shop/gone does not exist",
		"Error/SecretNotFound: b could not be measured: Secret shop/gone does not exist",
		"Error/InvalidSecret: c could not be measured: the Secret needs the key token, or both username and password",
		`Error/UnsupportedProvider: d could not be measured: provider type "abacus" is not supported; use cloudwatch, datadog, dynatrace, externalmetrics, graphite, http, influxdb, keptn, newrelic, prometheus, splunk, stackdriver`,
		"Error/InternalError: e could not be measured: Serin met an internal error; see the controller's log",
		`Error/InvalidQuery: f could not be measured: the query template is broken: line 1: function "nope" not defined`,
		"Error/UnknownMetric: g could not be measured: no built-in metric has this name; use request-success-rate or request-duration, or add a query or a templateRef",
		"Pass: h is 7, within the maximum of 7",
		"Pass: request-success-rate is 0.995, meeting the minimum of 0.99",
		"Fail/AboveMaximum: request-duration is 0.7, above the maximum of 0.5",
	)
}

func TestATemplateThatCannotBeReadIsNotCalledMissing(t *testing.T) {
	judge := analysis.NewJudge(&objects{failure: errors.New("forbidden")}, analysis.Options{})
	wantMeasurements(t, judge.Measure(t.Context(), canaryWith(flagger.Metric{Name: "a", TemplateRef: ref("", "t")}), noon),
		"Error/UnreadableRef: a could not be measured: MetricTemplate shop/t cannot be read: forbidden")
}

func TestASharedTemplateGetsTheCanarysValuesAndItsOwnSecret(t *testing.T) {
	requests := make(chan string, 1)
	address := prometheusAnswering(t, func(r *http.Request) string {
		requests <- r.Header.Get("Authorization") + ": " + r.FormValue("query")
		return "0"
	})
	const query = "{{ name }} {{ namespace }} {{ target }} {{ service }} {{ ingress }} {{ route }} {{ interval }} {{ variables.code }}"
	judge := analysis.NewJudge(&objects{
		templates: map[string]*flagger.MetricTemplate{"ops/all": template(address, query, "login")},
		secrets:   map[string]map[string][]byte{"ops/login": {"token": []byte("ops")}, "shop/login": {"token": []byte("shop")}},
	}, analysis.Options{})
	canary := canaryWith(flagger.Metric{Name: "a", TemplateRef: ref("ops", "all"), TemplateVariables: map[string]string{"code": "500"}})
	wantSent := func(want string) {
		t.Helper()
		if m := judge.Measure(t.Context(), canary, noon)[0]; m.Outcome != flagger.CheckPassed {
			t.Fatal(m.Message)
		}
		if got := <-requests; got != want {
			t.Errorf("sent %q, want %q", got, want)
		}
	}

	wantSent("Bearer ops: front shop web web web web 1m 500")

	canary.Spec.Service.Name = "www"
	canary.Spec.IngressRef, canary.Spec.RouteRef = &flagger.ObjectRef{Name: "door"}, &flagger.ObjectRef{Name: "path"}
	canary.Spec.Analysis.Metrics[0].Interval = "1.5m"
	wantSent("Bearer ops: front shop web www door path 1m30s 500")
}

func TestAForbiddenNamespaceIsNeverReadEvenWithoutAReview(t *testing.T) {
	address := prometheusAnswering(t, always("0"))
	sources := &objects{
		templates: map[string]*flagger.MetricTemplate{"bank/t": template(address, "q", "login"), "shop/t": template(address, "q", "")},
		secrets:   map[string]map[string][]byte{"bank/login": {"token": []byte("x")}},
	}
	judge := analysis.NewJudge(sources, analysis.Options{NoCrossNamespaceRefs: true})

	wantMeasurements(t, judge.Measure(t.Context(), canaryWith(
		flagger.Metric{Name: "theirs", TemplateRef: ref("bank", "t")},
		flagger.Metric{Name: "ours", TemplateRef: ref("shop", "t")},
	), noon),
		"Error/CrossNamespaceRef: theirs could not be measured: MetricTemplate bank/t is in another namespace, which -no-cross-namespace-refs forbids",
		"Pass: ours is 0, within the maximum of 0",
	)
	if !slices.Equal(sources.read, []string{"shop/t"}) {
		t.Errorf("read %v", sources.read)
	}
}

func TestChecksRunEightAtATimeAndKeepTheirOrder(t *testing.T) {
	var arrived atomic.Int32
	open, cancel := context.WithTimeout(t.Context(), 4*time.Second)
	defer cancel()
	address := prometheusAnswering(t, func(r *http.Request) string {
		if arrived.Add(1) == 8 {
			time.Sleep(100 * time.Millisecond)
			if n := arrived.Load(); n != 8 {
				t.Errorf("%d queries are under way", n)
			}
			cancel()
		}
		<-open.Done()
		return theQueryItself(r)
	})
	var checks []flagger.Metric
	for i := range 30 {
		checks = append(checks, flagger.Metric{Name: "same", Query: strconv.Itoa(i)})
	}

	got := analysis.NewJudge(&objects{}, analysis.Options{MetricsServer: address}).Measure(t.Context(), canaryWith(checks...), noon)
	if !errors.Is(open.Err(), context.Canceled) {
		t.Error("eight queries were never under way together")
	}
	for i := range checks {
		if analysis.FormatMeasured(got[i]) != checks[i].Query {
			t.Errorf("check %d %s", i, got[i].Message)
		}
	}
}

func TestValuesAreWrittenForPeople(t *testing.T) {
	for want, value := range map[string]float64{
		"99.95%": 99.9512, "100%": 100, "0%": 0, "-3.5%": -3.5, "1234567%": 1234567, "0.0457%": 0.045678, "1.23e-09%": 1.234e-9,
	} {
		if got := analysis.FormatValue(value, "%"); got != want {
			t.Errorf("%v is written %s, want %s", value, got, want)
		}
	}
}

func TestBuiltInChecksReadTheSeriesOfTheMeshBeneath(t *testing.T) {
	for _, test := range []struct{ provider, mesh, want string }{
		{"nginx", "istio", `ingress="public",canary=~"shop-web-canary-.+"`},
		{"nginx", "linkerd", `response_total{namespace="shop",deployment="web"`},
		{"smi:v1alpha2", "smi:v1alpha2:linkerd", "response_total{"},
		{"gatewayapi:v1", "gatewayapi:v1:linkerd", `response_total{namespace="shop",deployment="web"`},
		{"gatewayapi:v1", "linkerd", `route_name!~"probe"`},
		{"smi:v1alpha2", "istio", "istio_requests_total{"},
	} {
		address := prometheusAnswering(t, func(r *http.Request) string {
			if query := theQueryItself(r); !strings.Contains(query, test.want) {
				t.Errorf("%s on %s asks %s", test.provider, test.mesh, query)
			}
			return "100"
		})
		canary := canaryWith(flagger.Metric{Name: flagger.MetricSuccessRate, Threshold: 99})
		canary.Spec.Provider, canary.Spec.IngressRef = test.provider, &flagger.ObjectRef{Name: "public"}
		judge := analysis.NewJudge(&objects{}, analysis.Options{MetricsServer: address, MeshProvider: test.mesh})
		if got := judge.Measure(t.Context(), canary, noon)[0]; got.Outcome != flagger.CheckPassed {
			t.Errorf("%s on %s: %s", test.provider, test.mesh, got.Message)
		}
	}
}
