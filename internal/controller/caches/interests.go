package caches

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// topic is what a Canary can read: one object by its name, or the list of objects under an index key.
type topic struct {
	kind                 schema.GroupKind
	namespace, name, key string
}

// digest is stored in place of the topic, to save memory. A collision only costs a Canary a needless pass.
func (t topic) digest() uint64 { return maphash.Comparable(seed, t) }

var seed = maphash.MakeSeed()

type reader = unique.Handle[types.NamespacedName]

// interests says which Canaries have read which topics. Nearly every topic has one reader,
// so a set for each would take several times the memory of a slice.
type interests struct {
	mu      sync.RWMutex
	readers map[uint64][]reader
	topics  map[reader][]uint64
}

func newInterests() *interests {
	return &interests{readers: map[uint64][]reader{}, topics: map[reader][]uint64{}}
}

func (i *interests) add(name types.NamespacedName, about topic) {
	canary, t := unique.Make(name), about.digest()
	i.mu.Lock()
	defer i.mu.Unlock()
	if !slices.Contains(i.topics[canary], t) {
		i.readers[t] = append(i.readers[t], canary)
		i.topics[canary] = append(i.topics[canary], t)
	}
}

func (i *interests) forget(name types.NamespacedName) {
	canary := unique.Make(name)
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, t := range i.topics[canary] {
		at := slices.Index(i.readers[t], canary)
		if i.readers[t] = slices.Delete(i.readers[t], at, at+1); len(i.readers[t]) == 0 {
			delete(i.readers, t)
		}
	}
	delete(i.topics, canary)
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// handler queues the Canaries that read an object, and those that listed a key that it has gained or lost.
func (i *interests) handler(kind Kind) handler.EventHandler {
	keys := func(object client.Object) sets.Set[string] { return sets.New(kind.KeysOf(object)...) }
	wake := func(q queue, object client.Object, keys sets.Set[string]) {
		i.wake(q, topic{kind: kind.GroupKind(), namespace: object.GetNamespace(), name: object.GetName()})
		for key := range keys {
			i.wake(q, topic{kind: kind.GroupKind(), namespace: object.GetNamespace(), key: key})
			i.wake(q, topic{kind: kind.GroupKind(), namespace: metav1.NamespaceAll, key: key})
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { wake(q, e.Object, keys(e.Object)) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { wake(q, e.Object, keys(e.Object)) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
			wake(q, e.ObjectNew, keys(e.ObjectOld).SymmetricDifference(keys(e.ObjectNew)))
		},
	}
}

func (i *interests) wake(q queue, t topic) {
	i.mu.RLock()
	defer i.mu.RUnlock()
	for _, canary := range i.readers[t.digest()] {
		q.Add(reconcile.Request{NamespacedName: canary.Value()})
	}
}
