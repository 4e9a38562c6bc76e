package consul

import (
	"context"
	"time"

	"github.com/hashicorp/consul/api"
)

const (
	// maxPodWatches leaves a third of maxConnections to other requests, as each blocking query holds one.
	maxPodWatches = 100
	// countPodsEvery paces a service that waits for a watch.
	countPodsEvery = 3 * time.Second
)

// podWatch follows one service's local instances, for as long as that is asked of it.
type podWatch struct {
	link *link
	stop context.CancelFunc
}

func (w *podWatch) follow(ctx context.Context, wanted bool) {
	switch {
	case wanted && w.stop == nil:
		ctx, w.stop = context.WithCancel(ctx)
		go w.run(ctx)
	case !wanted && w.stop != nil:
		w.stop()
		w.stop = nil
	}
}

// run polls for as long as all watches are taken.
func (w *podWatch) run(ctx context.Context) {
	mesh := w.link.mesh
	for {
		select {
		case mesh.podWatches <- struct{}{}:
			mesh.follow(ctx, w.list, func(func(string) bool) { w.link.podsChanged.raise() })
			<-mesh.podWatches
			return
		case <-time.After(countPodsEvery):
			w.link.podsChanged.raise()
		case <-ctx.Done():
			return
		}
	}
}

func (w *podWatch) list(c *connection, query *api.QueryOptions) (map[string]uint64, *api.QueryMeta, error) {
	_, meta, err := c.client.Health().Connect(w.link.service, "", false, query)
	return map[string]uint64{}, meta, err
}
