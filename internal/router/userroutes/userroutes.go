// Package userroutes shifts traffic in routes that the user wrote. It changes only the rules that send to one
// Service, and in a way that can be taken back from the object alone, so nothing is lost if the user edits it meanwhile.
package userroutes

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/router/manifest"
)

// node is a rule, a backend or a match, as it was decoded.
type node = map[string]any

// dialect is how one kind of route spells its rules.
type dialect struct {
	// lists hold the rules. Only those of the first can match and mirror.
	lists []string
	// backends and matches are fields of a rule.
	backends, matches string
	// service is the name of the Service in a namespace that a backend leads to, or "".
	service func(backend node, namespace string) string
	// renamed is a copy of a backend that leads to another Service.
	renamed func(backend node, from, to string) node
	// narrowed adds a step's conditions to a copy of a match. It returns nil if the kind cannot say both.
	narrowed func(match node, step flagger.AnalysisMatch) node
	// mirror has a rule copy a percentage of its requests to a backend, and unmirror takes that back.
	mirror   func(rule, backend node, percent int32)
	unmirror func(rule node, isCanary func(backend node) bool)
	// bareWhenAlone is set if the only backend of a rule usually has no weight.
	bareWhenAlone bool
	// ranksRules is set if the rule with the most conditions takes a request, and not the first that fits.
	ranksRules bool
}

var dialects = map[string]dialect{"HTTPRoute": gatewayRoutes(true), "GRPCRoute": gatewayRoutes(false), "VirtualService": virtualServices()}

// Split says what a Canary wants of the routes to its Service.
type Split struct {
	Service, Canary string
	Traffic         flagger.Traffic
}

// KindsOf lists the kinds in which a provider's users write their routes. Only the first must be installed.
func KindsOf(provider string) []schema.GroupVersionKind {
	gateway := schema.GroupVersion{Group: "gateway.networking.k8s.io", Version: "v1"}
	switch provider {
	case "gatewayapi:v1":
		return []schema.GroupVersionKind{gateway.WithKind("HTTPRoute"), gateway.WithKind("GRPCRoute")}
	case "gatewayapi:grpc":
		return []schema.GroupVersionKind{gateway.WithKind("GRPCRoute"), gateway.WithKind("HTTPRoute")}
	case "gatewayapi:v1beta1":
		return []schema.GroupVersionKind{{Group: gateway.Group, Version: "v1beta1", Kind: "HTTPRoute"}}
	case "istio":
		return []schema.GroupVersionKind{{Group: "networking.istio.io", Version: "v1beta1", Kind: "VirtualService"}}
	default:
		return nil
	}
}

// AreOnlyRoutes reports whether a provider can write no route for a Canary that describes none.
func AreOnlyRoutes(provider string) bool { return strings.HasPrefix(provider, "gatewayapi") }

// Services lists those of a route's own namespace that it sends to.
func Services(route *unstructured.Unstructured) []string {
	d := dialects[route.GetKind()]
	var names []string
	for _, list := range d.lists {
		for _, rule := range manifest.ItemsAt(route.Object, "spec", list) {
			for _, backend := range manifest.ItemsAt(rule, d.backends) {
				names = append(names, d.service(backend, route.GetNamespace()))
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// SendingTo keeps those of some routes that send to a Service.
func SendingTo(service string, routes []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(routes), func(route *unstructured.Unstructured) bool { return !slices.Contains(Services(route), service) })
}

// Weigh gives a route that has none of the canary's traffic that of a split.
func Weigh(route *unstructured.Unstructured, split Split) {
	e := editor{dialects[route.GetKind()], split, route.GetNamespace()}
	e.rewrite(route, func(rule node, canMatch bool) []node {
		switch traffic, backends := split.Traffic, manifest.ItemsAt(rule, e.backends); {
		case !slices.ContainsFunc(backends, e.isApp):
		case len(traffic.Match) == 0 && traffic.Weight > 0:
			e.share(rule)
		case !canMatch || !e.sendsToAppAlone(rule):
		case len(traffic.Match) > 0:
			return append(e.rulesForMatches(rule), rule)
		case traffic.Mirror > 0:
			e.mirror(rule, e.renamed(backends[0], e.Service, e.Canary), traffic.Mirror)
		}
		return []node{rule}
	})
}

// Restore takes back whatever Weigh did for a split's Services.
func Restore(route *unstructured.Unstructured, split Split) {
	e := editor{dialects[route.GetKind()], split, route.GetNamespace()}
	e.rewrite(route, func(rule node, _ bool) []node {
		backends := manifest.ItemsAt(rule, e.backends)
		if !slices.ContainsFunc(backends, e.isApp) {
			return []node{rule}
		}
		if e.isCanary(backends[0]) {
			return nil
		}
		e.unshare(rule)
		e.unmirror(rule, e.isCanary)
		return []node{rule}
	})
}

func clone(n node) node { return runtime.DeepCopyJSON(n) }

// setItems leaves no empty list.
func setItems(parent node, field string, items []node) {
	if len(items) == 0 {
		delete(parent, field)
		return
	}
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	parent[field] = list
}

func text(n node, path ...string) string {
	value, _, _ := unstructured.NestedString(n, path...)
	return value
}
