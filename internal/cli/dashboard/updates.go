package dashboard

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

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
	Version uint64 `json:"version"`
	// Scope names the cluster and the namespaces that are shown.
	Scope  string  `json:"scope"`
	Loaded bool    `json:"loaded"`
	Lost   *outage `json:"lost,omitempty"`
	// Complete rows replace the viewer's. Others are only those that have changed.
	Complete bool       `json:"complete"`
	Rows     []page.Row `json:"rows,omitempty"`
	// Groups are all the rows of groups, if any has changed.
	Groups []page.Row `json:"groups,omitzero"`
	// Canary or Group is the page that the viewer has open, if there is such a thing.
	Group  *page.Group  `json:"group,omitempty"`
	Canary *page.Canary `json:"canary,omitempty"`
}

// streamUpdates pushes lines of JSON. It is not an event stream, since EventSource cannot send a token.
func (d *Dashboard) streamUpdates(w http.ResponseWriter, r *http.Request) {
	opened := r.URL.Query().Get("canary")
	version, _ := strconv.ParseUint(r.URL.Query().Get("since"), 10, 64) // 0 asks for everything
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the lines back

	var pods atomic.Pointer[view.Sides]
	pods.Store(&view.Sides{})
	go wait.UntilWithContext(r.Context(), func(ctx context.Context) { pods.Store(d.countPods(ctx, opened)) }, countPodsEvery)

	var last []byte
	var lastGroups []page.Row
	for {
		next, changed := d.catalog.since(version)
		version, next.Scope = next.Version, d.scope()
		d.addPages(&next, opened, *pods.Load())
		if reflect.DeepEqual(next.Groups, lastGroups) {
			next.Groups = nil
		} else {
			lastGroups = next.Groups
		}
		line, err := json.Marshal(next)
		if err != nil {
			return
		}
		// An empty line tells the page that what it has is still current.
		if bytes.Equal(line, last) {
			line = nil
		} else {
			last = line
		}
		stream := http.NewResponseController(w)
		_ = stream.SetWriteDeadline(time.Now().Add(readTimeout)) // it fails only if the write will
		if _, err := w.Write(append(line, '\n')); err != nil || stream.Flush() != nil {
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

func (d *Dashboard) countPods(ctx context.Context, key string) *view.Sides {
	e, _ := d.catalog.get(key)
	if e.canary == nil {
		return &view.Sides{}
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return new(d.client(e.canary.Namespace).CountPods(ctx, &e.canary.Spec))
}

// addPages adds the groups' rows, and the page that is open.
func (d *Dashboard) addPages(u *update, opened string, pods view.Sides) {
	now := time.Now()
	if u.Lost != nil {
		now = u.Lost.Since // or the page would blame the controller for a late check
	}
	switch e, found := d.catalog.get(opened); {
	case e.canary != nil:
		u.Canary = page.Of(e.canary, pods, now)
	case found:
		u.Canary = page.OfUnreadable(e.row)
	}

	isOpened := func(member view.Member) bool { return member.Name == u.Canary.Name }
	u.Groups = []page.Row{}
	for _, roster := range d.rosters() {
		u.Groups = append(u.Groups, page.RowOfGroup(roster))
		switch {
		case roster.Key() == opened:
			u.Group = page.OfGroup(roster, now)
		case u.Canary != nil && u.Canary.Namespace == roster.Namespace && slices.ContainsFunc(roster.Members, isOpened):
			u.Canary.Group = view.Escape(roster.Name)
		}
	}
}

func (d *Dashboard) scope() string {
	if d.options.Namespace == "" {
		return d.options.Cluster + ", all namespaces"
	}
	return d.options.Cluster + ", namespace " + d.options.Namespace
}
