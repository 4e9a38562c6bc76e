package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/policy"
	"serin.dev/serin/internal/release"
)

// applyPolicies gives the spec their terms. Status keeps the terms that it has while a release is under way,
// and while the policies cannot be read or honoured, so that neither keeps a canary from being judged and rolled back.
func (o *observation) applyPolicies(ctx context.Context) flagger.Findings {
	status := &o.Canary.Status
	var terms []flagger.NamedTerms
	if status.Policy != nil {
		terms = status.Policy.Terms
	}

	var err error
	o.policies, err = o.selectPolicies(ctx)
	problem := o.policies.Refusal()
	if err != nil {
		problem, o.failedReads = flagger.Clip("the CanaryPolicies cannot be read: "+err.Error()), errors.Join(o.failedReads, err)
	}
	switch {
	case problem != "":
		o.seen.Hold = &flagger.Hold{Reason: flagger.HoldPolicyUnusable, Message: problem}
		o.warnings = append(o.warnings, flagger.Findingf(string(flagger.HoldPolicyUnusable), "%s", problem))
	case release.UnderWay(status) != nil:
		o.seen.TermsChanged = !equality.Semantic.DeepEqual(terms, o.policies.Terms())
	default:
		terms = o.policies.Terms()
	}

	origins, findings := o.Canary.Spec.ApplyTerms(terms)
	if status.Policy = nil; len(terms) > 0 {
		status.Policy = &flagger.PolicyStatus{Terms: terms, Origins: origins}
	}
	return findings
}

func (o *observation) selectPolicies(ctx context.Context) (policy.Selection, error) {
	clusterWide := o.read.In(metav1.NamespaceNone)
	objects, err := o.from.getOptional(ctx, clusterWide, PolicyKind, everyPolicy)
	if err != nil {
		return nil, err
	}
	policies := make([]serin.CanaryPolicy, len(objects))
	for i, object := range objects {
		policies[i].Name = object.GetName()
		if err := DecodeField(object, "spec", &policies[i].Spec); err != nil {
			return nil, fmt.Errorf("CanaryPolicy %s: %w", object.GetName(), err)
		}
	}

	var namespaceLabels map[string]string
	if slices.ContainsFunc(policies, func(p serin.CanaryPolicy) bool { return p.Spec.NamespaceSelector != nil }) {
		if err := o.from.Cache.Require(ctx, namespaceKind); err != nil {
			return nil, err
		}
		namespace, err := clusterWide.Metadata(ctx, namespaceKind, o.Canary.Namespace)
		if namespace == nil {
			return nil, errors.Join(err, errors.New("the Canary's namespace has not been seen yet"))
		}
		namespaceLabels = namespace.Labels
	}
	return policy.Select(policies, namespaceLabels, o.Canary.Labels), nil
}

// observeCalendar looks for the next open window only if there is a revision that it could matter to.
func (o *observation) observeCalendar() {
	status := &o.Canary.Status
	atRest := status.Release == nil && status.Stable != nil && status.Stable.ID == o.seen.Target.Revision.ID
	if o.seen.Hold == nil && !atRest {
		o.seen.Hold = o.policies.Hold(o.now)
	}
}
