package analysis_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/analysis/metric"
)

// releasedAgo is a Canary in the first step of a release that has been judged for so long.
func releasedAgo(age time.Duration, metrics ...flagger.Metric) *flagger.Canary {
	canary := canaryWith(metrics...)
	canary.Spec.Analysis.StepWeight, canary.Spec.Analysis.MaxWeight = 10, 50
	canary.Status.Release = &flagger.Release{Step: 1, JudgedSince: &metav1.MicroTime{Time: time.Now().Add(-age)}}
	return canary
}

var fewErrors = flagger.Metric{Name: "errors", TemplateRef: ref("", "errors"), Threshold: 1}

// judgeOf has the template shop/errors, whose provider is a handler. That is the cluster too.
func judgeOf(t *testing.T, provider, query string, handler http.HandlerFunc) *analysis.Judge {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	errors := template(server.URL, query, "keys")
	errors.Spec.Provider.Type, errors.Spec.Provider.Region = provider, "eu-west-1"
	keys := map[string][]byte{}
	for key := range strings.FieldsSeq(`datadog_api_key datadog_application_key dynatrace_token sf_token_key aws_access_key_id
		aws_secret_access_key newrelic_account_id newrelic_query_key username password token org`) {
		keys[key] = []byte("42")
	}
	return analysis.NewJudge(&objects{
		templates: map[string]*flagger.MetricTemplate{"shop/errors": errors},
		secrets:   map[string]map[string][]byte{"shop/keys": keys},
	}, clusterAt(server))
}

func clusterAt(server *httptest.Server) analysis.Options {
	cluster := metric.Cluster{URL: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, Transport: server.Client().Transport}
	return analysis.Options{Providers: metric.Options{Identity: metric.Identity{Cluster: cluster}}}
}

