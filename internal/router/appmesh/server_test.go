package appmesh_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/controller/apply"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/appmesh"
	"serin.dev/serin/internal/router/routertest"
	"serin.dev/serin/lab"
	"serin.dev/serin/lab/vendorcrds"
)

// scene is one namespace on a real API server.
type scene struct {
	*testing.T
	cluster   *lab.Lab
	server    client.Client
	router    router.Router
	namespace string
}

func startServer(t *testing.T, version appmesh.Version) func(name string, tell func(scene)) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs an API server")
	}
	cluster, err := lab.Start(t.Context(), lab.Options{Parts: lab.APIServer, CRDs: []lab.CRDs{vendorcrds.AppMesh(t, string(version))}, Logf: t.Logf})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	server, err := client.New(cluster.Config, client.Options{FieldValidation: metav1.FieldValidationStrict})
	if err != nil {
		t.Fatal(err)
	}
	return func(name string, tell func(scene)) {
		t.Run(name, func(t *testing.T) {
			s := scene{T: t, cluster: cluster, server: server, router: appmesh.New(version)}
			namespace := decode(t, "{apiVersion: v1, kind: Namespace, metadata: {generateName: shop-}}")
			s.must(server.Create(t.Context(), namespace))
			s.namespace = namespace.GetName()
			tell(s)
		})
	}
}

func (s scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s scene) blank(kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(s.router.Describe().Kinds[0].GroupVersion().WithKind(kind))
	object.SetNamespace(s.namespace)
	object.SetName(name)
	return object
}

func (s scene) get(kind, name string) *unstructured.Unstructured {
	s.Helper()
	object := s.blank(kind, name)
	if err := s.server.Get(s.Context(), client.ObjectKeyFromObject(object), object); err != nil {
		s.must(client.IgnoreNotFound(err))
		return nil
	}
	return object
}

func (s scene) create(manager, kind, name, spec string) {
	s.Helper()
	object := s.blank(kind, name)
	object.Object["spec"] = decode(s.T, "kind: Spec\nspec: "+spec).Object["spec"]
	s.must(s.server.Create(s.Context(), object, client.FieldOwner(manager)))
}

func (s scene) edit(manager, kind, name, spec string) {
	s.Helper()
	patch, err := yaml.YAMLToJSON([]byte("spec: " + spec))
	s.must(err)
	s.must(s.server.Patch(s.Context(), s.blank(kind, name), client.RawPatch(types.MergePatchType, patch), client.FieldOwner(manager)))
}

// write takes the controller's steps, and then makes sure that a second pass would write nothing.
func (s scene) write(route router.Route) {
	s.Helper()
	route.Namespace = s.namespace
	route.Stored = func(kind schema.GroupVersionKind, _, name string) *unstructured.Unstructured {
		return s.get(kind.Kind, name)
	}
	writer := apply.NewWriter(s.server)
	for _, object := range routertest.Render(s.T, s.router, route).Objects {
		wanted, stored := object.Wanted, route.StoredVersion(object.Wanted)
		if stored != nil && !fields.Applied(stored) {
			s.must(writer.Claim(s.Context(), stored, object.Claims))
		}
		if fields.Compare(wanted, stored) != fields.InSync {
			s.must(writer.Apply(s.Context(), wanted))
		}
	}
	for _, wanted := range render(s.T, s.router, route) {
		if fields.Compare(wanted, route.StoredVersion(wanted)) != fields.InSync {
			s.Errorf("%s %s does not come to rest", wanted.GetKind(), wanted.GetName())
		}
	}
}

// release runs every kind of step and hands the route back, with a check after each.
func (s scene) release(route router.Route, check func()) {
	s.Helper()
	insiders := []flagger.AnalysisMatch{{Headers: map[string]flagger.HeaderMatch{"x-group": {Exact: "insider"}}}}
	for _, route.Traffic = range []flagger.Traffic{{}, {Weight: 100, Match: insiders}, {Weight: 20}, {Weight: 100}, {}} {
		s.write(route)
		check()
	}
	route.HandedBack = true
	s.write(route)
	check()
}

