package adoption

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"serin.dev/serin/internal/router/manifest"
)

// istioRoot is the namespace whose authorization applies to the whole mesh, unless the mesh names another.
const istioRoot = "istio-system"

// selector chooses pods or Services by their own labels and by their namespace's.
type selector struct{ objects, namespaces labels.Selector }

// choice is a place where a policy chooses: what any of some selectors matches.
type choice struct {
	field     string
	selectors []selector
}

// chooses reports whether a choice includes an object of the app's namespace.
func (app App) chooses(c choice, object map[string]string) bool {
	return slices.ContainsFunc(c.selectors, func(s selector) bool {
		return s.objects.Matches(labels.Set(object)) && app.mayBeIn(s.namespaces)
	})
}

// mayBeIn goes by the namespace's name alone where its labels are unknown.
func (app App) mayBeIn(namespaces labels.Selector) bool {
	known := labels.Merge(app.NamespaceLabels, labels.Set{corev1.LabelMetadataName: app.Canary.Namespace})
	requirements, _ := namespaces.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return (app.NamespaceLabels != nil || known.Has(r.Key())) && !r.Matches(known)
	})
}

// choicesOf takes an object of PolicyKinds or of MonitorKind.
func choicesOf(policy *unstructured.Unstructured) []choice {
	spec, _ := policy.Object["spec"].(map[string]any)
	if policy.GetKind() != "NetworkPolicy" {
		return []choice{{"spec.selector", selectorsAt(spec, "selector", reachOf(policy)...)}}
	}
	own := named(policy.GetNamespace())
	choices := []choice{{"spec.podSelector", selectorsAt(spec, "podSelector", own)}}
	for _, direction := range [][2]string{{"ingress", "from"}, {"egress", "to"}} {
		for _, rule := range manifest.ItemsAt(spec, direction[0]) {
			peers := choice{field: "spec." + direction[0]}
			for _, peer := range manifest.ItemsAt(rule, direction[1]) {
				namespaces, given := labelSelectorAt(peer, "namespaceSelector")
				if !given {
					namespaces = own
				}
				peers.selectors = append(peers.selectors, selectorsAt(peer, "podSelector", namespaces)...)
			}
			choices = append(choices, peers)
		}
	}
	return choices
}

// reachOf returns the namespaces in which an object's spec.selector chooses.
func reachOf(policy *unstructured.Unstructured) (namespaces []labels.Selector) {
	everywhere, _, _ := unstructured.NestedBool(policy.Object, "spec", "namespaceSelector", "any")
	meshWide := policy.GetNamespace() == istioRoot && (policy.GetKind() == "AuthorizationPolicy" || policy.GetKind() == "RequestAuthentication")
	if everywhere || meshWide {
		return []labels.Selector{labels.Everything()}
	}
	names, _, _ := unstructured.NestedStringSlice(policy.Object, "spec", "namespaceSelector", "matchNames")
	if len(names) == 0 {
		names = []string{policy.GetNamespace()}
	}
	for _, name := range names {
		namespaces = append(namespaces, named(name))
	}
	return namespaces
}

func named(namespace string) labels.Selector {
	return labels.SelectorFromSet(labels.Set{corev1.LabelMetadataName: namespace})
}

// selectorsAt is empty if the field is missing or is no selector.
func selectorsAt(parent map[string]any, field string, namespaces ...labels.Selector) (selectors []selector) {
	if objects, given := labelSelectorAt(parent, field); given {
		for _, in := range namespaces {
			selectors = append(selectors, selector{objects, in})
		}
	}
	return selectors
}

func labelSelectorAt(parent map[string]any, field string) (labels.Selector, bool) {
	var written metav1.LabelSelector
	decoded, present := parent[field].(map[string]any)
	if !present || runtime.DefaultUnstructuredConverter.FromUnstructured(decoded, &written) != nil {
		return nil, false
	}
	parsed, err := metav1.LabelSelectorAsSelector(&written)
	return parsed, err == nil
}
