package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab"
	"serin.dev/serin/lab/vendorcrds"
)

const (
	ingress    = "networking.k8s.io/v1 Ingress"
	upstream   = "gloo.solo.io/v1 Upstream"
	routeTable = "gateway.solo.io/v1 RouteTable"
)

var vendors sync.Once

func newVendorScene(t *testing.T, flags ...string) *scene {
	t.Helper()
	s := newScene(t, flags...)
	s.installVendors()
	return s
}

func (s *scene) installVendors() {
	s.Helper()
	vendors.Do(func() {
		s.must(cluster.InstallCRDs(s.Context(), vendorcrds.Of(s.T,
			vendorcrds.APISIX, vendorcrds.Contour, vendorcrds.Gloo, vendorcrds.Knative, vendorcrds.Kuma, vendorcrds.SMI, vendorcrds.Traefik)))
	})
}

// allowEverywhere gives the story's controller the chart's role beyond its namespace.
func (s *scene) allowEverywhere() {
	s.Helper()
	s.must(admin.Create(s.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: s.user},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: s.user}},
	}))
}

// applyRouterExample applies a file of examples/routers, with another name for the app.
func (s *scene) applyRouterExample(file, name string) *app {
	s.Helper()
	text, err := os.ReadFile("../../examples/routers/" + file + ".yaml")
	s.must(err)
	for manifest := range strings.SplitSeq(strings.ReplaceAll(string(text), "web", name), "\n---\n") {
		// Gloo's VirtualService is not among the CRDs at hand.
		if err := admin.Create(s.Context(), s.parse(manifest), client.FieldValidation("Strict")); !meta.IsNoMatchError(err) {
			s.must(err)
		}
	}
	return s.app(name)
}

func TestTheRoutersExamplesAreAdoptedAndThenCauseNoRequest(t *testing.T) {
	s := newVendorScene(t, "-ingress-class=inner", "-ingress-annotations-prefix=edge.example.com")
	files := []string{"apisix", "contour", "gloo", "linkerd", "linkerd-gatewayapi", "nginx", "osm", "skipper", "smi", "traefik"}
	for _, file := range files {
		s.applyRouterExample(file, file)
	}
	for _, file := range files {
		s.app(file).awaitPhase(flagger.PhaseInitialized)
		expect(s, "the review of "+file, s.app(file).condition(flagger.ConditionAccepted).Reason, "Accepted")
	}
	expect(s, "Contour's class", s.field("projectcontour.io/v1 HTTPProxy", "contour", "spec", "ingressClassName"), `"inner"`)
	expect(s, "nginx's weight", s.field(ingress, "nginx-canary", "metadata", "annotations", "edge.example.com/canary-weight"), `"0"`)

	s.await("two seconds without a request", func() bool { return len(s.requestsSince(time.Now().Add(-2*time.Second), anyRequest)) == 0 })
}

func TestACopyFollowsItsIngressAndGoesWithIt(t *testing.T) {
	s := newVendorScene(t, "-mesh-provider=nginx")
	leadTo := func(service, timeout string) {
		s.apply(`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: public, annotations: {timeout: %q}},
		  spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: %s, port: {number: 9898}}}}]}}]}}`, timeout, service)
	}
	noted := func(name string) string { return s.field(ingress, "public-canary", "metadata", "annotations", name) }
	const weight = "nginx.ingress.kubernetes.io/canary-weight"

	web := s.app("web").deploy(1)
	judge := web.newJudge()
	web.addCanary(judge.spec(), "{ingressRef: {kind: Ingress, name: public}}")
	web.awaitCondition(flagger.ConditionResolvedRefs, metav1.ConditionFalse, "/public, which spec.ingressRef names, does not exist")
	leadTo("blog", "5")
	web.awaitCondition(flagger.ConditionResolvedRefs, metav1.ConditionFalse, "none of its paths leads to Service web")
	expect(s, "the primary", runs(web.primary()), "nothing")
	leadTo("web", "5")
	web.awaitPhase(flagger.PhaseInitialized)

	judge.holdAt(40)
	web.push("v2")
	web.awaitWeight(40)
	leadTo("web", "9")
	s.await("the copy to follow", func() bool { return noted("timeout") == `"9"` })
	expect(s, "the copy's weight", noted(weight), `"40"`)

	s.delete(ingress, "public")
	s.awaitGone(ingress, "public-canary")
	leadTo("web", "9")
	s.await("the copy to return at its weight", func() bool { return noted(weight) == `"40"` })

	version := s.get(ingress, "public").GetResourceVersion()
	s.delete("Canary", "web", client.PropagationPolicy(metav1.DeletePropagationBackground))
	s.awaitGone("Canary", "web")
	expect(s, "the copy after hand-back", s.get(ingress, "public-canary"), nil)
	expect(s, "the version of the user's Ingress", s.get(ingress, "public").GetResourceVersion(), version)
}

