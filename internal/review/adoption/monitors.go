package adoption

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"serin.dev/serin/internal/router/services"
)

// MonitorKind scrapes the pods behind the Services that it selects.
var MonitorKind = schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "ServiceMonitor"}

// blindMonitors finds the ServiceMonitors that scrape the primary, if none scrapes the canary.
func blindMonitors(app App) []Loss {
	toPrimary, toCanary := app.servicesOfSides()
	var findings []Loss
	for _, monitor := range app.Monitors {
		selected := func(service map[string]string) bool { return app.chooses(choicesOf(monitor)[0], service) }
		if slices.ContainsFunc(toCanary, selected) {
			return nil
		}
		if slices.ContainsFunc(toPrimary, selected) {
			findings = append(findings, Loss{
				Kind: monitor.GetKind(), Name: app.nameOf(monitor), NeedsPods: true,
				Harm:   fmt.Sprintf("selects no Service that leads to the pods of %s, so a canary is not scraped", app.Canary.Spec.TargetRef.Name),
				WayOut: fmt.Sprintf("have it select Service %s too, or add the labels that it selects to spec.service.canary.labels", app.Canary.Spec.CanaryServiceName()),
			})
		}
	}
	return findings
}

// servicesOfSides returns the labels of the Services that lead to each side, once the app is adopted.
func (app App) servicesOfSides() (toPrimary, toCanary []map[string]string) {
	spec := &app.Canary.Spec
	ofCanary, known := app.ServiceLabels[spec.CanaryServiceName()]
	if !known || app.PrimaryLabels == nil {
		return nil, nil
	}
	toCanary = append(toCanary, ofCanary)
	for _, name := range []string{spec.ServiceName(), spec.PrimaryServiceName()} {
		if found, exists := app.ServiceLabels[name]; exists {
			toPrimary = append(toPrimary, found)
		}
	}
	if found, exists := app.ServiceLabels[spec.ServiceName()]; exists && app.ApexSelectsBoth {
		toCanary = append(toCanary, found)
	}
	for _, service := range app.otherServices() {
		if services.Selects(services.SelectorOf(service), app.TargetLabels) {
			toCanary = append(toCanary, service.GetLabels())
		}
	}
	return toPrimary, toCanary
}
