// Package v1alpha1 holds the kinds of the serin.dev API.
// +kubebuilder:object:generate=true
// +groupName=serin.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "serin.dev", Version: "v1alpha1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &CanaryCommand{}, &CanaryCommandList{}, &CanaryOverride{}, &CanaryOverrideList{},
		&CanaryPolicy{}, &CanaryPolicyList{}, &CanaryGroup{}, &CanaryGroupList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
