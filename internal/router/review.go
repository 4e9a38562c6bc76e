package router

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// Review holds a spec against a router's declaration, and adds the router's own findings.
func Review(r Router, spec *flagger.CanarySpec) flagger.Findings {
	findings := reviewSettings(r, spec)
	if len(spec.Analysis.Steps) > 0 {
		findings = reviewSteps(r, spec)
	}
	if spec.SkipAnalysis {
		return downgradeAnalysisRefusals(findings)
	}
	return findings
}

func reviewSettings(r Router, spec *flagger.CanarySpec) flagger.Findings {
	description := r.Describe()
	var findings flagger.Findings
	for _, request := range requestedFeatures(&spec.Analysis) {
		if !spec.ShiftsTraffic() {
			break // as in Flagger, it runs blue/green whatever is asked
		}
		if !description.Supports(request.feature) {
			findings.Refuse(request.path, "needs %s, which Serin lacks for provider %s; %s", request.feature, description.Name, request.wayOut)
		}
	}
	switch {
	case description.NeedsCopy == "":
	case spec.Partitioned():
		findings.Refuse(field.NewPath("spec", "provider"), "cannot release a StatefulSet, as %s; use another", description.NeedsCopy)
	case spec.InPlace():
		findings.Refuse(field.NewPath("spec", "mode"), "is InPlace, but %s; remove it", description.NeedsCopy)
	}
	for _, setting := range SettingsOf(spec) {
		if !description.Uses(setting) {
			findings.Warn(setting.Path(), "has no effect with provider %s", description.Name)
		}
	}
	if description.Supports(Matches) && !slices.Contains(description.InPart, Match) {
		ReviewAudience(&findings, spec)
	}
	findings.Add(r.Review(spec))
	return findings
}

// downgradeAnalysisRefusals turns the refusals of steps and checks that never run into warnings.
func downgradeAnalysisRefusals(findings flagger.Findings) flagger.Findings {
	downgraded := flagger.Findings{Warnings: findings.Warnings}
	for _, refusal := range findings.Refusals {
		if strings.HasPrefix(refusal.Field, "spec.analysis.") {
			downgraded.WarnWhileSkipped(refusal)
		} else {
			downgraded.Refusals = append(downgraded.Refusals, refusal)
		}
	}
	return downgraded
}

// AnalysisPath is where a field of the analysis stands in a Canary.
func AnalysisPath(name string) *field.Path { return field.NewPath("spec", "analysis", name) }

// featureRequest is a feature that a spec asks for.
type featureRequest struct {
	feature Feature
	path    *field.Path
	wayOut  string
}

func requestedFeatures(analysis *flagger.CanaryAnalysis) []featureRequest {
	const blueGreen = "use iterations instead, for a blue/green release"
	var requests []featureRequest
	switch {
	case analysis.Iterations > 0:
	case len(analysis.StepWeights) > 0:
		requests = append(requests, featureRequest{Weights, AnalysisPath("stepWeights"), blueGreen})
	case analysis.StepWeight > 0:
		requests = append(requests, featureRequest{Weights, AnalysisPath("stepWeight"), blueGreen})
	}
	if len(analysis.Match) > 0 {
		requests = append(requests, featureRequest{Matches, AnalysisPath("match"), "remove it"})
	}
	if analysis.Mirror {
		requests = append(requests, featureRequest{Mirroring, AnalysisPath("mirror"), "remove it"})
	}
	// Only weighted releases use cookies.
	if analysis.SessionAffinity != nil && analysis.Iterations <= 0 {
		requests = append(requests, featureRequest{SessionAffinity, AnalysisPath("sessionAffinity"), "remove it"})
	}
	return requests
}

// ReviewAudience checks that some request can meet both service.match and analysis.match.
func ReviewAudience(findings *flagger.Findings, spec *flagger.CanarySpec) {
	path := AnalysisPath("match")
	var unreachable []*field.Path
	for i := range spec.Analysis.Match {
		both, err := intersectMatches(spec.Service.Match, spec.Analysis.Match[i:i+1])
		if err != nil {
			findings.Refuse(path.Index(i), "clashes with service.match: %v; make one of the two exact, or test another name", err)
		} else if len(both) == 0 {
			unreachable = append(unreachable, path.Index(i))
		}
	}
	if len(unreachable) > 0 && len(unreachable) == len(spec.Analysis.Match) {
		findings.Refuse(path, "contradicts service.match, so no request would reach the canary; change one of the two")
		return
	}
	for _, entry := range unreachable {
		findings.Warn(entry, "contradicts service.match, so it selects no request")
	}
}
