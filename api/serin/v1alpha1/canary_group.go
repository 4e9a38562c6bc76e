package v1alpha1

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// DefaultGatherTime is how long a member waits for the pushes of the others.
const DefaultGatherTime = 30 * time.Second

// CanaryGroup releases several Canaries as one. It has no status, as each member's tells its own part.
// +kubebuilder:object:root=true
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type CanaryGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// The members, and their order.
	Spec CanaryGroupSpec `json:"spec"`
}

// CanaryGroupList is a list of CanaryGroups.
// +kubebuilder:object:root=true
type CanaryGroupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []CanaryGroup `json:"items"`
}

// CanaryGroupSpec names Canaries of the group's namespace.
type CanaryGroupSpec struct {
	// The Canaries that are released together. A Canary can be in one group only.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=50
	Members []Member `json:"members"`
	// How long a pushed member waits for the pushes of those that have none yet. Defaults to 30s.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+$')",message="is not a duration; write one such as 30s or 2m"
	GatherFor flagger.Duration `json:"gatherFor,omitempty"`
}

// Member is one Canary of a group.
type Member struct {
	// The name of the Canary.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// The members whose new revisions must serve all traffic before this one's starts.
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:items:MaxLength=253
	After []string `json:"after,omitempty"`
}

// Validate finds what the schema cannot: members that wait for a stranger, or for each other.
func (s *CanaryGroupSpec) Validate() flagger.Findings {
	var findings flagger.Findings
	path, waiting := field.NewPath("spec", "members"), slices.Clone(s.Members)
	isWaiting := func(name string) bool {
		return slices.ContainsFunc(waiting, func(m Member) bool { return m.Name == name })
	}
	for i, member := range s.Members {
		for j, earlier := range member.After {
			if !isWaiting(earlier) {
				findings.Refuse(path.Index(i).Child("after").Index(j), "is not a member of the group; correct or remove it")
			}
		}
	}
	for range s.Members {
		if free := slices.IndexFunc(waiting, func(m Member) bool { return !slices.ContainsFunc(m.After, isWaiting) }); free >= 0 {
			waiting = slices.Delete(waiting, free, free+1)
		}
	}
	if at := slices.IndexFunc(s.Members, func(m Member) bool { return isWaiting(m.Name) }); at >= 0 {
		findings.Refuse(path.Index(at).Child("after"), "leads into a circle of members that wait for each other; remove one entry of it")
	}
	return findings
}
