package render

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/review/adoption"
	"serin.dev/serin/internal/router/services"
)

// AddRouting gives an app the routes and Services that its Canary would write, beside those of the same names in the files.
// The review must accept the Canary.
func AddRouting(app *adoption.App, files Files, options Options) (err error) {
	p := newPreview(app.Canary, files, options)
	spec := &p.Canary.Spec
	if app.Apex, err = p.find("Service", spec.ServiceName()); err != nil {
		return err
	}
	if err := services.Complete(spec, app.Apex); err != nil || spec.Service.Port == 0 || spec.TargetsKnative() {
		return err
	}
	p.Canary.Status.Route = &flagger.RouteStatus{}
	steps := []func() error{p.findTarget, p.findRouteInputs, p.findUserRoutes}
	if spec.InPlace() {
		p.Sides, steps = &desired.InPlace{}, steps[1:]
	}
	for _, find := range steps {
		if err := find(); err != nil {
			return err
		}
	}
	routing, err := p.Routing()
	if err != nil {
		return err
	}
	for i, route := range routing.Provider.Managed {
		stored, err := p.find(route.Wanted.GetKind(), route.Wanted.GetName())
		if err != nil {
			return err
		}
		if stored != nil && stored.GroupVersionKind().Group == route.Wanted.GroupVersionKind().Group {
			routing.Provider.Managed[i].Stored = stored
		}
	}
	app.Canary = p.Canary
	app.AddRouting(routing)
	return nil
}
