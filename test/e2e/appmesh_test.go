package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab"
	"serin.dev/serin/lab/load"
	"serin.dev/serin/lab/vendorcrds"
)

const (
	virtualNode   = "appmesh.k8s.aws/v1beta2 VirtualNode"
	virtualRouter = "appmesh.k8s.aws/v1beta2 VirtualRouter"
)

var appMesh sync.Once

func (s *scene) installAppMesh() {
	s.Helper()
	appMesh.Do(func() { s.must(cluster.InstallCRDs(s.Context(), vendorcrds.AppMesh(s.T, "v1beta2"))) })
}

func newAppMeshScene(t *testing.T) *scene {
	t.Helper()
	s := newScene(t, "-mesh-provider=appmesh")
	s.installAppMesh()
	return s
}

// callCanary stands in for the mesh's data plane, which does not run here: it sends requests
// straight to the pod of a version, from when it has a share of traffic.
func (a *app) callCanary(tag string) {
	a.Helper()
	a.await("traffic for "+tag, func() bool {
		s := a.status()
		return s.CanaryWeight > 0 && s.Release != nil && s.Release.Candidate.Images[0] == "app:"+tag
	})
	pod := a.pods(a.target().Spec.Selector.MatchLabels)[0]
	run, err := load.Start(a.Context(), load.Options{Target: load.Target{Address: pod.Status.PodIP + ":9898"}, Rate: 10})
	a.must(err)
	a.Cleanup(func() { run.Stop() })
}

func TestVirtualNodesSelectPodsByLabelAndComeBeforeThePrimary(t *testing.T) {
	s := newAppMeshScene(t)
	api := s.app("web-api")
	api.labels = "app: web"
	judge := api.deploy(1).newJudge()
	api.adopt(judge.spec())

	var created []string
	for _, e := range s.requests() {
		if e.Code == 201 && (e.Resource == "virtualnodes" || e.Resource == "deployments" || e.Resource == "virtualrouters") {
			created = append(created, e.Resource)
		}
	}
	expect(s, "the order of creation", fmt.Sprint(slices.Compact(created)), "[virtualnodes deployments virtualrouters]")

	// The App Mesh controller fills in its fields.
	s.patch(virtualRouter, "web-api", "{spec: {awsName: web-api_shop}}")
	judge.holdAt(20)
	api.push("v2")
	api.awaitWeight(20)
	for node, deployment := range map[string]string{"web-api-primary": "web-api-primary", "web-api-canary": "web-api"} {
		selector, _, _ := unstructured.NestedStringMap(s.get(virtualNode, node).Object, "spec", "podSelector", "matchLabels")
		expect(s, "the pods of node "+node, s.selected(selector), deployment)
	}
	judge.passAll()
	api.awaitEnd(1, flagger.OutcomePromoted)
	expect(s, "the App Mesh controller's field", s.field(virtualRouter, "web-api", "spec", "awsName"), `"web-api_shop"`)

	// The way out: another provider, on the live Canary.
	moved := time.Now()
	s.patch("Canary", "web-api", "{spec: {provider: istio}}")
	s.awaitGone(virtualRouter, "web-api")
	s.awaitGone(virtualNode, "web-api-primary")
	first := s.requestsSince(moved, func(e lab.AuditEntry) bool {
		return e.Verb == "delete" || e.Code == 201 && e.Resource == "virtualservices" && !strings.Contains(e.URI, "dryRun")
	})[0]
	s.expectText("the first of the creations and deletions", first, "networking.istio.io")
}
