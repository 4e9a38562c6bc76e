package adoption

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/router/services"
)

// strandedServices finds the Services that have no pods once the target is scaled down.
func strandedServices(app App) []Loss {
	spec := &app.Canary.Spec
	var findings []Loss
	for _, service := range app.otherServices() {
		selector := services.SelectorOf(service)
		if !services.Selects(selector, app.TargetLabels) || services.Selects(selector, app.PrimaryLabels) {
			continue
		}
		findings = append(findings, Loss{
			Kind: "Service", Name: service.GetName(), NeedsPods: true,
			Harm:   fmt.Sprintf("selects the pods of %s but none of %s, which serves in its place", spec.TargetRef.Name, spec.PrimaryName()),
			WayOut: "select by a label that both have, or move its ports to Service " + spec.ServiceName(),
		})
	}
	return findings
}

// otherServices leaves out the Canary's three.
func (app App) otherServices() []*unstructured.Unstructured {
	spec := &app.Canary.Spec
	own := []string{spec.ServiceName(), spec.PrimaryServiceName(), spec.CanaryServiceName()}
	return slices.DeleteFunc(slices.Clone(app.Services), func(service *unstructured.Unstructured) bool { return slices.Contains(own, service.GetName()) })
}

// redirectedPort finds a Canary that would send the Service's clients to another port of the pods.
func redirectedPort(app App) []Loss {
	if app.Apex == nil || app.Pod == nil || services.Adopted(app.Apex) {
		return nil
	}
	ports, _ := services.UserPortsOf(app.Apex) // rendering reports a Service that cannot be read
	theirs, redirects := ports.Redirects(&app.Canary.Spec.Service, app.Pod)
	if !redirects {
		return nil
	}
	return []Loss{{
		Kind: "Service", Name: app.Apex.GetName(),
		Harm:   fmt.Sprintf("would no longer lead port %d to the pods' port %s", theirs.Port, theirs.TargetPort.String()),
		WayOut: "set spec.service.targetPort to that port",
	}}
}