func TestV1beta2OnARealServer(t *testing.T) {
	story := startServer(t, appmesh.V1beta2)
	story("App Mesh's own fields survive a release", appMeshsFieldsSurvive)
	story("a user's settings on a node survive a release", usersSettingsSurvive)
	story("objects that were there before keep their identity", adoptedObjectsKeepTheirIdentity)
	story("what the Canary stops asking for goes, even if Flagger wrote it", droppedSettingsGo)
	story("the example is accepted as it stands", theExampleIsAccepted)
}

func appMeshsFieldsSurvive(s scene) {
	const mesh = "{name: global, uid: 7c1f}"
	s.write(webAPI())
	objects := render(s.T, s.router, webAPI())
	for _, object := range objects {
		s.edit("app-mesh", object.GetKind(), object.GetName(), "{awsName: "+object.GetName()+"_shop, meshRef: "+mesh+"}")
	}
	s.release(webAPI(), func() {
		for _, object := range objects {
			stored := s.get(object.GetKind(), object.GetName())
			expect(s.T, stored, "spec.awsName", object.GetName()+"_shop")
			expect(s.T, stored, "spec.meshRef", mesh)
		}
	})
}

func usersSettingsSurvive(s scene) {
	const (
		policy   = "{tls: {validation: {trust: {file: {certificateChain: /ca.pem}}}}}"
		backends = "[{virtualService: {virtualServiceRef: {name: stock}, clientPolicy: " + policy + "}}]"
		logging  = "{accessLog: {file: {path: /dev/stdout, format: {text: short}}}}"
		idle     = "idle: {unit: s, value: 600}"
		settings = `portMapping: {port: 9898, protocol: http},
  tls: {mode: STRICT, certificate: {sds: {secretName: web}}},
  healthCheck: {protocol: http, path: /healthz, healthyThreshold: 2, unhealthyThreshold: 2, intervalMillis: 5000, timeoutMillis: 2000},
  outlierDetection: {maxServerErrors: 5, maxEjectionPercent: 50, interval: {unit: s, value: 10}, baseEjectionDuration: {unit: s, value: 30}},
  connectionPool: {http: {maxConnections: 100}}`
	)
	route := webAPI()
	route.Service.Backends = []string{"stock"}
	route.Annotations = map[string]string{"appmesh.flagger.app/accesslog": "enabled"}
	s.write(route)
	s.edit("kubectl", "VirtualNode", "web-api-canary", "{listeners: [{"+settings+", timeout: {http: {"+idle+"}}}], backends: "+backends+
		", logging: "+logging+", backendDefaults: {clientPolicy: "+policy+"}, serviceDiscovery: {dns: {responseType: ENDPOINTS}}}")

	// The Canary changes too, so that Serin has to write the very lists that the user edited.
	route.Service.Timeout, route.Annotations = "5s", nil
	s.release(route, func() {
		node := s.get("VirtualNode", "web-api-canary")
		expect(s.T, node, "spec.listeners", "[{"+settings+", timeout: {http: {"+idle+", perRequest: {unit: ms, value: 5000}}}}]")
		expect(s.T, node, "spec.backends", backends)
		expect(s.T, node, "spec.logging", logging)
		expect(s.T, node, "spec.backendDefaults.clientPolicy", policy)
		expect(s.T, node, "spec.serviceDiscovery.dns.responseType", "ENDPOINTS")
	})
}

func adoptedObjectsKeepTheirIdentity(s scene) {
	const cloudMap = "{awsCloudMap: {namespaceName: shop.local, serviceName: web}}"
	s.create("kubectl", "VirtualService", "web-api", "{awsName: api.shop.local, provider: {virtualNode: {virtualNodeRef: {name: old}}}}")
	s.create("kubectl", "VirtualNode", "web-api-primary",
		"{awsName: stable, podSelector: {matchLabels: {track: stable}}, backendGroups: [{name: all}], serviceDiscovery: "+cloudMap+"}")

	s.release(webAPI(), func() {
		expect(s.T, s.get("VirtualService", "web-api"), "spec", "{awsName: api.shop.local, provider: {virtualRouter: {virtualRouterRef: {name: web-api}}}}")
		expect(s.T, s.get("VirtualNode", "web-api-primary"), "spec", `{awsName: stable, podSelector: {matchLabels: {app: web-primary}},
  backendGroups: [{name: all}], listeners: [{portMapping: {port: 9898, protocol: http}}], serviceDiscovery: `+cloudMap+"}")
	})
}

