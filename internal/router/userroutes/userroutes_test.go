package userroutes_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/router/routertest"
	"serin.dev/serin/internal/router/userroutes"
)

var routes = map[string]string{
	"HTTPRoute": `rules: [
	  {matches: [{path: {type: PathPrefix, value: /static}}], backendRefs: [{name: files, port: 80, weight: 1}]},
	  {matches: [{path: {type: PathPrefix, value: /admin}}], filters: [{type: RequestRedirect, requestRedirect: {hostname: login.test}}]},
	  {matches: [{path: {type: PathPrefix, value: /both}}], backendRefs: [{name: web, port: 80, weight: 3}, {name: api, port: 80, weight: 1}]},
	  {matches: [{path: {type: PathPrefix, value: /far}}], backendRefs: [{name: web, namespace: other, port: 80, weight: 1}]},
	  {name: rest, matches: [{path: {type: PathPrefix, value: /}}], backendRefs: [{name: web, port: 81, weight: 1}]}]`,
	"GRPCRoute": `rules: [{backendRefs: [{name: web, port: 50051, weight: 1}]}]`,
	"VirtualService": `http: [{match: [{uri: {prefix: /api}}], delegate: {name: api}}, {timeout: 5s, route: [{destination: {host: web.shop.svc.cluster.local, subset: v1}}]}],
	  tcp: [{route: [{destination: {host: web, port: {number: 5432}}}]}], tls: [{match: [{sniHosts: [a.test]}], route: [{destination: {host: web}}]}]`,
}

func route(t *testing.T, kind string) *unstructured.Unstructured {
	t.Helper()
	return routertest.Parse[unstructured.Unstructured](t, `{apiVersion: v1, kind: `+kind+`, metadata: {name: front, namespace: shop}, spec: {`+routes[kind]+`}}`)
}

func split(t *testing.T, service, traffic string) userroutes.Split {
	t.Helper()
	return userroutes.Split{Service: service, Canary: service + "-canary", Traffic: *routertest.Parse[flagger.Traffic](t, traffic)}
}

// text is a route as JSON without the quotes.
func text(route *unstructured.Unstructured) string {
	encoded, _ := json.Marshal(route.Object["spec"])
	return strings.ReplaceAll(string(encoded), `"`, "")
}

const insiders = `{weight: 100, match: [{headers: {x-insider: {exact: "1"}}}]}`

func TestOnlyTheBackendsOfTheAppAreWeighted(t *testing.T) {
	for _, test := range []struct {
		kind, traffic string
		canaries      int
		want          []string
	}{
		{"HTTPRoute", `{weight: 20}`, 2, []string{
			"[{name:web,port:80,weight:240},{name:web-canary,port:80,weight:60},{name:api,port:80,weight:100}]",
			"[{name:web,port:81,weight:80},{name:web-canary,port:81,weight:20}]", "[{name:files,port:80,weight:1}]",
		}},
		{"HTTPRoute", `{mirror: 50}`, 1, []string{"requestMirror:{backendRef:{name:web-canary,port:81},percent:50}"}},
		{"HTTPRoute", insiders, 1, []string{"headers:[{name:x-insider,type:Exact,value:1}],path:{type:PathPrefix,value:/}"}},
		{"GRPCRoute", `{weight: 5}`, 1, []string{"{name:web-canary,port:50051,weight:5}"}},
		{"VirtualService", `{weight: 20}`, 3, []string{
			"{destination:{host:web-canary.shop.svc.cluster.local},weight:20}", "{destination:{host:web-canary,port:{number:5432}},weight:20}",
		}},
		{"VirtualService", insiders, 1, []string{"match:[{headers:{x-insider:{exact:1}}}]"}},
	} {
		weighted := route(t, test.kind)
		userroutes.Weigh(weighted, split(t, "web", test.traffic))
		for _, want := range test.want {
			if got := text(weighted); !strings.Contains(got, want) || strings.Count(got, "web-canary") != test.canaries {
				t.Errorf("%s at %s lacks %s, or does not name the canary %d times:\n%s", test.kind, test.traffic, want, test.canaries, got)
			}
		}
	}
}

