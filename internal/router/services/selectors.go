package services

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/workload"
)

// BothSides selects the pods of the primary and of the canary, by a label that the user gives them.
func BothSides(spec *flagger.CanarySpec) map[string]string {
	return map[string]string{workload.ServiceLabel: spec.ServiceName()}
}

// SelectorOf is nil for a Service that has none.
func SelectorOf(service *unstructured.Unstructured) map[string]string {
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	return selector
}

// Selects reports whether a Service with a selector leads to pods with some labels. Without a selector it leads to none.
func Selects(selector, pod map[string]string) bool {
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(labels.Set(pod))
}
