// Package policy says what the CanaryPolicies mean for one Canary: which of them select it, what they add
// to its spec, and when it may release. It has no client and no clock.
package policy

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

// Selection is the policies that apply to a Canary, the one whose defaults prevail first.
type Selection []serin.CanaryPolicy

// Select goes by the labels of a Canary and of its namespace. A selector that cannot be read selects
// everything, so that a typo lifts no freeze.
func Select(policies []serin.CanaryPolicy, namespace, canary labels.Set) Selection {
	selected := slices.DeleteFunc(slices.Clone(policies), func(p serin.CanaryPolicy) bool {
		return excludes(p.Spec.NamespaceSelector, namespace) || excludes(p.Spec.Selector, canary)
	})
	slices.SortFunc(selected, func(a, b serin.CanaryPolicy) int {
		return cmp.Or(cmp.Compare(b.Spec.Priority, a.Spec.Priority), cmp.Compare(a.Name, b.Name))
	})
	return selected
}

func excludes(selector *metav1.LabelSelector, from labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return selector != nil && err == nil && !parsed.Matches(from)
}

// Terms leaves out the policies that only have windows and freezes.
func (s Selection) Terms() []flagger.NamedTerms {
	var terms []flagger.NamedTerms
	for _, p := range s {
		if !reflect.ValueOf(p.Spec.PolicyTerms).IsZero() {
			terms = append(terms, flagger.NamedTerms{Name: p.Name, PolicyTerms: p.Spec.PolicyTerms})
		}
	}
	return terms
}

// Refusal says what is wrong with the first policy that cannot be honoured, or is empty.
func (s Selection) Refusal() string {
	for _, p := range s {
		if findings := Review(&p.Spec); findings.Refused() {
			return fmt.Sprintf("CanaryPolicy %s is refused: %s", p.Name, findings.Explain())
		}
	}
	return ""
}

// Review finds what the schema of a CanaryPolicy cannot.
func Review(spec *serin.CanaryPolicySpec) flagger.Findings {
	findings, root := spec.Validate(), field.NewPath("spec")
	reviewSelector(&findings, root.Child("namespaceSelector"), spec.NamespaceSelector)
	reviewSelector(&findings, root.Child("selector"), spec.Selector)
	for i, window := range spec.Windows {
		if _, err := zoneOf(window); err != nil {
			findings.Refuse(root.Child("windows").Index(i).Child("timeZone"), "is not in the IANA database; write one such as Europe/Berlin or UTC")
		}
	}
	return findings
}

func reviewSelector(findings *flagger.Findings, path *field.Path, selector *metav1.LabelSelector) {
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		findings.Refuse(path, "is not a label selector: %v; correct it", err)
	}
}
