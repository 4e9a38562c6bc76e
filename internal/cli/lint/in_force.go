package lint

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/policy"
)

// Resolution is what the CanaryPolicies in the files make of one Canary.
type Resolution struct {
	File      string `json:"file"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Policies select the Canary, the one whose defaults prevail first.
	Policies []string `json:"policies,omitempty"`
	// Calendars are those of them that have windows or freezes.
	Calendars []string       `json:"calendars,omitempty"`
	Settings  []view.Setting `json:"settings,omitempty"`
	// Undecided may select it too, by labels of a Namespace that the files lack.
	Undecided []string `json:"undecided,omitempty"`
	// Incomplete is true if a policy that is undecided, or cannot be read, may add to the spec.
	Incomplete bool `json:"incomplete,omitempty"`

	origins []flagger.Origin
}

// applyPolicies gives the Canary its spec in force, as the controller would.
func (l *linter) applyPolicies() {
	canary := l.canary
	l.inForce = Resolution{File: l.object.FileName(), Namespace: canary.Namespace, Name: canary.Name, Incomplete: l.mayHidePolicy}
	selected, undecided := l.selectPolicies()
	for _, p := range selected {
		if l.inForce.Policies = append(l.inForce.Policies, p.Name); len(p.Spec.Windows)+len(p.Spec.Freezes) > 0 {
			l.inForce.Calendars = append(l.inForce.Calendars, p.Name)
		}
	}
	for _, p := range undecided {
		l.inForce.Undecided = append(l.inForce.Undecided, p.Name)
	}
	if len(undecided) > 0 {
		l.report(Warning, "metadata.namespace", "is %s, whose labels decide whether CanaryPolicy %s applies, so that is left out; include the Namespace in the files",
			canary.Namespace, strings.Join(l.inForce.Undecided, " or "))
	}
	l.inForce.Incomplete = l.inForce.Incomplete || len(undecided.Terms()) > 0

	origins, overruled := canary.Spec.ApplyTerms(selected.Terms())
	l.inForce.origins, l.inForce.Settings = origins, view.Settings(&canary.Spec, origins)
	l.reportFindings(overruled)
}

// selectPolicies leaves out a policy with an error, which is reported at the policy.
func (l *linter) selectPolicies() (selected, undecided policy.Selection) {
	names := l.set.Names(policyKind, metav1.NamespaceNone)
	if len(names) == 0 {
		return nil, nil
	}
	namespace, known := l.namespaceLabels()
	var decided, open []serin.CanaryPolicy
	for _, name := range names {
		checked := l.policies[l.set.Find(l.object, policyKind, metav1.NamespaceNone, name)]
		switch {
		case checked == nil: // it is another project's kind
		case checked.policy == nil || checked.hasError():
			l.inForce.Incomplete = true
		case known || !needsLabels(checked.policy.Spec.NamespaceSelector, namespace):
			decided = append(decided, *checked.policy)
		default:
			inAnyNamespace := *checked.policy
			inAnyNamespace.Spec.NamespaceSelector = nil
			open = append(open, inAnyNamespace)
		}
	}
	return policy.Select(decided, namespace, l.canary.Labels), policy.Select(open, nil, l.canary.Labels)
}

// namespaceLabels always has the label that the API server gives every Namespace.
func (l *linter) namespaceLabels() (all labels.Set, known bool) {
	var written struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	if source := l.set.Find(l.object, "Namespace", metav1.NamespaceNone, l.canary.Namespace); source != nil && source.APIVersion == "v1" {
		known = true
		if _, err := source.Decode(&written); err != nil {
			l.inForce.Incomplete = true
			l.fail(err)
		}
	}
	return labels.Merge(written.Metadata.Labels, labels.Set{corev1.LabelMetadataName: l.canary.Namespace}), known
}

// needsLabels reports whether a valid selector turns on more than a namespace's name.
func needsLabels(selector *metav1.LabelSelector, onlyName labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return false
	}
	requirements, _ := parsed.Requirements()
	needs := false
	for _, requirement := range requirements {
		if requirement.Key() != corev1.LabelMetadataName {
			needs = true
		} else if !requirement.Matches(onlyName) {
			return false
		}
	}
	return needs
}

// attributed adds to a message which policy set the field, if one did.
func (l *linter) attributed(field, message string) string {
	findings := flagger.Findings{Warnings: []flagger.Finding{{Field: field, Message: message}}}
	findings.Attribute(l.inForce.origins)
	return findings.Warnings[0].Message
}

// mayBeFilledIn reports whether a policy that was left out could answer a finding about a field.
func (l *linter) mayBeFilledIn(field string) bool {
	if !l.inForce.Incomplete {
		return false
	}
	analysis := l.canary.Spec.AnalysisPath().String()
	return field == analysis || flagger.FieldWithin(field, analysis) && !l.object.Has(field)
}
