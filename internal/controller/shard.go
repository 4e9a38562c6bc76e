package controller

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"serin.dev/serin/internal/controller/apply"
	"serin.dev/serin/internal/controller/observe"
	"serin.dev/serin/internal/desired"
)

// A shard caches every Canary, and makes passes only over its own. So whatever a pass asks about
// other Canaries has the same answer in each shard, and one that has moved is not taken for deleted.

func (o *Options) sharded() bool { return o.Selector != nil && !o.Selector.Empty() }

func (o *Options) handles(canary client.Object) bool {
	return !o.sharded() || o.Selector.Matches(labels.Set(canary.GetLabels()))
}

// confirmShard keeps a shard whose cache is behind from undoing the work of the Canary's next one.
// A pass that has written the status needs no confirming, as that write was conditional.
func (p *pass) confirmShard(ctx context.Context, writes []desired.Write) error {
	makesRequest := func(write desired.Write) bool {
		return write.Verb != desired.Publish && write.Verb != desired.Wait && write.Verb != desired.Fail
	}
	if !p.options.sharded() || !slices.ContainsFunc(writes, makesRequest) {
		return nil
	}
	// The controller's role may list Canaries, and not get them.
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(observe.CanaryKind.GroupVersion().WithKind("CanaryList"))
	if err := p.live.List(ctx, list, client.InNamespace(p.name.Namespace), client.MatchingFields{"metadata.name": p.name.Name}); err != nil {
		return fmt.Errorf("asking whether the Canary is still this shard's: %w", err)
	}
	if len(list.Items) == 0 || list.Items[0].ResourceVersion != p.stored.GetResourceVersion() {
		return apply.ErrStale
	}
	return nil
}
