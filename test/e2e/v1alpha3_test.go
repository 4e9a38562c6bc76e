package e2e_test

import (
	"os"
	"testing"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// releaseByV1alpha3 pushes a revision under Flagger's first App Mesh manifest, whose ten steps, or ten failed checks, take 100 s.
func releaseByV1alpha3(t *testing.T, env string) (frontend *app, weights func() string) {
	s := newAppMeshScene(t)
	manifest, err := os.ReadFile("testdata/v1alpha3.yaml")
	s.must(err)
	frontend = s.app("frontend").deploy(1)
	s.applyAs("kubectl", string(manifest))
	spec := s.field("Canary", "frontend", "spec")

	frontend.awaitPhase(flagger.PhaseInitialized)
	weights = s.watchWeights(virtualRouter, "frontend")

	frontend.container = env
	frontend.push("v2")
	frontend.callCanary("v2")
	time.Sleep(80 * time.Second)
	expect(s, "the stored spec", s.field("Canary", "frontend", "spec"), spec)
	return frontend, weights
}

func TestTheFirstAppMeshManifestRunsUnchangedToPromotion(t *testing.T) {
	frontend, weights := releaseByV1alpha3(t, "")
	frontend.awaitEnd(1, flagger.OutcomePromoted)
	expect(frontend.scene, "the weights", weights(), "0 5 10 15 20 25 30 35 40 45 50 0")
}

func TestTheFirstAppMeshManifestRunsUnchangedToRollback(t *testing.T) {
	frontend, weights := releaseByV1alpha3(t, `env: [{name: ERROR_RATE, value: "1"}]`)
	frontend.expectText("the verdict", frontend.awaitEnd(1, flagger.OutcomeRolledBack).Message, "envoy_cluster_upstream_rq is 0%")
	expect(frontend.scene, "the weights", weights(), "0 5 0")
}
