package propose

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"serin.dev/serin/internal/router/providers"
	"serin.dev/serin/internal/router/userroutes"
)

const gatewayAPI = "gatewayapi:v1"

// RouteKinds are those of the app's own routes, and of those that the Canary's could replace.
func (o Options) RouteKinds() []schema.GroupVersionKind {
	kinds := userroutes.KindsOf(providers.Newest(o.Provider))
	if o.ProviderIsDefault {
		kinds = append(kinds, userroutes.KindsOf(gatewayAPI)...)
	}
	if r, known := providers.Lookup(o.Provider); known {
		source := r.Describe().Source
		for _, kind := range r.Describe().Kinds {
			if !slices.Contains(kinds, kind) && (source == nil || kind != source.Kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

// For takes Gateway API for an app that only its routes lead to, as they would pass by a route of the default provider.
func (o Options) For(app App) Options {
	routed := func(provider string) bool {
		return slices.ContainsFunc(app.selectingServices(), func(s corev1.Service) bool { return len(app.routesTo(s.Name, provider)) > 0 })
	}
	if o.ProviderIsDefault && !routed(o.Provider) && routed(gatewayAPI) {
		o.Provider = gatewayAPI
	}
	return o
}

// routesTo names the app's own routes to a Service, of those that a provider can weigh.
func (a App) routesTo(service, provider string) (routes []string) {
	for _, route := range a.Others {
		ofKind := func(kind schema.GroupVersionKind) bool { return kind.Kind == route.GetKind() }
		if slices.ContainsFunc(userroutes.KindsOf(providers.Newest(provider)), ofKind) && slices.Contains(userroutes.Services(route), service) {
			routes = append(routes, route.GetKind()+" "+route.GetName())
		}
	}
	return routes
}
