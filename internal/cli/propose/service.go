package propose

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// SelectedBy reports whether a Service leads to the app's pods.
func (a App) SelectedBy(service corev1.Service) bool {
	selector := service.Spec.Selector
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(labels.Set(a.Target.Spec.Template.Labels))
}

// selectingServices returns the Services in front of the pods, first the one named like the target, and last those that keep all pods.
func (a App) selectingServices() []corev1.Service {
	var found, keeping []corev1.Service
	for _, service := range a.Services {
		switch {
		case !a.SelectedBy(service):
		case a.keepsAllPods(service):
			keeping = append(keeping, service)
		case service.Name == a.Target.Name:
			found = slices.Insert(found, 0, service)
		default:
			found = append(found, service)
		}
	}
	return append(found, keeping...)
}

// keepsAllPods reports a Service through which a StatefulSet's pods find each other. A release cannot keep the canary out of it.
func (a App) keepsAllPods(service corev1.Service) bool {
	return a.Target.IsStatefulSet() && (service.Spec.ClusterIP == corev1.ClusterIPNone || service.Name == a.Target.Spec.ServiceName)
}

// service describes the Service that clients call today, so that the Canary takes it over as it
// is. Without one, it goes by the containers.
func (a App) service(wanted int32) (flagger.CanaryService, error) {
	var service flagger.CanaryService
	ports := a.containerPorts()
	if services := a.selectingServices(); len(services) > 0 {
		existing := services[0]
		if existing.Name != a.Target.Name {
			service.Name = existing.Name
		}
		ports, service.Headless = existing.Spec.Ports, existing.Spec.ClusterIP == corev1.ClusterIPNone
	}

	port, err := choosePort(ports, wanted)
	if err != nil {
		return service, fmt.Errorf("the %s %s %w", a.Target.Kind, a.Target.Name, err)
	}
	service.Port, service.PortDiscovery, service.AppProtocol = port.Port, len(ports) > 1, ptr.Deref(port.AppProtocol, "")
	if port.Name != "http" {
		service.PortName = port.Name
	}
	if port.Name == "tcp" || strings.HasPrefix(port.Name, "tcp-") || strings.EqualFold(service.AppProtocol, "tcp") {
		service.AppProtocol = "tcp"
	}
	if target := port.TargetPort; target != (intstr.IntOrString{}) && target != intstr.FromInt32(port.Port) {
		service.TargetPort = target
	}
	return service, nil
}

func (a App) containerPorts() []corev1.ServicePort {
	var ports []corev1.ServicePort
	for _, container := range a.Target.Spec.Template.Spec.Containers {
		for _, port := range container.Ports {
			ports = append(ports, corev1.ServicePort{Name: port.Name, Port: port.ContainerPort, Protocol: port.Protocol})
		}
	}
	return ports
}

// choosePort guesses only where a port's name says that it serves the app.
func choosePort(all []corev1.ServicePort, wanted int32) (corev1.ServicePort, error) {
	ports := slices.DeleteFunc(slices.Clone(all), func(p corev1.ServicePort) bool { return p.Protocol != "" && p.Protocol != corev1.ProtocolTCP })
	at := slices.IndexFunc(ports, func(p corev1.ServicePort) bool {
		return p.Port == wanted || wanted == 0 && (len(ports) == 1 || slices.Contains([]string{"http", "grpc", "web"}, p.Name))
	})
	switch {
	case at >= 0:
		return ports[at], nil
	case len(ports) == 0 && wanted != 0:
		return corev1.ServicePort{Port: wanted}, nil
	case len(ports) == 0:
		return corev1.ServicePort{}, fmt.Errorf("has no %s port and no Service; name the port that it serves on with --port", corev1.ProtocolTCP)
	}
	numbers := make([]string, len(ports))
	for i, port := range ports {
		numbers[i] = fmt.Sprint(port.Port)
	}
	return corev1.ServicePort{}, fmt.Errorf("is served on %s; choose the port to route with --port", strings.Join(numbers, " and "))
}

// ingressTo names the first Ingress that leads to a Service, or is empty.
func (a App) ingressTo(service string) string {
	for _, ingress := range a.Ingresses {
		for _, rule := range ingress.Spec.Rules {
			for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
				if backend := path.Backend.Service; backend != nil && backend.Name == service {
					return ingress.Name
				}
			}
		}
	}
	return ""
}
