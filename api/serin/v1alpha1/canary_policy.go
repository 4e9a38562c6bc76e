package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// CanaryPolicy gives many Canaries their analysis, the checks that they must pass, and the times at which they may release.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Priority,type=integer,JSONPath=`.spec.priority`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type CanaryPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Which Canaries the policy selects, and what it asks of them.
	Spec CanaryPolicySpec `json:"spec"`
}

// CanaryPolicyList is a list of CanaryPolicies.
// +kubebuilder:object:root=true
type CanaryPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []CanaryPolicy `json:"items"`
}

// CanaryPolicySpec applies to the Canaries that both of its selectors select.
type CanaryPolicySpec struct {
	flagger.PolicyTerms `json:",inline"`

	// Selects Canaries by the labels of their namespace. By default, those of every namespace.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	// Selects Canaries by their own labels, which their authors can change. By default, all.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// Where several policies have a default for one field, the highest priority wins, and then the first name.
	Priority int32 `json:"priority,omitempty"`
	// The times at which releases may start, advance and be promoted. By default, all.
	// +kubebuilder:validation:MaxItems=50
	Windows []Window `json:"windows,omitempty"`
	// The times at which they may not, whatever the windows say.
	// +kubebuilder:validation:MaxItems=200
	Freezes []Freeze `json:"freezes,omitempty"`
}

// Weekday is a day of the week.
// +kubebuilder:validation:Enum=Mon;Tue;Wed;Thu;Fri;Sat;Sun
type Weekday string

// Window is a time of day, on some days of each week.
// +kubebuilder:validation:XValidation:rule="self.from != self.to",fieldPath=".to",message="is the same as from; for a whole day, write 00:00 and 24:00"
type Window struct {
	// The days on which the window opens. By default, every day.
	// +kubebuilder:validation:MaxItems=7
	Days []Weekday `json:"days,omitempty"`
	// When it opens, by the clock on the wall, as in "09:00".
	// +kubebuilder:validation:MaxLength=5
	// +kubebuilder:validation:XValidation:rule="self.matches('^([01][0-9]|2[0-3]):[0-5][0-9]$')",message="is not a time of day; write one such as 09:00"
	From string `json:"from"`
	// When it closes, up to "24:00". A time before from is on the next day.
	// +kubebuilder:validation:MaxLength=5
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$')",message="is not a time of day; write one such as 16:00"
	To string `json:"to"`
	// A name from the IANA database, such as Europe/Berlin. Defaults to UTC.
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
}

// Freeze is a stretch of time in which nothing is released.
// +kubebuilder:validation:XValidation:rule="self.end > self.start",fieldPath=".end",message="is not after start; correct one of the two"
type Freeze struct {
	// When it begins, as in "2026-12-20T00:00:00Z".
	Start metav1.Time `json:"start"`
	// When it ends.
	End metav1.Time `json:"end"`
	// Why, for the status of each Canary that it holds.
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
}
