// Package telemetry sends Kubernetes events, and exports the flagger_* metrics, which existing dashboards
// and alerts read, and those for the chart's alert rules.
package telemetry

import (
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// Metrics holds the series of all Canaries. As in Flagger, "name" is the target's name.
type Metrics struct {
	total, status, weight, measured *prometheus.GaugeVec
	successes, failures             *prometheus.CounterVec
	rounds                          *prometheus.HistogramVec
	waiting                         *prometheus.GaugeVec
	active                          prometheus.Gauge

	mu sync.Mutex
	// exported says what to remove when a Canary or one of its checks goes.
	exported map[types.NamespacedName]exported
	counts   map[string]int
	// waits has the labels of each Canary's series in waiting.
	waits map[types.NamespacedName][]string
}

type exported struct {
	target string
	// canary and primary are the workloads that have a weight.
	canary, primary string
	checks          []string
}

// New registers the metrics.
func New(registry prometheus.Registerer, version, defaultProvider string) *Metrics {
	factory := promauto.With(registry)
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return factory.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	counter := func(name, help string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help},
			[]string{"name", "namespace", "deployment_strategy", "analysis_status"})
	}

	gauge("flagger_info", "The controller's version and default provider.", "version", "mesh_provider").
		WithLabelValues(version, defaultProvider).Set(1)
	return &Metrics{
		total:     gauge("flagger_canary_total", "Canaries in a namespace.", "namespace"),
		status:    gauge("flagger_canary_status", "0 while progressing, 2 when failed, else 1.", "name", "namespace"),
		weight:    gauge("flagger_canary_weight", "The percentage of traffic that a workload gets.", "workload", "namespace"),
		measured:  gauge("flagger_canary_metric_analysis", "The latest value of a check.", "name", "namespace", "metric"),
		successes: counter("flagger_canary_successes_total", "Releases that were promoted."),
		failures:  counter("flagger_canary_failures_total", "Releases that were rolled back."),
		rounds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "flagger_canary_duration_seconds", Help: "How long a round of checks took.",
		}, []string{"name", "namespace"}),
		waiting:  gauge("serin_release_waiting", "1 for what a release is waiting for.", "canary", "namespace", "step", "reason"),
		active:   gauge("serin_controller_active", "1 while this replica works on Canaries, and 0 while it starts or stands by.").WithLabelValues(),
		waits:    map[types.NamespacedName][]string{},
		exported: map[types.NamespacedName]exported{},
		counts:   map[string]int{},
	}
}

// Observe makes the gauges say what a Canary's status says.
func (m *Metrics) Observe(canary *flagger.Canary) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := types.NamespacedName{Namespace: canary.Namespace, Name: canary.Name}
	target, namespace, status := canary.Spec.TargetRef.Name, canary.Namespace, &canary.Status

	before, known := m.exported[key]
	if !known {
		m.count(namespace, 1)
	}
	now := exported{canary: before.canary, primary: before.primary}
	if status.Route != nil && status.Phase != flagger.PhaseInitializing {
		now.target, now.canary, now.primary = target, canary.Spec.CanaryName(), canary.Spec.PrimaryName()
		if before.canary != now.canary {
			m.forgetWeights(before, namespace) // the mode has changed
		}
		m.status.WithLabelValues(target, namespace).Set(statusValue(status.Phase))
		m.weight.WithLabelValues(now.canary, namespace).Set(float64(status.Route.Weight))
		m.weight.WithLabelValues(now.primary, namespace).Set(float64(100 - status.Route.Weight))
	}

	for _, measurement := range status.Measurements {
		if measurement.Value == nil {
			continue
		}
		value := *measurement.Value
		if measurement.Unit == "ms" {
			value /= 1000
		}
		m.measured.WithLabelValues(target, namespace, measurement.Name).Set(value)
		now.checks = append(now.checks, measurement.Name)
	}
	for _, check := range before.checks {
		if !slices.Contains(now.checks, check) {
			m.measured.DeleteLabelValues(before.target, namespace, check)
		}
	}
	m.exported[key] = now
}

func statusValue(phase flagger.Phase) float64 {
	switch phase {
	case flagger.PhaseProgressing:
		return 0
	case flagger.PhaseFailed:
		return 2
	default:
		return 1
	}
}

// ReleaseEnded counts a promotion or a rollback. A cancelled or superseded release is neither.
func (m *Metrics) ReleaseEnded(canary *flagger.Canary, record flagger.ReleaseRecord) {
	analysis := "completed"
	if record.Reason == release.ReasonAnalysisSkipped {
		analysis = "skipped"
	}
	labels := []string{canary.Spec.TargetRef.Name, canary.Namespace, string(release.StrategyOf(&canary.Spec)), analysis}
	switch record.Outcome {
	case flagger.OutcomePromoted:
		m.successes.WithLabelValues(labels...).Inc()
	case flagger.OutcomeRolledBack:
		m.failures.WithLabelValues(labels...).Inc()
	default:
	}
}

// RoundTook records the length of a round of checks, unless its Canary has gone meanwhile.
func (m *Metrics) RoundTook(canary types.NamespacedName, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if target := m.exported[canary].target; target != "" {
		m.rounds.WithLabelValues(target, canary.Namespace).Observe(took.Seconds())
	}
}

// Forget removes every series of a Canary.
func (m *Metrics) Forget(canary types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.setWaiting(canary, nil)
	was, known := m.exported[canary]
	if !known {
		return
	}
	delete(m.exported, canary)
	m.count(canary.Namespace, -1)

	series := prometheus.Labels{"name": was.target, "namespace": canary.Namespace}
	for _, vector := range []*prometheus.MetricVec{
		m.status.MetricVec, m.measured.MetricVec, m.successes.MetricVec, m.failures.MetricVec, m.rounds.MetricVec,
	} {
		vector.DeletePartialMatch(series)
	}
	m.forgetWeights(was, canary.Namespace)
}

func (m *Metrics) forgetWeights(was exported, namespace string) {
	m.weight.DeleteLabelValues(was.canary, namespace)
	m.weight.DeleteLabelValues(was.primary, namespace)
}

func (m *Metrics) count(namespace string, change int) {
	m.counts[namespace] += change
	m.total.WithLabelValues(namespace).Set(float64(m.counts[namespace]))
	if m.counts[namespace] == 0 {
		delete(m.counts, namespace)
		m.total.DeleteLabelValues(namespace)
	}
}
