package adoption_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/review/adoption"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/providers"
	"serin.dev/serin/internal/router/routertest"
)

func web(t *testing.T, service string) adoption.App {
	t.Helper()
	return adoption.App{
		Canary:        routertest.Parse[flagger.Canary](t, `{metadata: {name: web, namespace: shop}, spec: {targetRef: {name: web}, service: {port: 80, `+service+`}}}`),
		Pod:           routertest.Parse[corev1.PodSpec](t, `containers: [{name: app, ports: [{name: api, containerPort: 8080}]}]`),
		TargetLabels:  map[string]string{"app": "web", "team": "a"},
		PrimaryLabels: map[string]string{"app": "web-primary", "team": "a"},
	}
}

func object(t *testing.T, kind, metadata, spec string) *unstructured.Unstructured {
	t.Helper()
	return routertest.Parse[unstructured.Unstructured](t, `{apiVersion: v1, kind: `+kind+`, metadata: {`+metadata+`}, spec: {`+spec+`}}`)
}

// withRoute puts a stored route beside what the provider really renders.
func withRoute(t *testing.T, app adoption.App, provider, metadata, spec string) adoption.App {
	t.Helper()
	r, _ := providers.Lookup(provider)
	rendered := routertest.Render(t, r, router.NewRoute(app.Canary, flagger.Traffic{}))
	wanted := rendered.ToApply()[len(rendered.ToApply())-1]
	app.Routes = []adoption.Route{{Wanted: wanted, Stored: object(t, wanted.GetKind(), "name: web, "+metadata, spec)}}
	return app
}

func expect(t *testing.T, app adoption.App, want string) {
	t.Helper()
	if got := adoption.Describe(adoption.Review(app)); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARouteIsAdoptedOnlyIfTheCanarySaysAllThatItSays(t *testing.T) {
	const (
		toWeb    = `route: [{destination: {host: web}}]`
		parent   = `parentRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}], `
		backend  = `backendRefs: [{group: "", kind: Service, name: web, port: 80, weight: 1}]`
		anyPath  = `matches: [{path: {type: PathPrefix, value: /}}], `
		onEdge   = `gatewayRefs: [{name: edge}]`
		gateways = "gatewayapi:v1"
	)
	for _, test := range []struct{ name, provider, service, spec, lost string }{
		{"plain", "istio", ``, `hosts: [web], http: [{` + toWeb + `}]`, ""},
		{"spelled out", "istio", `timeout: 1m`, `hosts: [web.shop.svc.cluster.local], gateways: [mesh],
			http: [{name: all, timeout: 60s, route: [{weight: 100, destination: {host: web.shop.svc.cluster.local, port: {number: 80}}}]}]`, ""},
		{"the Canary adds a timeout", "istio", `timeout: 5s`, `hosts: [web], http: [{` + toWeb + `}]`, ""},
		{"a described match", "istio", `match: [{uri: {prefix: /a}}]`, `hosts: [web], http: [{match: [{uri: {prefix: /a}}], ` + toWeb + `}]`, ""},
		{"another Service", "istio", ``, `hosts: [web], http: [{` + toWeb + `}, {route: [{destination: {host: api}}]}]`, "spec.http[1].route[0]"},
		{"a subset", "istio", ``, `hosts: [web], http: [{route: [{destination: {host: web, subset: v1}}]}]`, "spec.http[0].route[0]"},
		{"a timeout", "istio", ``, `hosts: [web], http: [{timeout: 5s, ` + toWeb + `}]`, "spec.http[0].timeout"},
		{"a host", "istio", ``, `hosts: [web, shop.test], http: [{` + toWeb + `}]`, "spec.hosts[1]"},
		{"the mesh", "istio", `gateways: [edge]`, `hosts: [web], http: [{` + toWeb + `}]`, "spec.gateways[0]"},
		{"the Canary narrows", "istio", `match: [{uri: {prefix: /a}}]`, `hosts: [web], http: [{` + toWeb + `}]`, "spec.http[0].match"},
		{"the Canary narrows a match", "istio", `match: [{uri: {prefix: /a}, method: {exact: GET}}]`,
			`hosts: [web], http: [{match: [{uri: {prefix: /a}}], ` + toWeb + `}]`, "spec.http[0].match[0]"},
		{"plain HTTPRoute", gateways, onEdge, parent + `rules: [{` + anyPath + backend + `}]`, ""},
		{"an HTTPRoute in a file", gateways, onEdge, `parentRefs: [{name: edge}], rules: [{backendRefs: [{name: web, port: 80}]}]`, ""},
		{"a match in a file", gateways, onEdge + `, match: [{uri: {prefix: /a}, headers: {x: {exact: b}}}]`,
			parent + `rules: [{matches: [{path: {value: /a}, headers: [{name: x, value: b}]}], ` + backend + `}]`, ""},
		{"a filter", gateways, onEdge, parent + `rules: [{filters: [{type: RequestRedirect}], ` + anyPath + backend + `}]`, "spec.rules[0].filters"},
		{"fewer hosts", gateways, onEdge + `, hosts: [a.test]`, parent + `rules: [{` + anyPath + backend + `}]`, "spec.hostnames"},
		{"plain GRPCRoute", "gatewayapi:grpc", onEdge, parent + `rules: [{` + backend + `}]`, ""},
		{"a method", "gatewayapi:grpc", onEdge, parent + `rules: [{matches: [{method: {service: Cart}}], ` + backend + `}]`, "spec.rules[0].matches"},
		{"plain HTTPProxy", "contour", ``, `routes: [{services: [{name: web, port: 80}]}]`, ""},
		{"the Canary narrows an HTTPProxy", "contour", `match: [{uri: {prefix: /a}}]`, `routes: [{services: [{name: web, port: 80}]}]`, "spec.routes[0].conditions"},
		{"plain TraefikService", "traefik", ``, `weighted: {services: [{name: web, port: 80}]}`, ""},
		{"a mirror", "traefik", ``, `mirroring: {name: web, port: 80}`, "spec.mirroring"},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect(t, withRoute(t, web(t, test.service), test.provider, ``, test.spec), test.lost)
		})
	}
}

