package analysis

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis/metric"
)

// ReviewUse says why a Canary may not fill in the template of this name as it does.
func ReviewUse(canary *flagger.Canary, name types.NamespacedName, template *flagger.MetricTemplate) error {
	for _, c := range slices.Concat(checksOf(canary), comparedChecks(canary)) {
		if c.TemplateRef == nil || c.templateName() != name {
			continue
		}
		if err := c.requirePlainValues(template); err != nil {
			return err
		}
		if template.Spec.Provider.Type != metric.HTTP {
			continue
		}
		// A template that cannot be filled in is reported by lint, and by the check itself.
		if query, err := c.render(metric.HTTP, template.Spec.Query); err == nil {
			if err := metric.ValidateHTTPQuery(query); err != nil {
				return err
			}
		}
	}
	return nil
}

// requirePlainValues keeps a Canary from running a query of its own with another namespace's credentials.
func (c check) requirePlainValues(template *flagger.MetricTemplate) error {
	if c.templateName().Namespace == c.canary.Namespace || flagger.AllowsNamespace(template.Annotations, c.canary.Namespace) {
		return nil
	}
	provider := template.Spec.Provider.Type
	if culprit := metric.NotAValue(provider, template.Spec.Query, c.values(provider)); culprit != "" {
		return metric.Errorf(metric.ReasonCrossNamespaceRef, "%.60s could change the query of another namespace's template; make it a plain value, or have the template annotated with %s: %s",
			culprit, flagger.AllowFromNamespacesAnnotation, c.canary.Namespace)
	}
	return nil
}

// mayRead says why a check's query may not read a namespace with the controller's role.
func (j *Judge) mayRead(ctx context.Context, c check, template *flagger.MetricTemplate, namespace string) error {
	own := c.canary.Namespace
	switch {
	case namespace == own:
		return nil
	case j.options.NoCrossNamespaceRefs:
		return metric.Errorf(metric.ReasonCrossNamespaceRef, "the query reads namespace %s, which -no-cross-namespace-refs forbids; name %s in it", namespace, own)
	case namespace == c.templateName().Namespace && namesNamespace(template, namespace):
		return nil // Sharing a template that names its own namespace counts as consent.
	}
	annotations, err := j.sources.NamespaceAnnotations(ctx, namespace)
	switch {
	case err != nil:
		return unreadable(err, "Namespace", namespace, metric.ReasonCrossNamespaceRef)
	case !flagger.AllowsNamespace(annotations, own):
		return metric.Errorf(metric.ReasonCrossNamespaceRef, "the query reads namespace %s, which has not agreed; name %s in the query, or have that Namespace annotated with %s: %s",
			namespace, own, flagger.AllowFromNamespacesAnnotation, own)
	}
	return nil
}

// namesNamespace is true if a template names the namespace itself, and leaves it to no variable.
func namesNamespace(template *flagger.MetricTemplate, namespace string) bool {
	path := strings.TrimSpace(template.Spec.Query)
	if template.Spec.Provider.Type == metric.Keptn {
		_, path, _ = strings.Cut(path, "/")
	}
	return strings.HasPrefix(path, namespace+"/")
}
