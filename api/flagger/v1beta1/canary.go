package v1beta1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DefaultProgressDeadline applies unless progressDeadlineSeconds is positive.
const DefaultProgressDeadline = 10 * time.Minute

// Canary releases each new revision of a workload gradually, judges it by its metrics, and then
// promotes it or rolls it back.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=all
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Weight,type=string,JSONPath=`.status.canaryWeight`
// +kubebuilder:printcolumn:name=Suspended,type=boolean,JSONPath=`.spec.suspend`,priority=1
// +kubebuilder:printcolumn:name=FailedChecks,type=string,JSONPath=`.status.failedChecks`,priority=1
// +kubebuilder:printcolumn:name=Interval,type=string,JSONPath=`.spec['analysis','canaryAnalysis'].interval`,priority=1
// +kubebuilder:printcolumn:name=Mirror,type=boolean,JSONPath=`.spec['analysis','canaryAnalysis'].mirror`,priority=1
// +kubebuilder:printcolumn:name=StepWeight,type=string,JSONPath=`.spec['analysis','canaryAnalysis'].stepWeight`,priority=1
// +kubebuilder:printcolumn:name=StepWeights,type=string,JSONPath=`.spec['analysis','canaryAnalysis'].stepWeights`,priority=1
// +kubebuilder:printcolumn:name=MaxWeight,type=string,JSONPath=`.spec['analysis','canaryAnalysis'].maxWeight`,priority=1
// +kubebuilder:printcolumn:name=LastTransitionTime,type=string,JSONPath=`.status.lastTransitionTime`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`,priority=1
type Canary struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to release, how traffic reaches it, and how it is judged.
	// Durations are Go's, such as 30s, 1.5m or 1h. The API server refuses a few impossible values that Flagger's schema
	// took. A Canary that was stored with one stays readable and can be deleted, but the next edit of its spec has to
	// mend it.
	Spec CanarySpec `json:"spec"`
	// Where the release stands. Only the controller writes it.
	Status CanaryStatus `json:"status,omitzero"`
}

// CanaryList is a list of Canaries.
// +kubebuilder:object:root=true
type CanaryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Canary `json:"items"`
}

// Mode is how a Canary runs the stable revision and the canary beside each other.
// +kubebuilder:validation:Enum=Copy;InPlace
type Mode string

// The modes.
const (
	ModeCopy    Mode = "Copy"
	ModeInPlace Mode = "InPlace"
)

// The rules on the analysis sit on the whole spec because a field that is not in use may hold anything.
// Each is there once for either block, and Validate repeats them.

