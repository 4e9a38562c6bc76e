package dashboard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/dashboard/page"
)

// catalog is a reflector's store. It numbers each change of a row, so that a viewer asks for what
// came after the version that it has: nothing is queued for one that is slow.
type catalog struct {
	// id tells this catalog's versions from those of another replica, or of an earlier run.
	id string

	mu      sync.Mutex
	entries map[string]entry
	// A viewer whose version is from before lastRemoval needs the whole list again.
	version, lastRemoval uint64
	lost                 *outage
	// changed is closed and replaced at each change.
	changed chan struct{}
}

// entry is never modified, once it is in the catalog.
type entry struct {
	// canary has the spec in force. It is nil if it cannot be decoded.
	canary  *flagger.Canary
	row     page.Row
	version uint64
}

// outage is why the catalog may be out of date.
type outage struct {
	Since time.Time `json:"since"`
	Cause string    `json:"cause"`
}

func entryOf(stored any) (key string, e entry) {
	object, _ := stored.(*unstructured.Unstructured) // the reflector passes no other type
	object.SetManagedFields(nil)
	object.SetAnnotations(nil)
	canary := &flagger.Canary{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, canary); err != nil {
		e.row = page.UnreadableRow(object.GetNamespace(), object.GetName(), err)
	} else {
		e.canary = canary.InForce()
		e.row = page.RowOf(e.canary)
	}
	return object.GetNamespace() + "/" + object.GetName(), e
}

// change makes an edit as the next version, and wakes the viewers.
func (c *catalog) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.version++
	edit()
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *catalog) Add(object any) error { return c.Update(object) }

func (c *catalog) Update(object any) error {
	key, next := entryOf(object)
	c.change(func() {
		next.version = c.version
		if last := c.entries[key]; reflect.DeepEqual(last.row, next.row) {
			next.version = last.version
		}
		c.entries[key] = next
	})
	return nil
}

func (c *catalog) Delete(object any) error {
	key, _ := entryOf(object)
	c.change(func() {
		delete(c.entries, key)
		c.lastRemoval = c.version
	})
	return nil
}

func (c *catalog) Replace(objects []any, _ string) error {
	entries := make(map[string]entry, len(objects))
	for _, object := range objects {
		key, e := entryOf(object)
		entries[key] = e
	}
	c.change(func() { c.entries, c.lastRemoval, c.lost = entries, c.version, nil })
	return nil
}

func (c *catalog) Resync() error { return nil }

// markOutage records that the cluster is unreachable, until the next Replace.
func (c *catalog) markOutage(cause error, now time.Time) {
	c.change(func() {
		if c.lost != nil {
			now = c.lost.Since
		}
		c.lost = &outage{Since: now, Cause: cause.Error()}
	})
}

// awaitLoad keeps a replica that has just started from saying that a Canary is gone.
func (c *catalog) awaitLoad(ctx context.Context) error {
	for deadline := time.After(readTimeout); ; {
		c.mu.Lock()
		loaded, changed := c.entries != nil, c.changed
		c.mu.Unlock()
		if loaded {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return errors.New("the dashboard has not read the Canaries yet; try again")
		}
	}
}

func (c *catalog) get(key string) (entry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries[key]
	return e, found
}

// grouped returns the Canaries whose status names a group, by name.
func (c *catalog) grouped() []*flagger.Canary {
	c.mu.Lock()
	defer c.mu.Unlock()
	var canaries []*flagger.Canary
	for _, e := range c.entries {
		if e.canary != nil && page.GroupOf(&e.canary.Status) != "" {
			canaries = append(canaries, e.canary)
		}
	}
	slices.SortFunc(canaries, func(a, b *flagger.Canary) int { return cmp.Compare(a.Name, b.Name) })
	return canaries
}

// namespaces are those that have a Canary.
func (c *catalog) namespaces() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := sets.New[string]()
	for _, e := range c.entries {
		found.Insert(e.row.Namespace)
	}
	return found.UnsortedList()
}

// nextChange returns a channel that closes when there is more.
func (c *catalog) nextChange() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changed
}

// since returns what a viewer of some namespaces lacks. A cursor holds only for the catalog and the
// namespaces that it was made for, so another replica or a change of rights gives the whole list again.
func (c *catalog) since(cursor string, seen sets.Set[string]) update {
	prefix := fmt.Sprintf("%.12x-", sha256.Sum256(fmt.Append(nil, c.id, sets.List(seen))))
	number, fits := strings.CutPrefix(cursor, prefix)
	version, err := strconv.ParseUint(number, 10, 64)

	c.mu.Lock()
	defer c.mu.Unlock()
	u := update{Cursor: fmt.Sprint(prefix, c.version), Loaded: c.entries != nil, Lost: c.lost, Complete: !fits || err != nil || version < c.lastRemoval}
	for _, e := range c.entries {
		if (u.Complete || e.version > version) && seen.Has(e.row.Namespace) {
			u.Rows = append(u.Rows, e.row)
		}
	}
	return u
}
