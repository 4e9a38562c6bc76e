package caches

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

const (
	// recheckInterval spares the API server when many Canaries wait for the same CRD.
	recheckInterval = 2 * time.Second
	// firstSyncTimeout lets a new cache fill within the pass that asked for it.
	firstSyncTimeout = 10 * time.Second
)

// ErrFilling says that a watch has begun, and has yet to list all objects.
var ErrFilling = errors.New("is still filling")

// UnavailableError says that a kind cannot be read until somebody mends the cluster.
type UnavailableError struct {
	Why string
	// NotServed is true if its CRD is missing.
	NotServed bool
}

func (e *UnavailableError) Error() string { return e.Why }

// cachedForm names one cache. A kind's metadata and its whole objects have one each.
type cachedForm struct {
	kind         schema.GroupVersionKind
	metadataOnly bool
}

// lazyWatch is the watch on a kind that not every cluster has.
type lazyWatch struct {
	mu        sync.Mutex
	informer  cache.Informer
	missingAt time.Time
	// listable says whether the trial list at triedAt succeeded.
	listable bool
	triedAt  time.Time
}

// Require starts the watches on some kinds when a Canary first needs them. No event tells when
// a missing kind has been installed, so the caller must ask again.
func (c *Cluster) Require(ctx context.Context, kinds ...Kind) error {
	for _, kind := range kinds {
		if err := c.require(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) require(ctx context.Context, kind Kind) error {
	if c.always.Has(kind.GroupVersionKind) {
		return nil
	}
	d := c.watchOn(kind)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.informer == nil {
		if err := c.start(ctx, kind, d); err != nil {
			return err
		}
	}
	if !d.informer.HasSynced() {
		return c.whyNotSynced(ctx, kind, d)
	}
	return nil
}

func (c *Cluster) watchOn(kind Kind) *lazyWatch {
	c.mu.Lock()
	defer c.mu.Unlock()
	form := cachedForm{kind.GroupVersionKind, kind.MetadataOnly}
	if c.onDemand[form] == nil {
		c.onDemand[form] = &lazyWatch{}
	}
	return c.onDemand[form]
}

// whyNotSynced returns an UnavailableError if the kind cannot be listed, and a plain error if its cache is only slow to fill.
func (c *Cluster) whyNotSynced(ctx context.Context, kind Kind, d *lazyWatch) error {
	if time.Since(d.triedAt) >= recheckInterval {
		err := c.listOne(ctx, kind)
		d.triedAt, d.listable = time.Now(), err == nil
	}
	if d.listable {
		return fmt.Errorf("the cache of %s objects %w", kind.Kind, ErrFilling)
	}
	return &UnavailableError{Why: fmt.Sprintf("%s objects of %s cannot be listed; check that the controller's role may list and watch them",
		kind.Kind, kind.GroupVersion())}
}

func (c *Cluster) start(ctx context.Context, kind Kind, d *lazyWatch) error {
	missing := &UnavailableError{NotServed: true, Why: fmt.Sprintf("the cluster does not serve %s in %s; install that CRD, or change the Canary to do without it",
		kind.Kind, kind.GroupVersion())}
	if time.Since(d.missingAt) < recheckInterval {
		return missing
	}

	informer, err := c.home(kind.GroupKind()).GetCache().GetInformer(ctx, kind.New(), cache.BlockUntilSynced(false))
	if meta.IsNoMatchError(err) {
		d.missingAt = time.Now()
		return missing
	}
	if err != nil && c.inMesh(kind.GroupKind()) {
		// The Canary's own cluster answers, so its status can say what is wrong.
		return &UnavailableError{Why: fmt.Sprintf("the cluster of -kubeconfig-service-mesh cannot be reached: %v", err)}
	}
	if err != nil {
		return fmt.Errorf("watching %s: %w", kind.Kind, err)
	}
	if err := c.index(ctx, kind); err != nil {
		return err
	}
	if err := c.controller.Watch(&source.Informer{Informer: informer, Handler: c.interests.handler(kind)}); err != nil {
		return fmt.Errorf("watching %s: %w", kind.Kind, err)
	}
	d.informer = informer

	// Require reports a cache that is still empty afterwards.
	_ = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, firstSyncTimeout, true,
		func(context.Context) (bool, error) { return informer.HasSynced(), nil })
	return nil
}
