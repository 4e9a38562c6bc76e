package page

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
)

// Policy is what one CanaryPolicy adds to the Canary's own spec.
type Policy struct {
	Name     string   `json:"name"`
	Requires []string `json:"requires,omitempty"`
	// Defaults are the fields that it fills in.
	Defaults []string `json:"defaults,omitempty"`
}

func policies(status *flagger.CanaryStatus) []Policy {
	if status.Policy == nil {
		return nil
	}
	var all []Policy
	for _, terms := range status.Policy.Terms {
		policy := Policy{Name: view.Escape(terms.Name)}
		for _, metric := range terms.Required.Metrics {
			policy.Requires = append(policy.Requires, "the check "+view.Escape(metric.Name))
		}
		for _, hook := range terms.Required.Webhooks {
			policy.Requires = append(policy.Requires, "the hook "+view.Escape(hook.Name))
		}
		if most := terms.Required.MaxThreshold; most > 0 {
			policy.Requires = append(policy.Requires, fmt.Sprint("a threshold of at most ", most))
		}
		for _, origin := range status.Policy.Origins {
			if origin.Policy == terms.Name && !origin.Required {
				policy.Defaults = append(policy.Defaults, view.Escape(strings.TrimPrefix(origin.Field, "spec.")))
			}
		}
		if len(policy.Requires)+len(policy.Defaults) > 0 {
			all = append(all, policy)
		}
	}
	return all
}

// originOf names the policy behind the first of some fields of the analysis that has one.
func originOf(canary *flagger.Canary, fields ...string) string {
	if canary.Status.Policy == nil {
		return ""
	}
	for _, field := range fields {
		for _, origin := range canary.Status.Policy.Origins {
			switch {
			case origin.Field != canary.Spec.AnalysisPath().String()+"."+field:
			case origin.Required:
				return "required by the policy " + view.Escape(origin.Policy)
			default:
				return "a default of the policy " + view.Escape(origin.Policy)
			}
		}
	}
	return ""
}

// originOfCheck goes by the bounds too, since a Canary can have its own check of the name that a policy requires.
func originOfCheck(canary *flagger.Canary, measured flagger.Measurement) string {
	metrics := canary.Spec.Analysis.Metrics
	named := func(metric flagger.Metric) bool { return metric.Name == measured.Name }
	at := slices.IndexFunc(metrics, func(metric flagger.Metric) bool {
		bounds := metric.ThresholdRange
		return named(metric) && bounds != nil && ptr.Equal(bounds.Min, measured.Min) && ptr.Equal(bounds.Max, measured.Max)
	})
	if at < 0 {
		at = slices.IndexFunc(metrics, named)
	}
	if at < 0 {
		return ""
	}
	return originOf(canary, fmt.Sprintf("metrics[%d]", at), "metrics")
}
