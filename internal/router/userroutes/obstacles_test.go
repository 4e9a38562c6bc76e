package userroutes_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/router/routertest"
	"serin.dev/serin/internal/router/userroutes"
)

func TestAStepThatWouldTakeAnotherBackendsRequestsOrReachNoRuleIsRefused(t *testing.T) {
	const (
		toApp, toOther = `{backendRefs: [{name: web}]}`, `backendRefs: [{name: other}]}`
		byVersion      = `{matches: [{headers: [{name: x-version, value: "2"}]}], ` + toOther
		twoHeaders     = `{weight: 100, match: [{headers: {x-insider: {exact: "1"}, x-beta: {exact: "1"}}}]}`
		takes, misses  = "would take requests from spec.rules", "fits no rule of yours"
	)
	for _, test := range []struct{ name, kind, spec, traffic, want string }{
		{"a tie with a later rule", "HTTPRoute", "rules: [" + toApp + ", " + byVersion + "]", insiders, takes + "[1] of HTTPRoute front"},
		{"the same in gRPC", "GRPCRoute", "rules: [" + toApp + ", " + byVersion + "]", insiders, takes + "[1] of GRPCRoute front"},
		{"a tie with an earlier rule", "HTTPRoute", "rules: [" + byVersion + ", " + toApp + "]", insiders, ""},
		{"more headers than an earlier rule", "HTTPRoute", "rules: [" + byVersion + ", " + toApp + "]", twoHeaders, takes + "[0]"},
		{"a redirect by a query", "HTTPRoute", `rules: [{matches: [{queryParams: [{name: login, value: "1"}]}], filters: [{type: RequestRedirect}]}, ` + toApp + "]", insiders, takes + "[0]"},
		{"an earlier rule for everything", "HTTPRoute", "rules: [{" + toOther + ", " + toApp + "]", insiders, takes + "[0]"},
		{"another value of the header", "HTTPRoute", "rules: [" + toApp + `, {matches: [{headers: [{name: X-Insider, value: "2"}]}], ` + toOther + "]", insiders, ""},
		{"a longer path", "HTTPRoute", "rules: [" + toApp + `, {matches: [{path: {value: /v2}, headers: [{name: x-version, value: "2"}]}], ` + toOther + "]", insiders, ""},
		{"a method", "HTTPRoute", "rules: [" + toApp + `, {matches: [{method: POST}], ` + toOther + "]", insiders, ""},
		{"rules of every sort", "HTTPRoute", routes["HTTPRoute"], insiders, ""},
		{"Istio takes the first rule that fits", "VirtualService", `http: [{match: [{queryParams: {v: {exact: "2"}}}], route: [{destination: {host: other}}]}, {route: [{destination: {host: web}}]}]`, insiders, ""},
		{"a header that is tested already", "HTTPRoute", `rules: [{matches: [{headers: [{name: x-insider, value: "2"}]}], backendRefs: [{name: web}]}]`, insiders, misses},
		{"a match on a shared rule", "HTTPRoute", `rules: [{backendRefs: [{name: web}, {name: other}]}]`, insiders, misses},
		{"a match on TCP", "VirtualService", `tcp: [{route: [{destination: {host: web}}]}]`, insiders, misses},
		{"a mirror of a shared rule", "HTTPRoute", `rules: [{backendRefs: [{name: web}, {name: other}]}]`, `{mirror: 100}`, "asks for a mirror"},
		{"a mirror beside the user's", "VirtualService", `http: [{mirror: {host: audit}, route: [{destination: {host: web}}]}]`, `{mirror: 100}`, "asks for a mirror"},
		{"a mirror", "HTTPRoute", routes["HTTPRoute"], `{mirror: 100}`, ""},
	} {
		own := routertest.Parse[unstructured.Unstructured](t, `{apiVersion: v1, kind: `+test.kind+`, metadata: {name: front, namespace: shop}, spec: {`+test.spec+`}}`)
		if got := userroutes.Obstacle([]*unstructured.Unstructured{own}, split(t, "web", test.traffic)); !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