func droppedSettingsGo(s scene) {
	s.create("flagger", "VirtualNode", "web-api-primary",
		"{backends: [{virtualService: {virtualServiceRef: {name: stock}}}], logging: {accessLog: {file: {path: /dev/stdout}}}}")
	route := webAPI()
	route.Service.Backends, route.Service.Timeout = []string{"stock"}, "5s"
	route.Annotations = map[string]string{"appmesh.flagger.app/accesslog": "enabled"}
	s.write(route)

	s.write(webAPI())
	node := s.get("VirtualNode", "web-api-primary")
	expect(s.T, node, "spec.backends", "null")
	expect(s.T, node, "spec.logging", "null")
	expect(s.T, node, "spec.listeners", "[{portMapping: {port: 9898, protocol: http}}]")
}

func theExampleIsAccepted(s scene) {
	example, err := os.ReadFile("../../../examples/appmesh/web.yaml")
	s.must(err)
	documents := strings.Split(string(example), "---\n")
	for _, document := range documents {
		s.must(s.server.Create(s.Context(), decode(s.T, document)))
	}

	text, canary := documents[len(documents)-1], &flagger.Canary{}
	s.must(yaml.UnmarshalStrict([]byte(text), canary))
	canary.Spec.MetricsServer = "http://127.0.0.1:9090"
	findings := canary.Spec.Validate()
	findings.Add(router.Review(s.router, &canary.Spec))
	findings.Add(analysis.NewJudge(nil, analysis.Options{}).Review(canary))
	if findings.Refused() || len(findings.Warnings) > 0 {
		s.Errorf("refusals %q, warnings %q", findings.Refusals, findings.Warnings)
	}
	s.write(router.NewRoute(canary, flagger.Traffic{Weight: canary.Spec.Analysis.StepWeight}))

	page, err := os.ReadFile("../../../docs/routers/appmesh.md")
	s.must(err)
	if !strings.Contains(string(page), text) {
		s.Error("docs/routers/appmesh.md does not show the example's Canary")
	}
}

func TestV1beta1OnARealServer(t *testing.T) {
	story := startServer(t, appmesh.V1beta1)
	story("the controller falls back to the version that is served", theControllerFallsBack)
	story("a user's settings on a node survive a release", func(s scene) {
		const (
			listeners = "[{portMapping: {port: 9898, protocol: http}, healthCheck: {protocol: http, path: /healthz}}]"
			cloudMap  = "{cloudMap: {namespaceName: shop.local, serviceName: web}}"
			backends  = "[{virtualService: {virtualServiceName: stock.shop, clientPolicy: {tls: {enforce: true}}}}]"
			spec      = "{meshName: global, listeners: " + listeners + ", serviceDiscovery: " + cloudMap + ", backends: " + backends + "}"
		)
		s.create("kubectl", "VirtualNode", "web-api", spec)
		route := webAPI()
		route.Service.Backends = []string{"stock.shop"}
		s.release(route, func() { expect(s.T, s.get("VirtualNode", "web-api"), "spec", spec) })
	})
}

// No pod runs on this server, so the controller gets as far as the nodes, which come before the pods.
func theControllerFallsBack(s scene) {
	controller, err := s.cluster.StartController(s.Context(), s.cluster.Kubeconfig, "-mesh-provider=appmesh", "-namespace="+s.namespace)
	s.must(err)
	defer controller.Kill()
	for _, manifest := range []string{
		`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:v1"}]}}}}`,
		`{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web},
  service: {port: 9898, meshName: global}, analysis: {stepWeight: 10}}}`,
	} {
		object := decode(s.T, manifest)
		object.SetNamespace(s.namespace)
		s.must(s.server.Create(s.Context(), object))
	}

	node := decode(s.T, "{apiVersion: appmesh.k8s.aws/v1beta1, kind: VirtualNode}")
	s.must(wait.PollUntilContextTimeout(s.Context(), 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := s.server.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: "web-primary"}, node)
		return err == nil, client.IgnoreNotFound(err)
	}))
	expect(s.T, node, "spec.meshName", "global")
}
