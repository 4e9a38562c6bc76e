package analysis

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis/metric"
)

// Templates names each MetricTemplate that a Canary refers to, once. That includes those which
// Review forbids, so read them only for a Canary that it accepts.
func Templates(canary *flagger.Canary) []types.NamespacedName {
	var names []types.NamespacedName
	for _, c := range slices.Concat(checksOf(canary), comparedChecks(canary)) {
		if c.TemplateRef != nil && !slices.Contains(names, c.templateName()) {
			names = append(names, c.templateName())
		}
	}
	return names
}

// ReviewTemplate says why no Canary could use a template. The error holds no secret.
func ReviewTemplate(template *flagger.MetricTemplate) error {
	err := endpointOf(template).Validate()
	// The Secret is read only when a check is measured.
	secretNotRead := metric.ReasonOf(err) == metric.ReasonInvalidSecret && template.Spec.Provider.SecretRef != nil
	if err != nil && !secretNotRead {
		return err
	}
	return metric.ValidateTemplate(template.Spec.Query)
}

func endpointOf(template *flagger.MetricTemplate) metric.Endpoint {
	provider := template.Spec.Provider
	return metric.Endpoint{
		Type:               provider.Type,
		Address:            provider.Address,
		Region:             provider.Region,
		Headers:            provider.Headers,
		InsecureSkipVerify: provider.InsecureSkipVerify,
	}
}

func (c check) templateName() types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(c.TemplateRef.Namespace, c.canary.Namespace), Name: c.TemplateRef.Name}
}

func (j *Judge) forbidsTemplate(c check) bool {
	return j.options.NoCrossNamespaceRefs && c.TemplateRef != nil && c.templateName().Namespace != c.canary.Namespace &&
		!c.canary.Status.Policy.Requires(c.Metric)
}

// template reads where a check's template is sent, and its query.
func (j *Judge) template(ctx context.Context, c check) (source, error) {
	name := c.templateName()
	if j.forbidsTemplate(c) {
		return source{}, metric.Errorf(metric.ReasonCrossNamespaceRef, "MetricTemplate %s is in another namespace, which -no-cross-namespace-refs forbids", name)
	}
	template, err := j.sources.MetricTemplate(ctx, name)
	if err != nil {
		return source{}, unreadable(err, "MetricTemplate", name.String(), ReasonTemplateNotFound)
	}
	if err := c.requirePlainValues(template); err != nil {
		return source{}, err
	}
	endpoint := endpointOf(template)
	endpoint.Window, endpoint.Since = c.Window(), c.since()
	endpoint.MayRead = func(ctx context.Context, namespace string) error { return j.mayRead(ctx, c, template, namespace) }
	if ref := template.Spec.Provider.SecretRef; ref != nil {
		name := types.NamespacedName{Namespace: name.Namespace, Name: ref.Name}
		if endpoint.Secret, err = j.sources.Secret(ctx, name); err != nil {
			return source{}, unreadable(err, "Secret", name.String(), ReasonSecretNotFound)
		}
		if endpoint.Secret == nil {
			// An empty Secret is a mistake to report, not a wish to go without credentials.
			endpoint.Secret = map[string][]byte{}
		}
	}
	return source{endpoint, template.Spec.Query}, nil
}

func unreadable(err error, kind, name string, ifMissing metric.Reason) error {
	if apierrors.IsNotFound(err) {
		return metric.Errorf(ifMissing, "%s %s does not exist", kind, name)
	}
	return metric.Errorf(ReasonUnreadableRef, "%s %s cannot be read: %v", kind, name, err)
}
