package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CanaryOverride exempts one release from the freezes and windows of the CanaryPolicies, and lets promote skip
// their required checks. It is answered like a CanaryCommand, and is a kind of its own so that RBAC can grant it apart.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Canary,type=string,JSONPath=`.spec.canary`
// +kubebuilder:printcolumn:name=Revision,type=string,JSONPath=`.spec.revision`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.spec.reason`
type CanaryOverride struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// The exemption. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed; create another CanaryOverride"
	Spec CanaryOverrideSpec `json:"spec"`
	// The controller's answer.
	Status CanaryCommandStatus `json:"status,omitzero"`
}

// CanaryOverrideList is a list of CanaryOverrides.
// +kubebuilder:object:root=true
type CanaryOverrideList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []CanaryOverride `json:"items"`
}

// ActionOverride is what a CanaryOverride asks for. The schema keeps a CanaryCommand from asking for it.
const ActionOverride Action = "override"

// CanaryOverrideSpec has those fields of a CanaryCommand that name a release.
type CanaryOverrideSpec struct {
	// The name of a Canary in this namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Canary string `json:"canary"`
	// The revision that is exempted, from the Canary's status.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Revision string `json:"revision"`
	// The number of its release.
	// +kubebuilder:validation:Minimum=0
	Release int64 `json:"release,omitempty"`
	// Who asks, in their own words. The API server's audit log has the proven name.
	// +kubebuilder:validation:MaxLength=253
	By string `json:"by,omitempty"`
	// Why the release cannot wait. It is kept in the Canary's history.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self.trim() != ''",message="is empty; say why the release cannot wait"
	Reason string `json:"reason"`
}
