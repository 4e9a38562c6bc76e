package caches

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
)

// Offers is Require for a kind that the cluster may lack, or the controller's role forbid, for ever. It tries a list first,
// since a watch that is refused would go on asking. A refusal stands until it is older than the caller accepts.
func (c *Cluster) Offers(ctx context.Context, kind Kind, maxAge time.Duration) (bool, error) {
	if listable, err := c.tryToList(ctx, kind, maxAge); !listable {
		return false, err
	}
	err := c.require(ctx, kind)
	return err == nil, err
}

func (c *Cluster) tryToList(ctx context.Context, kind Kind, maxAge time.Duration) (bool, error) {
	d := c.watchOn(kind)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.informer != nil || !d.triedAt.IsZero() && time.Since(d.triedAt) < maxAge {
		return d.informer != nil || d.listable, nil
	}
	err := c.listOne(ctx, kind)
	if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
		return false, err
	}
	d.triedAt, d.listable = time.Now(), err == nil
	return d.listable, nil
}