func TestARouteIsAsTheUserWroteItOnceTheReleaseIsOver(t *testing.T) {
	for kind := range routes {
		for _, traffic := range []string{`{weight: 1}`, `{weight: 100}`, `{mirror: 100}`, insiders} {
			edited := route(t, kind)
			userroutes.Weigh(edited, split(t, "web", traffic))
			userroutes.Restore(edited, split(t, "web", `{}`))
			if !reflect.DeepEqual(edited, route(t, kind)) {
				t.Errorf("after %s, the %s is %s", traffic, kind, text(edited))
			}
		}
	}
}

func TestTwoCanariesShareARuleAndEndInEitherOrder(t *testing.T) {
	for _, order := range [][]string{{"web", "api"}, {"api", "web"}} {
		shared := route(t, "HTTPRoute")
		userroutes.Weigh(shared, split(t, "web", `{weight: 20}`))
		userroutes.Weigh(shared, split(t, "api", `{weight: 50}`))
		const want = "{name:web,port:80,weight:24000},{name:web-canary,port:80,weight:6000},{name:api,port:80,weight:5000},{name:api-canary,port:80,weight:5000}"
		if !strings.Contains(text(shared), want) {
			t.Errorf("the shared rule is not %s:\n%s", want, text(shared))
		}
		for _, service := range order {
			userroutes.Restore(shared, split(t, service, `{}`))
		}
		if !reflect.DeepEqual(shared, route(t, "HTTPRoute")) {
			t.Errorf("after %v have ended, the route is %s", order, text(shared))
		}
	}
}

func TestTwoCanariesAgreeOnARouteWhateverStepsTheyAreAt(t *testing.T) {
	steps := []string{`{weight: 20}`, `{mirror: 100}`, insiders, `{weight: 30, match: [{headers: {x-beta: {exact: "1"}}}]}`}
	for _, ofWeb := range steps {
		for _, ofAPI := range steps {
			shared := route(t, "HTTPRoute")
			reconcile := func(service, traffic string) string {
				userroutes.Restore(shared, split(t, service, `{}`))
				userroutes.Weigh(shared, split(t, service, traffic))
				return text(shared)
			}
			reconcile("web", ofWeb)
			if settled := reconcile("api", ofAPI); reconcile("web", ofWeb) != settled || reconcile("api", ofAPI) != settled {
				t.Errorf("web at %s and api at %s keep undoing each other's writes", ofWeb, ofAPI)
			}
		}
	}
}

func TestOnlyAFaultThatTheCanaryCanHaveCausedIsLeftInStatus(t *testing.T) {
	for _, test := range []struct {
		traffic, condition string
		stays              bool
	}{
		{`{weight: 20}`, `type: ResolvedRefs, message: service web-canary not found`, true},
		{`{weight: 20}`, `type: ResolvedRefs, message: service files not found`, false},
		{`{weight: 20}`, `type: Accepted, reason: UnsupportedValue`, true},
		{`{weight: 20}`, `type: Accepted, reason: NoMatchingParent`, false},
		{`{}`, `type: Accepted, reason: UnsupportedValue`, false},
	} {
		stored := route(t, "HTTPRoute")
		userroutes.Weigh(stored, split(t, "web", test.traffic))
		stored.Object["status"] = *routertest.Parse[map[string]any](t, `{parents: [{conditions: [{status: "False", `+test.condition+`}]}]}`)
		status, _ := json.Marshal(userroutes.WithoutOthersFaults(stored, split(t, "web", `{}`)).Object["status"])
		if strings.Contains(string(status), "False") != test.stays {
			t.Errorf("at %s, %s became %s", test.traffic, test.condition, status)
		}
	}
}
