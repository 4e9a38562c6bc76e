package consul

import (
	"context"
	"hash/maphash"
	"strings"
	"time"

	"github.com/hashicorp/consul/api"
	"golang.org/x/time/rate"

	entries "serin.dev/serin/internal/router/consul"
)

// longestWait is how long Consul may hold a blocking query. It adds up to a sixteenth.
const longestWait = 5 * time.Minute

// listing is a blocking query. It returns the version of each thing that it lists, by name.
type listing func(*connection, *api.QueryOptions) (map[string]uint64, *api.QueryMeta, error)

// startWatching follows the ledgers and the entries of all services, on six connections in all.
func (m *Mesh) startWatching() context.CancelFunc {
	ctx, stop := context.WithCancel(m.lifetime)
	wake := func(changed func(name string) bool) {
		m.wake(func(service string) bool { return changed(service) || changed(entries.Alias(service)) })
	}
	go m.follow(ctx, listLedgers, wake)
	for _, kind := range []string{api.ServiceDefaults, api.ServiceResolver, api.ServiceSplitter, api.ServiceRouter} {
		go m.follow(ctx, listEntries(kind), wake)
	}
	go m.follow(ctx, listProxyDefaults, func(changed func(name string) bool) {
		if changed(api.ProxyConfigGlobal) {
			m.wake(func(string) bool { return true })
		}
	})
	return stop
}

func listLedgers(c *connection, query *api.QueryOptions) (map[string]uint64, *api.QueryMeta, error) {
	query.Datacenter = c.primary
	pairs, meta, err := c.client.KV().List(LedgerPrefix, query)
	versions := map[string]uint64{}
	for _, pair := range pairs {
		versions[strings.TrimPrefix(pair.Key, LedgerPrefix)] = pair.ModifyIndex
	}
	return versions, meta, err
}

// listEntries watches the local replica, which tells both of a change and of its arrival here.
func listEntries(kind string) listing {
	return func(c *connection, query *api.QueryOptions) (map[string]uint64, *api.QueryMeta, error) {
		// Consul can only send them all, so no more of each is decoded than is needed.
		var listed []struct {
			Name        string
			ModifyIndex uint64
		}
		meta, err := c.client.Raw().Query("/v1/config/"+kind, &listed, query)
		versions := map[string]uint64{}
		for _, entry := range listed {
			versions[entry.Name] = entry.ModifyIndex
		}
		return versions, meta, err
	}
}

// listProxyDefaults gives as their version a digest of what entries depend on, since a change wakes every link.
func listProxyDefaults(c *connection, query *api.QueryOptions) (map[string]uint64, *api.QueryMeta, error) {
	listed, meta, err := c.client.ConfigEntries().List(api.ProxyDefaults, query)
	var inherited struct {
		protocol string
		baseline entries.Baseline
	}
	for _, entry := range listed {
		if global, ok := entry.(*api.ProxyConfigEntry); ok {
			inherited.protocol, _ = global.Config["protocol"].(string)
			inherited.baseline = entries.BaselineOf(global, nil)
		}
	}
	return map[string]uint64{api.ProxyConfigGlobal: maphash.Comparable(seed, inherited)}, meta, err
}

var seed = maphash.MakeSeed()

// follow repeats a blocking query and tells which names changed. When it begins to work or to
// fail, anything may have, and the links find out what is wrong by themselves.
func (m *Mesh) follow(ctx context.Context, list listing, tell func(changed func(name string) bool)) {
	limiter, backoff := rate.NewLimiter(10, 10), retries
	var known map[string]uint64
	var index uint64
	for limiter.Wait(ctx) == nil {
		versions, meta, err := m.block(ctx, list, index)
		if err == nil || known != nil {
			tell(func(name string) bool { return err != nil || known == nil || known[name] != versions[name] })
		}
		if err == nil {
			// An index of 0 would not block, and one that fell comes from a restored snapshot.
			known, index, backoff = versions, max(meta.LastIndex, 1), retries
			continue
		}
		known, index = nil, 0
		select {
		case <-time.After(backoff.Step()):
		case <-ctx.Done():
		}
	}
}

func (m *Mesh) block(ctx context.Context, list listing, index uint64) (map[string]uint64, *api.QueryMeta, error) {
	c, err := m.connections.get(ctx)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, longestWait+longestWait/16+requestTimeout)
	defer cancel()
	return list(c, (&api.QueryOptions{WaitIndex: index, WaitTime: longestWait}).WithContext(ctx))
}
