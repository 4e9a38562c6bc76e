package adoption

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"

	"serin.dev/serin/internal/router/services"
)

// A cluster can have thousands of apps. These keys let a cache hand each only the objects that may concern it.

// wildcard stands in a key for the namespace or the label of a selector that needs no certain one.
const wildcard = "*"

// KeysOfService files a Service under one label of its selector, which any pod that it selects has.
// Services that a Canary looks after are left out.
func KeysOfService(service *unstructured.Unstructured) []string {
	selector := services.SelectorOf(service)
	if len(selector) == 0 || services.Adopted(service) {
		return nil
	}
	key := slices.Min(slices.Collect(maps.Keys(selector)))
	return []string{key + "=" + selector[key]}
}

// ServiceKeys are those under which KeysOfService files the Services that may select the target's pods.
func (app App) ServiceKeys() []string { return sets.List(keysOf(app.TargetLabels)) }

// KeysOfPolicy files a policy under each label that its selectors name.
func KeysOfPolicy(policy *unstructured.Unstructured) []string {
	keys := sets.New[string]()
	for _, c := range choicesOf(policy) {
		for _, s := range c.selectors {
			keys.Insert(s.scoped(namedIn(s.objects, selection.Equals, selection.In, selection.NotIn))...)
		}
	}
	return sets.List(keys)
}

// PolicyKeys are the labels that one side has and the other lacks. A policy that tells the two apart names one of them.
func (app App) PolicyKeys() []string {
	return app.scoped(keysOf(app.TargetLabels).SymmetricDifference(keysOf(app.PrimaryLabels)))
}

// KeysOfMonitor files a ServiceMonitor under each label that it asks a Service for.
func KeysOfMonitor(monitor *unstructured.Unstructured) []string {
	keys := sets.New[string]()
	for _, s := range choicesOf(monitor)[0].selectors {
		asked := namedIn(s.objects, selection.Equals, selection.In)
		if len(asked) == 0 {
			asked.Insert(wildcard)
		}
		keys.Insert(s.scoped(asked)...)
	}
	return sets.List(keys)
}

// MonitorKeys are those under which KeysOfMonitor files the monitors that may select a Service of the app.
func (app App) MonitorKeys() []string {
	keys := sets.New(wildcard)
	for _, ofService := range slices.Concat(app.servicesOfSides()) {
		keys = keys.Union(keysOf(ofService))
	}
	return app.scoped(keys)
}

// scoped puts the namespace before some keys, so that an app does not read its namesakes' policies.
func (s selector) scoped(keys sets.Set[string]) []string {
	namespace, one := s.namespaces.RequiresExactMatch(corev1.LabelMetadataName)
	if !one {
		namespace = wildcard
	}
	return within(namespace, keys)
}

func (app App) scoped(keys sets.Set[string]) []string {
	return append(within(app.Canary.Namespace, keys), within(wildcard, keys)...)
}

func within(namespace string, keys sets.Set[string]) []string {
	list := sets.List(keys)
	for i, key := range list {
		list[i] = namespace + ":" + key
	}
	return list
}

func keysOf(set map[string]string) sets.Set[string] {
	keys := sets.New[string]()
	for key, value := range set {
		keys.Insert(key + "=" + value)
	}
	return keys
}

func namedIn(objects labels.Selector, operators ...selection.Operator) sets.Set[string] {
	keys := sets.New[string]()
	requirements, _ := objects.Requirements()
	for _, requirement := range requirements {
		if slices.Contains(operators, requirement.Operator()) {
			for _, value := range requirement.ValuesUnsorted() {
				keys.Insert(requirement.Key() + "=" + value)
			}
		}
	}
	return keys
}
