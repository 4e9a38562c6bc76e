// Package contour routes with one HTTPProxy, which the user's root proxy includes.
package contour

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/router"
)

var kind = schema.GroupVersionKind{Group: "projectcontour.io", Version: "v1", Kind: "HTTPProxy"}

// Router is the provider contour.
type Router struct{}

// Describe implements router.Router.
func (Router) Describe() router.Description {
	return router.Description{
		Name:     "contour",
		Kinds:    []schema.GroupVersionKind{kind},
		Features: []router.Feature{router.Weights, router.Matches, router.Mirroring},
		Settings: []router.Setting{router.Timeout, router.Retries},
		InPart:   []router.Setting{router.Match},
		Verified: router.ByTraffic,

		NamesBeforeMoving: true,
	}
}

// Review implements router.Router.
func (Router) Review(spec *flagger.CanarySpec) flagger.Findings {
	var findings flagger.Findings
	service := &spec.Service
	router.ReviewPathPrefix(&findings, service)
	router.WarnOfUnusedMatch(&findings, service, "Contour")
	router.ReviewEdgeMatches(&findings, spec.Analysis.Match)
	router.ReviewDuration(&findings, router.Timeout.Path(), service.Timeout, 0, time.Nanosecond)
	if retries, path := service.Retries, router.Retries.Path(); retries != nil {
		router.ReviewDuration(&findings, path.Child("perTryTimeout"), retries.PerTryTimeout, 0, time.Nanosecond)
		if slices.ContainsFunc(router.RetryConditions(retries.RetryOn), func(event string) bool { return !slices.Contains(router.EnvoyRetryConditions, event) }) {
			findings.Refuse(path.Child("retryOn"), "has an event that Contour lacks; use %s", strings.Join(router.EnvoyRetryConditions, ", "))
		}
	}
	return findings
}
