package v1beta1

// CanaryAnalysis describes the steps of a release and the checks that judge them. With iterations
// it is an A/B test (given match) or blue/green; otherwise stepWeights or stepWeight shift traffic.
// Steps spell a release out, in place of all those.
type CanaryAnalysis struct {
	// How long each step lasts. Defaults to 1m, and is raised to the controller's -min-analysis-interval.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')",message="is not a duration; write one such as 30s, 1.5m or 1h"
	Interval Duration `json:"interval,omitempty"`
	// How many failed rounds of checks roll the release back. Defaults to 1.
	Threshold int32 `json:"threshold,omitempty"`
	// The number of rounds of an A/B test or a blue/green release, up to 10000. It overrides the weights. With the
	// kubernetes provider and no service.splitByReplicas, it defaults to 10.
	Iterations int32 `json:"iterations,omitempty"`
	// The percentage of traffic that each step adds to the canary.
	StepWeight int32 `json:"stepWeight,omitempty"`
	// The percentage of the last step that stepWeight takes, before the promotion. A stepWeight of 30 and a maxWeight of
	// 50 give the steps 30 and 50. Defaults to 100.
	MaxWeight int32 `json:"maxWeight,omitempty"`
	// The canary's percentage at each step, rising. It takes the place of stepWeight and maxWeight.
	// +kubebuilder:validation:MaxItems=1000
	StepWeights []int32 `json:"stepWeights,omitempty"`
	// The steps of a release, in order. They take the place of iterations, the weights, match and mirror.
	// +kubebuilder:validation:MaxItems=100
	Steps []AnalysisStep `json:"steps,omitempty"`
	// The percentage that each step returns to the primary after a promotion. Defaults to all at once.
	StepWeightPromotion int32 `json:"stepWeightPromotion,omitempty"`
	// Send the canary copies of live requests, and drop its answers, before it serves any.
	// It has no effect while match is set.
	Mirror bool `json:"mirror,omitempty"`
	// The percentage of requests that mirror copies. Defaults to all.
	MirrorWeight int32 `json:"mirrorWeight,omitempty"`
	// The percentage of the primary's pods that must be available. Defaults to 100.
	PrimaryReadyThreshold *int32 `json:"primaryReadyThreshold,omitempty"`
	// The percentage of the canary's pods that must be available. Defaults to 100.
	CanaryReadyThreshold *int32 `json:"canaryReadyThreshold,omitempty"`
	// Only requests that meet one of these conditions can reach the canary.
	Match []AnalysisMatch `json:"match,omitempty"`
	// The checks of each step. All are measured in each round, and all must pass for the release to advance.
	// +kubebuilder:validation:MaxItems=1000
	Metrics []Metric `json:"metrics,omitempty"`
	// Judge the canary against the primary, besides the checks.
	Comparison *Comparison `json:"comparison,omitempty"`
	// The series that the built-in checks and comparisons read, whatever the provider. By default Serin finds them.
	// Prometheus may label the pods with namespace and pod, kubernetes_namespace and kubernetes_pod_name,
	// exported_namespace and exported_pod, or k8s_namespace_name and k8s_pod_name.
	Series *SeriesFamily `json:"series,omitempty"`
	// For how long one pod of a revision that was rolled back is kept, without traffic. By default none is.
	// An autoscaler's minimum keeps that many. They keep their labels, so network policies still apply, and go early if
	// the target changes or this field is removed. It needs a Deployment, and is refused with service.splitByReplicas or
	// for a copy that KEDA scales.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')",message="is not a duration; write one such as 1h, or 0s for none"
	KeepFailedPod Duration `json:"keepFailedPod,omitempty"`
	// Who is told about releases.
	Alerts []Alert `json:"alerts,omitempty"`
	// HTTP calls and Jobs that gate, test or report a release. Up to ten of them can have a job.
	// +kubebuilder:validation:MaxItems=1000
	Webhooks []Webhook `json:"webhooks,omitempty"`
	// Keep a client that has reached the canary there, by a cookie.
	// Only steps that split requests by weight set it, and it gets no request past a match. It has no effect where a
	// match tests the cookie header.
	SessionAffinity *SessionAffinity `json:"sessionAffinity,omitempty"`
}

