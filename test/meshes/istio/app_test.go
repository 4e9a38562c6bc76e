package istio

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// app is a Canary and its target, which have the same name.
type app struct {
	t      *testing.T
	key    client.ObjectKey
	canary *flagger.Canary
	// hold is the traffic at which the Canary's gates stay closed.
	hold atomic.Pointer[flagger.Traffic]
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	check(t, err)
	return string(text)
}

// install applies a manifest that begins with a Canary in a new namespace, and waits until the Canary is at rest.
func install(t *testing.T, namespace, manifest string) *app {
	t.Helper()
	a := deploy(t, namespace, manifest)
	a.adopt()
	return a
}

// deploy is install without creating the Canary yet. The Canary gets seconds for minutes, and gates that the
// test opens. Stock Envoy has no istio_* series, so a template takes the place of any built-in checks.
func deploy(t *testing.T, namespace, manifest string) *app {
	t.Helper()
	newNamespace(t, namespace)
	objects := decode(t, namespace, manifest)
	for _, object := range objects[1:] {
		if object.GetKind() == "Gateway" {
			bindToIngress(t, object)
		}
		create(t, object)
	}
	a := &app{t: t, key: client.ObjectKeyFromObject(objects[0]), canary: &flagger.Canary{}}
	check(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(objects[0].Object, a.canary, true))
	a.hold.Store(&flagger.Traffic{})
	gate := httptest.NewServer(http.HandlerFunc(a.serveGate))
	t.Cleanup(gate.Close)

	analysis := &a.canary.Spec.Analysis
	check(t, yaml.UnmarshalStrict(fmt.Appendf(nil, `{interval: 2s, webhooks: [
  {name: increase, type: confirm-traffic-increase, url: %[1]q}, {name: promote, type: confirm-promotion, url: %[1]q}]}`, gate.URL), analysis))
	if len(analysis.Metrics) > 0 {
		template := "failed-requests"
		if strings.EqualFold(a.canary.Spec.Service.AppProtocol, "tcp") {
			template = "failed-connections"
		}
		create(t, decode(t, namespace, strings.ReplaceAll(read(t, "testdata/templates.yaml"), "PROMETHEUS", theLab.PrometheusURL))...)
		analysis.Metrics = nil
		check(t, yaml.UnmarshalStrict(fmt.Appendf(nil,
			`metrics: [{name: failures, templateRef: {name: %s}, thresholdRange: {max: 1}, interval: 5s, onNoData: hold}]`, template), analysis))
	}
	return a
}

func (a *app) adopt() {
	a.t.Helper()
	check(a.t, cluster.Create(a.t.Context(), a.canary))
	a.awaitPhase(flagger.PhaseInitialized)
	if accepted := a.status().Condition(flagger.ConditionAccepted); accepted == nil || accepted.Status != metav1.ConditionTrue {
		a.t.Fatalf("the Canary is not accepted: %+v", accepted)
	}
}

// deleteCanary returns once it is gone.
func (a *app) deleteCanary() {
	a.t.Helper()
	check(a.t, cluster.Delete(a.t.Context(), a.canary))
	eventually(a.t, func() error {
		var canary flagger.Canary
		if err := cluster.Get(a.t.Context(), a.key, &canary); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("the Canary is still there: %s", canary.Status.Message)
	})
}

func (a *app) serveGate(w http.ResponseWriter, r *http.Request) {
	var canary flagger.Canary
	if err := cluster.Get(r.Context(), a.key, &canary); err != nil || a.isHeld(&canary.Status) {
		w.WriteHeader(http.StatusForbidden)
	}
}

func (a *app) isHeld(status *flagger.CanaryStatus) bool {
	return status.Route != nil && reflect.DeepEqual(&status.Route.Traffic, a.hold.Load())
}

// holdAt lets the release run until it has passed the step with some traffic, and keeps it there.
func (a *app) holdAt(traffic flagger.Traffic) {
	a.t.Helper()
	a.hold.Store(&traffic)
	a.await(fmt.Sprintf("a closed gate at %+v", traffic), func(s *flagger.CanaryStatus) bool {
		return a.isHeld(s) && s.Gate != nil && s.Route.Since != nil
	})
}

// finish lets the release run until it is promoted.
func (a *app) finish() {
	a.t.Helper()
	a.hold.Store(nil)
	a.awaitEnd(flagger.PhaseSucceeded)
	a.hold.Store(&flagger.Traffic{})
}

// awaitEnd waits until the release is over, and the canary's pods are gone.
func (a *app) awaitEnd(phase flagger.Phase) {
	a.t.Helper()
	a.awaitPhase(phase)
	eventually(a.t, func() error {
		var pods corev1.PodList
		label := "app"
		if a.canary.Spec.InPlace() {
			label = "serin.dev/canary-of"
		}
		check(a.t, cluster.List(a.t.Context(), &pods, client.InNamespace(a.key.Namespace), client.MatchingLabels{label: a.key.Name}))
		if len(pods.Items) > 0 {
			return fmt.Errorf("the canary still has %d pods", len(pods.Items))
		}
		return nil
	})
}

func (a *app) status() *flagger.CanaryStatus {
	a.t.Helper()
	var canary flagger.Canary
	check(a.t, cluster.Get(a.t.Context(), a.key, &canary))
	return &canary.Status
}

func (a *app) await(what string, reached func(*flagger.CanaryStatus) bool) {
	a.t.Helper()
	eventually(a.t, func() error {
		if status := a.status(); !reached(status) {
			return fmt.Errorf("waiting for %s, the Canary is %s at %d%%: %s %+v", what, status.Phase, status.CanaryWeight, status.Message, status.Conditions)
		}
		return nil
	})
}

func (a *app) awaitPhase(phase flagger.Phase) {
	a.t.Helper()
	a.await(string(phase), func(s *flagger.CanaryStatus) bool { return s.Phase == phase })
}

// push changes the image's tag, and sets further fields of the container, each given as "name": value.
func (a *app) push(version string, fields ...string) {
	a.t.Helper()
	fields = append(fields, fmt.Sprintf(`"name": %[1]q, "image": "example/%[1]s:%[2]s"`, a.key.Name, version))
	patch := fmt.Appendf(nil, `{"spec": {"template": {"spec": {"containers": [{%s}]}}}}`, strings.Join(fields, ", "))
	check(a.t, cluster.Patch(a.t.Context(), &appsv1.Deployment{ObjectMeta: a.meta()}, client.RawPatch(types.StrategicMergePatchType, patch)))
}

// edit merges some JSON into the Canary's spec.
func (a *app) edit(spec string) {
	a.t.Helper()
	patch := client.RawPatch(types.MergePatchType, []byte(`{"spec": `+spec+`}`))
	check(a.t, cluster.Patch(a.t.Context(), &flagger.Canary{ObjectMeta: a.meta()}, patch))
}

func (a *app) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: a.key.Namespace, Name: a.key.Name}
}