func TestOnlyAUsersRouteHoldsAnAdoptionUp(t *testing.T) {
	managedBy := func(manager string) string {
		return `managedFields: [{manager: ` + manager + `, fieldsV1: {"f:spec": {}}}], `
	}
	const handedBack = `serin.dev/applied: "1", serin.dev/handed-back: "true"`
	for _, test := range []struct{ name, metadata, host, want string }{
		{"Serin's", `annotations: {serin.dev/applied: "1"}`, "web-primary", ""},
		{"an earlier Canary's", `ownerReferences: [{apiVersion: flagger.app/v1beta1, kind: Canary, name: web, uid: old, controller: true}]`, "web-primary", ""},
		{"Flagger's", managedBy("flagger"), "web-primary", ""},
		{"left by Serin", managedBy("serin") + `annotations: {` + handedBack + `}`, "web", ""},
		{"restored by Flagger", managedBy("flagger"), "web", "VirtualService web"},
		{"restored by Serin", managedBy("serin") + `annotations: {flagger.kubernetes.io/original-configuration: "{}", ` + handedBack + `}`, "web", "VirtualService web"},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect(t, withRoute(t, web(t, ``), "istio", test.metadata, `hosts: [web], http: [{timeout: 5s, route: [{destination: {host: `+test.host+`}}]}]`), test.want)
		})
	}
}

