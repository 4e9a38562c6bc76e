package v1beta1

// ObjectRef names an object in the Canary's namespace.
type ObjectRef struct {
	// The object's API group and version, such as apps/v1.
	APIVersion string `json:"apiVersion,omitempty"`
	// The object's kind.
	Kind string `json:"kind"`
	// The object's name.
	Name string `json:"name"`
}

// LocalRef names an object in the namespace of the one that refers to it.
type LocalRef struct {
	// The object's name.
	Name string `json:"name"`
}

// CrossNamespaceRef names an object in any namespace.
type CrossNamespaceRef struct {
	// The object's name.
	Name string `json:"name"`
	// The object's namespace. Defaults to the Canary's.
	Namespace string `json:"namespace,omitempty"`
}

// UpstreamRef names a Gloo Upstream.
type UpstreamRef struct {
	// The Upstream's API group and version.
	APIVersion string `json:"apiVersion"`
	// Always Upstream.
	// +kubebuilder:validation:Enum=Upstream
	Kind string `json:"kind"`
	// The Upstream's name.
	Name string `json:"name"`
	// The Upstream's namespace.
	Namespace string `json:"namespace,omitempty"`
}

// AutoscalerRef names the target's autoscaler, and says how the primary's copy differs.
type AutoscalerRef struct {
	// The autoscaler's API group and version, such as autoscaling/v2.
	APIVersion string `json:"apiVersion,omitempty"`
	// HorizontalPodAutoscaler, or KEDA's ScaledObject.
	// +kubebuilder:validation:Enum=HorizontalPodAutoscaler;ScaledObject
	Kind string `json:"kind"`
	// The autoscaler's name.
	Name string `json:"name"`
	// The queries of the primary's ScaledObject, by the name of their trigger.
	// By default they are the target's, in which its name, with or without -canary, is replaced by the primary's.
	PrimaryScalerQueries map[string]string `json:"primaryScalerQueries,omitempty"`
	// The bounds of the primary's autoscaler. Each defaults to that of the target's.
	PrimaryScalerReplicas *ScalerReplicas `json:"primaryScalerReplicas,omitempty"`
}

// ScalerReplicas are the bounds of an autoscaler.
// +kubebuilder:validation:XValidation:rule="!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas <= self.maxReplicas",fieldPath=".minReplicas",message="is above maxReplicas; lower it, or raise maxReplicas"
type ScalerReplicas struct {
	// The fewest pods.
	// +kubebuilder:validation:Minimum=1
	MinReplicas *int32 `json:"minReplicas,omitempty"`
	// The most pods.
	// +kubebuilder:validation:Minimum=1
	MaxReplicas *int32 `json:"maxReplicas,omitempty"`
}
