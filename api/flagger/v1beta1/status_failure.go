package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FailureReport is what is known of a release that was rolled back. The history has its reason.
type FailureReport struct {
	// The number of the release.
	Release int64 `json:"release"`
	// The step that it had reached, from 1; 0 before the first.
	// +optional
	Step int32 `json:"step"`
	// +optional
	Steps int32 `json:"steps"`
	// The traffic of that step.
	// +optional
	Traffic Traffic `json:"traffic"`
	// What the canary's pods crashed of last, if they did.
	// +optional
	Crash string `json:"crash,omitempty"`
	// The label selector of the canary's pods.
	// +optional
	PodSelector string `json:"podSelector,omitempty"`
	// Until when one of them is kept, without traffic. It is unset once that has been scaled down.
	// +optional
	KeptUntil *metav1.Time `json:"keptUntil,omitempty"`

	Damage `json:",inline"`
}

// Damage is what the checks have seen of a canary that did not pass them.
type Damage struct {
	// The requests that the canary served in this release, as far as Prometheus had them.
	// +optional
	Requests FailedRequests `json:"requests,omitzero"`
	// The queries of the built-in checks that did not pass.
	// A MetricTemplate's query is left out, because it may belong to another namespace.
	// +optional
	Queries []CheckQuery `json:"queries,omitempty"`
}

// FailedRequests counts requests, and says which of them failed.
type FailedRequests struct {
	Tally `json:",inline"`
	// The commonest failures, up to five.
	// +optional
	Worst []FailureKind `json:"worst,omitempty"`
}

// FailureKind counts the failed requests with one code at one endpoint.
type FailureKind struct {
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
	// +optional
	Code     string `json:"code,omitempty"`
	Requests int64  `json:"requests"`
}

// CheckQuery is the PromQL of one check.
type CheckQuery struct {
	Check string `json:"check"`
	Query string `json:"query"`
}
