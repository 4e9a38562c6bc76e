package fields

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// SetMetadata sets one of an object's labels or annotations. With no value it removes it, and leaves no empty map.
func SetMetadata(object *unstructured.Unstructured, section, key, value string) {
	if value != "" {
		_ = unstructured.SetNestedField(object.Object, value, "metadata", section, key) // the path is one of maps
		return
	}
	unstructured.RemoveNestedField(object.Object, "metadata", section, key)
	if rest, _, _ := unstructured.NestedStringMap(object.Object, "metadata", section); len(rest) == 0 {
		unstructured.RemoveNestedField(object.Object, "metadata", section)
	}
}

// UpdatedBySerin reports whether one of Serin's patches has left it the owner of some field.
func UpdatedBySerin(stored *unstructured.Unstructured) bool {
	return slices.ContainsFunc(rawEntries(stored), func(entry rawEntry) bool {
		header := entry.header()
		return IsSerin(header.Manager) && header.Operation == metav1.ManagedFieldsOperationUpdate
	})
}
