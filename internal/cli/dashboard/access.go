package dashboard

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/dashboard/rights"
)

// The rights that a viewer needs for what the dashboard has read ahead, or offers.
var (
	seeCanaries = rights.Right{Group: flagger.GroupVersion.Group, Resource: "canaries", Verbs: []string{"list", "watch"}}
	seeGroups   = rights.Right{Group: serin.GroupVersion.Group, Resource: "canarygroups", Verbs: []string{"list"}}
	giveOrders  = rights.Right{Group: serin.GroupVersion.Group, Resource: "canarycommands", Verbs: []string{"create", "get"}}
)

// where returns those of some namespaces in which a request's viewer has a right. On the viewer's
// own machine that is all, since the API server judges each request by their kubeconfig.
func (d *Dashboard) where(ctx context.Context, right rights.Right, namespaces ...string) (sets.Set[string], error) {
	if d.options.Shared == nil {
		return sets.New(namespaces...), nil
	}
	return d.options.Shared.Rights.Where(ctx, right, namespaces...)
}

// viewersAPI can do what the viewer in each call's context may.
func (d *Dashboard) viewersAPI() dynamic.Interface {
	if d.options.Shared == nil {
		return d.options.API
	}
	return d.options.Shared.Rights.API
}

// visible returns the Canary of a key. It is nil alike if there is none, and if the viewer may not see it.
func (d *Dashboard) visible(ctx context.Context, key string) (*flagger.Canary, error) {
	if err := d.catalog.awaitLoad(ctx); err != nil {
		return nil, err
	}
	e, _ := d.catalog.get(key)
	if e.canary == nil {
		return nil, nil
	}
	seen, err := d.where(ctx, seeCanaries, e.canary.Namespace)
	if !seen.Has(e.canary.Namespace) {
		return nil, err
	}
	return e.canary, nil
}

func namespaceOf(key string) string {
	namespace, _, _ := strings.Cut(key, "/")
	return namespace
}
