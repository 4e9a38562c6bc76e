// Package review holds a spec against everything that can be known of it without a cluster.
package review

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/providers"
	"serin.dev/serin/internal/workload"
)

// Canary reviews a normalized Canary whose provider is filled in.
func Canary(canary *flagger.Canary, judge *analysis.Judge) flagger.Findings {
	findings := gather(canary, judge)
	// Reviews speak of spec.analysis, which the user may have written as spec.canaryAnalysis.
	written := canary.Spec.AnalysisPath().String()
	for _, list := range [][]flagger.Finding{findings.Refusals, findings.Warnings} {
		for i, finding := range list {
			if rest, inAnalysis := strings.CutPrefix(finding.Field, "spec.analysis"); inAnalysis {
				list[i].Field = written + rest
			}
		}
	}
	return findings
}

func gather(canary *flagger.Canary, judge *analysis.Judge) flagger.Findings {
	if findings := canary.ValidateSize(); findings.Refused() {
		return findings
	}
	if canary.Spec.Service.Port == 0 && !canary.Spec.TargetsKnative() {
		// The port is left to a Service that is not at hand. The routers' reviews need some.
		canary = new(*canary)
		canary.Spec.Service.Port = 80
	}
	spec := &canary.Spec
	findings := spec.Validate()
	findings.Add(reviewTarget(spec))

	r, known := providers.Lookup(spec.Provider)
	if !known {
		findings.Refuse(field.NewPath("spec", "provider"), "Serin has no router for %q; use one of %s",
			spec.Provider, strings.Join(providers.Names(), ", "))
		return findings
	}
	findings.Add(router.Review(r, spec))
	findings.Add(judge.Review(canary))
	return findings
}

// reviewTarget finds what does not go with the kind of target.
func reviewTarget(spec *flagger.CanarySpec) flagger.Findings {
	var findings flagger.Findings
	root := field.NewPath("spec")
	kind, known := workload.KindOf(spec)
	if known && !spec.TargetsKnative() && kind.GroupVersionKind != workload.DeploymentKind && !spec.Partitioned() && spec.AutoscalerRef != nil {
		findings.Refuse(root.Child("autoscalerRef"), "cannot apply to a %s, which has no replicas; remove it", kind.Kind)
	}
	if kind.GroupVersionKind == workload.ServiceKind && spec.ServiceName() != spec.TargetRef.Name {
		findings.Refuse(root.Child("service", "name"), "differs from the Service that is the target; remove it")
	}
	return findings
}
