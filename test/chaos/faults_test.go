package chaos_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type fault struct {
	name   string
	weight int
	strike func(*world, *rand.Rand)
}

const (
	httpRoute  = "gateway.networking.k8s.io/v1 HTTPRoute"
	deployment = "apps/v1 Deployment"
	autoscaler = "autoscaling/v2 HorizontalPodAutoscaler"
	snapshot   = "apps/v1 ControllerRevision"
)

var faults = []fault{
	{"a replica is killed", 8, func(w *world, r *rand.Rand) { w.kill(r.IntN(2)) }},
	{"both replicas are killed", 3, func(w *world, _ *rand.Rand) { w.kill(0, 1) }},
	{"a replica is asked to stop", 4, func(w *world, r *rand.Rand) { _ = w.replicas[r.IntN(2)].Terminate(); w.revive() }},

	{"the API server restarts", 1, func(w *world, _ *rand.Rand) { w.restartAPIServer() }},
	{"the API server is slow", 5, func(w *world, r *rand.Rand) { w.api.misbehave(aWhile(r), dawdle) }},
	{"the API server answers 409", 5, func(w *world, r *rand.Rand) { w.api.misbehave(aWhile(r), onWrites(reply(http.StatusConflict, ""))) }},
	{"the API server answers 429", 5, func(w *world, r *rand.Rand) { w.api.misbehave(aWhile(r), reply(http.StatusTooManyRequests, "")) }},
	{"the API server answers 500", 5, func(w *world, r *rand.Rand) { w.api.misbehave(aWhile(r), reply(http.StatusInternalServerError, "")) }},
	{"the API server's replies to writes are lost", 5, func(w *world, r *rand.Rand) { w.api.misbehave(aWhile(r), onWrites(loseTheReply)) }},

	{"Prometheus is down", 4, func(w *world, r *rand.Rand) { w.prometheus.misbehave(aWhile(r), hangUp) }},
	{"Prometheus hangs", 2, func(w *world, r *rand.Rand) { w.prometheus.misbehave(aWhile(r), hang) }},
	{"Prometheus talks nonsense", 5, func(w *world, r *rand.Rand) {
		w.prometheus.misbehave(aWhile(r), reply(http.StatusOK, oneOf(r, nonsense...)))
	}},
	{"the webhooks are down", 3, func(w *world, r *rand.Rand) { w.hooks.misbehave(aWhile(r), hangUp) }},
	{"the webhooks hang", 3, func(w *world, r *rand.Rand) { w.hooks.misbehave(aWhile(r), hang) }},
	{"the webhooks talk nonsense", 3, func(w *world, r *rand.Rand) {
		w.hooks.misbehave(aWhile(r), reply(http.StatusTeapot, strings.Repeat("\xff\x00<b>", 1<<20)))
	}},

	{"another controller annotates a route", 4, func(w *world, r *rand.Rand) {
		oneOf(r, w.apps()...).patch(httpRoute, "web", `{"metadata": {"annotations": {"example.com/seen": "%d"}}}`, r.Int())
	}},
	{"the primary's autoscaler is deleted", 3, func(w *world, r *rand.Rand) { oneOf(r, w.apps()...).remove(autoscaler, "web-primary") }},
	{"an autoscaler is reset", 3, func(w *world, r *rand.Rand) {
		oneOf(r, w.apps()...).patch(autoscaler, "web", `{"spec": {"minReplicas": 1}}`)
	}},
	{"a snapshot is deleted", 3, func(w *world, r *rand.Rand) { oneOf(r, w.apps()...).removeOne(r, snapshot) }},

	{"a certificate is renewed", 5, func(w *world, r *rand.Rand) { w.eventually("the renewal", oneOf(r, w.apps()...).renew) }},
	{"a person aborts, and then a certificate is renewed", 3, func(w *world, r *rand.Rand) { oneOf(r, w.apps()...).abortAndRenew() }},
	{"an edit of the Canary is refused", 3, func(w *world, r *rand.Rand) { oneOf(r, w.apps()...).editWrongly(aWhile(r)) }},
	{"reads of configs and pods fail", 4, func(w *world, r *rand.Rand) {
		w.api.misbehave(aWhile(r), onReads(reply(http.StatusInternalServerError, "")))
	}},
	{"a Canary is deleted and made anew", 2, func(w *world, r *rand.Rand) { oneOf(r, w.apps()...).recreateCanary() }},

	// These doom requests, whatever the controller does.
	{"a pod is killed", 6, func(w *world, r *rand.Rand) { w.exposed.removeOne(r, "v1 Pod", client.GracePeriodSeconds(0)) }},
	{"some pods turn unready", 5, func(w *world, r *rand.Rand) { w.exposed.sickenSome(r) }},
	{"a Canary and its primary are restored from a backup", 2, func(w *world, _ *rand.Rand) { w.exposed.restoreFromBackup() }},
	{"a Service is deleted", 3, func(w *world, r *rand.Rand) {
		w.exposed.remove("v1 Service", oneOf(r, "web", "web-primary", "web-canary"))
	}},
	{"a Service's selector is edited", 3, func(w *world, r *rand.Rand) {
		w.exposed.patch("v1 Service", oneOf(r, "web", "web-primary", "web-canary"), `{"spec": {"selector": {"app": "other"}}}`)
	}},
	{"the route is deleted", 3, func(w *world, _ *rand.Rand) { w.exposed.remove(httpRoute, "web") }},
	{"the route is edited", 3, func(w *world, _ *rand.Rand) {
		w.exposed.patch(httpRoute, "web", `{"spec": {"rules": [{"backendRefs": [{"name": "web-canary", "port": 9898}]}]}}`)
	}},
	{"the primary is deleted", 2, func(w *world, _ *rand.Rand) { w.exposed.remove(deployment, "web-primary") }},
	{"the primary is edited", 2, func(w *world, _ *rand.Rand) {
		w.exposed.patch(deployment, "web-primary", `{"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "app:edited"}]}}}}`)
	}},
	{"a namespace is deleted in mid-release", 2, func(w *world, _ *rand.Rand) { w.deleteANamespace() }},
}

