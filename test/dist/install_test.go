//go:build linux

package dist_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"serin.dev/serin/config"
	"serin.dev/serin/internal/cli/dashboard/login/logintest"
	"serin.dev/serin/lab"
	"serin.dev/serin/lab/load"
)

const home = "serin-system"

// cluster is a lab with a registry, and its administrator.
type cluster struct {
	user
	lab      *lab.Lab
	registry string
}

func newCluster(t *testing.T) cluster {
	t.Helper()
	u := newUser(t)
	l, err := lab.Start(t.Context(), lab.Options{})
	u.must(err)
	t.Cleanup(l.Stop)
	u.must(os.Symlink(l.Kubectl, filepath.Join(u.dir, "kubectl")))
	u = u.with("KUBECONFIG="+l.Kubeconfig, "KUBECACHEDIR="+t.TempDir())

	registry, err := l.FreeAddress()
	u.must(err)
	_, err = l.StartProgram(u.run("type -P crane"), "registry", "serve", "--address", registry.String())
	u.must(err)
	c := cluster{u, l, registry.String()}
	c.await("the registry", func() bool { return c.request("http://"+c.registry+"/v2/") == http.StatusOK })
	return c
}

// story goes on from the one before. The pods that it has run end with it.
func (c cluster) story(name string, tell func(cluster)) {
	c.Run(name, func(t *testing.T) { c.T = t; tell(c) })
}

func TestAReleaseIsInstalledAndReleasesAnApp(t *testing.T) {
	c := newCluster(t)
	c.unpackCLI()
	c.installAsTheREADMESays()
	c.deployApp()
	traffic, err := load.Start(t.Context(), load.Options{Target: load.Target{Address: c.lab.Gateway.Address, Host: "web.test"}})
	c.must(err)
	defer traffic.Stop()

	c.story("the chart's controller promotes a version that the CLI approves", func(c cluster) {
		c.run(`helm upgrade serin "$DIST/serin-$VERSION.tgz" -n serin-system --reuse-values --set drainDelay=2s,minAnalysisInterval=2s,loadtester.enabled=true`)
		c.runPod("serin")
		c.apply(canary)
		c.run("kubectl wait canary/web --for=jsonpath={.status.phase}=Initialized --timeout=1m")

		c.run("kubectl set image deployment/web app=app:v2")
		c.await("the release to ask for approval", func() bool { return strings.Contains(c.run("serin status web"), "serin promote") })
		c.run("serin promote web && serin wait web --timeout 1m")
		c.sees("serin history web", "app:v2", "Promoted")
		if tally := traffic.Stop(); tally.OK["v1"] == 0 || tally.OK["v2"] == 0 {
			c.Errorf("both versions should have served: %v", tally)
		}
	})

	c.story("the other images run", func(c cluster) {
		if got := c.request(c.runPod("serin-loadtester") + "/gate/open"); got != http.StatusUnauthorized {
			c.Errorf("the load tester answers a stranger with %d", got)
		}
		cli := c.pull(*image + "-cli:" + *version)
		if output, err := c.command(cli, "version").CombinedOutput(); err != nil || string(output) != "serin "+*version+"\n" {
			c.Errorf("the CLI's image prints %q: %v", output, err)
		}
		c.in(cli.root).run("grep -q 'BEGIN CERTIFICATE' etc/ssl/certs/ca-certificates.crt && test -s usr/share/zoneinfo/Europe/Berlin")
	})

	c.story("the chart's dashboard runs from the CLI's image", func(c cluster) {
		provider := logintest.Start(c, "https://serin.test", nil)
		c.with("CA="+string(provider.CA()), "ISSUER="+provider.URL).run(`kubectl create secret generic provider -n serin-system --from-literal=ca.crt="$CA"
		  helm upgrade serin "$DIST/serin-$VERSION.tgz" -n serin-system --reuse-values --set dashboard.enabled=true,dashboard.url=https://serin.test \
		    --set "dashboard.oidc.issuer=$ISSUER,dashboard.oidc.clientID=serin,dashboard.oidc.caSecret.name=provider"`)
		dashboard := c.runPod("serin-dashboard")
		if page, updates := c.request(dashboard), c.request(dashboard+"/api/updates"); page != http.StatusOK || updates != http.StatusUnauthorized {
			c.Errorf("a stranger gets %d for the page, and %d for its updates", page, updates)
		}
	})

	c.story("the CLI upgrades an older CRD", func(c cluster) {
		const differences = `kubectl diff --server-side --force-conflicts -f "$DIST/crds.yaml"`
		c.run(`kubectl patch crd canarygroups.serin.dev --type json -p '[{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec"}]'`)
		if _, stderr, code := c.try(differences); code != 1 {
			c.Fatalf("kubectl diff should find the CRD outdated, and exited with %d: %s", code, stderr)
		}
		c.run(config.ApplyCRDs)
		c.run(differences)
	})

	c.story("install.yaml's controller takes over, and rolls a bad version back", func(c cluster) {
		c.run(`helm uninstall serin -n serin-system --no-hooks --wait
		  kubectl apply --server-side --force-conflicts -f "$DIST/install.yaml" -f "$DIST/hold-v1beta1.yaml"`)
		c.sees(`kubectl get -f "$DIST/install.yaml" -o name`, "namespace/"+home, "canaries.flagger.app")
		const push = "kubectl set env deployment/web ERROR_RATE=0.5"
		c.await("the hold to take effect", func() bool { return c.run(push+" --dry-run=server -o jsonpath={.spec.paused}") == "true" })
		c.runPod("serin", "-metrics-server="+c.lab.PrometheusURL, "-drain-delay=2s", "-min-analysis-interval=2s")
		traffic, err := load.Start(c.Context(), load.Options{Target: load.Target{Address: c.lab.Gateway.Address, Host: "web.test"}})
		c.must(err)
		defer traffic.Stop()

		c.run(push)
		if stdout, stderr, code := c.try("serin wait web --timeout 1m"); code != 1 {
			c.Fatalf("serin wait exited with %d:\n%s\n%s", code, stdout, stderr)
		}
		c.sees("serin explain web", "request-success-rate")
	})
}