// AnalysisStep holds some traffic on the canary for a while. One with no weight, match or mirror
// keeps the traffic of the step before it.
// +kubebuilder:validation:XValidation:rule="!has(self.mirror) || !has(self.weight) && !has(self.match)",fieldPath=".mirror",message="cannot share a step with weight or match; give it a step of its own"
type AnalysisStep struct {
	// The percentage of requests that the canary answers. With match, of the matching requests, and by default all of them.
	// It may fall from one step to the next, and 0 leaves the canary only the traffic that is sent to its own Service.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Weight *int32 `json:"weight,omitempty"`
	// Only requests that meet one of these conditions can reach the canary.
	Match []AnalysisMatch `json:"match,omitempty"`
	// The percentage of requests that is copied to the canary, whose answers are dropped.
	// It cannot share a step with weight or match.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	Mirror int32 `json:"mirror,omitempty"`
	// How long the step lasts. Defaults to the interval, which is also how often it is checked.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')",message="is not a duration; write one such as 30s, 1.5m or 1h"
	Duration Duration `json:"duration,omitempty"`
	// Once the step has passed, stay on it until a person promotes it. Checks go on meanwhile.
	Approval bool `json:"approval,omitempty"`
}

// SetsTraffic reports whether the step has traffic of its own.
func (s *AnalysisStep) SetsTraffic() bool {
	return s.Weight != nil || len(s.Match) > 0 || s.Mirror != 0
}

// Traffic is the step's own traffic.
func (s *AnalysisStep) Traffic() Traffic {
	traffic := Traffic{Match: s.Match, Mirror: s.Mirror}
	if s.Weight != nil {
		traffic.Weight = *s.Weight
	} else if len(s.Match) > 0 {
		traffic.Weight = 100
	}
	return traffic
}

// AnalysisMatch selects the requests that meet all of its conditions.
type AnalysisMatch struct {
	// Conditions on headers, by name.
	Headers map[string]HeaderMatch `json:"headers,omitempty"`
	// Conditions on query parameters, by name.
	QueryParams map[string]StringMatch `json:"queryParams,omitempty"`
	// Labels that the calling pod has. For Istio.
	SourceLabels map[string]string `json:"sourceLabels,omitempty"`
}

// HeaderMatch compares a header's value in one of four ways.
// +kubebuilder:validation:MaxProperties=1
type HeaderMatch struct {
	// The value is exactly this.
	Exact string `json:"exact,omitempty"`
	// The value begins with this.
	Prefix string `json:"prefix,omitempty"`
	// The value ends with this.
	Suffix string `json:"suffix,omitempty"`
	// The whole value matches this RE2 expression.
	Regex string `json:"regex,omitempty"`
}

// SessionAffinity describes the cookies that keep a client on one side during a weighted release.
// +kubebuilder:validation:XValidation:rule="!has(self.primaryCookieName) || self.primaryCookieName != self.cookieName",fieldPath=".primaryCookieName",message="is the same as cookieName; give the two cookies different names"
type SessionAffinity struct {
	// The name of the cookie that keeps a client on the canary.
	// Its value is new in each release, and browsers are told to drop it once the canary has no weight.
	// +kubebuilder:validation:MinLength=1
	CookieName string `json:"cookieName"`
	// The name of a second cookie, which keeps a client on the primary for one interval, unless the weight is 100.
	PrimaryCookieName string `json:"primaryCookieName,omitempty"`
	// The lifetime of the canary's cookie in seconds. 0 means the default too.
	// +kubebuilder:default=86400
	MaxAge int32 `json:"maxAge,omitempty"`
	// The cookies' Domain attribute.
	Domain string `json:"domain,omitempty"`
	// The cookies' Path attribute.
	Path string `json:"path,omitempty"`
	// Hide the cookies from scripts.
	HTTPOnly bool `json:"httpOnly,omitempty"`
	// Have browsers send the cookies over HTTPS only.
	Secure bool `json:"secure,omitempty"`
	// Have browsers keep the cookies apart for each top-level site.
	Partitioned bool `json:"partitioned,omitempty"`
	// The cookies' SameSite attribute.
	// +kubebuilder:validation:Enum=Strict;Lax;None
	SameSite string `json:"sameSite,omitempty"`
}
