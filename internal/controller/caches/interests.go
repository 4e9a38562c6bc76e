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

// digest is stored in place of a topic, to save memory. A collision only costs a Canary a needless pass.
type digest uint32

func (t topic) digest() digest { return digest(maphash.Comparable(seed, t) >> 32) }

var seed = maphash.MakeSeed()

type reader = unique.Handle[types.NamespacedName]

// interests says which Canaries have read which topics. Each reads dozens that no other does,
// so a slice or a set for every topic would take several times the memory.
type interests struct {
	mu sync.RWMutex
	// first has one reader of a topic, and further any others. Either may lack a topic that the other has.
	first   map[digest]reader
	further map[digest][]reader
	topics  map[reader][]digest
}

func newInterests() *interests {
	return &interests{first: map[digest]reader{}, further: map[digest][]reader{}, topics: map[reader][]digest{}}
}

func (i *interests) add(name types.NamespacedName, about topic) {
	canary, t := unique.Make(name), about.digest()
	i.mu.Lock()
	defer i.mu.Unlock()
	if slices.Contains(i.topics[canary], t) {
		return
	}
	i.topics[canary] = append(i.topics[canary], t)
	if _, taken := i.first[t]; taken {
		i.further[t] = append(i.further[t], canary)
	} else {
		i.first[t] = canary
	}
}

func (i *interests) forget(name types.NamespacedName) {
	canary := unique.Make(name)
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, t := range i.topics[canary] {
		if i.first[t] == canary {
			delete(i.first, t)
			continue
		}
		at := slices.Index(i.further[t], canary)
		if i.further[t] = slices.Delete(i.further[t], at, at+1); len(i.further[t]) == 0 {
			delete(i.further, t)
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
			if kind.NamesCanary {
				q.Add(reconcile.Request{NamespacedName: types.NamespacedName{Namespace: object.GetNamespace(), Name: key}})
			}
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
	if canary, read := i.first[t.digest()]; read {
		q.Add(reconcile.Request{NamespacedName: canary.Value()})
	}
	for _, canary := range i.further[t.digest()] {
		q.Add(reconcile.Request{NamespacedName: canary.Value()})
	}
}
