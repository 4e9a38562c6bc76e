package controller

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"serin.dev/serin/internal/desired"
)

// madeWrites are the conditional writes of each Canary's last pass. The next pass often comes before
// the cache has them, and would send them again only to meet a conflict.
type madeWrites struct{ byCanary sync.Map }

// precondition is the version that a write needs an object to have. For a creation, it is empty.
type precondition struct {
	kind                     schema.GroupKind
	namespace, name, version string
}

type preconditions []precondition

func preconditionOf(write desired.Write) (p precondition, conditional bool) {
	switch write.Verb {
	case desired.Patch, desired.Edit, desired.Replace:
		p.version = write.Stored.GetResourceVersion()
	case desired.Create:
	default:
		return p, false
	}
	p.kind, p.namespace, p.name = write.Wanted.GetObjectKind().GroupVersionKind().GroupKind(), write.Wanted.GetNamespace(), write.Wanted.GetName()
	return p, true
}

func (m *madeWrites) add(canary types.NamespacedName, write desired.Write) {
	if p, conditional := preconditionOf(write); conditional {
		m.byCanary.Store(canary, append(m.take(canary), p))
	}
}

// take forgets them, so that no write is held back twice.
func (m *madeWrites) take(canary types.NamespacedName) preconditions {
	stored, _ := m.byCanary.LoadAndDelete(canary)
	made, _ := stored.(preconditions)
	return made
}

func (made preconditions) repeats(write desired.Write) bool {
	p, conditional := preconditionOf(write)
	return conditional && slices.Contains(made, p)
}
