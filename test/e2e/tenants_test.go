package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

func TestACanaryTakesAnotherNamespacesRequestsOnlyWithItsConsent(t *testing.T) {
	c := newNamespace(t)
	c.installVendors()
	c.allowEverywhere()
	c.startController(c.kubeconfig(), "-namespace=")
	for name, story := range map[string]func(shop, bank *scene){
		"its Service":      anotherNamespacesService,
		"its route":        anotherNamespacesRoute,
		"its ServiceEntry": anotherNamespacesServiceEntry,
		"its GRPCRoute":    anotherNamespacesGRPCRoute,
		"its Upstream":     anotherNamespacesUpstream,
		"its policy":       anotherNamespacesPolicy,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(newNamespace(t), newNamespace(t))
		})
	}
}

// letIn annotates an object of this namespace, or the Namespace itself.
func (s *scene) letIn(other *scene, kind, name string) {
	s.Helper()
	s.patch(kind, name, "{metadata: {annotations: {%s: %s}}}", flagger.AllowFromNamespacesAnnotation, other.namespace)
}

func (a *app) awaitRefusal(mentioning string) {
	a.Helper()
	a.awaitCondition(flagger.ConditionAccepted, metav1.ConditionFalse, mentioning)
}

func anotherNamespacesPolicy(shop, bank *scene) {
	const admits = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: ledger}, spec: {podSelector: {}, ingress: [{from: [{
	  namespaceSelector: {matchLabels: {client-of: %s}}, podSelector: {matchExpressions: [{key: app, operator: In, values: [%s]}]}}]}]}}`
	shop.patch("v1 Namespace", shop.namespace, "{metadata: {labels: {client-of: %s}}}", bank.namespace)
	bank.apply(admits, bank.namespace, "web")
	web := shop.app("web").deploy(1)
	web.addCanary("{}")
	web.awaitCondition(flagger.ConditionResolvedRefs, metav1.ConditionFalse, "NetworkPolicy "+bank.namespace+"/ledger selects in spec.ingress")

	bank.apply(admits, bank.namespace, "web, web-primary")
	web.awaitPhase(flagger.PhaseInitialized)
}

func anotherNamespacesService(shop, bank *scene) {
	bank.apply(`{apiVersion: v1, kind: Service, metadata: {name: pay}, spec: {ports: [{port: 80}]}}`)
	web := shop.app("web").deploy(1)
	web.addCanary(fmt.Sprintf("{service: {hosts: [pay.%s.svc.cluster.local]}}", bank.namespace))
	web.awaitRefusal("whose requests belong to namespace " + bank.namespace)
	for _, host := range []string{"pay." + bank.namespace, "*." + bank.namespace + ".svc", "*.cluster.local", "10.0.0.1", "pay." + bank.namespace + ".svc"} {
		shop.patch("Canary", "web", "{spec: {service: {hosts: [%q]}}}", host)
		web.awaitRefusal("spec.service.hosts: has " + host + ",")
	}
	expect(shop, "the route", shop.field("VirtualService", "web", "spec"), "")

	bank.letIn(shop, "Service", "pay")
	web.awaitPhase(flagger.PhaseInitialized)
	shop.expectText("the route", shop.field("VirtualService", "web", "spec", "hosts"), "pay."+bank.namespace)

	// Callers have come to depend on the route, so it stays.
	bank.delete("Service", "pay")
	web.awaitCondition(flagger.ConditionAccepted, metav1.ConditionTrue, "kept only because the route has it already")
}

func anotherNamespacesRoute(shop, bank *scene) {
	host := bank.namespace + ".example.com"
	routeOfBank := func(prefix string) {
		bank.apply(`{apiVersion: networking.istio.io/v1beta1, kind: VirtualService, metadata: {name: pay}, spec: {hosts: [%s], gateways: [edge/public],
		  http: [{match: [{uri: {prefix: %s}}], route: [{destination: {host: pay}}]}]}}`, host, prefix)
	}
	routeOfBank("/pay")
	web := shop.app("web").deploy(1).adopt(fmt.Sprintf("{service: {hosts: [%s], gateways: [edge/public], match: [{uri: {prefix: /shop}}]}}", host))

	shop.patch("Canary", "web", "{spec: {service: {match: [{uri: {prefix: /pay/cards}}]}}}")
	web.awaitRefusal("would take requests for " + host + " from VirtualService " + bank.namespace + "/pay")
	shop.expectText("the route", shop.field("VirtualService", "web", "spec", "http"), "/shop")

	bank.letIn(shop, "v1 Namespace", bank.namespace)
	shop.await("the edit to be carried out", func() bool {
		return strings.Contains(shop.field("VirtualService", "web", "spec", "http"), "/pay/cards")
	})

	// Whoever comes later cannot stop the releases of a Canary that was there first.
	bank.letIn(bank, "v1 Namespace", bank.namespace)
	routeOfBank("/")
	shop.patch("Canary", "web", "{spec: {service: {timeout: 7s}}}")
	shop.await("the next edit too", func() bool { return strings.Contains(shop.field("VirtualService", "web", "spec", "http"), "7s") })
}

func anotherNamespacesServiceEntry(shop, bank *scene) {
	const kind = "networking.istio.io/v1beta1 ServiceEntry"
	bank.apply(`{apiVersion: networking.istio.io/v1beta1, kind: ServiceEntry, metadata: {name: cards}, spec: {hosts: [api.%s.example]}}`, bank.namespace)
	web := shop.app("web").deploy(1)
	web.addCanary(fmt.Sprintf(`{service: {hosts: ["*.%s.example"]}}`, bank.namespace))
	web.awaitRefusal("from ServiceEntry " + bank.namespace + "/cards")
	bank.letIn(shop, kind, "cards")
	web.awaitPhase(flagger.PhaseInitialized)
}

func anotherNamespacesGRPCRoute(shop, bank *scene) {
	const parents = "[{name: public, namespace: edge}]"
	host := bank.namespace + ".example.com"
	bank.apply(`{apiVersion: gateway.networking.k8s.io/v1, kind: GRPCRoute, metadata: {name: pay},
	  spec: {hostnames: [%s], parentRefs: %s, rules: [{backendRefs: [{name: pay, port: 80}]}]}}`, host, parents)
	web := shop.app("web").deploy(1)
	web.addCanary(fmt.Sprintf(`{provider: "gatewayapi:v1", service: {hosts: [%s], gatewayRefs: %s}}`, host, parents))
	web.awaitRefusal("from GRPCRoute " + bank.namespace + "/pay")
	bank.delete("gateway.networking.k8s.io/v1 GRPCRoute", "pay")
	web.awaitPhase(flagger.PhaseInitialized)
}

func anotherNamespacesUpstream(shop, bank *scene) {
	bank.apply(`{apiVersion: gloo.solo.io/v1, kind: Upstream, metadata: {name: pay}, spec: {sslConfig: {sni: pay.internal}}}`)
	web := shop.app("web").deploy(1)
	web.addCanary(fmt.Sprintf("{provider: gloo, upstreamRef: {apiVersion: gloo.solo.io/v1, kind: Upstream, name: pay, namespace: %s}}", bank.namespace))
	web.awaitRefusal("can hold that namespace's credentials")
	bank.letIn(shop, upstream, "pay")
	web.awaitPhase(flagger.PhaseInitialized)
}

func TestAControllerOfOneNamespaceRefusesAnothersService(t *testing.T) {
	web := newScene(t).app("web")
	web.addCanary("{service: {hosts: [pay.bank.svc.cluster.local]}}")
	web.awaitRefusal("use a controller that watches all namespaces")
}
