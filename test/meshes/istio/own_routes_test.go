package istio

import (
	"errors"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

const rootAndDelegate = `
apiVersion: networking.istio.io/v1beta1
kind: VirtualService
metadata: {name: root}
spec:
  hosts: [till]
  http:
  - match: [{port: 8080, uri: {prefix: /pay}}]
    delegate: {name: pay}
  - match: [{port: 9090}]
    route: [{destination: {host: till, port: {number: 9090}}}]
  tcp:
  - match: [{port: 7072}]
    route: [{destination: {host: till, port: {number: 7072}}}]
---
apiVersion: networking.istio.io/v1beta1
kind: VirtualService
metadata: {name: pay}
spec:
  http:
  - route: [{destination: {host: till, port: {number: 8080}}}]
`

const httpAndGRPCRoutes = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: pay}
spec:
  parentRefs: [{group: "", kind: Service, name: till, port: 8080}]
  rules:
  - matches: [{path: {value: /pay}}]
    backendRefs: [{name: till, port: 8080}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: orders}
spec:
  parentRefs: [{group: "", kind: Service, name: till, port: 9090}]
  rules:
  - matches: [{method: {service: shop.Orders}}]
    backendRefs: [{name: till, port: 9090}]
`

func TestAMatchAMirrorAndAWeightWorkOnEachPortOfTheAppsOwnRoutesAndLeaveNoTrace(t *testing.T) {
	t.Parallel()
	requireHold(t)
	for namespace, own := range map[string]struct {
		provider, routes string
		// tcpShare is 0 where no route takes the port, which then stays on the stable pods.
		tcpShare int
	}{
		"own-virtualservices": {native, rootAndDelegate, 40},
		"own-gateway-routes":  {httpRoute, httpAndGRPCRoutes, 0},
	} {
		t.Run(namespace, func(t *testing.T) {
			t.Parallel()
			till := deploy(t, namespace, strings.Replace(read(t, "testdata/till.yaml"), "PROVIDER", own.provider, 1)+"---"+own.routes)
			routes := func() (specs []any) {
				for _, route := range decode(t, namespace, own.routes) {
					check(t, cluster.Get(t.Context(), client.ObjectKeyFromObject(route), route))
					specs = append(specs, route.Object["spec"])
				}
				return specs
			}
			sidecar, written := startSidecar(t, namespace, "*"), routes()
			pay, stream := sidecar.to("till", 8080).under("/pay"), sidecar.to("till", 7072)
			orders := dial(t, "passthrough:///"+sidecar.to("till", 9090).Address, grpc.WithAuthority("till"))
			traffic := startLoad(t, pay, stream)
			orders.awaitAnswer(t)
			till.adopt()

			t.Log("Only staff reach the canary, and only on the paths that the routes allow.")
			till.push("v2")
			till.holdAt(flagger.Traffic{Weight: 100, Match: till.canary.Spec.Analysis.Match})
			awaitShare(t, "v2", 100, pay.with("x-group", "staff-berlin"), orders.with("x-group", "staff"))
			awaitShare(t, "v2", 0, pay, pay.with("x-group", "guests"), orders, orders.with("x-team", "staff"), stream)
			pay.under("/admin").with("x-group", "staff").awaitNoRoute(t)
			till.finish()

			t.Log("The next canary first gets copies of the requests, and answers none.")
			till.edit(`{"analysis": {"iterations": null, "match": null, "mirror": true, "stepWeights": [40]}}`)
			till.push("v3")
			before := sidecar.count(t, namespace, "till-canary", "upstream_rq_completed")
			till.holdAt(flagger.Traffic{Mirror: 100})
			eventually(t, func() error {
				if sidecar.count(t, namespace, "till-canary", "upstream_rq_completed") < before+20 {
					return errors.New("the canary gets no copies")
				}
				return nil
			})
			awaitShare(t, "v2", 100, pay, orders, stream)

			t.Log("Then it gets its share of every port that has a route.")
			till.holdAt(flagger.Traffic{Weight: 40})
			awaitShare(t, "v3", 40, pay, orders)
			awaitShare(t, "v3", own.tcpShare, stream)
			till.finish()

			awaitShare(t, "v3", 100, pay, orders, stream)
			traffic.stop()
			if now := routes(); !reflect.DeepEqual(now, written) {
				t.Errorf("the routes were %v, and are %v", written, now)
			}
		})
	}
}

func TestAMatchWaitsUntilItWouldTakeNoRequestFromAnotherRule(t *testing.T) {
	t.Parallel()
	requireHold(t)
	const (
		namespace = "own-precedence"
		toApp     = `{"backendRefs": [{"name": "till", "port": 8080}]}`
		toLogin   = `{"matches": [{"headers": [{"name": "x-session", "value": "expired"}]}], "filters": [{"type": "RequestRedirect", "requestRedirect": {"hostname": "login"}}]}`
	)
	route := `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: pay},
  spec: {parentRefs: [{group: "", kind: Service, name: till, port: 8080}], rules: [` + toApp + `]}}`
	till := deploy(t, namespace, strings.Replace(read(t, "testdata/till.yaml"), "PROVIDER", httpRoute, 1)+"---\n"+route)
	setRules := func(rules ...string) {
		patch := `{"spec": {"rules": [` + strings.Join(rules, ", ") + `]}}`
		check(t, cluster.Patch(t.Context(), decode(t, namespace, route)[0], client.RawPatch(types.MergePatchType, []byte(patch))))
	}
	staff := startSidecar(t, namespace, "*").to("till", 8080).with("x-group", "staff")
	loggedOut := staff.with("x-session", "expired")
	loggedOut.Header.Set("x-group", "staff")
	till.adopt()

	setRules(toApp, toLogin)
	till.await("the refusal", func(s *flagger.CanaryStatus) bool {
		refs := s.Condition(flagger.ConditionResolvedRefs)
		return refs != nil && strings.Contains(refs.Message, "would take requests from spec.rules[1] of HTTPRoute pay")
	})
	till.push("v2")
	till.awaitPhase(flagger.PhaseWaiting)

	setRules(toLogin, toApp)
	till.holdAt(flagger.Traffic{Weight: 100, Match: till.canary.Spec.Analysis.Match})
	awaitShare(t, "v2", 100, staff)
	loggedOut.requireCode(t, http.StatusFound)
}