func TestAServiceThatWouldLoseItsPodsIsNamedUntilThatIsAccepted(t *testing.T) {
	app := web(t, ``)
	for name, selector := range map[string]string{"web": "app: web", "web-canary": "app: web", "team": "team: a", "api": "app: api", "external": ""} {
		app.Services = append(app.Services, object(t, "Service", "name: "+name, "selector: {"+selector+"}"))
	}
	expect(t, app, "")

	app.Services = append(app.Services, object(t, "Service", "name: admin", "selector: {app: web, team: a}"))
	expect(t, app, "Service admin selects the pods of web but none of web-primary")
	expect(t, app, `serin.dev/accept-adoption: "true"`)
	if findings := adoption.Review(app); !adoption.Blocks(findings, true) || adoption.Blocks(findings, false) {
		t.Error("it must hold up the adoption of a target with pods, and of no other")
	}

	app.Canary.Annotations = map[string]string{adoption.AcceptAnnotation: "true"}
	expect(t, app, "")
}

func TestACanaryMayNotLeadThePortElsewhere(t *testing.T) {
	for service, want := range map[string]string{``: "port 80 to the pods' port api", `targetPort: api`: "", `targetPort: 8080`: ""} {
		app := web(t, service)
		app.Apex = object(t, "Service", "name: web", `ports: [{port: 80, targetPort: api}]`)
		expect(t, app, want)
	}
}

// isFound does what the controller's cache does with an object's keys.
func isFound(filedUnder, askedFor []string) bool { return sets.New(filedUnder...).HasAny(askedFor...) }

func TestAPolicyThatWouldMissThePrimaryIsNamedWithTheSelectorToWrite(t *testing.T) {
	const target, primary = `{matchLabels: {app: web}}`, `{matchLabels: {app: web-primary}}`
	for _, test := range []struct {
		kind  string
		specs []string
		want  string
	}{
		{"PodDisruptionBudget", []string{`selector: ` + target}, "select by app in (web, web-primary)"},
		{"PodDisruptionBudget", []string{`selector: {matchLabels: {team: a}}`}, ""},
		{"PodDisruptionBudget", []string{`selector: {matchExpressions: [{key: app, operator: In, values: [web, web-primary]}]}`}, ""},
		{"PodDisruptionBudget", []string{`selector: ` + target, `selector: ` + primary}, ""},
		{"AuthorizationPolicy", []string{`selector: ` + target}, "spec.mode: InPlace"},
		{"PodDisruptionBudget", []string{`selector: {matchExpressions: [{key: app, operator: NotIn, values: [web-primary]}]}`}, "PodDisruptionBudget guard"},
		{"AuthorizationPolicy", []string{`action: DENY`}, ""},
		{"NetworkPolicy", []string{`podSelector: ` + target, `podSelector: {}`}, "in spec.podSelector"},
		{"NetworkPolicy", []string{`podSelector: {matchLabels: {app: db}}, ingress: [{from: [{podSelector: ` + target + `}]}]`}, "in spec.ingress"},
		{"NetworkPolicy", []string{`podSelector: {}, egress: [{to: [{podSelector: ` + target + `}, {podSelector: ` + primary + `}]}]`}, ""},
		{"NetworkPolicy", []string{`podSelector: {}, egress: [{to: [{podSelector: ` + target + `, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: other}}}]}]`}, ""},
	} {
		app := web(t, "")
		for _, spec := range test.specs {
			if policy := object(t, test.kind, "name: guard, namespace: shop", spec); isFound(adoption.KeysOfPolicy(policy), app.PolicyKeys()) {
				app.Policies = append(app.Policies, policy)
			}
		}
		expect(t, app, test.want)
	}
}