func replying(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

// verdictOf is the first check's outcome and reason, as in "NoData/NoSeries".
func verdictOf(t *testing.T, judge *analysis.Judge, canary *flagger.Canary) string {
	t.Helper()
	got := judge.Measure(t.Context(), canary, time.Now())[0]
	t.Log(got.Message)
	return strings.TrimSuffix(string(got.Outcome)+"/"+got.Reason, "/")
}

func datadogPoint(at time.Time, value int) string {
	return fmt.Sprintf(`{"status":"ok","series":[{"interval":60,"pointlist":[[%d,%d]]}]}`, at.UnixMilli(), value)
}

func TestAPointFromBeforeTheReleaseIsNoData(t *testing.T) {
	at := time.Now().Add(-8 * time.Minute)
	stamp := at.UTC().Format(time.RFC3339)
	for provider, test := range map[string]struct{ query, reply string }{
		"datadog":         {"errors", datadogPoint(at, 0)},
		"cloudwatch":      {`[{"Id":"e"}]`, fmt.Sprintf(`{"MetricDataResults":[{"Timestamps":[%d],"Values":[0]}]}`, at.Unix())},
		"graphite":        {"target=errors", fmt.Sprintf(`[{"datapoints":[[0,%d]]}]`, at.Unix())},
		"influxdb":        {"from()", "#datatype,string,long,dateTime:RFC3339,double\r\n,result,table,_time,_value\r\n,_result,0," + stamp + ",0\r\n"},
		"splunk":          {"data()", fmt.Sprintf("event: data\ndata: {\"data\":[{\"tsId\":\"A\",\"value\":0}],\"logicalTimestampMs\":%d}\n\nevent: control-message\ndata: {\"event\":\"END_OF_CHANNEL\"}\n\n", at.UnixMilli())},
		"dynatrace":       {"errors", `{"result":[{"data":[{"values":[0,null,null,null,null,null,null,null]}]}]}`},
		"keptn":           {"keptnmetric/shop/errors", `{"status":{"value":"0","lastUpdated":"` + stamp + `"}}`},
		"externalmetrics": {"shop/errors", `{"kind":"ExternalMetricValueList","items":[{"value":"0","timestamp":"` + stamp + `"}]}`},
	} {
		t.Run(provider, func(t *testing.T) {
			judge := judgeOf(t, provider, test.query, replying(test.reply))
			for age, want := range map[time.Duration]string{time.Minute: "NoData/NoFreshData", 6 * time.Minute: "NoData/NoFreshData", 12 * time.Minute: "Pass"} {
				if got := verdictOf(t, judge, releasedAgo(age, fewErrors)); got != want {
					t.Errorf("a point of 8 minutes in a release of %v gives %s, want %s", age, got, want)
				}
			}
		})
	}
}

func TestTheFailuresOfTheRevisionBeforeDoNotCount(t *testing.T) {
	judge := judgeOf(t, "datadog", "errors", replying(datadogPoint(time.Now().Add(-2*time.Minute), 50)))
	if got := verdictOf(t, judge, releasedAgo(time.Minute, fewErrors)); got != "NoData/NoFreshData" {
		t.Errorf("got %s", got)
	}
}

func TestACanaryThatFallsSilentDoesNotPassEveryStepOnItsLastPoint(t *testing.T) {
	judge := judgeOf(t, "datadog", "errors", replying(datadogPoint(time.Now().Add(-270*time.Second), 0)))
	canary := releasedAgo(5*time.Minute, fewErrors)
	for step, want := range map[int32]string{1: "Pass", 2: "NoData/NoFreshData"} {
		canary.Status.Release.Step = step
		if got := verdictOf(t, judge, canary); got != want {
			t.Errorf("step %d gives %s, want %s", step, got, want)
		}
	}
}

func TestAnEmptyReplyIsWaitedOutOnlyWhileTheReleaseIsYoung(t *testing.T) {
	const noSeries = `{"status":"success","data":{"resultType":"vector","result":[]}}`
	for _, test := range []struct {
		provider, reply string
		window          flagger.Duration
		age             time.Duration
		want            string
	}{
		{"datadog", `{"status":"ok","series":[]}`, "1m", 3 * time.Minute, "NoData/NoFreshData"},
		{"datadog", `{"status":"ok","series":[]}`, "1m", 6 * time.Minute, "NoData/NoSeries"},
		{"datadog", `{"status":"error"}`, "1m", time.Minute, "Error/QueryRejected"},
		{"prometheus", noSeries, "1m", 10 * time.Second, "NoData/NoFreshData"},
		{"prometheus", noSeries, "1m", 2 * time.Minute, "NoData/NoSeries"},
		{"prometheus", noSeries, "1h", 6 * time.Minute, "NoData/NoSeries"},
	} {
		check := fewErrors
		check.Interval = test.window
		if got := verdictOf(t, judgeOf(t, test.provider, "errors", replying(test.reply)), releasedAgo(test.age, check)); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestAWindowDoesNotReachBackBeforeTheRelease(t *testing.T) {
	for provider, test := range map[string]struct{ query, want string }{
		"prometheus": {"rate(errors[{{ interval }}])", "rate(errors[2m"},
		"influxdb":   {"range(start: -{{ interval }})", "range(start: -2m"},
		"newrelic":   {"SELECT 1", "SINCE 12"},
		"http":       {"?window={{ interval }} $.errors", "window=2m"},
		"keptn":      {"analysis/shop/slo/10m", `"recent":"2m`},
	} {
		asked := make(chan string, 8)
		judge := judgeOf(t, provider, test.query, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			params, _ := url.QueryUnescape(r.URL.RawQuery)
			if !strings.Contains(params, "time()") {
				asked <- params + string(body)
			}
			w.WriteHeader(http.StatusBadRequest)
		})
		check := fewErrors
		check.Interval = "10m"
		verdictOf(t, judge, releasedAgo(2*time.Minute, check))
		if len(asked) == 0 {
			t.Fatalf("%s was not asked", provider)
		}
		if got := <-asked; !strings.Contains(got, test.want) {
			t.Errorf("%s was asked %s, want %s", provider, got, test.want)
		}
	}
}

func TestAServerThatAnswersForAWhileAgoIsNotAskedAboutTheRevisionBefore(t *testing.T) {
	// Its clock is far from ours. The query's value is its window in seconds.
	judge := judgeOf(t, "prometheus", "{{ interval }}", func(w http.ResponseWriter, r *http.Request) {
		value := 1000 - 29.4
		if window, err := time.ParseDuration(r.FormValue("query")); err == nil {
			value = window.Seconds()
		}
		_, _ = fmt.Fprintf(w, `{"status":"success","data":{"resultType":"vector","result":[{"value":[1000,"%v"]}]}}`, value)
	})
	for age, want := range map[time.Duration]string{
		time.Minute: "the server answers for 30s ago", 70 * time.Second: "is 10,", 2 * time.Minute: "is 60,", 3 * time.Minute: "is 60,",
	} {
		canary := releasedAgo(0, fewErrors)
		if got := judge.Measure(t.Context(), canary, canary.Status.Release.JudgedSince.Add(age))[0]; !strings.Contains(got.Message, want) {
			t.Errorf("after %v: got %q, want %q", age, got.Message, want)
		}
	}
}

func TestAWindowTooShortForARateIsNoPass(t *testing.T) {
	check := flagger.Metric{Name: "errors", Query: "rate(errors[{{ interval }}]) or vector(0)", Interval: "10m", Threshold: 1}
	judge := analysis.NewJudge(nil, analysis.Options{MetricsServer: prometheusAnswering(t, func(r *http.Request) string {
		if strings.Contains(r.FormValue("query"), "[10m]") {
			return "50"
		}
		return "0"
	})})
	// Later on the short window is long enough, and the errors before it are another revision's.
	for age, want := range map[time.Duration]string{10 * time.Second: "NoData/NoFreshData", 6 * time.Minute: "Pass", 11 * time.Minute: "Fail/AboveMaximum"} {
		if got := verdictOf(t, judge, releasedAgo(age, check)); got != want {
			t.Errorf("after %v: got %s, want %s", age, got, want)
		}
	}
}

func TestDynatracesNewestMinuteIsNotDilutedByTheOnesBefore(t *testing.T) {
	judge := judgeOf(t, "dynatrace", "errors", func(w http.ResponseWriter, r *http.Request) {
		values := map[string]string{"Inf": "0.9", "1m": "0,0,0,0,0,0,0,0,9,null"}[r.FormValue("resolution")]
		_, _ = fmt.Fprintf(w, `{"result":[{"data":[{"values":[%s]}]}]}`, values)
	})
	if got := verdictOf(t, judge, releasedAgo(time.Hour, fewErrors)); got != "Fail/AboveMaximum" {
		t.Errorf("got %s", got)
	}
}

func TestGraphiteGetsTheIntervalInItsOwnUnits(t *testing.T) {
	for interval, want := range map[flagger.Duration]string{"5min": "5min", "5m": "5min", "": "1min", "90s": "90s"} {
		judge := judgeOf(t, "graphite", "target=errors&from=-{{ interval }}", func(w http.ResponseWriter, r *http.Request) {
			if got := r.FormValue("from"); got != "-"+want {
				t.Errorf("%q was sent as %s, want %s", interval, got, want)
			}
			_, _ = fmt.Fprintf(w, `[{"datapoints":[[0,%d]]}]`, time.Now().Unix())
		})
		check := fewErrors
		check.Interval = interval
		if got := verdictOf(t, judge, releasedAgo(time.Minute, check)); got != "Pass" {
			t.Errorf("%q gives %s", interval, got)
		}
	}
}
