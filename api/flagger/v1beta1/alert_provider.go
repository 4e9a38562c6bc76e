package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AlertProvider is a chat service that Canaries can send notices to.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=all
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.type`
type AlertProvider struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// The service, and how to reach it.
	Spec AlertProviderSpec `json:"spec"`
}

// AlertProviderList is a list of AlertProviders.
// +kubebuilder:object:root=true
type AlertProviderList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []AlertProvider `json:"items"`
}

// AlertProviderSpec says where notices go.
// +kubebuilder:validation:XValidation:rule="has(self.address) != has(self.secretRef)",message="needs exactly one of address and secretRef"
type AlertProviderSpec struct {
	// The kind of service.
	// +kubebuilder:validation:Enum=slack;msteams;discord;rocket;gchat
	Type string `json:"type"`
	// The service's webhook URL. It excludes secretRef.
	Address string `json:"address,omitempty"`
	// A Secret in this namespace with the URL under the key address. For slack, a key token is sent as a bearer token, as
	// chat.postMessage needs.
	SecretRef *LocalRef `json:"secretRef,omitempty"`
	// The channel to post in, for slack and rocket. Defaults to the webhook's own, or to general for chat.postMessage.
	// The webhook of a Slack app ignores it, and Rocket.Chat refuses the alert unless its webhook may override the
	// channel.
	Channel string `json:"channel,omitempty"`
	// The name to post under, for slack, discord and rocket. Defaults to flagger.
	Username string `json:"username,omitempty"`
	// The http, https or socks5 URL of a proxy to go through. Defaults to the controller's HTTPS_PROXY.
	Proxy string `json:"proxy,omitempty"`
}
