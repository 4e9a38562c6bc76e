package v1beta1

import (
	"regexp"
	"time"
)

// The names of the built-in metrics.
const (
	MetricSuccessRate = "request-success-rate"
	MetricDuration    = "request-duration"
)

// builtInNames maps each name of a built-in metric to its present one. The series' names are from v1alpha3.
var builtInNames = map[string]string{
	MetricSuccessRate:           MetricSuccessRate,
	"envoy_cluster_upstream_rq": MetricSuccessRate,
	"istio_requests_total":      MetricSuccessRate,

	MetricDuration:                          MetricDuration,
	"envoy_cluster_upstream_rq_time_bucket": MetricDuration,
	"istio_request_duration_seconds_bucket": MetricDuration,
}

// CheckPolicy says what a check without an answer does to a release.
// +kubebuilder:validation:Enum=fail;hold
type CheckPolicy string

// The policies. The empty one is PolicyFail.
const (
	PolicyFail CheckPolicy = "fail"
	PolicyHold CheckPolicy = "hold"
)

// Metric is one check: a number to measure, and its bounds.
// +kubebuilder:validation:XValidation:rule="!has(self.holdDeadline) || has(self.onNoData) && self.onNoData == 'hold' || has(self.onError) && self.onError == 'hold'",fieldPath=".holdDeadline",message="has no hold to limit; set onNoData or onError to hold, or remove it"
type Metric struct {
	// The check's name. request-success-rate (in percent) and request-duration (the 99th percentile, in whole
	// milliseconds) are built in. From v1alpha3, istio_requests_total and envoy_cluster_upstream_rq stand for the first,
	// and istio_request_duration_seconds_bucket and envoy_cluster_upstream_rq_time_bucket for the second, whatever the
	// provider. Any other name needs a query or a templateRef.
	Name string `json:"name"`
	// The window of time that the query looks at. Defaults to 1m.
	// Graphite's units min and sec work too, and each provider gets the window in its own units. A built-in check's is
	// widened to three scrapes if it is shorter.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')",message="is not a duration; write one such as 30s, 1.5m or 1h"
	Interval Duration `json:"interval,omitempty"`
	// A single bound: the minimum for request-success-rate, else the maximum. thresholdRange overrides it.
	Threshold float64 `json:"threshold,omitempty"`
	// The values that pass, both bounds included.
	ThresholdRange *ThresholdRange `json:"thresholdRange,omitempty"`
	// A PromQL template that yields one number, for the Prometheus in spec.metricsServer. It replaces a built-in query of
	// the same name.
	Query string `json:"query,omitempty"`
	// The MetricTemplate that holds the query. It replaces query, and a built-in query of the same name. The template and
	// its Secret are read in each round.
	TemplateRef *CrossNamespaceRef `json:"templateRef,omitempty"`
	// Values that the query can use as variables.
	TemplateVariables map[string]string `json:"templateVariables,omitempty"`

	// What happens when the query finds nothing: fail (the default) counts a failed check, and hold
	// keeps the release at its step.
	OnNoData CheckPolicy `json:"onNoData,omitempty"`
	// What happens when the provider cannot answer: fail (the default) counts a failed check, and
	// hold keeps the release at its step.
	OnError CheckPolicy `json:"onError,omitempty"`
	// How long a hold may last before the release is rolled back. Defaults to the progress deadline. While fresh data is
	// due, that default is at least two windows and five minutes.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$') && duration(self) > duration('0s')",message="is not a duration above 0; write one such as 5m"
	HoldDeadline Duration `json:"holdDeadline,omitempty"`
	// For a built-in metric: fewer requests than this in the window count as no data.
	// The count is Prometheus's increase, which is an estimate.
	// +kubebuilder:validation:XValidation:rule="self >= 0",message="is negative; use a number of requests, or remove it"
	MinSamples int32 `json:"minSamples,omitempty"`
}

// BuiltIn reports whether Serin supplies the query. A query or a template replaces a built-in of the same name.
func (m *Metric) BuiltIn() bool { return m.BuiltInName() != "" }

// BuiltInName is MetricSuccessRate or MetricDuration for a built-in metric under any of its names, and else empty.
func (m *Metric) BuiltInName() string {
	if m.Query != "" || m.TemplateRef != nil {
		return ""
	}
	return builtInNames[m.Name]
}

// Window is how far back the query looks. It is a minute unless the interval gives a millisecond or more.
func (m *Metric) Window() time.Duration {
	if window := m.goInterval().Or(0); window >= time.Millisecond {
		return window
	}
	return time.Minute
}

var spelledOutUnit = regexp.MustCompile(`^([0-9]+)(?:(m)in(?:ute)?s?|(s)ec(?:ond)?s?)$`)

// goInterval also reads Graphite's units, as in 5min.
func (m *Metric) goInterval() Duration {
	return Duration(spelledOutUnit.ReplaceAllString(string(m.Interval), "$1$2$3"))
}

// ThresholdIsMinimum reports whether the single threshold is a lower bound. As in Flagger, the name
// request-success-rate makes it one even for a query of the user's own.
func (m *Metric) ThresholdIsMinimum() bool {
	return m.Name == MetricSuccessRate || m.BuiltInName() == MetricSuccessRate
}

// ThresholdRange bounds a measurement.
type ThresholdRange struct {
	// The lowest value that passes. Left out, there is no lower bound.
	Min *float64 `json:"min,omitempty"`
	// The highest value that passes. Left out, there is no upper bound.
	Max *float64 `json:"max,omitempty"`
}
