package dashboard_test

import (
	"bufio"
	"context"
	_ "embed" // for app.yaml
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli"
	"serin.dev/serin/lab/load"
	"serin.dev/serin/test/transcript"
)

const waitTimeout = 90 * time.Second

// scene is one story's namespace.
type scene struct {
	*testing.T
	namespace string
	// logged is the standard error of the story's dashboards.
	logged transcript.Text
	// apiValve holds back the API server's answers to an installed dashboard.
	apiValve sync.Mutex
}

func newScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	return inNamespace(t, fmt.Sprint("story-", time.Now().UnixNano()))
}

func inNamespace(t *testing.T, namespace string) *scene {
	t.Helper()
	s := &scene{T: t, namespace: namespace}
	s.apply("{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + "}}")
	return s
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// await fails with the last thing that was seen.
func (s *scene) await(what string, look func() (seen string, holds bool)) {
	s.Helper()
	for deadline := time.Now().Add(waitTimeout); ; time.Sleep(100 * time.Millisecond) {
		if seen, holds := look(); holds {
			return
		} else if time.Now().After(deadline) {
			s.Fatalf("waited %s for %s, and saw:\n%s", waitTimeout, what, seen)
		}
	}
}

func (s *scene) parse(manifest string) *unstructured.Unstructured {
	s.Helper()
	object := &unstructured.Unstructured{}
	s.must(yaml.Unmarshal([]byte(manifest), object))
	if kind := object.GetKind(); kind != "Namespace" && kind != "CanaryPolicy" && kind != "ClusterRoleBinding" {
		object.SetNamespace(s.namespace)
	}
	return object
}

func (s *scene) apply(manifests string) {
	s.Helper()
	for manifest := range strings.SplitSeq(manifests, "\n---\n") {
		s.must(admin.Apply(s.Context(), client.ApplyConfigurationFromUnstructured(s.parse(manifest)), client.ForceOwnership))
	}
}

// grant gives a user or a group rights in this namespace.
func (s *scene) grant(role, kind, name, rules string) {
	s.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s}, rules: [%[2]s]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}, subjects: [{kind: %[3]s, name: %[4]q}]}`, role, rules, kind, name))
}

// stage stores a Canary with this status, in a namespace where no controller runs.
func (s *scene) stage(name, status string) {
	s.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: %[1]s}, spec: {
		targetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, service: {port: 80}, analysis: {stepWeights: [10, 25, 50]}}}`, name))
	s.restage(name, status)
}

func (s *scene) restage(name, status string) {
	s.Helper()
	patch, err := yaml.YAMLToJSON([]byte("[{op: add, path: /status, value: " + status + "}]"))
	s.must(err)
	s.must(admin.Status().Patch(s.Context(), s.reference(name), client.RawPatch(types.JSONPatchType, patch)))
}

func (s *scene) reference(name string) *unstructured.Unstructured {
	return s.parse("{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: " + name + "}}")
}

// releasing is the status of a Canary on its second step.
func releasing(more string) string {
	return `{phase: Progressing, canaryWeight: 25, route: {weight: 25}, stable: {id: aaa, images: ["app:1"]},
		release: {number: 1, candidate: {id: bbb, images: ["app:2"]}, step: 2, steps: 3, wanted: {weight: 25}, startedAt: "2026-01-01T00:00:00Z",
			endsAt: "2099-01-01T00:00:00.000000Z", dueAt: "2099-01-01T00:00:00.000000Z", size: {primary: 2, canary: 1}}, ` + more + "}"
}

const resting = `{phase: Succeeded, message: "At rest.", stable: {id: aaa, images: ["app:1"]}}`

// serve runs `serin dashboard` until stop or the story's end, and returns the address that it prints.
func (s *scene) serve(flags ...string) (address string, stop func()) {
	s.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	printed, stdout := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		exit <- cli.Main(ctx, append([]string{"serin", "dashboard", "--kubeconfig", cluster.Kubeconfig}, flags...), stdout, &s.logged)
		_ = stdout.Close()
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		if code := <-exit; code != 0 {
			s.Errorf("serin dashboard exited with %d: %s", code, &s.logged)
		}
	})
	s.Cleanup(stop)
	address, err := bufio.NewReader(printed).ReadString('\n')
	s.must(err)
	return strings.TrimSpace(address), stop
}

// command gives an order with the CLI, until it is obeyed.
func (s *scene) command(canary, action string) {
	s.Helper()
	s.await(canary+" to obey "+action, func() (string, bool) {
		var said strings.Builder
		code := cli.Main(s.Context(), []string{"serin", action, canary, "-n", s.namespace, "--kubeconfig", cluster.Kubeconfig}, &said, &said)
		return said.String(), code == 0
	})
}

func (s *scene) startController(flags ...string) {
	s.Helper()
	controller, err := cluster.StartController(s.Context(), cluster.Kubeconfig, append(flags, "-min-analysis-interval=1s", "-drain-delay=1s")...)
	s.must(err)
	s.Cleanup(controller.Kill)
}

//go:embed testdata/app.yaml
var appManifests string

// app holds the variables of app.yaml.
type app struct{ name, tag, errorRate, pool, password, analysis string }

func (s *scene) deploy(a app) {
	s.Helper()
	variables := map[string]string{"name": a.name, "tag": a.tag, "errorRate": a.errorRate, "pool": a.pool, "password": a.password, "analysis": a.analysis}
	s.apply(os.Expand(appManifests, func(name string) string { return variables[name] }))
}

// deployAtOnce makes one release of changes to several objects.
func (s *scene) deployAtOnce(a app) {
	s.Helper()
	s.patch("flagger.app/v1beta1", "Canary", a.name, `{"spec": {"suspend": true}}`)
	s.deploy(a)
	s.patch("flagger.app/v1beta1", "Canary", a.name, `{"spec": {"suspend": false}}`)
}

func (s *scene) patch(apiVersion, kind, name, patch string) {
	s.Helper()
	object := s.parse(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}}", apiVersion, kind, name))
	s.must(admin.Patch(s.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (s *scene) awaitStatus(a app, what string, holds func(*flagger.CanaryStatus) bool) *flagger.CanaryStatus {
	s.Helper()
	var canary flagger.Canary
	s.await(a.name+" to be "+what, func() (string, bool) {
		canary = flagger.Canary{}
		s.must(admin.Get(s.Context(), types.NamespacedName{Namespace: s.namespace, Name: a.name}, &canary))
		return canary.Status.Message, holds(&canary.Status)
	})
	return &canary.Status
}

func (s *scene) sendTraffic(a app, rate int) *load.Run {
	s.Helper()
	traffic, err := load.Start(s.Context(), load.Options{Target: load.Target{Address: cluster.Gateway.Address, Host: a.name + ".test"}, Rate: rate})
	s.must(err)
	s.Cleanup(func() { traffic.Stop() })
	return traffic
}