func TestGloosUpstreamsKeepTheirSettingsWhileTheSourceIsGoneAndARollbackIsStillWritten(t *testing.T) {
	s := newVendorScene(t, "-mesh-provider=gloo")
	s.apply(`{apiVersion: gloo.solo.io/v1, kind: Upstream, metadata: {name: settings}, spec: {sslConfig: {sni: web.internal}}}`)
	web, judge := s.judgedApp(1, "{upstreamRef: {apiVersion: gloo.solo.io/v1, kind: Upstream, name: settings}}")
	judge.holdAt(20)
	web.push("v2")
	web.awaitWeight(20)

	s.patch("Canary", "web", "{spec: {upstreamRef: {namespace: elsewhere}}}")
	web.awaitCondition(flagger.ConditionAccepted, metav1.ConditionFalse, "outside the one namespace")
	s.delete(upstream, "settings")
	web.awaitCondition(flagger.ConditionResolvedRefs, metav1.ConditionFalse, "does not exist")
	web.push("v1")
	web.awaitEnd(1, flagger.OutcomeCancelled)
	s.expectText("the table", s.field(routeTable, "web", "spec"), `"weight":100`, `"weight":0`)
	expect(s, "the primary's TLS", s.field(upstream, s.namespace+"-web-primaryupstream-9898", "spec", "sslConfig", "sni"), `"web.internal"`)
}

func TestRoutesAreWrittenToTheMeshsOwnClusterAndRemovedFromIt(t *testing.T) {
	t.Parallel()
	mesh, err := lab.Start(t.Context(), lab.Options{Parts: lab.APIServer, CRDs: []lab.CRDs{vendorcrds.Of(t, vendorcrds.SMI)}, Logf: t.Logf})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(mesh.Stop)
	s := newNamespace(t)
	remote, err := client.New(mesh.Config, client.Options{})
	s.must(err)
	s.must(remote.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}))
	s.startController(s.kubeconfig(), "-mesh-provider=osm", "-kubeconfig-service-mesh="+mesh.Kubeconfig)
	split := s.reference("split.smi-spec.io/v1alpha2 TrafficSplit", "web")
	weight := func() string {
		split.Object["spec"] = nil
		s.must(client.IgnoreNotFound(remote.Get(t.Context(), client.ObjectKeyFromObject(split), split)))
		return weightIn(split)
	}

	web, judge := s.judgedApp(1)
	judge.holdAt(20)
	web.push("v2")
	web.awaitWeight(20)
	expect(s, "the weight there", weight(), "20")
	expect(s, "its owners", len(split.GetOwnerReferences()), 0)
	expect(s, "requests for it here", len(s.requestsSince(time.Time{}, func(e lab.AuditEntry) bool { return e.Resource == "trafficsplits" })), 0)

	s.must(remote.Delete(t.Context(), split))
	s.await("its repair", func() bool { return weight() == "20" })
	s.delete("Canary", "web")
	s.awaitGone("Canary", "web")
	expect(s, "the weight afterwards", weight(), "-")
}

func TestAMeshClusterThatDoesNotAnswerIsNamedAndKeepsNoCanaryFromGoing(t *testing.T) {
	t.Parallel()
	s := newNamespace(t)
	closed, err := cluster.FreeAddress()
	s.must(err)
	path := filepath.Join(t.TempDir(), "mesh")
	s.must(os.WriteFile(path, fmt.Appendf(nil, `
current-context: mesh
contexts: [{name: mesh, context: {cluster: mesh}}]
clusters: [{name: mesh, cluster: {server: "https://%s"}}]`, closed), 0o600))
	s.startController(s.kubeconfig(), "-kubeconfig-service-mesh="+path)

	web := s.app("web").deploy(1)
	web.addCanary()
	web.awaitCondition(flagger.ConditionResolvedRefs, metav1.ConditionFalse, "-kubeconfig-service-mesh cannot be reached")
	s.delete("Canary", "web")
	s.awaitGone("Canary", "web")
	expect(s, "the target", runs(web.target()), "app:v1 x1")
}

var serviceMonitors sync.Once

func (s *scene) installServiceMonitors() {
	s.Helper()
	serviceMonitors.Do(func() { s.must(cluster.InstallCRDs(s.Context(), vendorcrds.ServiceMonitors(s.T))) })
}
