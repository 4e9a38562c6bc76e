package workload

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"serin.dev/serin/internal/fields"
)

var (
	selectorField = fields.Path{"spec", "selector"}
	pausedField   = fields.Path{"spec", "paused"}
	revisionField = fields.Path{"metadata", "annotations", RevisionAnnotation}
)

// isOther is true of the field managers that are neither Serin nor Flagger.
func isOther(manager string) bool {
	return !fields.IsSerin(manager) && manager != fields.FlaggerManager
}

func (w *Workload) manages(manager string, field fields.Path) bool {
	return slices.Contains(fields.Managers(w.Object, field), manager)
}

// Edits lists who has made a primary's pods differ from what was rendered, with one field for each.
// A restart is no edit. Nor are defaults and what admission webhooks add, which have no manager.
func (w *Workload) Edits(rendered *unstructured.Unstructured) []fields.Rival {
	touched := slices.ContainsFunc([]fields.Path{TemplateField, pausedField, revisionField}, func(field fields.Path) bool {
		return slices.ContainsFunc(fields.Managers(w.Object, field), isOther)
	})
	if !touched || !w.Kind.RunsPods {
		return nil
	}
	live, wanted := w.Template.WithoutRestarts(), TemplateOf(rendered).WithoutRestarts()

	var edits []fields.Rival
	for _, entry := range w.Object.GetManagedFields() {
		if !isOther(entry.Manager) {
			continue
		}
		if w.manages(entry.Manager, selectorField) {
			continue // it created the primary, as a restore from a backup does
		}
		if field := w.editedField(entry.Manager, fields.SetOf(entry), live, wanted); field != nil {
			edits = append(edits, fields.Rival{Manager: entry.Manager, Field: field})
		}
	}
	return edits
}

// IsPause is true of the one edit that outlasts a new template.
func IsPause(edit fields.Rival) bool { return slices.Equal(edit.Field, pausedField) }

// RolledBack reports whether somebody else gave a primary its revision, as `kubectl rollout undo` does.
func (w *Workload) RolledBack() bool {
	return slices.ContainsFunc(fields.Managers(w.Object, revisionField), func(manager string) bool {
		return isOther(manager) && !w.manages(manager, selectorField)
	})
}

func (w *Workload) editedField(manager string, owned *fieldpath.Set, live, wanted Template) fields.Path {
	switch {
	case w.manages(manager, revisionField):
		return TemplateField // `kubectl rollout undo` brings an old template back with its annotations
	case w.State.Paused && w.manages(manager, pausedField):
		return pausedField
	}
	for _, name := range TemplateField {
		owned = owned.WithPrefix(fieldpath.FieldNameElement(name))
	}
	var edited fields.Path
	// The library's All cannot be left early: it panics.
	owned.Leaves().Iterate(func(path fieldpath.Path) {
		if edited == nil && !reflect.DeepEqual(valueAt(live, path), valueAt(wanted, path)) {
			edited = append(slices.Clone(TemplateField), strings.TrimPrefix(path.String(), "."))
		}
	})
	return edited
}

// valueAt follows a path of managedFields, and returns nil where it leads nowhere.
func valueAt(template Template, path fieldpath.Path) any {
	var node any = map[string]any(template)
	for _, step := range path {
		fields, _ := node.(map[string]any)
		items, _ := node.([]any)
		switch {
		case step.FieldName != nil:
			node = fields[*step.FieldName]
		case step.Key != nil:
			at := slices.IndexFunc(items, func(item any) bool { return hasKey(item, *step.Key) })
			if at < 0 {
				return nil
			}
			node = items[at]
		default:
			return node
		}
	}
	return node
}

func hasKey(item any, key value.FieldList) bool {
	fields, _ := item.(map[string]any)
	return !slices.ContainsFunc(key, func(part value.Field) bool {
		return !value.Equals(value.NewValueInterface(fields[part.Name]), part.Value)
	})
}
