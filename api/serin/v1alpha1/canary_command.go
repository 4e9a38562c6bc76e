package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CanaryCommand is a person's order to a Canary, answered once. As a kind of its own, it can be
// granted to people who may not edit the Canary, and GitOps tools leave it alone.
// The last ten answered ones of each Canary are kept.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:selectablefield:JSONPath=`.spec.canary`
// +kubebuilder:printcolumn:name=Canary,type=string,JSONPath=`.spec.canary`
// +kubebuilder:printcolumn:name=Action,type=string,JSONPath=`.spec.action`
// +kubebuilder:printcolumn:name=Revision,type=string,JSONPath=`.spec.revision`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.spec.reason`,priority=1
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`,priority=1
type CanaryCommand struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// The order. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed; create another CanaryCommand"
	Spec CanaryCommandSpec `json:"spec"`
	// The controller's answer.
	Status CanaryCommandStatus `json:"status,omitzero"`
}

// CanaryCommandList is a list of CanaryCommands.
// +kubebuilder:object:root=true
type CanaryCommandList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []CanaryCommand `json:"items"`
}

// Action is what a command asks for.
// +kubebuilder:validation:Enum=abort;retry;promote;promote-full;pause;resume;undo
type Action string

// The actions.
const (
	ActionAbort       Action = "abort"
	ActionRetry       Action = "retry"
	ActionPromote     Action = "promote"
	ActionPromoteFull Action = "promote-full"
	ActionPause       Action = "pause"
	ActionResume      Action = "resume"
	ActionUndo        Action = "undo"
)

// CanaryCommandSpec is an order, tied to what its author was looking at.
// +kubebuilder:validation:XValidation:rule="has(self.to) == (self.action == 'undo')",fieldPath=".to",message="must be set for undo, and for no other action"
type CanaryCommandSpec struct {
	// The name of a Canary in this namespace.
	// kubectl's --field-selector can select by it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Canary string `json:"canary"`
	// abort rolls back the release under way. retry releases a rolled-back revision again.
	// promote opens the gate that a release waits at, or else ends its step. promote-full waives all
	// that remains of the analysis. pause and resume stop and start its advance. undo puts an earlier
	// stable revision back.
	Action Action `json:"action"`
	// The revision that the order is about, from the Canary's status. It keeps a late order
	// from acting on a newer revision. For undo it is the stable one.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Revision string `json:"revision"`
	// The number of the release that the order is about. It tells attempts at one revision apart.
	// +kubebuilder:validation:Minimum=0
	Release int64 `json:"release,omitempty"`
	// For promote, the step that the release must be on.
	// +kubebuilder:validation:Minimum=0
	Step *int32 `json:"step,omitempty"`
	// For promote, the kind of gate that the release must be at; empty for none. Unset, any will do.
	// +kubebuilder:validation:MaxLength=64
	Gate *string `json:"gate,omitempty"`
	// For undo, the ID of the earlier stable revision to return to.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	To string `json:"to,omitempty"`
	// Who gives the order, in their own words. The proven name is in the API server's audit log or,
	// for an order from the shared dashboard, in the dashboard's log.
	// +kubebuilder:validation:MaxLength=253
	By string `json:"by,omitempty"`
	// Why the order was given, for those who read about it later.
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
}

// CommandPhase is the answer to a command in one word. It is empty until there is one.
// +kubebuilder:validation:Enum=Obeyed;Refused
type CommandPhase string

// The answers.
const (
	CommandObeyed  CommandPhase = "Obeyed"
	CommandRefused CommandPhase = "Refused"
)

// CanaryCommandStatus is the controller's answer.
type CanaryCommandStatus struct {
	// Whether the order was obeyed. Unset until the controller has answered.
	Phase CommandPhase `json:"phase,omitempty"`
	// What was done, or why nothing was.
	Message string `json:"message,omitempty"`
	// When the controller answered.
	AnsweredAt *metav1.Time `json:"answeredAt,omitempty"`
}
