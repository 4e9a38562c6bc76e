package services

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/fields"
)

// AddedPortsAnnotation lists the ports that Serin has added to a user's Service. All others are the user's.
const AddedPortsAnnotation = "serin.dev/added-ports"

// UserPorts are the ports that the user has given the apex Service. It is nil for a Service whose
// ports are all Serin's: one that a Canary made, or one whose ports were replaced when it was adopted.
type UserPorts []corev1.ServicePort

// UserPortsOf reads them from the live apex Service, which may be nil.
func UserPortsOf(apex *unstructured.Unstructured) (UserPorts, error) {
	if apex == nil || MadeByCanary(apex) {
		return nil, nil
	}
	live, err := PortsOf(apex)
	if err != nil {
		return nil, err
	}
	added, listed := apex.GetAnnotations()[AddedPortsAnnotation]
	if !listed && Adopted(apex) {
		return nil, nil
	}
	ports := UserPorts{}
	for _, port := range live {
		if !slices.Contains(strings.Split(added, ","), portID(port)) {
			port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
			ports = append(ports, port)
		}
	}
	return ports, nil
}

// PortsOf returns all ports of a Service, which may be nil.
func PortsOf(service *unstructured.Unstructured) ([]corev1.ServicePort, error) {
	if service == nil {
		return nil, nil
	}
	var live corev1.Service
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(service.Object, &live); err != nil {
		return nil, fmt.Errorf("reading Service %s: %w", service.GetName(), err)
	}
	return live.Spec.Ports, nil
}

// SharesPorts reports whether a Service, which may be nil, kept its ports when it was adopted. The
// user may have changed them since, so the hand-back leaves them as they are.
func SharesPorts(service *unstructured.Unstructured) bool {
	if service == nil {
		return false
	}
	_, listed := service.GetAnnotations()[AddedPortsAnnotation]
	return listed
}

// MadeByCanary reports whether a Canary owns an object.
func MadeByCanary(object metav1.Object) bool {
	owner := metav1.GetControllerOf(object)
	return owner != nil && owner.Kind == "Canary" && strings.HasPrefix(owner.APIVersion, flagger.GroupVersion.Group+"/")
}

// Adopted reports whether Serin or Flagger has taken a Service over, and has not handed it back.
func Adopted(service *unstructured.Unstructured) bool {
	selector := SelectorOf(service)
	toPrimary := slices.ContainsFunc(slices.Collect(maps.Values(selector)), func(value string) bool { return strings.HasSuffix(value, "-primary") })
	return !fields.FirstContact(service) || MadeByCanary(service) ||
		toPrimary && slices.Contains(fields.Managers(service, fields.Path{"spec", "selector"}), fields.FlaggerManager)
}

// Main is the user's port that has the Canary's number.
func (u UserPorts) Main(service *flagger.CanaryService) (corev1.ServicePort, bool) {
	if at := slices.IndexFunc(u, samePort(mainPort(service))); at >= 0 {
		return u[at], true
	}
	return corev1.ServicePort{}, false
}

// Extra are the user's other ports.
func (u UserPorts) Extra(service *flagger.CanaryService) []corev1.ServicePort {
	return slices.DeleteFunc(slices.Clone(u), samePort(mainPort(service)))
}

// ExtraTCP are the numbers of those that a mesh could route.
func (u UserPorts) ExtraTCP(service *flagger.CanaryService) []int32 {
	var numbers []int32
	for _, port := range u.Extra(service) {
		if isTCP(port.Protocol) {
			numbers = append(numbers, port.Port)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Claims are the fields of a Service to take from their managers when it is adopted.
func Claims(role Role, user UserPorts) []fields.Path {
	if role == Apex && user != nil {
		return []fields.Path{{"spec", "selector"}}
	}
	return []fields.Path{{"spec", "ports"}, {"spec", "selector"}}
}

// copiedTo adds the user's ports to those of the primary's or the canary's Service. The main port
// keeps its name there, as that is how it is found again.
func (u UserPorts) copiedTo(own []corev1.ServicePort, service *flagger.CanaryService) []corev1.ServicePort {
	all := []corev1.ServicePort{own[0]}
	for _, port := range slices.Concat(u.Extra(service), u.without(own[1:])) {
		port.NodePort = 0
		all = append(all, uniquelyNamed(port, all))
	}
	return all
}

// sharedWith returns the ports to apply to the user's own Service, and the list of those that Serin adds.
// It leaves out what the user's manager holds alone, so that the user can still change and remove it.
func (u UserPorts) sharedWith(own []corev1.ServicePort, service *flagger.CanaryService, apex *unstructured.Unstructured) ([]corev1.ServicePort, string) {
	var applied []corev1.ServicePort
	taken, extra, added := slices.Clone(u), u.Extra(service), u.without(own)
	if theirs, found := u.Main(service); found {
		main := own[0]
		main.Name, main.NodePort = theirs.Name, theirs.NodePort
		if main.Name == "" && (service.PortName != "" || len(u)+len(added) > 1) {
			main.Name = uniquelyNamed(own[0], taken).Name
		}
		applied, taken = append(applied, main), append(taken, main)
	}
	var ids []string
	for _, port := range added {
		port = uniquelyNamed(port, taken)
		applied, taken, ids = append(applied, port), append(taken, port), append(ids, portID(port))
	}
	for _, port := range extra {
		managers := fields.Managers(apex, fields.Path{"spec", "ports", fmt.Sprintf(`k:{"port":%d,"protocol":%q}`, port.Port, port.Protocol)})
		switch {
		case port.Name == "": // Kubernetes allows that only to a Service's only port
			applied = append(applied, uniquelyNamed(port, taken))
		case len(managers) == 0, slices.Contains(managers, fields.Manager), slices.Contains(managers, fields.FlaggerManager):
			applied = append(applied, port)
		}
	}
	return applied, strings.Join(ids, ",")
}

// without returns those of some ports that the user does not have.
func (u UserPorts) without(ports []corev1.ServicePort) []corev1.ServicePort {
	return slices.DeleteFunc(slices.Clone(ports), func(port corev1.ServicePort) bool { return slices.ContainsFunc(u, samePort(port)) })
}

// uniquelyNamed keeps the start of a name that is taken, since meshes read the protocol from it.
func uniquelyNamed(port corev1.ServicePort, taken []corev1.ServicePort) corev1.ServicePort {
	if port.Name == "" || slices.ContainsFunc(taken, func(other corev1.ServicePort) bool { return other.Name == port.Name }) {
		port.Name = freeName(taken, corev1.ContainerPort{ContainerPort: port.Port}, fmt.Sprintf("%s-%d", cmp.Or(port.Name, "port"), port.Port))
	}
	return port
}

func samePort(port corev1.ServicePort) func(corev1.ServicePort) bool {
	return func(other corev1.ServicePort) bool { return portID(other) == portID(port) }
}

func portID(port corev1.ServicePort) string {
	return fmt.Sprintf("%d/%s", port.Port, cmp.Or(port.Protocol, corev1.ProtocolTCP))
}

// Redirects reports whether the Canary would lead its port to another port of the pod than the user's Service does.
func (u UserPorts) Redirects(service *flagger.CanaryService, pod *corev1.PodSpec) (theirs corev1.ServicePort, redirects bool) {
	theirs, found := u.Main(service)
	theirs.TargetPort = mainPort(&flagger.CanaryService{Port: theirs.Port, TargetPort: theirs.TargetPort}).TargetPort
	asked := mainPort(service).TargetPort
	return theirs, found && asked != theirs.TargetPort && !same(pod, asked, theirs.TargetPort)
}
