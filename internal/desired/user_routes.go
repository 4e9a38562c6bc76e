package desired

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router/userroutes"
)

// UserRoutesObstacle says why the user's routes cannot carry the steps of a Canary, or is empty.
func UserRoutesObstacle(canary *flagger.Canary, stored []*unstructured.Unstructured) string {
	spec := &canary.Spec
	if spec.Analysis.SessionAffinity != nil {
		return "spec.analysis.sessionAffinity needs a route that Serin writes; remove it, or describe a route in spec.service"
	}
	if spec.SkipAnalysis {
		return ""
	}
	steps := matchesAndMirrors(spec)
	if len(steps) == 0 {
		return ""
	}
	routes := make([]*unstructured.Unstructured, len(stored))
	for i, route := range stored {
		routes[i] = WithoutEdits(route, canary.Name, spec)
	}
	for _, traffic := range steps {
		if why := userroutes.Obstacle(routes, userroutes.Split{Service: spec.ServiceName(), Canary: spec.CanaryServiceName(), Traffic: traffic}); why != "" {
			return why
		}
	}
	return ""
}

// matchesAndMirrors is the traffic of the steps that a route may be unable to carry. Any route can carry a weight.
func matchesAndMirrors(spec *flagger.CanarySpec) []flagger.Traffic {
	var steps []flagger.Traffic
	for _, step := range release.Compile(spec, release.Settings{}).Steps {
		if traffic := step.Traffic; len(traffic.Match) > 0 || traffic.Mirror > 0 {
			traffic.Weight = min(traffic.Weight, 1) // its size makes no difference to a match
			steps = append(steps, traffic)
		}
	}
	return slices.CompactFunc(steps, func(a, b flagger.Traffic) bool { return reflect.DeepEqual(a, b) })
}
