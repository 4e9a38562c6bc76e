package dashboard

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"serin.dev/serin/internal/cli/dashboard/login"
	"serin.dev/serin/internal/cli/dashboard/page"
	"serin.dev/serin/internal/cli/view"
)

const (
	// batchDelay joins a burst of changes into one update.
	batchDelay = 200 * time.Millisecond
	// tickEvery keeps countdowns moving, and tells the page that the server is alive.
	tickEvery      = time.Second
	countPodsEvery = 2 * time.Second
)

// update is one line of the stream.
type update struct {
	// Cursor says what the viewer has after this update.
	Cursor string `json:"cursor"`
	// Scope names the cluster and the namespaces that are shown.
	Scope string `json:"scope"`
	// User is who has logged in, on a shared dashboard.
	User   string  `json:"user,omitempty"`
	Loaded bool    `json:"loaded"`
	Lost   *outage `json:"lost,omitempty"`
	// Complete rows replace the viewer's. Others are only those that have changed.
	Complete bool       `json:"complete"`
	Rows     []page.Row `json:"rows,omitempty"`
	// Groups are all the rows of groups, if any has changed.
	Groups []page.Row `json:"groups,omitzero"`
	// Canary or Group is the page that the viewer has open, if there is such a thing.
	Canary *page.Canary `json:"canary,omitempty"`
	Group  *page.Group  `json:"group,omitempty"`
}

// stream is what the server remembers of one tab, for as long as that listens.
type stream struct {
	*Dashboard
	opened, cursor string
	pods           atomic.Pointer[view.Sides]
	groupRows      []page.Row
	// checkedAt is when the viewer's rights were last known.
	checkedAt time.Time
}

// streamUpdates pushes lines of JSON. It is not an event stream, since EventSource cannot send a token.
func (d *Dashboard) streamUpdates(w http.ResponseWriter, r *http.Request) {
	s := &stream{Dashboard: d, opened: r.URL.Query().Get("canary"), cursor: r.URL.Query().Get("since"), checkedAt: time.Now()}
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the lines back

	s.pods.Store(&view.Sides{})
	go wait.UntilWithContext(r.Context(), s.countPods, countPodsEvery)

	for out := (&feed{w: w}); ; {
		changed := d.catalog.nextChange()
		u := s.next(r.Context(), out)
		if r.Context().Err() != nil || out.send(u) != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-changed:
			time.Sleep(batchDelay)
		case <-time.After(tickEvery):
		}
	}
}

// next returns what the viewer lacks. While their rights cannot be told, it has nothing but the reason.
func (s *stream) next(ctx context.Context, out *feed) update {
	stop := out.keepAlive(ctx, s.unchecked(ctx, "the API server is slow to answer"))
	defer stop()

	var u update
	seen, err := s.where(ctx, seeCanaries, s.catalog.namespaces()...)
	if err == nil {
		u = s.catalog.since(s.cursor, seen)
		err = s.addPages(ctx, &u, seen)
	}
	if err != nil {
		return s.unchecked(ctx, err.Error())
	}
	s.cursor, s.checkedAt = u.Cursor, time.Now()

	if !u.Loaded || reflect.DeepEqual(u.Groups, s.groupRows) {
		u.Groups = nil
	} else {
		s.groupRows = u.Groups
	}
	return s.addressed(ctx, u)
}

func (s *stream) unchecked(ctx context.Context, why string) update {
	return s.addressed(ctx, update{Cursor: s.cursor, Lost: &outage{Since: s.checkedAt, Cause: "Your rights cannot be checked: " + why}})
}

// addressed adds whom an update is for, and which part of the cluster it covers.
func (s *stream) addressed(ctx context.Context, u update) update {
	person, _ := login.PersonOf(ctx)
	u.Scope, u.User = s.scope(), view.Escape(person.Name)
	return u
}

// addPages adds the groups' rows, and the page that is open.
func (s *stream) addPages(ctx context.Context, u *update, seen sets.Set[string]) error {
	now, namespace := time.Now(), namespaceOf(s.opened)
	if u.Lost != nil {
		now = u.Lost.Since // or the page would blame the controller for a late check
	}
	switch e, found := s.catalog.get(s.opened); {
	case !found || !seen.Has(namespace):
	case e.canary == nil:
		u.Canary = page.OfUnreadable(e.row)
	default:
		u.Canary = page.Of(e.canary, *s.pods.Load(), now)
	}

	rosters, err := s.rosters(ctx, seen)
	if err != nil {
		return err
	}
	isOpened := func(member view.Member) bool { return member.Name == u.Canary.Name }
	u.Groups = []page.Row{}
	for _, roster := range rosters {
		u.Groups = append(u.Groups, page.RowOfGroup(roster))
		switch {
		case roster.Key() == s.opened:
			u.Group = page.OfGroup(roster, now)
		case u.Canary != nil && roster.Namespace == namespace && slices.ContainsFunc(roster.Members, isOpened):
			u.Canary.Group = view.Escape(roster.Name)
		}
	}
	if u.Canary == nil && u.Group == nil {
		return nil
	}

	switch steered, err := s.where(ctx, giveOrders, namespace); {
	case err != nil || steered.Has(namespace):
		return err
	case u.Canary != nil:
		u.Canary.WithdrawOffers()
	default:
		u.Group.WithdrawOffers()
	}
	return nil
}

func (s *stream) countPods(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var pods view.Sides
	if canary, _ := s.visible(ctx, s.opened); canary != nil { // next tells of an error
		pods = s.client(canary.Namespace).CountPods(ctx, &canary.Spec)
	}
	s.pods.Store(&pods)
}

func (d *Dashboard) scope() string {
	switch {
	case d.options.Namespace != "":
		return d.options.Cluster + ", namespace " + d.options.Namespace
	case d.options.Shared != nil:
		return d.options.Cluster + ", the namespaces that you may see"
	default:
		return d.options.Cluster + ", all namespaces"
	}
}
