package v1beta1

import "k8s.io/apimachinery/pkg/util/intstr"

// CanaryService describes the three Services (apex, primary and canary) and the route among them.
type CanaryService struct {
	// The name of the apex Service. The other two add -primary and -canary. Defaults to the target's name.
	// It can have up to 55 characters, which leaves room for -primary.
	Name string `json:"name,omitempty"`
	// The port that the Services listen on. Defaults to the first TCP port of the app's own Service.
	Port int32 `json:"port,omitempty"`
	// The name of that port. Defaults to http.
	PortName string `json:"portName,omitempty"`
	// The container's port, by number or name. Left out or 0, it is the same as port.
	// +kubebuilder:validation:XValidation:rule="type(self) == string || self >= 0 && self <= 65535",message="is not a port; use 1 to 65535, or the name of a container's port"
	TargetPort intstr.IntOrString `json:"targetPort,omitzero"`
	// The application protocol of the port. With tcp, Istio routes connections and not requests.
	AppProtocol string `json:"appProtocol,omitempty"`
	// Which endpoints the Services prefer.
	// +kubebuilder:validation:Enum=PreferClose;PreferSameZone;PreferSameNode
	TrafficDistribution string `json:"trafficDistribution,omitempty"`
	// Also expose the containers' other ports on the Services.
	PortDiscovery bool `json:"portDiscovery,omitempty"`
	// With the kubernetes provider, approach each weight by the number of canary pods behind the apex
	// Service. In the mode Copy, the pod template needs the label serin.dev/service, set to that Service's name.
	SplitByReplicas bool `json:"splitByReplicas,omitempty"`
	// Create the Services without a cluster IP.
	Headless bool `json:"headless,omitempty"`

	// How long a request may take, retries included.
	Timeout Duration `json:"timeout,omitempty"`
	// How long one attempt may take. Gateway API only.
	BackendTimeout Duration `json:"backendTimeout,omitempty"`
	// The host names that the route answers for.
	Hosts []string `json:"hosts,omitempty"`
	// The Istio gateways that carry the route. Defaults to mesh.
	Gateways []string `json:"gateways,omitempty"`
	// Write an Istio VirtualService that another one delegates to. It can have no hosts and no gateways.
	Delegation bool `json:"delegation,omitempty"`
	// The Gateway API parents that the route attaches to.
	// +kubebuilder:validation:MaxItems=32
	GatewayRefs []GatewayRef `json:"gatewayRefs,omitempty"`
	// Backends that always get a copy of each request. Gateway API only.
	Mirror []RequestMirror `json:"mirror,omitempty"`
	// The name of the App Mesh mesh.
	MeshName string `json:"meshName,omitempty"`
	// The App Mesh virtual services that the pods may call.
	Backends []string `json:"backends,omitempty"`
	// Failover between datacenters, for the consul provider.
	Consul *ConsulService `json:"consul,omitempty"`

	// The route takes the requests that meet any one of these conditions. Defaults to all requests.
	Match []RouteMatch `json:"match,omitempty"`
	// How a request's path and host change on the way to the pods.
	Rewrite *Rewrite `json:"rewrite,omitempty"`
	// When and how often a failed request is sent again.
	Retries *Retries `json:"retries,omitempty"`
	// Changes to the headers of requests and responses.
	Headers *Headers `json:"headers,omitempty"`
	// Which cross-origin requests browsers may make.
	CorsPolicy *CorsPolicy `json:"corsPolicy,omitempty"`
	// The traffic policy of the Istio DestinationRules.
	TrafficPolicy *TrafficPolicy `json:"trafficPolicy,omitempty"`

	// Labels and annotations for the apex Service and the routing objects.
	Apex *Metadata `json:"apex,omitempty"`
	// Labels and annotations for the primary Service.
	Primary *Metadata `json:"primary,omitempty"`
	// Labels and annotations for the canary Service.
	Canary *Metadata `json:"canary,omitempty"`
	// Keys on the three Services whose values belong to someone else.
	UnmanagedMetadata *UnmanagedMetadata `json:"unmanagedMetadata,omitempty"`
}

// Metadata is put on a generated object.
type Metadata struct {
	// Labels to set.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations to set.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// UnmanagedMetadata lists keys that are left as they are.
type UnmanagedMetadata struct {
	// Label keys, in full.
	Labels []string `json:"labels,omitempty"`
	// Annotation keys, in full.
	Annotations []string `json:"annotations,omitempty"`
}
