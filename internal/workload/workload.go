// Package workload knows pods and what goes with them: the identity of a revision, its
// snapshot and config copies, the primary that is rendered from it, and autoscalers.
// It reads and renders objects, and holds no client.
package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"serin.dev/serin/internal/release"
)

// Options are the controller's flags that bear on workloads.
type Options struct {
	// SelectorLabels are the keys, in order, one of which tells the primary's pods from the target's.
	SelectorLabels []string
	// CopiedPrefixes choose the labels and annotations that copies inherit; "*" chooses all.
	CopiedPrefixes []string
}

// Workload is a target or a primary, in terms that hold for every kind.
type Workload struct {
	Kind     Kind
	Object   *unstructured.Unstructured
	Selector map[string]string
	Template Template
	// Identity is the ID of its revision, if the kind has names of its own for them.
	Identity string
	// Settings are the fields of its spec that a primary inherits, such as the update strategy.
	Settings map[string]any
	// State is what its own spec and status tell. The revision and the autoscaler are left to the caller.
	State release.Workload
	// Set is filled in for a StatefulSet.
	Set StatefulSet
	// Unusable continues the workload's name, if something keeps it from being released.
	Unusable string
}

// Label is the selector label whose value differs between the target's pods and the primary's.
type Label struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// SelectorLabel picks that label from a target, or says why it cannot be one. A kind that runs no pods needs none.
func (o Options) SelectorLabel(target *Workload) (Label, error) {
	if target.Unusable != "" {
		return Label{}, fmt.Errorf("%s %s", target, target.Unusable)
	}
	if !target.Kind.RunsPods {
		return Label{}, nil
	}
	for _, key := range o.SelectorLabels {
		value, ok := target.Selector[key]
		if !ok {
			continue
		}
		if len(validation.IsValidLabelValue(value+primarySuffix)) > 0 {
			return Label{}, fmt.Errorf("%s has the selector label %s=%s, which is not valid once %q is added; use 1 to %d characters",
				target, key, value, primarySuffix, validation.LabelValueMaxLength-len(primarySuffix))
		}
		return Label{Key: key, Value: value}, nil
	}
	return Label{}, fmt.Errorf("%s has none of %s in spec.selector.matchLabels; add one, or name its label in the controller's -selector-labels",
		target, strings.Join(o.SelectorLabels, ", "))
}

// PrimaryLabelOf finds the label that makes a workload a primary, as the target would have it.
func (o Options) PrimaryLabelOf(primary *Workload) (Label, bool) {
	if !primary.Kind.RunsPods {
		return Label{}, true
	}
	// The flag may have changed since the primary was made, so any key will do after those.
	for _, key := range slices.Concat(o.SelectorLabels, slices.Sorted(maps.Keys(primary.Selector))) {
		if value, ok := strings.CutSuffix(primary.Selector[key], primarySuffix); ok {
			return Label{Key: key, Value: value}, true
		}
	}
	return Label{}, false
}

func (w *Workload) String() string { return w.Object.GetKind() + " " + w.Object.GetName() }

// neverCopied are parts of keys that speak of one object, or would make a GitOps tool prune the copy.
var neverCopied = []string{
	"toolkit.fluxcd.io", "argocd.argoproj.io/tracking-id", "kubectl.kubernetes.io/last-applied-configuration",
	"deployment.kubernetes.io/", "deprecated.daemonset.template.generation", "serin.dev/", "scaledobject.keda.sh/name",
}

func (o Options) carriedOver(metadata map[string]string) map[string]string {
	chosen := withoutOwn(metadata)
	maps.DeleteFunc(chosen, func(key, _ string) bool {
		return !slices.ContainsFunc(o.CopiedPrefixes, func(prefix string) bool { return prefix == "*" || strings.HasPrefix(key, prefix) })
	})
	return chosen
}

func withoutOwn(metadata map[string]string) map[string]string {
	kept := map[string]string{}
	for key, value := range metadata {
		if !slices.ContainsFunc(neverCopied, func(part string) bool { return strings.Contains(key, part) }) {
			kept[key] = value
		}
	}
	return kept
}
