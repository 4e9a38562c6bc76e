package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/hashicorp/consul/api"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/consul"
	entries "serin.dev/serin/internal/router/consul"
	"serin.dev/serin/lab"
)

// consulBench is the controller's side of Consul, with no cluster, and a proxy that counts its requests to a real server.
type consulBench struct {
	server   *lab.Consul
	mesh     *consul.Mesh
	requests atomic.Int64
	// waiting are those under way that are no blocking queries.
	waiting       atomic.Int64
	canaries      int
	proxyDefaults map[string]any
}

// inheritedTimeout is the one change that bears on every Canary.
const inheritedTimeout = "a timeout that all inherit"

// consulCost is how many requests a change causes with each number of Canaries.
type consulCost struct {
	change   string
	requests []int64
}

func reportConsul(ctx context.Context, few, many int) error {
	costs, err := countConsulRequests(ctx, few, many)
	for _, cost := range costs {
		report("Consul requests for "+cost.change, "%d with %d Canaries, %d with %d", cost.requests[0], few, cost.requests[1], many)
	}
	return err
}

// countConsulRequests makes the same changes at each size. The sizes must rise.
func countConsulRequests(ctx context.Context, sizes ...int) ([]consulCost, error) {
	l, err := lab.Start(ctx, lab.Options{Parts: lab.Bare})
	if err != nil {
		return nil, err
	}
	defer l.Stop()
	b := &consulBench{proxyDefaults: map[string]any{}}
	if b.server, err = l.StartConsul(ctx, lab.ConsulOptions{Datacenter: "dc1"}); err != nil {
		return nil, err
	}
	proxy := httptest.NewServer(b.counting())
	defer proxy.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	b.mesh = consul.New(ctx, consul.Options{Address: proxy.URL, TurnTimeout: time.Hour}, func(types.NamespacedName) {})

	changes := []struct {
		name  string
		apply func(context.Context) error
	}{
		{"a new weight", b.shiftWeight}, {"a deleted entry", b.deleteEntry},
		{"another service's entry", b.writeOthersEntry}, {"an edit of proxy-defaults", b.editProxyDefaults("local_connect_timeout_ms")},
		{inheritedTimeout, b.editProxyDefaults("local_request_timeout_ms")},
	}
	costs := make([]consulCost, len(changes))
	for _, size := range sizes {
		if err := b.growTo(ctx, size); err != nil {
			return nil, err
		}
		for i, change := range changes {
			before := b.requests.Load()
			if err := change.apply(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", change.name, err)
			}
			if err := b.awaitSilence(ctx); err != nil {
				return nil, err
			}
			costs[i] = consulCost{change.name, append(costs[i].requests, b.requests.Load()-before)}
		}
	}
	return costs, nil
}

func (b *consulBench) counting() http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: b.server.Address})
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 150}
	proxy.ErrorLog = log.New(io.Discard, "", 0) // each blocking query is cancelled in the end
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.requests.Add(1)
		if !r.URL.Query().Has("index") {
			b.waiting.Add(1)
			defer b.waiting.Add(-1)
		}
		proxy.ServeHTTP(w, r)
	})
}

func (b *consulBench) awaitSilence(ctx context.Context) error {
	before := int64(-1)
	return await(ctx, "the requests to Consul to end", 500*time.Millisecond+time.Duration(b.canaries)*time.Millisecond, func() bool {
		now := b.requests.Load()
		silent := now == before && b.waiting.Load() == 0
		before = now
		return silent
	})
}

func consulCanary(i int) types.NamespacedName {
	return types.NamespacedName{Namespace: "apps", Name: appName(i)}
}

func restingWish(i int) consul.Wish {
	name := consulCanary(i)
	return consul.Wish{Service: name.Name, Statement: consul.Statement{
		Namespace: name.Namespace, Canary: name.Name, UID: types.UID(name.Name), Target: name.Name, Adopted: true, Policy: entries.Policy{Protocol: "http"},
	}}
}

// growTo adds Canaries all at once. Each follows its pods until all have joined, as in a mass adoption.
func (b *consulBench) growTo(ctx context.Context, size int) error {
	for i := b.canaries; i < size; i++ {
		wish := restingWish(i)
		wish.CountPods = true
		b.mesh.Tell(consulCanary(i), wish)
	}
	for i := b.canaries; i < size; i++ {
		err := await(ctx, appName(i)+" to join", 20*time.Millisecond, func() bool {
			view := b.mesh.View(consulCanary(i), appName(i))
			return view.Joined && view.Pods != nil
		})
		if err != nil {
			return err
		}
	}
	for ; b.canaries < size; b.canaries++ {
		b.mesh.Tell(consulCanary(b.canaries), restingWish(b.canaries))
	}
	return b.awaitSilence(ctx)
}

// The changes are about the newest Canary, which no earlier size has touched.

func (b *consulBench) shiftWeight(ctx context.Context) error {
	wish := restingWish(b.canaries - 1)
	wish.Turn = true
	b.mesh.Tell(consulCanary(b.canaries-1), wish)
	if err := b.awaitView(ctx, "the turn", func(view consul.View) bool { return view.Turn == flagger.DatacenterHoldsTurn }); err != nil {
		return err
	}
	wish.Traffic.Weight = 20
	b.mesh.Tell(consulCanary(b.canaries-1), wish)
	return b.awaitView(ctx, "the weight", func(view consul.View) bool {
		return view.Replica != nil && view.Replica.Carries(wish.Site(view.Datacenter), wish.Traffic)
	})
}

func (b *consulBench) awaitView(ctx context.Context, what string, holds func(consul.View) bool) error {
	return await(ctx, what, 20*time.Millisecond, func() bool { return holds(b.mesh.View(consulCanary(b.canaries-1), appName(b.canaries-1))) })
}

func (b *consulBench) deleteEntry(ctx context.Context) error {
	configs, service := b.server.Client.ConfigEntries(), appName(b.canaries-1)
	if _, err := configs.Delete(api.ServiceSplitter, service, nil); err != nil {
		return err
	}
	return await(ctx, "the entry to be put back", 20*time.Millisecond, func() bool {
		_, _, err := configs.Get(api.ServiceSplitter, service, nil)
		return err == nil
	})
}

func (b *consulBench) writeOthersEntry(context.Context) error {
	_, _, err := b.server.Client.ConfigEntries().Set(&api.ServiceConfigEntry{Kind: api.ServiceDefaults, Name: fmt.Sprint("other-", b.canaries), Protocol: "http"}, nil)
	return err
}

// editProxyDefaults gives one setting a value that it has not had.
func (b *consulBench) editProxyDefaults(setting string) func(context.Context) error {
	return func(context.Context) error {
		b.proxyDefaults[setting] = 20_000 + b.canaries
		_, _, err := b.server.Client.ConfigEntries().Set(&api.ProxyConfigEntry{Kind: api.ProxyDefaults, Name: api.ProxyConfigGlobal, Config: b.proxyDefaults}, nil)
		return err
	}
}
