package dashboard_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"serin.dev/serin/internal/cli"
)

func TestAFrozenGroupIsExemptedAndThenSteeredAsOne(t *testing.T) {
	s := newScene(t)
	s.apply(fmt.Sprintf(`{apiVersion: serin.dev/v1alpha1, kind: CanaryPolicy, metadata: {name: %[1]s}, spec: {
		namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
		defaults: {analysis: {interval: 1s, steps: [{weight: 15, approval: true}, {weight: 45, approval: true}]}},
		freezes: [{start: "2020-01-01T00:00:00Z", end: "2099-06-15T12:00:00Z", reason: winter sale}]}}
---
{apiVersion: serin.dev/v1alpha1, kind: CanaryGroup, metadata: {name: store}, spec: {gatherFor: 1h, members: [{name: back}, {name: front}]}}`, s.namespace))
	members := []app{{name: "back", tag: "1.0", errorRate: "0", pool: "1", password: "p", analysis: "{}"}}
	members = append(members, members[0])
	members[1].name = "front"
	s.deploy(members[0])
	page := s.deployAndOpen(members[1])
	for _, member := range members {
		s.awaitStatus(member, "adopted", adopted)
		member.tag = "2.0"
		s.deploy(member)
	}
	page.sees(".hold", "Frozen", "winter sale", "It ends on", "2099")
	page.sees("nav .releasing", "Frozen")
	page.sees("#steps", "15%", "45%")
	page.sees("#policies", s.namespace, "analysis.steps")

	for _, member := range members {
		status := s.awaitStatus(member, "held", held)
		s.apply(fmt.Sprintf(`{apiVersion: serin.dev/v1alpha1, kind: CanaryOverride, metadata: {name: %[1]s},
			spec: {canary: %[1]s, revision: %q, by: ann, reason: prices are wrong}}`, member.name, status.Pending.ID))
	}
	page.sees("#history", "Policies overridden", "by ann", "prices are wrong")

	page.click("#group")
	page.sees("#sentence", "Needs a person: back, front.")
	page.seesOnly("#members .current b", "15% | 15%")
	page.order("promote")
	page.seesOnly("#members .current b", "45% | 45%")
	page.order("abort")
	page.sees("#sentence", "Rolled back: back, front.")
	page.sees("nav .groups", "store", "Rolled back")
	page.click("#members [data-key=front] a")
	page.sees("#failure", "release 1", "step 2 of 2, with 45% of traffic")
}

func TestGroupsAreKnownFromTheirMembersWhereTheyCannotBeRead(t *testing.T) {
	s := newScene(t)
	const member = `group: {name: store, revision: bbb, joinedAt: "2026-01-01T00:00:00.000000Z"}`
	s.stage("back", releasing(member))
	s.stage("front", releasing(member+`, hold: {reason: WaitingForGroup, message: "it waits for back of CanaryGroup store to pass step 2"}`))
	s.stage("other", resting)

	withoutRight := []string{"--kubeconfig", s.onlooker()}
	withoutCRD := []string{"--server", s.clusterWithoutGroups()}
	for _, flags := range [][]string{withoutRight, withoutCRD} {
		address, _ := s.serve(append(flags, "-n", s.namespace)...)
		page := s.open(address)
		page.click(".groups .row")
		page.seesOnly("#members h2", "back | front")
		page.sees("#members [data-key=front]", "It waits for back")
		page.sees(".title", "The CanaryGroup itself cannot be read", "Abort")
		page.seesOnly("#link", "Live")
	}
}

// onlooker returns the kubeconfig of a user who may list and watch this namespace's Canaries, and nothing else.
func (s *scene) onlooker() string {
	s.Helper()
	name := fmt.Sprint("onlooker-", time.Now().UnixNano())
	s.grant("look", "User", name, "{apiGroups: [flagger.app], resources: [canaries], verbs: [list, watch]}")
	kubeconfig, err := cluster.UserKubeconfig(name)
	s.must(err)
	s.await("the role to hold", func() (string, bool) {
		return "", cli.Main(s.Context(), []string{"serin", "list", "-n", s.namespace, "--kubeconfig", kubeconfig}, io.Discard, io.Discard) == 0
	})
	return kubeconfig
}

// clusterWithoutGroups returns the address of the lab's API server as it would answer without that CRD.
// The CRD itself has to stay, for the stories that run beside this one.
func (s *scene) clusterWithoutGroups() string {
	s.Helper()
	apiServer, err := url.Parse(cluster.Config.Host)
	s.must(err)
	proxy := httputil.NewSingleHostReverseProxy(apiServer)
	proxy.Transport, err = rest.TransportFor(cluster.Config)
	s.must(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/canarygroups") {
			http.NotFound(w, r)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	s.Cleanup(server.Close)
	return server.URL
}