// CanarySpec is what a user asks of a Canary.
// +kubebuilder:validation:XValidation:rule="!has(self.analysis) || !has(self.analysis.maxWeight) || self.analysis.maxWeight <= 100 || has(self.analysis.stepWeights) && size(self.analysis.stepWeights) > 0 || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes' || has(self.analysis.iterations) && self.analysis.iterations > 0",fieldPath=".analysis.maxWeight",message="is above 100, which no release can reach; use 100 or less"
// +kubebuilder:validation:XValidation:rule="!has(self.analysis) || !has(self.analysis.stepWeights) || self.analysis.stepWeights.all(w, w > 0) || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes' || has(self.analysis.iterations) && self.analysis.iterations > 0",fieldPath=".analysis.stepWeights",message="has a weight of 0 or less; remove it"
// +kubebuilder:validation:XValidation:rule="!has(self.analysis) || !has(self.analysis.stepWeights) || self.analysis.stepWeights.isSorted() || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes' || has(self.analysis.iterations) && self.analysis.iterations > 0",fieldPath=".analysis.stepWeights",message="has a weight below the one before it; list them in rising order"
// +kubebuilder:validation:XValidation:rule="!has(self.analysis) || !has(self.analysis.metrics) || !self.analysis.metrics.exists(m, has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max) && m.thresholdRange.min > m.thresholdRange.max) || has(self.skipAnalysis) && self.skipAnalysis",fieldPath=".analysis.metrics",messageExpression="'metrics[%d].thresholdRange.min is above max, so no value can pass; lower it, or raise max'.format([self.analysis.metrics.map(m, has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max) && m.thresholdRange.min > m.thresholdRange.max).indexOf(true)])"
// +kubebuilder:validation:XValidation:rule="has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.maxWeight) || self.canaryAnalysis.maxWeight <= 100 || has(self.canaryAnalysis.stepWeights) && size(self.canaryAnalysis.stepWeights) > 0 || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes' || has(self.canaryAnalysis.iterations) && self.canaryAnalysis.iterations > 0",fieldPath=".canaryAnalysis.maxWeight",message="is above 100, which no release can reach; use 100 or less"
// +kubebuilder:validation:XValidation:rule="has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.stepWeights) || self.canaryAnalysis.stepWeights.all(w, w > 0) || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes' || has(self.canaryAnalysis.iterations) && self.canaryAnalysis.iterations > 0",fieldPath=".canaryAnalysis.stepWeights",message="has a weight of 0 or less; remove it"
// +kubebuilder:validation:XValidation:rule="has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.stepWeights) || self.canaryAnalysis.stepWeights.isSorted() || has(self.skipAnalysis) && self.skipAnalysis || has(self.provider) && self.provider == 'kubernetes' || has(self.canaryAnalysis.iterations) && self.canaryAnalysis.iterations > 0",fieldPath=".canaryAnalysis.stepWeights",message="has a weight below the one before it; list them in rising order"
// +kubebuilder:validation:XValidation:rule="has(self.analysis) || !has(self.canaryAnalysis) || !has(self.canaryAnalysis.metrics) || !self.canaryAnalysis.metrics.exists(m, has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max) && m.thresholdRange.min > m.thresholdRange.max) || has(self.skipAnalysis) && self.skipAnalysis",fieldPath=".canaryAnalysis.metrics",messageExpression="'metrics[%d].thresholdRange.min is above max, so no value can pass; lower it, or raise max'.format([self.canaryAnalysis.metrics.map(m, has(m.thresholdRange) && has(m.thresholdRange.min) && has(m.thresholdRange.max) && m.thresholdRange.min > m.thresholdRange.max).indexOf(true)])"
// +kubebuilder:validation:XValidation:rule="!(self.targetRef.kind == 'Service' && has(self.targetRef.apiVersion) && self.targetRef.apiVersion == 'serving.knative.dev/v1') || has(self.provider) && self.provider == 'knative'",fieldPath=".provider",message="does not fit a Knative Service; set it to knative"
// +kubebuilder:validation:XValidation:rule="!has(self.provider) || self.provider != 'knative' || self.targetRef.kind == 'Service' && has(self.targetRef.apiVersion) && self.targetRef.apiVersion == 'serving.knative.dev/v1'",fieldPath=".targetRef",message="is not a Knative Service; name a serving.knative.dev/v1 Service, or use another provider"
// +kubebuilder:validation:XValidation:rule="!(self.targetRef.kind == 'Service' && has(self.targetRef.apiVersion) && self.targetRef.apiVersion == 'serving.knative.dev/v1') || !has(self.autoscalerRef)",fieldPath=".autoscalerRef",message="cannot apply to a Knative Service, which scales itself; remove it"
type CanarySpec struct {
	// InPlace leaves the target serving, and holds each push until a canary beside it has passed.
	// Copy, the default, moves the app into a primary and uses the target as the canary. A StatefulSet is always released in place.
	Mode Mode `json:"mode,omitempty"`
	// The mesh or gateway that shifts the traffic. Defaults to the controller's -mesh-provider flag.
	// +kubebuilder:validation:Enum="";apisix;appmesh;"appmesh:v1beta1";"appmesh:v1beta2";consul;contour;"gatewayapi:grpc";"gatewayapi:v1";"gatewayapi:v1beta1";gloo;istio;knative;kubernetes;kuma;linkerd;nginx;osm;skipper;"smi:v1alpha1";"smi:v1alpha2";"smi:v1alpha3";traefik
	Provider string `json:"provider,omitempty"`
	// The URL of the Prometheus that answers built-in metrics and inline queries.
	// Defaults to the controller's -metrics-server flag.
	MetricsServer string `json:"metricsServer,omitempty"`
	// The workload to release: a Deployment, a StatefulSet, a DaemonSet or a Service in this namespace.
	// It cannot change once the workload is adopted.
	// +kubebuilder:validation:XValidation:rule="self.kind in ['Deployment', 'StatefulSet', 'DaemonSet', 'Service']",fieldPath=".kind",message="is not a kind that fits here; use Deployment, StatefulSet, DaemonSet or Service"
	TargetRef ObjectRef `json:"targetRef"`
	// The target's autoscaler, in the mode Copy. The primary gets a copy whose name ends in -primary, and which follows
	// the original. Defaults to the one that scaled the target when it was adopted, unless you scale the primary
	// yourself.
	AutoscalerRef *AutoscalerRef `json:"autoscalerRef,omitempty"`
	// The Ingress that the nginx and skipper providers start from.
	// +kubebuilder:validation:XValidation:rule="self.kind == 'Ingress'",fieldPath=".kind",message="is not a kind that fits here; use Ingress"
	IngressRef *ObjectRef `json:"ingressRef,omitempty"`
	// The ApisixRoute that the apisix provider starts from.
	// +kubebuilder:validation:XValidation:rule="self.kind == 'ApisixRoute'",fieldPath=".kind",message="is not a kind that fits here; use ApisixRoute"
	RouteRef *ObjectRef `json:"routeRef,omitempty"`
	// The Upstream whose settings the gloo provider copies.
	UpstreamRef *UpstreamRef `json:"upstreamRef,omitempty"`
	// The Services and the route in front of the workload. Where the app has its own, this can be left out.
	Service CanaryService `json:"service,omitzero"`
	// The steps of a release, and the checks that judge each.
	Analysis CanaryAnalysis `json:"analysis,omitzero"`
	// The name that v1alpha3 had for analysis. It has no effect while analysis is set.
	// Both API versions have the same schema, so either takes both names.
	CanaryAnalysis *CanaryAnalysis `json:"canaryAnalysis,omitempty"`
	// How many seconds a release waits for pods or for its route before it is rolled back. Defaults to 600.
	ProgressDeadlineSeconds *int32 `json:"progressDeadlineSeconds,omitempty"`
	// Promote a new revision as soon as its pods are ready, with no steps and no checks.
	SkipAnalysis bool `json:"skipAnalysis,omitempty"`
	// When this Canary is deleted, give the target the stable revision, its size and the traffic. Defaults to true.
	// With false, the primary, the Services and the routes go with the Canary, and the target stays without pods.
	RevertOnDeletion *bool `json:"revertOnDeletion,omitempty"`
	// Start no release, and freeze the one under way. The canary keeps its traffic, and no check or deadline runs, but an
	// abort still works. After a suspension that outlasts the progress deadline, the checks must pass again.
	Suspend bool `json:"suspend,omitempty"`
	// Keep the conditions Ready, Reconciling and Stalled, which make Flux and helm --wait wait for a release.
	HealthConditions bool `json:"healthConditions,omitempty"`

	// FromCanaryAnalysis is Normalize's note that the user wrote Analysis under its older name.
	FromCanaryAnalysis bool `json:"-"`
}

