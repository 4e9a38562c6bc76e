package v1beta1

// The names under which the built-in comparisons appear in status.
const (
	ComparisonErrorRate = "errorRate"
	ComparisonLatency   = "latency"
	ComparisonOfCPU     = "cpu"
	ComparisonOfMemory  = "memory"
)

// Comparison judges the canary against the primary. It looks every 15s, or every interval if that
// is shorter, and rolls back as soon as the canary is shown to be worse.
type Comparison struct {
	// Compare the share of requests that fail. {} needs no further setting.
	ErrorRate *Tolerance `json:"errorRate,omitempty"`
	// Compare the share of requests that are slower than most of the primary's. {} needs no further setting. It needs a
	// histogram with buckets, which TCP lacks.
	Latency *LatencyComparison `json:"latency,omitempty"`
	// Compare the mean CPU that a pod uses, sidecars included. {} needs no further setting. It reads cAdvisor's
	// container_cpu_usage_seconds_total, by the labels namespace and pod.
	CPU *UsageComparison `json:"cpu,omitempty"`
	// Compare the mean working set of a pod, sidecars included. {} needs no further setting. It reads cAdvisor's
	// container_memory_working_set_bytes, by the labels namespace and pod.
	Memory *UsageComparison `json:"memory,omitempty"`
	// Compare other shares, each given by two MetricTemplates.
	// The counts are only as exact as the queries, because Serin cannot line up the sides' scrapes. It learns the
	// primary's past only from a Prometheus.
	// +kubebuilder:validation:MaxItems=10
	Custom []CustomComparison `json:"custom,omitempty"`
	// The percentage of good releases that errorRate, latency and the custom comparisons together may stop by chance,
	// over all their looks. Defaults to 1.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:ExclusiveMinimum=true
	// +kubebuilder:validation:Maximum=20
	FalseAlarmPercent *float64 `json:"falseAlarmPercent,omitempty"`
	// How long the release is held while both sides break a threshold, or a comparison cannot be
	// counted, before it is rolled back. Defaults to the progress deadline.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$') && duration(self) > duration('0s')",message="is not a duration above 0; write one such as 5m"
	HoldDeadline Duration `json:"holdDeadline,omitempty"`
	// For how long after a promotion errorRate and latency are compared with the time before the release.
	// A revision that does worse is undone. By default nothing is watched.
	// It can be up to 24h, and needs one of those two. A watch that cannot count undoes nothing, and ends with a warning.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')",message="is not a duration; write one such as 30m, or 0s for none"
	WatchAfterPromotion Duration `json:"watchAfterPromotion,omitempty"`
}

// Tolerance says how much worse the canary may be: its share of bad events may reach
// toleratedRatio times the primary's, plus floorPercent.
type Tolerance struct {
	// How many times the primary's share the canary's may be. Defaults to 1.5.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	ToleratedRatio *float64 `json:"toleratedRatio,omitempty"`
	// A difference of up to this many percentage points never matters. Defaults to 0.05, and to 0.5 for latency.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	FloorPercent *float64 `json:"floorPercent,omitempty"`
	// How long nothing is counted after the canary gains pods. Defaults to 0s, and for latency
	// to half an interval, up to 30s.
	// No step ends within it. One that is shorter than the scrape interval may have no effect.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')",message="is not a duration; write one such as 30s, or 0s for none"
	WarmUp Duration `json:"warmUp,omitempty"`
}

// LatencyComparison counts a request as bad if it is slow by the primary's standards.
type LatencyComparison struct {
	Tolerance `json:",inline"`
	// A request is slow beyond the histogram bucket that holds this percentile of the primary's last 30 minutes. With
	// native histograms, Prometheus's default bounds stand in for buckets. Defaults to 95.
	// +kubebuilder:validation:Minimum=50
	// +kubebuilder:validation:Maximum=99.9
	Percentile *float64 `json:"percentile,omitempty"`
	// A request that is quicker than this is never slow. Defaults to 10ms.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')",message="is not a duration; write one such as 30s, or 0s for none"
	FastEnough Duration `json:"fastEnough,omitempty"`
}

// UsageComparison says how much more of a resource a canary pod may use: toleratedRatio times what a pod
// of the primary would use under the same load, plus floor.
type UsageComparison struct {
	// How many times the primary's usage the canary's may be. Defaults to 1.5.
	// A canary pod that gets more requests than one of the primary may use that many times more. It need not use less for
	// fewer, so a higher cost for each request may show only at the later steps.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	ToleratedRatio *float64 `json:"toleratedRatio,omitempty"`
	// A difference of up to this much never matters: millicores for cpu, MiB for memory. Defaults to 50.
	// +kubebuilder:validation:Minimum=0
	Floor *int32 `json:"floor,omitempty"`
	// How long nothing is measured after the canary gains pods. Defaults to half an interval, up to 30s.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')",message="is not a duration; write one such as 30s, or 0s for none"
	WarmUp Duration `json:"warmUp,omitempty"`
}

// CustomComparison compares any share of bad events. Each template is rendered once for each side:
// target is that side's workload, and variables.side is canary or primary.
type CustomComparison struct {
	// What the bad events are called, such as declined-payments.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name      string `json:"name"`
	Tolerance `json:",inline"`
	// The MetricTemplate that counts the bad events of the last interval.
	// If it finds no series, there were none.
	BadRef CrossNamespaceRef `json:"badRef"`
	// The MetricTemplate that counts all events of the last interval, the bad ones included.
	TotalRef CrossNamespaceRef `json:"totalRef"`
	// Values that both queries can use as variables.
	TemplateVariables map[string]string `json:"templateVariables,omitempty"`
	// The window of time that each count covers. Defaults to the interval of the analysis.
	// Serin asks again only when a whole window has passed.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$') && duration(self) > duration('0s')",message="is not a duration above 0; write one such as 5m"
	Interval Duration `json:"interval,omitempty"`
}
