package adoption

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"

	"serin.dev/serin/internal/router/services"
)

// A namespace can have thousands of apps. These keys let a cache hand each only the objects that may concern it.

// anyLabels is the key of a monitor that needs no label with a certain value.
const anyLabels = "*"

// SelectorKeys files a Service under one label of its selector, which any pod that it selects has.
// Services that a Canary looks after are left out.
func SelectorKeys(service *unstructured.Unstructured) []string {
	selector := selectorOf(service)
	if len(selector) == 0 || services.Adopted(service) {
		return nil
	}
	key := slices.Min(slices.Collect(maps.Keys(selector)))
	return []string{key + "=" + selector[key]}
}

// ServiceKeys are those under which SelectorKeys files the Services that may select the target's pods.
func (app App) ServiceKeys() []string { return sets.List(keysOf(app.TargetLabels)) }

// KeysOfPolicy files a policy under each label that its selectors name.
func KeysOfPolicy(policy *unstructured.Unstructured) []string {
	keys := sets.New[string]()
	for _, c := range choicesOf(policy) {
		for _, selector := range c.selectors {
			keys = keys.Union(namedIn(selector, selection.Equals, selection.In, selection.NotIn))
		}
	}
	return sets.List(keys)
}

// PolicyKeys are the labels that one side has and the other lacks. A policy that tells the two apart names one of them.
func (app App) PolicyKeys() []string {
	return sets.List(keysOf(app.TargetLabels).SymmetricDifference(keysOf(app.PrimaryLabels)))
}

// KeysOfMonitor files a ServiceMonitor under each label that it asks a Service for.
func KeysOfMonitor(monitor *unstructured.Unstructured) []string {
	for _, selector := range selectorsOfMonitor(monitor) {
		if keys := namedIn(selector, selection.Equals, selection.In); len(keys) > 0 {
			return sets.List(keys)
		}
	}
	return []string{anyLabels}
}

// MonitorKeys are those under which KeysOfMonitor files the monitors that may select a Service of the app.
func (app App) MonitorKeys() []string {
	keys := sets.New(anyLabels)
	for _, ofService := range slices.Concat(app.servicesOfSides()) {
		keys = keys.Union(keysOf(ofService))
	}
	return sets.List(keys)
}

func keysOf(set map[string]string) sets.Set[string] {
	keys := sets.New[string]()
	for key, value := range set {
		keys.Insert(key + "=" + value)
	}
	return keys
}

func namedIn(selector labels.Selector, operators ...selection.Operator) sets.Set[string] {
	keys := sets.New[string]()
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if slices.Contains(operators, requirement.Operator()) {
			for _, value := range requirement.ValuesUnsorted() {
				keys.Insert(requirement.Key() + "=" + value)
			}
		}
	}
	return keys
}
