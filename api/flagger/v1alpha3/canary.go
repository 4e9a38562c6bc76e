// Package v1alpha3 exists to put the older version of Canary into the CRD. With no conversion webhook
// the API server changes only apiVersion, so the schema is v1beta1's, and programs use that package.
// +kubebuilder:object:generate=false
// +groupName=flagger.app
package v1alpha3

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"serin.dev/serin/api/flagger/v1beta1"
)

// GroupVersion is the API group and version of this package's one kind.
var GroupVersion = schema.GroupVersion{Group: v1beta1.GroupVersion.Group, Version: "v1alpha3"}

// Canary releases each new revision of a workload gradually, judges it by its metrics, and then
// promotes it or rolls it back.
// +kubebuilder:deprecatedversion:warning="flagger.app/v1alpha3 is deprecated; change apiVersion to flagger.app/v1beta1 and rename canaryAnalysis to analysis. On App Mesh, serin migrate does both."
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
	Spec v1beta1.CanarySpec `json:"spec"`
	// Where the release stands. Only the controller writes it.
	Status v1beta1.CanaryStatus `json:"status,omitzero"`
}
