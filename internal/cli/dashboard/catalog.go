package dashboard

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/dashboard/page"
)

// catalog is a reflector's store. It numbers each change of a row, so that a viewer asks for what
// came after the version that it has: nothing is queued for one that is slow.
type catalog struct {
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

// since returns what a viewer with that version lacks, and a channel that closes when there is more.
func (c *catalog) since(version uint64) (update, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	u := update{Version: c.version, Loaded: c.entries != nil, Lost: c.lost, Complete: version < c.lastRemoval || version > c.version}
	for _, e := range c.entries {
		if u.Complete || e.version > version {
			u.Rows = append(u.Rows, e.row)
		}
	}
	return u, c.changed
}
