package v1beta1

// HookType says when a webhook is called, and what its answer decides.
// +kubebuilder:validation:Enum="";confirm-rollout;pre-rollout;rollout;confirm-traffic-increase;confirm-promotion;post-rollout;rollback;event
type HookType string

// The types of webhook. The empty one is HookRollout.
const (
	HookConfirmRollout         HookType = "confirm-rollout"
	HookPreRollout             HookType = "pre-rollout"
	HookRollout                HookType = "rollout"
	HookConfirmTrafficIncrease HookType = "confirm-traffic-increase"
	HookConfirmPromotion       HookType = "confirm-promotion"
	HookPostRollout            HookType = "post-rollout"
	HookRollback               HookType = "rollback"
	HookEvent                  HookType = "event"
)

// Webhook is an HTTP POST made at some point of a release, or a Job that is run there.
// +kubebuilder:validation:XValidation:rule="has(self.url) || has(self.job)",fieldPath=".url",message="is missing; set url, or job to run a Job"
type Webhook struct {
	// The name that status, events and alerts show. It is not sent.
	Name string `json:"name"`
	// When the call is made. Defaults to rollout, which is with each round of checks.
	Type HookType `json:"type,omitempty"`
	// The http or https URL to call. The controller's HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply.
	URL string `json:"url,omitempty"`
	// A Job to run in place of a call. For pre-rollout, rollout and post-rollout hooks.
	// The other types are asked until they agree, so a test there would be repeated until it passed by chance.
	Job *HookJob `json:"job,omitempty"`
	// How long each attempt may take. Defaults to 10s. For a job it covers all attempts, and defaults to 10m.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')",message="is not a duration; write one such as 30s, 1.5m or 1h"
	Timeout Duration `json:"timeout,omitempty"`
	// How many more attempts follow a network error, a timeout, a 429, or a 5xx other than 501. The pause doubles from 1s
	// to 30s, and Retry-After can lengthen it to 5m. For a job it is the backoffLimit, unless the template sets a limit.
	Retries int32 `json:"retries,omitempty"`
	// Do not verify the server's certificate. The connection is still encrypted.
	DisableTLS bool `json:"disableTLS,omitempty"`
	// Send no alert when this gate is closed.
	MuteAlert bool `json:"muteAlert,omitempty"`
	// Sent in the payload as it is, with no templating. A Job gets each key as a variable SERIN_METADATA_<KEY>, in
	// capitals and with _ for all but letters and digits.
	Metadata map[string]string `json:"metadata,omitempty"`
	// How long a confirm hook may keep its gate closed before the revision is rolled back. By default for ever.
	// The time starts again after a pause or a suspension.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$')",message="is not a duration; write one such as 30s, 1.5m or 1h"
	Deadline Duration `json:"deadline,omitempty"`
	// A Secret in this namespace, each key of which is sent as a header.
	// It is read for each call, so it can be rotated. While it is missing the hook fails, and if that is a pre-rollout or
	// rollout hook, no release starts.
	HeadersFrom *LocalRef `json:"headersFrom,omitempty"`
}

// Is reports whether the hook is of a type.
func (w *Webhook) Is(kind HookType) bool {
	return w.Type == kind || w.Type == "" && kind == HookRollout
}

// IsGate reports whether hooks of this type hold a release back, without failing it, until they agree.
func (t HookType) IsGate() bool {
	return t == HookConfirmRollout || t == HookConfirmTrafficIncrease || t == HookConfirmPromotion
}

// Hooks returns the webhooks of a type, in order.
func (a *CanaryAnalysis) Hooks(kind HookType) []Webhook {
	var hooks []Webhook
	for _, hook := range a.Webhooks {
		if hook.Is(kind) {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

// Severity ranks notices.
// +kubebuilder:validation:Enum="";info;warn;error
type Severity string

// The severities. The empty one is SeverityInfo.
const (
	SeverityInfo  Severity = "info"
	SeverityWarn  Severity = "warn"
	SeverityError Severity = "error"
)

// Alert sends a Canary's notices to an AlertProvider.
type Alert struct {
	// A name for people to tell alerts apart by.
	Name string `json:"name"`
	// The least severe notice that is sent. Defaults to info.
	Severity Severity `json:"severity,omitempty"`
	// The AlertProvider that delivers the notices.
	ProviderRef CrossNamespaceRef `json:"providerRef"`
}
