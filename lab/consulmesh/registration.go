package consulmesh

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/consul/api"
	corev1 "k8s.io/api/core/v1"
)

const readinessCheck = "Kubernetes Readiness Check"

// registration is a catalog entry. The client's own type has fields that an old server refuses.
type registration struct {
	Node, Address string
	Service       proxy
	Check         check

	// probePath is that of the pod's readiness probe, if it has one over HTTP.
	probePath string
}

// withdrawn is the entry of a pod that has left its Service and still exists.
func (r registration) withdrawn(pod *corev1.Pod) *registration {
	r.Check.Status, r.Check.Output = api.HealthCritical, describe(pod, "is terminating")
	return &r
}

func describe(pod *corev1.Pod, state string) string {
	return fmt.Sprintf(`Pod "%s/%s" %s`, pod.Namespace, pod.Name, state)
}

type proxy struct {
	Kind                 api.ServiceKind
	ID, Service, Address string
	Port                 int
	Meta                 map[string]string
	Proxy                struct{ DestinationServiceName string }
}

type check struct{ CheckID, Name, ServiceID, Status, Output string }

// registrationOf is the entry of a pod's proxy, on which subsets' filters run. Its port is the app's own.
func registrationOf(pod *corev1.Pod, service *corev1.Service) *registration {
	id := pod.Name + "-" + service.Name + "-sidecar-proxy"
	entry := &registration{
		Node: "lab-" + pod.Namespace, Address: "127.0.0.1",
		Service: proxy{
			Kind: api.ServiceKindConnectProxy, ID: id, Service: service.Name + "-sidecar-proxy",
			Address: pod.Status.PodIP, Port: service.Spec.Ports[0].TargetPort.IntValue(),
			Meta: map[string]string{"pod-name": pod.Name, "pod-uid": string(pod.UID), "k8s-namespace": pod.Namespace, "k8s-service-name": service.Name},
		},
		Check: check{
			CheckID: pod.Namespace + "/" + id, Name: readinessCheck, ServiceID: id,
			Status: api.HealthCritical, Output: describe(pod, "is not ready"),
		},
	}
	for annotation, value := range pod.Annotations {
		if key, isMeta := strings.CutPrefix(annotation, "consul.hashicorp.com/service-meta-"); isMeta {
			entry.Service.Meta[key] = value
		}
	}
	entry.Service.Proxy.DestinationServiceName = service.Name
	if probe := pod.Spec.Containers[0].ReadinessProbe; probe != nil && probe.HTTPGet != nil {
		entry.probePath = probe.HTTPGet.Path
	}
	if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	}) {
		entry.Check.Status, entry.Check.Output = api.HealthPassing, "Kubernetes health checks passing"
	}
	return entry
}
