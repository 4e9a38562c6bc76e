package caches

import (
	"context"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// things are listed under the value of their label "app".
var things = Kind{
	GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: "Thing"},
	Keys:             func(object client.Object) []string { return []string{object.GetLabels()["app"]} },
}

// emptyCache is a manager whose cache holds nothing: a Canary must be woken by what it did not find, too.
type emptyCache struct{ manager.Manager }

func (emptyCache) GetClient() client.Client { return emptyClient{} }

type emptyClient struct{ client.Client }

func (emptyClient) Get(_ context.Context, name client.ObjectKey, _ client.Object, _ ...client.GetOption) error {
	return apierrors.NewNotFound(schema.GroupResource{}, name.Name)
}

func (emptyClient) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }

type scene struct {
	*testing.T
	cluster *Cluster
}

func newScene(t *testing.T) scene { return scene{t, New(emptyCache{}, nil, "")} }

func (s scene) pass(canary string) Reader {
	return s.cluster.ReaderFor(types.NamespacedName{Namespace: "shop", Name: canary})
}

func (s scene) gets(r Reader, name string) {
	if _, err := r.Get(s.Context(), things, name); err != nil {
		s.Fatal(err)
	}
}

func (s scene) lists(r Reader, app string) {
	if _, err := r.List(s.Context(), things, app); err != nil {
		s.Fatal(err)
	}
}

// thing returns an object as the cache holds it.
func (s scene) thing(namespace, name, app string) client.Object {
	object := &unstructured.Unstructured{}
	object.SetNamespace(namespace)
	object.SetName(name)
	object.SetLabels(map[string]string{"app": app})
	if err := Pack(object); err != nil {
		s.Fatal(err)
	}
	return object
}

// wakes checks which Canaries are queued when an object changes. It is nil before it is created, and after it is deleted.
func (s scene) wakes(want string, kind Kind, before, after client.Object) {
	s.Helper()
	q := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	defer q.ShutDown()
	switch handler := s.cluster.interests.handler(kind); {
	case before == nil:
		handler.Create(s.Context(), event.CreateEvent{Object: after}, q)
	case after == nil:
		handler.Delete(s.Context(), event.DeleteEvent{Object: before}, q)
	default:
		handler.Update(s.Context(), event.UpdateEvent{ObjectOld: before, ObjectNew: after}, q)
	}
	var woken []string
	for range q.Len() {
		request, _ := q.Get()
		woken = append(woken, request.Name)
	}
	slices.Sort(woken)
	if got := strings.Join(woken, " "); got != want {
		s.Errorf("woken are %q, want %q", got, want)
	}
}

func TestAnObjectWakesTheCanariesThatAskedForItAndNoOthers(t *testing.T) {
	s := newScene(t)
	s.gets(s.pass("api"), "settings")
	s.gets(s.pass("web"), "settings")
	s.gets(s.pass("far").In("bank"), "settings")
	settings := s.thing("shop", "settings", "a")

	s.wakes("api web", things, nil, settings)
	s.wakes("api web", things, settings, settings)
	s.wakes("api web", things, settings, nil)
	s.wakes("far", things, nil, s.thing("bank", "settings", "a"))
	s.wakes("", things, nil, s.thing("shop", "other", "settings"))
	s.wakes("", Kind{GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: "Other"}}, nil, settings)
}

func TestAListWakesItsCanaryWhenAnObjectJoinsOrLeaves(t *testing.T) {
	s := newScene(t)
	s.lists(s.pass("blue"), "a")
	s.lists(s.pass("green"), "b")
	s.lists(s.pass("wide").AllowStale().In(metav1.NamespaceAll), "a")
	inA, inB := s.thing("shop", "x", "a"), s.thing("shop", "x", "b")

	s.wakes("blue wide", things, nil, inA)
	s.wakes("", things, inA, inA)
	s.wakes("blue green wide", things, inA, inB)
	s.wakes("green", things, inB, nil)
	s.wakes("wide", things, nil, s.thing("bank", "x", "a"))
}

func TestCanariesThatShareAnObjectComeAndGoInAnyOrder(t *testing.T) {
	s := newScene(t)
	settings := s.thing("shop", "settings", "")
	for _, canary := range []string{"api", "cart", "web"} {
		s.gets(s.pass(canary), "settings")
	}

	s.pass("api")
	s.wakes("cart web", things, nil, settings)
	s.gets(s.pass("web"), "settings")
	s.pass("cart")
	s.wakes("web", things, nil, settings)
	s.pass("web")
	s.wakes("", things, nil, settings)
}

func TestOnlyTheLatestPassCountsAndADeletedCanaryLeavesNothing(t *testing.T) {
	s := newScene(t)
	s.gets(s.pass("api"), "old")
	s.gets(s.pass("web"), "old")
	s.gets(s.pass("web"), "new")
	s.wakes("api", things, nil, s.thing("shop", "old", ""))
	s.wakes("web", things, nil, s.thing("shop", "new", ""))

	for _, name := range []string{"api", "web"} {
		s.cluster.Forget(types.NamespacedName{Namespace: "shop", Name: name})
	}
	if left := len(s.cluster.interests.first) + len(s.cluster.interests.further) + len(s.cluster.interests.topics); left != 0 {
		t.Errorf("%d entries are left", left)
	}
}
