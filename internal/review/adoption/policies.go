package adoption

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// PolicyKinds protect, confine or scrape the pods that they select.
var PolicyKinds = []schema.GroupVersionKind{
	{Group: "policy", Version: "v1", Kind: "PodDisruptionBudget"},
	{Group: "networking.k8s.io", Version: "v1", Kind: "NetworkPolicy"},
	{Group: "monitoring.coreos.com", Version: "v1", Kind: "PodMonitor"},
	{Group: "security.istio.io", Version: "v1beta1", Kind: "AuthorizationPolicy"},
	{Group: "security.istio.io", Version: "v1beta1", Kind: "PeerAuthentication"},
	{Group: "security.istio.io", Version: "v1beta1", Kind: "RequestAuthentication"},
}

// strandedPolicies finds those that would no longer apply to the pods that serve.
func strandedPolicies(app App) []Loss {
	spec := &app.Canary.Spec
	var findings []Loss
	for _, policy := range app.Policies {
		for _, c := range choicesOf(policy) {
			if app.chooses(c, app.TargetLabels) && !app.chooses(c, app.PrimaryLabels) && !app.hasTwinForPrimary(policy, c.field) {
				findings = append(findings, Loss{
					Kind: policy.GetKind(), Name: app.nameOf(policy), NeedsPods: true,
					Harm:   fmt.Sprintf("selects in %s the pods of %s but none of %s, which serves in its place", c.field, spec.TargetRef.Name, spec.PrimaryName()),
					WayOut: "select by " + app.selectorOfBoth(),
				})
				break
			}
		}
	}
	return findings
}

// hasTwinForPrimary reports whether another policy was written for the primary alone, as Flagger's users do.
func (app App) hasTwinForPrimary(policy *unstructured.Unstructured, field string) bool {
	return slices.ContainsFunc(app.Policies, func(other *unstructured.Unstructured) bool {
		if other.GetKind() != policy.GetKind() || namesPeers(field) && !guardSamePods(policy, other) {
			return false
		}
		return slices.ContainsFunc(choicesOf(other), func(c choice) bool {
			return c.field == field && app.chooses(c, app.PrimaryLabels) && !app.chooses(c, app.TargetLabels)
		})
	})
}

func namesPeers(field string) bool { return field == "spec.ingress" || field == "spec.egress" }

func guardSamePods(a, b *unstructured.Unstructured) bool {
	ofA, _, _ := unstructured.NestedFieldNoCopy(a.Object, "spec", "podSelector")
	ofB, _, _ := unstructured.NestedFieldNoCopy(b.Object, "spec", "podSelector")
	return a.GetNamespace() == b.GetNamespace() && reflect.DeepEqual(ofA, ofB)
}

func (app App) nameOf(object *unstructured.Unstructured) string {
	return strings.TrimPrefix(object.GetNamespace()+"/"+object.GetName(), app.Canary.Namespace+"/")
}

func (app App) selectorOfBoth() string {
	var changed []string
	for key, value := range app.TargetLabels {
		if other := app.PrimaryLabels[key]; other != value {
			changed = append(changed, fmt.Sprintf("%s in (%s, %s)", key, value, other))
		}
	}
	slices.Sort(changed)
	return strings.Join(append(changed, "or by a label that both have"), ", ")
}