var nonsense = []string{
	"", "<html>", `{"status":"success"}`, `{"status":"success","data":{"resultType":"vector","result":[{"value":[0,"NaN"]}]}}`,
	`{"status":"success","data":{"resultType":"vector","result":[{"value":[0,"100"]},{"metric":{"a":"b"},"value":[0,"100"]}]}}`,
	`{"status":"success","data":{"resultType":"vector","result":[{"value":[0,null]}]}}`,
}

func choose(random *rand.Rand) fault {
	var tickets []fault
	for _, f := range faults {
		for range f.weight {
			tickets = append(tickets, f)
		}
	}
	return oneOf(random, tickets...)
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func aWhile(random *rand.Rand) time.Duration {
	return time.Duration(500+random.IntN(2500)) * time.Millisecond
}

// kill restarts replicas at once. A dead leader's Lease is cleared, to spare the test its 15 seconds.
func (w *world) kill(replicas ...int) {
	for _, i := range replicas {
		w.replicas[i].Kill()
	}
	leases := w.cluster.Client.CoordinationV1().Leases(metav1.NamespaceSystem)
	if lease, err := leases.Get(w.Context(), "flagger-leader-election", metav1.GetOptions{}); err == nil && len(replicas) == len(w.replicas) {
		lease.Spec.HolderIdentity = nil
		_, _ = leases.Update(w.Context(), lease, metav1.UpdateOptions{}) // else it expires
	}
	w.revive()
}

func (w *world) restartAPIServer() {
	w.mu.Lock()
	w.apiRestarts = append(w.apiRestarts, time.Now())
	w.mu.Unlock()
	w.must(w.cluster.RestartAPIServer(w.Context()))
}

// deleteANamespace deletes the last doomed app just after a push, and puts the next in place.
func (w *world) deleteANamespace() {
	victim := w.doomed[len(w.doomed)-1]
	_ = victim.push(w.Context(), "good") // it is deleted all the same
	time.Sleep(time.Second)
	w.eventually("the deletion", func(ctx context.Context) error {
		return client.IgnoreNotFound(w.admin.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: victim.namespace}}))
	})
	w.doomed = append(w.doomed, w.deploy(fmt.Sprint("doomed-", len(w.doomed)), true))
}

func (a *app) reference(kind, name string) *unstructured.Unstructured {
	version, kind, _ := strings.Cut(kind, " ")
	return parse(a.namespace, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %q}}", version, kind, name))
}

func (a *app) list(ctx context.Context, kind string) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(a.reference(kind, "").GroupVersionKind())
	err := a.admin.List(ctx, list, client.InNamespace(a.namespace))
	// A StatefulSet has ControllerRevisions of its own.
	return slices.DeleteFunc(list.Items, func(o unstructured.Unstructured) bool { return kind == snapshot && o.GetLabels()["app"] != "" }), err
}

// The object that a fault is aimed at may be missing just then, so errors are only noted.
func (a *app) patch(kind, name, format string, args ...any) {
	err := a.admin.Patch(a.Context(), a.reference(kind, name), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...)))
	a.note("  %s: patched %s: %v", a.namespace, name, err)
}

func (a *app) remove(kind, name string, options ...client.DeleteOption) {
	a.note("  %s: deleted %s: %v", a.namespace, name, a.admin.Delete(a.Context(), a.reference(kind, name), options...))
}

func (a *app) removeOne(random *rand.Rand, kind string, options ...client.DeleteOption) {
	if all, _ := a.list(a.Context(), kind); len(all) > 0 {
		victim := oneOf(random, all...)
		a.remove(kind, victim.GetName(), options...)
	}
}