// ServiceName is the name of the apex Service, which clients call.
func (s *CanarySpec) ServiceName() string {
	if s.Service.Name != "" {
		return s.Service.Name
	}
	return s.TargetRef.Name
}

// PrimaryServiceName is the name of the Service in front of the primary's pods.
func (s *CanarySpec) PrimaryServiceName() string { return s.ServiceName() + "-primary" }

// CanaryServiceName is the name of the Service in front of the canary's pods.
func (s *CanarySpec) CanaryServiceName() string { return s.ServiceName() + "-canary" }

// PrimaryName is the name of the workload that runs the stable revision.
func (s *CanarySpec) PrimaryName() string {
	if s.InPlace() {
		return s.TargetRef.Name
	}
	return s.TargetRef.Name + "-primary"
}

// CanaryName is the name of the workload that runs the candidate.
func (s *CanarySpec) CanaryName() string {
	if s.InPlace() {
		return s.TargetRef.Name + "-canary"
	}
	return s.TargetRef.Name
}

// InPlace reports whether the target itself is the primary.
func (s *CanarySpec) InPlace() bool { return s.Mode == ModeInPlace || s.Partitioned() }

// Partitioned reports whether the canary is the target's own pods with the highest ordinals.
func (s *CanarySpec) Partitioned() bool { return s.TargetRef.Kind == "StatefulSet" }

// IsWorker reports whether the app takes no requests, so that a side's share is that of its pods and there are no Services.
func (s *CanarySpec) IsWorker() bool {
	return s.InPlace() && s.SplitsByReplicas() && s.Service.Port == 0
}

// TargetsKnative reports whether the target is a Knative Service, which has no primary and no Services.
func (s *CanarySpec) TargetsKnative() bool {
	return s.TargetRef.Kind == "Service" && s.TargetRef.APIVersion == "serving.knative.dev/v1"
}

// ShiftsTraffic is false for the provider that has nothing to shift traffic with.
func (s *CanarySpec) ShiftsTraffic() bool { return s.Provider != "kubernetes" || s.SplitsByReplicas() }

// SplitsByReplicas reports whether the canary's share is that of its pods among all.
func (s *CanarySpec) SplitsByReplicas() bool {
	return s.Provider == "kubernetes" && s.Service.SplitByReplicas
}

// HandsBack reports whether deleting the Canary returns the app to its target.
func (s *CanarySpec) HandsBack() bool {
	return s.RevertOnDeletion == nil || *s.RevertOnDeletion || s.Partitioned()
}

// ProgressDeadline is how long pods may stay unready.
func (s *CanarySpec) ProgressDeadline() time.Duration {
	if s.ProgressDeadlineSeconds == nil || *s.ProgressDeadlineSeconds <= 0 {
		return DefaultProgressDeadline
	}
	return time.Duration(*s.ProgressDeadlineSeconds) * time.Second
}
