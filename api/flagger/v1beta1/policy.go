package v1beta1

// PolicyTerms are what a CanaryPolicy adds to the spec of each Canary that it selects.
type PolicyTerms struct {
	// What a Canary gets unless it says otherwise.
	Defaults PolicyDefaults `json:"defaults,omitzero"`
	// What a Canary gets whatever it says.
	Required PolicyRequirements `json:"required,omitzero"`
}

// PolicyDefaults fill in the fields that a Canary leaves out.
type PolicyDefaults struct {
	// Each field of it is a default of its own, except that a Canary which has any steps inherits none.
	Analysis CanaryAnalysis `json:"analysis,omitzero"`
	// The URL of the Prometheus that answers built-in metrics and inline queries.
	MetricsServer string `json:"metricsServer,omitempty"`
	// How many seconds pods may stay unready before the release is rolled back.
	// +kubebuilder:validation:Minimum=1
	ProgressDeadlineSeconds *int32 `json:"progressDeadlineSeconds,omitempty"`
}

// PolicyRequirements are checks that a Canary cannot remove, loosen or skip.
type PolicyRequirements struct {
	// Checks that run beside the Canary's own. A templateRef must name its namespace.
	// +kubebuilder:validation:MaxItems=100
	Metrics []Metric `json:"metrics,omitempty"`
	// Hooks that are called beside the Canary's own.
	// +kubebuilder:validation:MaxItems=100
	Webhooks []Webhook `json:"webhooks,omitempty"`
	// The most failed rounds of checks that a Canary's threshold may allow.
	// +kubebuilder:validation:Minimum=1
	MaxThreshold int32 `json:"maxThreshold,omitempty"`
}

// PolicyStatus is what the CanaryPolicies make of one Canary.
type PolicyStatus struct {
	// The policies that add anything to a spec, the one whose defaults prevail first.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Terms []NamedTerms `json:"terms,omitempty"`
	// Which policy each field in force came from, unless it is the Canary's own.
	// +optional
	Origins []Origin `json:"origins,omitempty"`
}

// NamedTerms are the terms of one CanaryPolicy.
type NamedTerms struct {
	PolicyTerms `json:",inline"`

	Name string `json:"name"`
}

// Origin says where a field of the spec in force came from.
type Origin struct {
	// Its path, such as spec.analysis.interval.
	Field string `json:"field"`
	// The name of the CanaryPolicy.
	Policy string `json:"policy"`
	// The Canary cannot change it.
	// +optional
	Required bool `json:"required,omitempty"`
}
