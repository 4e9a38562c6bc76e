package cli_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"serin.dev/serin/internal/cli/lint"
	"serin.dev/serin/internal/router/providers"
)

const (
	webApp = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: &labels {app: web}}
  template:
    metadata: {labels: *labels}
    spec:
      containers:
      - name: app
        image: web:1.0
        ports: [{name: metrics, containerPort: 9090}, {name: app, containerPort: 8080}]
        envFrom: [{secretRef: {name: keys}}]
---
---
apiVersion: v1
kind: Secret
metadata: {name: keys}
stringData: {password: hunter2}
`
	webService = `---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec: {selector: {app: web}, ports: [{name: web, port: 80, targetPort: app}]}
`
	webAutoscaler = `---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: busy}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 9}
`
	webIngress = `---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: front}
spec:
  rules: [{host: shop.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}]}}]
`
	webCanary = `---
apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  service: {port: 8080}
  analysis:
    mirror: true
    stepWeights: [10, 50]
    sessionAffinity: {cookieName: side}
    metrics: [{name: request-success-rate, thresholdRange: {min: 99}}]
`
)

// offline is a user whose commands would fail if they looked for a cluster.
func offline(t *testing.T) *user { return &user{t: t, kubeconfig: "no-such-file", namespace: "shop"} }

func TestLintTellsAPersonOrAScriptAndFailsOnAnError(t *testing.T) {
	d := offline(t)
	d.serin("lint", saved(t, webApp+webCanary)).printsStderr(0, "checked 1 object: 0 errors")

	misspelt := saved(t, strings.Replace(webCanary, "mirror:", "miror:", 1))
	if result := d.serin("lint", misspelt).printsStderr(1, "1 error"); !strings.Contains(result.stdout, misspelt+":9: error: spec.analysis.miror is not a field; did you mean mirror?\n") {
		t.Errorf("the problem is told as %q", result.stdout)
	}
	var report lint.Report
	d.serin("lint", misspelt, "-o", "json").printsStderr(1, "1 error").decode(&report)
	if len(report.Problems) == 0 || report.Problems[0].Line != 9 || report.Problems[0].Field != "spec.analysis.miror" || report.Problems[0].Object != "Canary/web" {
		t.Errorf("a script is told %+v", report)
	}

	idle := saved(t, strings.Replace(webCanary, "port: 8080", "port: 8080, meshName: old", 1))
	d.serin("lint", idle).prints("warning: spec.service.meshName has no effect")
	d.serin("lint", "--strict", idle).printsStderr(1, "0 errors")
	d.serin("lint", "--mesh-provider", "appmesh", idle).printsStderr(1, "error")
	d.serin("lint", "--mesh-provider", "nope", idle).printsStderr(1, `--mesh-provider: there is no router for "nope"`)
	d.serin("lint", saved(t, webApp)).printsStderr(0, "found no Canary")
	d.serin("lint", "--strict", saved(t, webApp)).printsStderr(1, "found no Canary")
	d.serin("lint").printsStderr(1, "name files or directories")
}

func TestRenderShowsAStepOrAWeightAndNoSecret(t *testing.T) {
	d, path := offline(t), saved(t, webApp+webCanary)
	atRest := d.serin("render", path).prints("name: web-primary namespace: shop", "replicas: 2", "host: web-canary weight: 0", "password: (hidden)")
	if strings.Contains(atRest.stdout, "hunter2") || strings.Contains(atRest.stdout, "aHVudGVyMg") {
		t.Errorf("a Secret's value is printed:\n%s", atRest.stdout)
	}
	d.serin("render", path, "--weight", "30").prints("weight: 70", "weight: 30", "side=")
	d.serin("render", path, "--step", "1").prints("mirror: host: web-canary")
	d.serin("render", path, "-o", "json").prints(`"kind": "List"`)
	d.serin("render", saved(t, webCanary)).prints("kind: VirtualService").printsStderr(0, "the files have no Deployment web, so the primary is left out")

	d.serin("render", path, "--step", "4").printsStderr(1, "Canary web: has no step 4; its last is 3")
	d.serin("render", saved(t, strings.Replace(webApp, "replicas: 2", `replicas: "2"`, 1)+webCanary)).printsStderr(1, "canary.yaml:5: spec.replicas takes a whole number")
	d.serin("render", path, "--weight", "101").printsStderr(1, "from 0 to 100")
	d.serin("render", saved(t, webApp)).printsStderr(1, "no flagger.app Canary")
	if refused := d.serin("render", saved(t, webCanary+"    maxWieght: 1\n")).printsStderr(1, "did you mean maxWeight?", "nothing is rendered"); refused.stdout != "" {
		t.Errorf("a refused Canary is rendered:\n%s", refused.stdout)
	}
}

func TestRenderIsTheSameHoweverTheFileWasSaved(t *testing.T) {
	const text = webApp + webCanary
	var items []string
	for document := range strings.SplitSeq(strings.ReplaceAll(text, "---\n---\n", "---\n"), "---\n") {
		item, err := yaml.YAMLToJSON([]byte(document))
		must(t, err)
		items = append(items, string(item))
	}
	windows := "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
	powerShell, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
	must(t, err)

	d := offline(t)
	want := d.serin("render", saved(t, text)).prints("kind: Deployment").stdout
	for name, content := range map[string]string{
		"BOM and CRLF": windows,
		"UTF-16":       string(powerShell),
		"a JSON List":  `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(items, ",") + "]}",
	} {
		if got := d.serin("render", saved(t, content)); got.stdout != want {
			t.Errorf("%s gives:\n%s%s", name, got.stdout, got.stderr)
		}
	}
}

