package telemetry_test

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/telemetry"
	"serin.dev/serin/internal/release"
)

func scrape(t *testing.T, registry *prometheus.Registry) string {
	t.Helper()
	families, err := registry.Gather()
	var page strings.Builder
	for i := 0; err == nil && i < len(families); i++ {
		_, err = expfmt.MetricFamilyToText(&page, families[i])
	}
	if err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestFlaggersDashboardsFindTheirSeriesUntilTheCanaryGoes(t *testing.T) {
	registry, name := prometheus.NewRegistry(), types.NamespacedName{Namespace: "shop", Name: "front"}
	metrics := telemetry.New(registry, "1.0.0", "istio")
	canary := &flagger.Canary{
		ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name},
		Spec:       flagger.CanarySpec{TargetRef: flagger.ObjectRef{Name: "web"}},
		Status: flagger.CanaryStatus{
			Phase: flagger.PhaseProgressing, Route: &flagger.RouteStatus{Traffic: flagger.Traffic{Weight: 20}},
			Measurements: []flagger.Measurement{{Name: "request-duration", Value: new(250.0), Unit: "ms"}},
		},
	}
	metrics.Observe(canary)
	metrics.Waiting(canary, release.WaitingBlocked)
	metrics.Waiting(canary, release.WaitingChecks)
	metrics.RoundTook(name, time.Second)
	metrics.ReleaseEnded(canary, flagger.ReleaseRecord{Outcome: flagger.OutcomeRolledBack})
	metrics.ReleaseEnded(canary, flagger.ReleaseRecord{Outcome: flagger.OutcomeCancelled})

	page := scrape(t, registry)
	for _, series := range []string{
		`serin_controller_active 0`,
		`serin_release_waiting{canary="front",namespace="shop",reason="Checks",step="0"} 1`,
		`flagger_canary_total{namespace="shop"} 1`,
		`flagger_canary_status{name="web",namespace="shop"} 0`,
		`flagger_canary_weight{namespace="shop",workload="web"} 20`,
		`flagger_canary_weight{namespace="shop",workload="web-primary"} 80`,
		`flagger_canary_metric_analysis{metric="request-duration",name="web",namespace="shop"} 0.25`,
		`flagger_canary_duration_seconds_count{name="web",namespace="shop"} 1`,
		`flagger_canary_failures_total{analysis_status="completed",deployment_strategy="canary",name="web",namespace="shop"} 1`,
	} {
		if !strings.Contains(page, series+"\n") {
			t.Errorf("missing: %s", series)
		}
	}

	metrics.Forget(name)
	metrics.RoundTook(name, time.Second)
	if page := scrape(t, registry); strings.Contains(page, "shop") {
		t.Errorf("series are left behind:\n%s", page)
	}
}
