package desired

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/router/services"
)

// servicesInPlace renders the primary's and the canary's Service, and pins the user's own to the stable pods while the canary has any.
func (w *World) servicesInPlace(r *Routing, stable pin, canary map[string]string) error {
	spec, route := &w.Canary.Spec, ptr.Deref(w.Canary.Status.Route, flagger.RouteStatus{})
	// Callers that pass no route reach the canary too, where pods are the share or it is to have all traffic.
	ofUsers := stable
	if len(route.Match) == 0 && (route.Weight == 100 || route.Weight > 0 && spec.SplitsByReplicas()) {
		ofUsers = pin{}
	}
	for _, service := range w.UserServices {
		to := ofUsers
		if !w.leadsToApp(service) {
			to = pin{} // its owner has pointed it at other pods, which the pin would hide
		}
		r.Borrowed = append(r.Borrowed, Borrowed{service, pinned(service, w.Canary.Name, to)})
	}
	if spec.IsWorker() || w.Target == nil {
		return nil
	}

	apex, err := w.service(spec.ServiceName())
	if err != nil {
		return err
	}
	for _, each := range []struct {
		role     services.Role
		name     string
		selector map[string]string
		rendered bool
	}{
		{services.Primary, spec.PrimaryServiceName(), stable.narrow(w.Target.Selector), !route.HandedBack},
		{services.Canary, spec.CanaryServiceName(), canary, !route.HandedBack},
		{services.Apex, spec.ServiceName(), ofUsers.narrow(w.Target.Selector), apex == nil || w.made(apex)},
	} {
		if !each.rendered {
			continue
		}
		object, err := w.serviceInPlace(each.role, each.name, each.selector, apex)
		if err != nil {
			return err
		}
		r.add(w, object, true)
	}
	r.ApexExists = apex != nil
	return nil
}

func (w *World) serviceInPlace(role services.Role, name string, selector map[string]string, apex *unstructured.Unstructured) (object Managed, err error) {
	if object.Stored, err = w.service(name); err != nil {
		return object, err
	}
	input := services.Input{Canary: w.Canary, Made: w.made(object.Stored)}
	if apex != nil && !w.made(apex) {
		if input.UserPorts, err = services.PortsOf(apex); err != nil {
			return object, err
		}
		if role == services.Canary {
			input.Labels = apex.GetLabels() // whatever monitors the app through its Service then finds the canary too
		}
	}
	if input.Pod, err = w.Target.Template.PodSpec(); err != nil {
		return object, err
	}
	if object.Wanted, err = services.Render(input, role, selector, object.Stored); err != nil {
		return object, err
	}
	object.Claims, object.beforePods = services.Claims(role, nil), true
	// Clients may have come to call an apex that Serin made, so that one outlives the Canary.
	w.adopt(&object, role == services.Apex && w.deleting() && w.Canary.Spec.HandsBack())
	return object, nil
}
