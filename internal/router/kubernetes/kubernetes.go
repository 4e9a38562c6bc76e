// Package kubernetes is the provider for clusters with no mesh and no gateway. It writes no
// route: the three Services are all there is.
package kubernetes

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/services"
)

// highestSplit is the highest weight below 100 that is allowed. It already needs nine canary pods for each primary pod.
const highestSplit = 90

// Router leaves the traffic to the apex Service.
type Router struct{}

// Describe implements router.Router.
func (Router) Describe() router.Description {
	return router.Description{
		Name: "kubernetes", Features: []router.Feature{router.Weights},
		Limits:   map[router.Feature]string{router.Weights: "by the ratio of pods, with `service.splitByReplicas`"},
		Settings: []router.Setting{router.SplitByReplicas}, Verified: router.ByWeightedTraffic,
	}
}

// Review implements router.Router.
func (Router) Review(spec *flagger.CanarySpec) flagger.Findings {
	var findings flagger.Findings
	a := &spec.Analysis
	if spec.TargetRef.Kind == "Service" {
		findings.Refuse(field.NewPath("spec", "targetRef"), "is a Service, whose selector moves all traffic at once unless a mesh routes it; use another provider")
	}
	if !spec.SplitsByReplicas() {
		if len(a.Match) > 0 {
			findings.Warn(router.AnalysisPath("match"), "has no effect with provider kubernetes")
		}
		if a.Mirror {
			findings.Warn(router.AnalysisPath("mirror"), "has no effect with provider kubernetes")
		}
		return findings
	}

	if spec.TargetRef.Kind == "DaemonSet" {
		findings.Refuse(router.SplitByReplicas.Path(), "cannot size a DaemonSet; remove it, or use a Deployment")
	}
	if a.StepWeightPromotion != 0 {
		findings.Refuse(router.AnalysisPath("stepWeightPromotion"), "would stop pods that still have requests, with service.splitByReplicas; remove it")
	}
	if path := weightAboveSplit(a); path != nil && !spec.Partitioned() {
		findings.Refuse(path, "gives a weight between %d and 100, which takes over nine canary pods for each of the primary's; use %[1]d at most, or 100", highestSplit)
	}
	return findings
}

func weightAboveSplit(a *flagger.CanaryAnalysis) *field.Path {
	tooHigh := func(weight int32) bool { return weight > highestSplit && weight < 100 }
	if slices.ContainsFunc(a.StepWeights, tooHigh) {
		return router.AnalysisPath("stepWeights")
	}
	if a.Iterations > 0 || len(a.StepWeights) > 0 || a.StepWeight <= 0 {
		return nil
	}
	top := a.MaxWeight
	if top <= 0 {
		top = 100
	}
	if lastMultiple := min(top, 99) / a.StepWeight * a.StepWeight; tooHigh(top) || tooHigh(lastMultiple) {
		return router.AnalysisPath("stepWeight")
	}
	return nil
}

// Render implements router.Router. With splitByReplicas, the apex Service spreads requests over the pods of both sides.
func (Router) Render(route router.Route) (plan router.Plan, err error) {
	switch weight := route.Traffic.Weight; {
	case !route.Service.SplitByReplicas || weight == 0:
	case weight == 100:
		plan.Services.ApexSelector = route.CanarySelector
	case !route.PrimaryUnlabelled: // or the selector might match no pod at all
		plan.Services.ApexSelector = services.BothSides(route.Spec)
	}
	return plan, nil
}

// Pending implements router.Router.
func (Router) Pending(*unstructured.Unstructured) string { return "" }
