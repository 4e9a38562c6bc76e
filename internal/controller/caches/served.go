package caches

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// IsNotInstalled asks the API server whether a kind is unknown to it, since a cache cannot tell that
// from a kind with no objects. It is false for a kind that exists but cannot be read.
func (c *Cluster) IsNotInstalled(ctx context.Context, kind Kind) bool {
	err := c.listOne(ctx, kind)
	return meta.IsNoMatchError(err) || apierrors.IsNotFound(err)
}

// listOne is the cheapest request that tells whether a watch could work.
func (c *Cluster) listOne(ctx context.Context, kind Kind) error {
	return c.home(kind.GroupKind()).GetAPIReader().List(ctx, kind.newList(), client.InNamespace(c.namespace), client.Limit(1))
}
