package desired

import (
	"reflect"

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
	var last flagger.Traffic
	for _, step := range release.Compile(spec, release.Settings{}).Steps {
		// Any route can carry a weight, and its size makes no difference to a match.
		traffic := step.Traffic
		traffic.Weight = min(traffic.Weight, 1)
		if spec.SkipAnalysis || len(traffic.Match) == 0 && traffic.Mirror == 0 || reflect.DeepEqual(traffic, last) {
			continue
		}
		routes := make([]*unstructured.Unstructured, len(stored))
		for i, route := range stored {
			routes[i] = WithoutEdits(route, canary.Name, spec)
		}
		if why := userroutes.Obstacle(routes, userroutes.Split{Service: spec.ServiceName(), Canary: spec.CanaryServiceName(), Traffic: traffic}); why != "" {
			return why
		}
		last = traffic
	}
	return ""
}
