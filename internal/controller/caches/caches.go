// Package caches reads the informer caches on behalf of one Canary at a time, and remembers
// what each Canary asked for. A change to any of it, or its appearance, wakes that Canary.
package caches

import (
	"context"
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// keyIndex is the one cache index. A kind's Keys function fills it.
const keyIndex = "serin.dev/key"

// Kind is a kind of object that Serin reads. Whole objects are cached as unstructured data:
// Go types would drop the fields of a newer API server, and one object that does not fit
// them would stop the watch for all.
type Kind struct {
	schema.GroupVersionKind
	// MetadataOnly keeps the objects' content out of the cache.
	MetadataOnly bool
	// Keys gives the keys, besides its name, under which an object can be listed.
	Keys func(client.Object) []string
	// NamesCanary is true if a key is the name of a Canary that is to have a pass, even if there is none.
	NamesCanary bool
}

// KeysOf returns the keys of an object as it is cached.
func (k Kind) KeysOf(cached client.Object) []string {
	if k.Keys == nil {
		return nil
	}
	whole, err := Unpacked(cached)
	if err != nil {
		return nil // Get reports the error to whoever reads the object
	}
	return k.Keys(whole)
}

// New returns an empty object of the kind, in the form in which it is cached.
func (k Kind) New() client.Object {
	var object client.Object = &unstructured.Unstructured{}
	if k.MetadataOnly {
		object = &metav1.PartialObjectMetadata{}
	}
	object.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind)
	return object
}

func (k Kind) newList() client.ObjectList {
	var list client.ObjectList = &unstructured.UnstructuredList{}
	if k.MetadataOnly {
		list = &metav1.PartialObjectMetadataList{}
	}
	list.GetObjectKind().SetGroupVersionKind(k.GroupVersion().WithKind(k.Kind + "List"))
	return list
}

// Cluster is the caches and the watches of one controller.
type Cluster struct {
	manager    manager.Manager
	controller controller.Controller
	interests  *interests
	// namespace is the one that the caches hold, or empty for all.
	namespace string
	// always are the kinds that are watched from the start.
	always sets.Set[schema.GroupVersionKind]
	// mesh is nil unless some kinds live in a second cluster.
	mesh *mesh

	mu       sync.Mutex
	onDemand map[cachedForm]*lazyWatch
}

// New returns a Cluster whose watches feed a controller.
func New(m manager.Manager, c controller.Controller, namespace string) *Cluster {
	return &Cluster{
		manager: m, controller: c, namespace: namespace, interests: newInterests(),
		always: sets.New[schema.GroupVersionKind](), onDemand: map[cachedForm]*lazyWatch{},
	}
}

// Watch adds kinds that every cluster has. Their caches are full before the first pass.
func (c *Cluster) Watch(ctx context.Context, kinds ...Kind) error {
	for _, kind := range kinds {
		c.always.Insert(kind.GroupVersionKind)
		if err := c.index(ctx, kind); err != nil {
			return err
		}
		if err := c.controller.Watch(source.Kind(c.manager.GetCache(), kind.New(), c.interests.handler(kind))); err != nil {
			return fmt.Errorf("watching %s: %w", kind.Kind, err)
		}
	}
	return nil
}

func (c *Cluster) index(ctx context.Context, kind Kind) error {
	if kind.Keys == nil {
		return nil
	}
	if err := c.home(kind.GroupKind()).GetFieldIndexer().IndexField(ctx, kind.New(), keyIndex, kind.KeysOf); err != nil {
		return fmt.Errorf("indexing %s: %w", kind.Kind, err)
	}
	return nil
}
