package observe

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/notify"
	"serin.dev/serin/internal/workload"
)

// observeChecks looks for what the checks will need, so that no release starts only to fail
// for want of it. The references of a refused spec are not followed.
func (o *observation) observeChecks(ctx context.Context) error {
	if o.refusal != "" || o.Canary.Spec.SkipAnalysis {
		return nil
	}
	var missing []flagger.Finding
	for _, name := range analysis.Templates(o.Canary) {
		found, err := o.templateProblem(ctx, name)
		if err != nil {
			return err
		}
		if found != nil {
			missing = append(missing, *found)
		}
	}
	o.seen.ChecksMissing = cmp.Or(flagger.Summary(missing), o.seen.ChecksMissing)
	o.warnings = append(o.warnings, missing...)
	return nil
}

func (o *observation) templateProblem(ctx context.Context, name types.NamespacedName) (*flagger.Finding, error) {
	if only := o.from.Namespace; only != "" && name.Namespace != only {
		return new(flagger.Findingf("TemplateNotFound", "MetricTemplate %s is outside %s, the one namespace that the controller watches; copy it there", name, only)), nil
	}
	read := o.read.In(name.Namespace)
	object, err := read.Get(ctx, TemplateKind, name.Name)
	if err != nil {
		return nil, err
	}
	if object == nil {
		return new(flagger.Findingf("TemplateNotFound", "MetricTemplate %s does not exist; create it, or correct templateRef", name)), nil
	}

	template, unusable := DecodeTemplate(object)
	if unusable == nil {
		unusable = cmp.Or(analysis.ReviewTemplate(template), analysis.ReviewUse(o.Canary, name, template))
	}
	if unusable != nil {
		return new(flagger.Findingf("TemplateUnusable", "MetricTemplate %s cannot be used: %v", name, unusable)), nil
	}

	ref := template.Spec.Provider.SecretRef
	if ref == nil {
		return nil, nil
	}
	return o.secretProblem(ctx, types.NamespacedName{Namespace: name.Namespace, Name: ref.Name}, "MetricTemplate "+name.Name)
}

// DecodeTemplate reads a cached MetricTemplate.
func DecodeTemplate(object *unstructured.Unstructured) (*flagger.MetricTemplate, error) {
	var template flagger.MetricTemplate
	return &template, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &template)
}

// observeHooks looks for the Secrets of the hooks' headers. Where a lack would count as failed
// checks, it keeps a release from starting, as that of a MetricTemplate does.
func (o *observation) observeHooks(ctx context.Context) error {
	for _, hook := range o.Canary.Spec.Analysis.Webhooks {
		if hook.HeadersFrom == nil || hook.Job != nil {
			continue
		}
		missing, err := o.secretProblem(ctx, types.NamespacedName{Namespace: o.Canary.Namespace, Name: hook.HeadersFrom.Name}, "the webhook "+hook.Name)
		if err != nil {
			return err
		}
		if missing == nil {
			continue
		}
		o.warnings = append(o.warnings, *missing)
		judges := !o.Canary.Spec.SkipAnalysis && (hook.Is(flagger.HookPreRollout) || hook.Is(flagger.HookRollout))
		if judges && o.seen.ChecksMissing == "" {
			o.seen.ChecksMissing = missing.Message
		}
	}
	return nil
}

// observeAlerts looks for what alerts will need, so that a user learns of a lack before an alert
// is lost to it. No release waits for that.
func (o *observation) observeAlerts(ctx context.Context) error {
	for _, name := range o.from.Notifier.Providers(o.Canary) {
		found, err := o.alertProviderProblem(ctx, name)
		if err != nil {
			return err
		}
		if found != nil {
			o.warnings = append(o.warnings, *found)
		}
	}
	return nil
}

func (o *observation) alertProviderProblem(ctx context.Context, name types.NamespacedName) (*flagger.Finding, error) {
	if only := o.from.Namespace; only != "" && name.Namespace != only {
		return new(flagger.Findingf("AlertProviderNotFound", "AlertProvider %s is outside %s, the one namespace that the controller watches; copy it there", name, only)), nil
	}
	read := o.read.In(name.Namespace)
	object, err := read.Get(ctx, AlertProviderKind, name.Name)
	if err != nil {
		return nil, err
	}
	if object == nil {
		return new(flagger.Findingf("AlertProviderNotFound", "AlertProvider %s does not exist, so it gets no alerts; create it, or correct providerRef", name)), nil
	}

	provider, unusable := DecodeAlertProvider(object)
	if unusable == nil {
		unusable = notify.ReviewProvider(provider.Spec)
	}
	if unusable != nil {
		return new(flagger.Findingf("AlertProviderUnusable", "AlertProvider %s gets no alerts: %v", name, unusable)), nil
	}
	if provider.Spec.SecretRef == nil {
		return nil, nil
	}
	return o.secretProblem(ctx, types.NamespacedName{Namespace: name.Namespace, Name: provider.Spec.SecretRef.Name}, "AlertProvider "+name.Name)
}

// secretProblem reports a Secret that something names as missing, without reading its data.
func (o *observation) secretProblem(ctx context.Context, name types.NamespacedName, namedBy string) (*flagger.Finding, error) {
	secret, err := o.read.In(name.Namespace).Metadata(ctx, configKinds[workload.Secret], name.Name)
	if err != nil || secret != nil {
		return nil, err
	}
	return new(flagger.Findingf("SecretNotFound", "Secret %s, which %s names, does not exist; create it", name, namedBy)), nil
}

// DecodeAlertProvider reads a cached AlertProvider.
func DecodeAlertProvider(object *unstructured.Unstructured) (*flagger.AlertProvider, error) {
	var provider flagger.AlertProvider
	return &provider, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &provider)
}