// installAsTheREADMESays runs the commands of its section Install, with the lab's registry and Prometheus for the examples.
func (c cluster) installAsTheREADMESays() {
	c.Helper()
	readme, err := os.ReadFile(filepath.Join(*checkout, "README.md"))
	c.must(err)
	// The first command has run already, before any lab was started.
	block := regexp.MustCompile("(?s)## Install\n[^`]*```sh\nmake dist IMAGE=registry.example.com/serin\\s[^\n]*\n(.*?)```").FindSubmatch(readme)
	if block == nil {
		c.Fatal("the README's section Install does not begin with make dist")
	}
	c.run(`kubectl delete -f "$DIST/crds.yaml"`) // a new cluster has none
	c.in(*checkout).run(strings.NewReplacer(
		"registry.example.com", c.registry, "http://prometheus.monitoring:9090", c.lab.PrometheusURL, "0.1.0", *version,
	).Replace(string(block[1])))
}

func (c cluster) apply(objects string) {
	c.Helper()
	c.run("kubectl apply -f - <<'END'\n" + objects + "\nEND")
}

func (c cluster) deployApp() {
	c.Helper()
	c.apply(fmt.Sprintf(app, c.lab.Gateway.Name, c.lab.Gateway.Namespace))
	c.run("kubectl rollout status deployment/web --timeout=1m")
}

const app = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: app, image: "app:v1", ports: [{containerPort: 9898}], lifecycle: {preStop: {sleep: {seconds: 2}}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{port: 9898}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  parentRefs: [{name: %s, namespace: %s}]
  hostnames: [web.test]
  rules: [{backendRefs: [{name: web, port: 9898}]}]`

const canary = `
apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: web}
spec:
  mode: InPlace
  provider: gatewayapi:v1
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  analysis:
    interval: 2s
    threshold: 2
    steps: [{weight: 50, approval: true}]
    metrics: [{name: request-success-rate, interval: 10s, thresholdRange: {min: 99}, onNoData: hold, minSamples: 5}]`
