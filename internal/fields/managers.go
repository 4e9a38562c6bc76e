// Package fields reads an object's managedFields: who owns a field, whether the object has to be
// applied again, and which entries would hand fields over to Serin. It makes no request.
package fields

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// The field managers of Serin's writes, and of Flagger's.
const (
	Manager = "serin"
	// EditManager writes to the user's objects. By this name the hold knows to leave each field with its owner.
	EditManager    = "serin-edit"
	FlaggerManager = "flagger"
)

// IsSerin is true of both of Serin's field managers.
func IsSerin(manager string) bool { return manager == Manager || manager == EditManager }

// Path leads to a field by its names. For Managers, a step such as k:{"name":"app"} is an item of a keyed list.
type Path []string

func (p Path) String() string { return strings.Join(p, ".") }

// rawEntry is a managedFields entry as an unstructured object holds it. Every pass asks who owns
// some fields, and GetManagedFields would encode all entries as JSON each time.
type rawEntry map[string]any

func rawEntries(stored *unstructured.Unstructured) []rawEntry {
	list, _, _ := unstructured.NestedFieldNoCopy(stored.Object, "metadata", "managedFields")
	items, _ := list.([]any)
	entries := make([]rawEntry, len(items))
	for i, item := range items {
		entries[i], _ = item.(map[string]any)
	}
	return entries
}

// header is the entry without its time and its fields.
func (e rawEntry) header() metav1.ManagedFieldsEntry {
	manager, _ := e["manager"].(string)
	operation, _ := e["operation"].(string)
	subresource, _ := e["subresource"].(string)
	return metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationType(operation), Subresource: subresource}
}

// owns is true if the entry has the field, or anything below it.
func (e rawEntry) owns(path Path) bool {
	steps := []string{"fieldsV1"}
	for _, name := range path {
		if !strings.HasPrefix(name, "k:") {
			name = "f:" + name
		}
		steps = append(steps, name)
	}
	_, owned, _ := unstructured.NestedFieldNoCopy(e, steps...)
	return owned
}

// Managers returns who owns a field, or anything below it.
func Managers(stored *unstructured.Unstructured, field Path) []string {
	var managers []string
	for _, entry := range rawEntries(stored) {
		if entry.owns(field) {
			managers = append(managers, entry.header().Manager)
		}
	}
	return managers
}

// IsExplicit reports whether somebody certainly set a field, so that it is not the API server's default:
// by server-side apply, through the scale subresource, or in the manifest of `kubectl apply`.
func IsExplicit(stored *unstructured.Unstructured, field Path) bool {
	if slices.ContainsFunc(rawEntries(stored), func(entry rawEntry) bool {
		header := entry.header()
		return entry.owns(field) && (header.Operation == metav1.ManagedFieldsOperationApply || header.Subresource == "scale")
	}) {
		return true
	}
	var manifest map[string]any
	_ = json.Unmarshal([]byte(stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &manifest) // without it, nothing is explicit
	applied, _, _ := unstructured.NestedFieldNoCopy(manifest, field...)
	live, _, _ := unstructured.NestedFieldNoCopy(stored.Object, field...)
	return applied != nil && fmt.Sprint(applied) == fmt.Sprint(live)
}

// Rival is another manager's change to a field that Serin set.
type Rival struct {
	Manager string
	Field   Path
}

// RivalIn names who made an object drift, and the first field that did.
func RivalIn(wanted, stored *unstructured.Unstructured) Rival {
	field, _ := lostField(wanted, stored)
	return RivalAt(stored, field)
}

// RivalAt names the other manager that owns a field. A removed field has no owner, so the manager
// that wrote last is named.
func RivalAt(stored *unstructured.Unstructured, field Path) Rival {
	rival := Rival{Manager: "an unknown manager", Field: field}
	var latest string
	var latestOwns bool
	for _, entry := range rawEntries(stored) {
		header := entry.header()
		if IsSerin(header.Manager) || header.Subresource == "status" {
			continue
		}
		written, _ := entry["time"].(string) // RFC 3339 in UTC, which sorts as text
		if owns := entry.owns(field); owns && !latestOwns || owns == latestOwns && (written == "" || written >= latest) {
			rival.Manager, latest, latestOwns = header.Manager, written, owns
		}
	}
	return rival
}