func TestInitProposesWhatFitsTheApp(t *testing.T) {
	d, whole := offline(t), saved(t, webApp+webService+webAutoscaler)
	d.serin("init", whole).prints("mode: InPlace", "name: shop port: 80 analysis:")
	d.serin("init", whole, "--mode", "inplace").printsStderr(1, "--mode: use InPlace or Copy")
	d.serin("init", whole, "--mode", "Copy").
		prints("namespace: shop", "name: shop port: 80 targetPort: app portName: web", "kind: HorizontalPodAutoscaler, name: busy").
		printsStderr(0, "no container has a readinessProbe", "no container has a preStop hook", "the Deployment sets replicas")
	d.serin("init", "-f", whole, "deploy/web", "--provider", "gatewayapi:v1", "--gateway", "edge/public", "--host", "*.example.com").
		prints("- {name: public, namespace: edge}", `hosts: ["*.example.com"]`)
	d.serin("init", whole, "-o", "json").prints(`"kind": "Canary"`)

	d.serin("init", saved(t, webApp)).printsStderr(1, "is served on 9090 and 8080; choose the port to route with --port")
	d.serin("init", saved(t, webApp), "--port", "8080").prints("port: 8080 portName: app portDiscovery: true")
	d.serin("init", saved(t, strings.Replace(webApp, "{name: web}", `{name: "no"}`, 1)), "--port", "8080").prints(`name: "no"`)
	d.serin("init", saved(t, strings.Replace(webApp, "{app: web}", "{tier: web}", 1)), "--port", "8080", "--mode", "Copy").printsStderr(1, "to do: spec.targetRef cannot be released")
	d.serin("init", "-f", whole, "wbe").printsStderr(1, "the files have no Deployment or StatefulSet wbe")
	d.serin("init").printsStderr(1, "name a Deployment")
}

func TestAnAppsOwnRouteIsWeightedAndItsPoliciesAreMinded(t *testing.T) {
	d, app := offline(t), saved(t, webApp+webService+`---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: front}, spec: {rules: [{backendRefs: [{name: shop, port: 80}]}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: quorum}, spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}}
`)
	proposal := d.serin("init", app).prints("provider: gatewayapi:v1", "port: 80 analysis:")
	proposal.printsStderr(0, "shifted in your own HTTPRoute front")
	inPlace := saved(t, proposal.stdout)
	d.serin("lint", "--strict", app, inPlace).printsStderr(0, "0 warnings")
	d.serin("render", app, inPlace, "--weight", "7").prints("name: front", "name: shop-canary port: 80 weight: 7")

	proposal = d.serin("init", app, "--mode", "Copy", "--provider", "istio").prints("provider: istio")
	proposal.printsStderr(0, "PodDisruptionBudget quorum selects", "app in (web, web-primary)")
	d.serin("lint", "--strict", app, saved(t, proposal.stdout)).printsStderr(1, "1 warning")
}

func TestLintFindsAMatchThatWouldTakeRequestsFromAnotherRuleOfTheAppsRoute(t *testing.T) {
	const toApp, toNext = `{backendRefs: [{name: shop, port: 80}]}`, `{matches: [{headers: [{name: x-version, value: "2"}]}], backendRefs: [{name: next, port: 80}]}`
	lint := func(first, second string) outcome {
		return offline(t).serin("lint", saved(t, webApp+webService+`---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: front}, spec: {rules: [`+first+`, `+second+`]}}
---
{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}, spec: {mode: InPlace, provider: "gatewayapi:v1", service: {name: shop},
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web},
  analysis: {iterations: 1, match: [{headers: {x-group: {exact: staff}}}], metrics: [{name: request-success-rate, thresholdRange: {min: 99}}]}}}
`))
	}
	lint(toApp, toNext).prints("would take requests from spec.rules[1] of HTTPRoute front").printsStderr(0, "1 warning")
	lint(toNext, toApp).printsStderr(0, "0 warnings")
}

