package consul

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"serin.dev/serin/internal/isolation/panics"
)

// retries paces the attempts after a failure.
var retries = wait.Backoff{Duration: 500 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 5, Cap: 8 * time.Second}

// signal is a wake-up call. Several that come at once count as one.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// link does one Canary's talking to Consul, in a goroutine of its own.
type link struct {
	mesh    *Mesh
	canary  types.NamespacedName
	service string
	stop    context.CancelFunc
	// due asks for a whole round; podsChanged only for a look at the local datacenter.
	due, podsChanged signal

	mu   sync.Mutex
	wish Wish
	view View
	// turnsGivenUp tells an answer about this turn from one about the turn before.
	turnsGivenUp int
}

func (m *Mesh) startLink(canary types.NamespacedName, wish Wish) *link {
	ctx, stop := context.WithCancel(m.lifetime)
	l := &link{mesh: m, canary: canary, service: wish.Service, stop: stop, wish: wish, due: make(signal, 1), podsChanged: make(signal, 1)}
	go wait.UntilWithContext(ctx, l.run, retries.Cap)
	return l
}

func (l *link) tell(wish Wish) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.wish.Turn && !wish.Turn {
		l.turnsGivenUp++
		l.view.Turn = ""
	}
	if !reflect.DeepEqual(l.wish, wish) {
		l.wish = wish
		l.due.raise()
	}
}

func (l *link) currentView() View {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.view
}

// round is what a link carries from one look at Consul to the next.
type round struct {
	wish         Wish
	turnsGivenUp int
	settlement
	failure error
}

// run returns when the context ends, or after a panic, which must not end the controller.
func (l *link) run(ctx context.Context) {
	defer func() { panics.Log(ctx, recover(), "talking to Consul for "+l.canary.String()) }()
	// The limiter bounds a fight with another writer.
	limiter, backoff := rate.NewLimiter(5, 20), retries
	pods := podWatch{link: l}
	defer pods.follow(ctx, false)

	var r round
	for whole := true; limiter.Wait(ctx) == nil; {
		c, err := l.mesh.connections.get(ctx)
		if err != nil {
			r = round{failure: failed("tell its datacenter", err)}
		} else if whole || r.wish.Service == "" {
			r = l.settle(ctx, c, r.pulse)
		}
		view := l.look(ctx, c, r)
		if ctx.Err() != nil {
			return
		}
		l.publish(view, r.turnsGivenUp)
		pods.follow(ctx, r.wish.CountPods)

		if view.Failure == nil {
			backoff = retries
		} else if whole || r.dueAt.IsZero() {
			l.mesh.connections.discard(c)
			r.dueAt = time.Now().Add(backoff.Step())
		}
		whole = l.sleep(ctx, r.dueAt)
	}
}

// settle forgets the pulse when the ledger is out of reach: a holder that could not be heard has not been silent.
func (l *link) settle(ctx context.Context, c *connection, last pulse) round {
	l.mu.Lock()
	r := round{wish: l.wish, turnsGivenUp: l.turnsGivenUp}
	l.mu.Unlock()
	r.settlement, r.failure = l.mesh.settle(ctx, c, r.wish, last)
	return r
}

func (l *link) look(ctx context.Context, c *connection, r round) View {
	view := View{Ledger: r.ledger, Conflicts: r.conflicts, TimeoutWarning: r.timeoutWarning, Holders: r.holders, Joined: r.joined, Left: r.left, Turn: r.turn}
	var local error
	if c != nil {
		view.Datacenter = c.datacenter
		local = c.readLocal(ctx, r.wish, &view)
	}
	view.Failure, _ = errors.AsType[*Error](cmp.Or(local, r.failure))
	return view
}

func (l *link) publish(view View, turnsGivenUp int) {
	l.mu.Lock()
	if turnsGivenUp != l.turnsGivenUp {
		view.Turn = ""
	}
	changed := !reflect.DeepEqual(l.view, view)
	l.view = view
	l.mu.Unlock()
	if changed {
		l.mesh.changed(l.canary)
	}
}

// sleep reports whether what ended it calls for a whole round.
func (l *link) sleep(ctx context.Context, until time.Time) (whole bool) {
	var timer <-chan time.Time
	if !until.IsZero() {
		timer = time.After(time.Until(until))
	}
	select {
	case <-l.podsChanged:
		return false
	case <-l.due:
	case <-timer:
	case <-ctx.Done():
	}
	return true
}
