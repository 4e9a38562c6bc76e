// Package providers lists the routers, and finds the one that a Canary names.
package providers

import (
	"slices"
	"strings"
	"sync"

	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/apisix"
	"serin.dev/serin/internal/router/appmesh"
	"serin.dev/serin/internal/router/consul"
	"serin.dev/serin/internal/router/contour"
	"serin.dev/serin/internal/router/gatewayapi"
	"serin.dev/serin/internal/router/gloo"
	"serin.dev/serin/internal/router/ingress"
	"serin.dev/serin/internal/router/istio"
	"serin.dev/serin/internal/router/knative"
	"serin.dev/serin/internal/router/kubernetes"
	"serin.dev/serin/internal/router/kuma"
	"serin.dev/serin/internal/router/smi"
	"serin.dev/serin/internal/router/traefik"
)

// All returns every router, ordered by name.
func All() []router.Router {
	return []router.Router{
		apisix.Router{},
		appmesh.New(appmesh.V1beta1),
		appmesh.New(appmesh.V1beta2),
		consul.Router{},
		contour.Router{},
		gatewayapi.GRPCRouter{},
		gatewayapi.New(gatewayapi.V1),
		gatewayapi.New(gatewayapi.V1beta1),
		gloo.Router{},
		istio.Router{},
		knative.Router{},
		kubernetes.Router{},
		kuma.Router{},
		smi.Linkerd(),
		ingress.Nginx{},
		smi.OSM(),
		ingress.Skipper{},
		smi.New(smi.V1alpha1),
		smi.New(smi.V1alpha2),
		smi.New(smi.V1alpha3),
		traefik.Router{},
	}
}

type entry struct {
	router.Description
	router router.Router
}

// catalogue is made once, as every pass looks a router up several times. Routers keep no state.
var catalogue = sync.OnceValue(func() []entry {
	var entries []entry
	for _, r := range All() {
		entries = append(entries, entry{r.Describe(), r})
	}
	return entries
})

// Names returns the routers' names, in order.
func Names() []string {
	var names []string
	for _, known := range catalogue() {
		names = append(names, known.Name)
	}
	return names
}

// Candidates returns the routers that a value of spec.provider or -mesh-provider may mean, best
// first. A family's name means its versions, the newest first. Any other value means one router at
// most: where several names are prefixes of it, the longest. No router stands in for an unknown name.
func Candidates(name string) []router.Router {
	var family, named []router.Router
	longest := 0
	for _, known := range slices.Backward(catalogue()) {
		if name != "" && name == known.Family {
			family = append(family, known.router)
		}
		fits := name == known.Name || takesSuffix(known.Name) && strings.HasPrefix(name, known.Name)
		if fits && len(known.Name) > longest {
			named, longest = []router.Router{known.router}, len(known.Name)
		}
	}
	return append(named, family...)
}

// takesSuffix is true of the names that Flagger's -mesh-provider matches as prefixes, as in smi:v1alpha2:linkerd.
func takesSuffix(name string) bool { return name == "gloo" || strings.Contains(name, ":v1") }

// Lookup returns the best of the Candidates, for callers that have no cluster to ask.
func Lookup(name string) (router.Router, bool) {
	if candidates := Candidates(name); len(candidates) > 0 {
		return candidates[0], true
	}
	return nil, false
}

// Newest turns a family's name into that of its newest version, as an up-to-date cluster would. Any other name stays.
func Newest(name string) string {
	if candidates := Candidates(name); len(candidates) > 1 {
		return candidates[0].Describe().Name
	}
	return name
}