func TestInitAndLintNameTheRulesThatTheCanarysRouteWouldDrop(t *testing.T) {
	const (
		httpRoute = `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: shop}, spec: {parentRefs: [{name: edge}], rules: [%s{backendRefs: [{name: shop, port: 80}]}]}}`
		httpProxy = `{apiVersion: projectcontour.io/v1, kind: HTTPProxy, metadata: {name: shop}, spec: {routes: [%s{services: [{name: shop, port: 80}]}]}}`
	)
	for _, test := range []struct{ flags, route, rule, lost string }{
		{"--provider gatewayapi:v1 --gateway edge", httpRoute, `{matches: [{path: {value: /static}}], backendRefs: [{name: files, port: 80}]}, `, "HTTPRoute shop would be replaced, which drops or changes its spec.rules[0]"},
		{"--provider contour", httpProxy, `{conditions: [{prefix: /static}], services: [{name: files, port: 80}]}, `, "HTTPProxy shop would be replaced, which drops or changes its spec.routes[0]"},
	} {
		for _, mode := range []string{"InPlace", "Copy"} {
			d := offline(t)
			plain, withRule := saved(t, webApp+webService+"---\n"+fmt.Sprintf(test.route, "")), saved(t, webApp+webService+"---\n"+fmt.Sprintf(test.route, test.rule))
			proposal := d.serin(append([]string{"init", withRule, "--mode", mode}, strings.Fields(test.flags)...)...).printsStderr(0, test.lost)
			canary := saved(t, proposal.stdout)
			d.serin("lint", withRule, canary).prints("warning: spec.service would harm the app at its adoption: " + test.lost)
			d.serin("lint", "--strict", plain, canary).printsStderr(0, "0 warnings")
		}
	}
}

func TestAServiceMonitorThatWouldMissTheCanaryOfACopyIsNamed(t *testing.T) {
	d, app := offline(t), saved(t, webApp+strings.Replace(webService, "{name: shop}", "{name: shop, labels: {scrape: me}}", 1)+`---
{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: metrics}, spec: {selector: {matchLabels: {scrape: me}}}}
`)
	d.serin("lint", "--strict", app, saved(t, d.serin("init", app).stdout)).printsStderr(0, "0 warnings")
	proposal := d.serin("init", app, "--mode", "Copy").printsStderr(0, "ServiceMonitor metrics selects no Service that leads to the pods of web").stdout
	d.serin("lint", app, saved(t, proposal)).prints("spec.service.canary.labels")
	mended := strings.Replace(proposal, "  service:\n", "  service:\n    canary: {labels: {scrape: me}}\n", 1)
	d.serin("lint", "--strict", app, saved(t, mended)).printsStderr(0, "0 warnings")
}

func TestAnAppWithoutAPortIsProposedAsAWorker(t *testing.T) {
	d, app := offline(t), saved(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: mailer}, spec: {selector: {matchLabels: {job: mail}},
	  template: {metadata: {labels: {job: mail}}, spec: {containers: [{name: app, image: "app:v1"}]}}}}`)
	proposal := d.serin("init", app).prints("mode: InPlace", "name: mailer} analysis:", "stepWeights")
	proposal.printsStderr(0, "add a check of its work")
	d.serin("render", app, saved(t, proposal.stdout)).printsStderr(0, "a worker gets no Service")
}

func TestAProviderThatWorksFromAnIngressIsGivenTheAppsOwn(t *testing.T) {
	d, app := offline(t), saved(t, webApp+webService+webIngress)
	canary := saved(t, d.serin("init", app, "--provider", "nginx").prints("kind: Ingress, name: front").stdout)
	d.serin("render", app, canary, "--weight", "7").prints(`canary-weight: "7"`, "host: shop.example.com")
	d.serin("render", canary, saved(t, webApp)).printsStderr(0, "the files have no Ingress front")
	d.serin("render", canary).printsStderr(1, "Deployment web; include that in the files")
	d.serin("lint", canary, saved(t, strings.Replace(webIngress, "{name: shop,", "{name: other,", 1))).printsStderr(1, "1 error")
}

func TestWithoutAMeshTheApexServiceCarriesTheWeight(t *testing.T) {
	split := strings.NewReplacer("service: {port: 8080}", "provider: kubernetes\n  service: {port: 8080, splitByReplicas: true}",
		"    mirror: true\n", "", "    sessionAffinity: {cookieName: side}\n", "")
	offline(t).serin("render", saved(t, webApp+split.Replace(webCanary)), "--weight", "50").prints("selector: serin.dev/service: web")
}

func TestRenderShowsConsulsEntries(t *testing.T) {
	d, app := offline(t), saved(t, strings.Replace(webApp, "{app: web}", "{app: web, serin.dev/service: shop}", 1)+webService)
	canary := saved(t, d.serin("init", app, "--provider", "consul").prints("provider: consul").stdout)
	d.serin("render", app, canary, "--weight", "7", "--datacenter", "east").
		prints("Kind: service-splitter", "ServiceSubset: canary Weight: 7", `Node.Datacenter == "east"`, "selector: serin.dev/service: shop", "service-ignore")
}

func TestForEachProviderAProposalIsTakenAndRenderedOrSaysWhatIsLeftToDo(t *testing.T) {
	d, app := newUser(t), saved(t, webApp+webService)
	for _, provider := range providers.Names() {
		proposal := d.serin("init", app, "--provider", provider)
		if proposal.code != 0 {
			proposal.printsStderr(1, "to do: spec.")
			continue
		}
		var canary unstructured.Unstructured
		must(t, yaml.Unmarshal([]byte(proposal.stdout), &canary.Object))
		must(t, d.admin.Create(t.Context(), &canary, client.DryRunAll, client.FieldValidation("Strict")))
		d.serin("render", app, saved(t, proposal.stdout)).prints("name: shop-canary")
	}
}
