// Package consul keeps Canaries' routes in Consul, and has datacenters take turns with them.
//
// Each service has a Ledger in the primary datacenter's key-value store, where every datacenter
// says what it wants. The config entries follow from the ledger alone, so any controller may
// write them, and two that write at once write the same.
//
// No call to a Mesh waits for Consul. The controller leaves a Wish, and is woken when the View changes.
package consul

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Options are the controller's settings for Consul. The token and TLS come from Consul's own
// environment variables.
type Options struct {
	// Address is that of a server or agent of the local datacenter. Without one, there is no Consul.
	Address string
	// TurnTimeout is how long this controller may be silent before another takes its turn away.
	TurnTimeout time.Duration
}

// Mesh is the controller's link to Consul. It makes no request while no Canary needs it.
type Mesh struct {
	options     Options
	lifetime    context.Context
	changed     func(canary types.NamespacedName)
	connections connections
	// podWatches has an element for each that is under way.
	podWatches chan struct{}

	mu           sync.Mutex
	links        map[types.NamespacedName]*link
	stopWatching context.CancelFunc
}

// New returns a Mesh that works until the context ends, and calls changed when a Canary's view does.
func New(lifetime context.Context, options Options, changed func(canary types.NamespacedName)) *Mesh {
	return &Mesh{
		options: options, lifetime: lifetime, changed: changed, podWatches: make(chan struct{}, maxPodWatches),
		connections: connections{address: options.Address}, links: map[types.NamespacedName]*link{},
	}
}

// Tell replaces a Canary's wish.
func (m *Mesh) Tell(canary types.NamespacedName, wish Wish) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l := m.links[canary]; l != nil {
		if l.service == wish.Service {
			l.tell(wish)
			return
		}
		l.stop()
	}
	m.links[canary] = m.startLink(canary, wish)
	if m.stopWatching == nil {
		m.stopWatching = m.startWatching()
	}
}

// View returns what is known of a Canary's service. It is empty until Consul has been asked.
func (m *Mesh) View(canary types.NamespacedName, service string) View {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l := m.links[canary]; l != nil && l.service == service {
		return l.currentView()
	}
	return View{}
}

// Forget stops the work for a Canary, and leaves Consul as it is.
func (m *Mesh) Forget(canary types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.links[canary]
	if l == nil {
		return
	}
	l.stop()
	if delete(m.links, canary); len(m.links) == 0 {
		m.stopWatching()
		m.stopWatching = nil
	}
}

// wake has the links of the chosen services look at Consul again.
func (m *Mesh) wake(chosen func(service string) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range m.links {
		if chosen(l.service) {
			l.due.raise()
		}
	}
}

// Configured reports whether there is an address to reach Consul at.
func (m *Mesh) Configured() bool { return m.options.Address != "" }