func TestAnotherNamespacesPolicyCountsIfItReachesTheApp(t *testing.T) {
	admits := func(guarded, app, namespaces string) string {
		return `podSelector: {matchLabels: {app: ` + guarded + `}}, ingress: [{from: [{podSelector: {matchLabels: {app: ` + app + `}}, ` + namespaces + `}]}]`
	}
	const (
		byName, byTier = `namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}`, `namespaceSelector: {matchLabels: {tier: front}}`
		ofWeb, named   = `selector: {matchLabels: {app: web}}`, "/guard selects"
	)
	for _, test := range []struct {
		name, kind, namespace, tier string
		specs                       []string
		want                        string
	}{
		{"a database admits the app", "NetworkPolicy", "data", "", []string{admits("db", "web", byName)}, "NetworkPolicy data/guard selects in spec.ingress"},
		{"from any namespace", "NetworkPolicy", "data", "", []string{admits("db", "web", "namespaceSelector: {}")}, named},
		{"by a label that the namespace has", "NetworkPolicy", "data", "front", []string{admits("db", "web", byTier)}, named},
		{"by one that it lacks", "NetworkPolicy", "data", "back", []string{admits("db", "web", byTier)}, ""},
		{"by one that it may have", "NetworkPolicy", "data", "", []string{admits("db", "web", byTier)}, named},
		{"it admits a namesake beside it", "NetworkPolicy", "data", "", []string{admits("db", "web", "")}, ""},
		{"a twin admits the primary", "NetworkPolicy", "data", "", []string{admits("db", "web", byName), admits("db", "web-primary", byName)}, ""},
		{"only the cache admits the primary", "NetworkPolicy", "data", "", []string{admits("db", "web", byName), admits("cache", "web-primary", byName)}, named},
		{"a namesake's budget", "PodDisruptionBudget", "data", "", []string{ofWeb}, ""},
		{"a monitor of the app's namespace", "PodMonitor", "monitoring", "", []string{ofWeb + `, namespaceSelector: {matchNames: [bank, shop]}`}, named},
		{"a monitor of all", "PodMonitor", "monitoring", "", []string{ofWeb + `, namespaceSelector: {any: true}`}, named},
		{"the mesh's own policy", "AuthorizationPolicy", "istio-system", "", []string{ofWeb}, named},
	} {
		t.Run(test.name, func(t *testing.T) {
			app := web(t, "")
			if test.tier != "" {
				app.NamespaceLabels = map[string]string{"tier": test.tier}
			}
			for _, spec := range test.specs {
				if policy := object(t, test.kind, "name: guard, namespace: "+test.namespace, spec); isFound(adoption.KeysOfPolicy(policy), app.PolicyKeys()) {
					app.Policies = append(app.Policies, policy)
				}
			}
			expect(t, app, test.want)
		})
	}
}

func TestAServiceMonitorIsNamedIfItScrapesThePrimaryAndNoneScrapesTheCanary(t *testing.T) {
	const apex, named = `selector: {matchLabels: {app: web}}`, "ServiceMonitor scrape selects no Service that leads to the pods of web"
	for _, test := range []struct {
		name  string
		specs []string
		both  bool
		want  string
	}{
		{name: "the apex alone", specs: []string{apex}, want: named},
		{name: "the primary alone", specs: []string{`selector: {matchLabels: {app: web-primary}}`}, want: named},
		{name: "a label that only the apex has", specs: []string{`selector: {matchExpressions: [{key: team, operator: Exists}]}`}, want: named},
		{name: "an apex in front of both sides", specs: []string{apex}, both: true},
		{name: "a twin", specs: []string{apex, `selector: {matchLabels: {app: web-canary}}`}},
		{name: "a twin for all Services", specs: []string{apex, `selector: {}`}},
		{name: "another Service in front of both sides", specs: []string{apex, `selector: {matchLabels: {for: metrics}}`}},
		{name: "another app's", specs: []string{`selector: {matchLabels: {app: api}}`}},
		{name: "another namespace's", specs: []string{apex + `, namespaceSelector: {matchNames: [other]}`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			app := web(t, "")
			app.ServiceLabels = map[string]map[string]string{"web": {"app": "web", "team": "a"}, "web-primary": {"app": "web-primary"}, "web-canary": {"app": "web-canary"}}
			app.Services, app.ApexSelectsBoth = append(app.Services, object(t, "Service", "name: metrics, labels: {for: metrics}", "selector: {team: a}")), test.both
			for _, spec := range test.specs {
				if monitor := object(t, "ServiceMonitor", "name: scrape, namespace: shop", spec); isFound(adoption.KeysOfMonitor(monitor), app.MonitorKeys()) {
					app.Monitors = append(app.Monitors, monitor)
				}
			}
			expect(t, app, test.want)
		})
	}
}
