package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MetricTemplate is a query that Canaries can share, and the service that answers it.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=all
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Provider,type=string,JSONPath=`.spec.provider.type`
type MetricTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// The query and its provider.
	Spec MetricTemplateSpec `json:"spec"`
}

// MetricTemplateList is a list of MetricTemplates.
// +kubebuilder:object:root=true
type MetricTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []MetricTemplate `json:"items"`
}

// MetricTemplateSpec pairs a query with a provider.
type MetricTemplateSpec struct {
	// The service that answers the query.
	Provider MetricProvider `json:"provider"`
	// A Go template of a query that yields one number, in the provider's language.
	// It can have up to 64 KiB, before and after it is filled in.
	Query string `json:"query"`
}

// MetricProvider says where and how to ask.
type MetricProvider struct {
	// The kind of service.
	// +kubebuilder:validation:Enum=prometheus;influxdb;datadog;externalmetrics;stackdriver;cloudwatch;newrelic;graphite;dynatrace;keptn;splunk;http
	Type string `json:"type"`
	// The service's base URL. datadog defaults to https://api.datadoghq.com, newrelic to its US region, and
	// externalmetrics to the cluster. cloudwatch and stackdriver use it only with credentials from the Secret, and keptn
	// never does.
	Address string `json:"address,omitempty"`
	// Headers for each request, each with a list of values. For prometheus and http.
	Headers map[string][]string `json:"headers,omitempty"`
	// The Secret with the credentials, in this template's namespace.
	SecretRef *LocalRef `json:"secretRef,omitempty"`
	// The AWS region. For cloudwatch, and for prometheus with AWS keys in the Secret.
	Region string `json:"region,omitempty"`
	// Do not verify the server's certificate. For prometheus, graphite, externalmetrics and http.
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
}
