package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/lab"
)

func TestACanaryMovesBetweenShardsInMidReleaseAndOutlivesTheOneThatItLeft(t *testing.T) {
	t.Parallel()
	s := newNamespace(t)
	rest, east := s.startShard("!shard"), s.startShard("shard=east")
	stays := s.app("stays")
	stays.push("v1")
	stays.addCanary()
	web, judge := s.judgedApp(1, inPlace)
	stays.awaitPhase(flagger.PhaseInitialized)
	stays.awaitKept()
	var leases coordinationv1.LeaseList
	s.must(admin.List(t.Context(), &leases, client.InNamespace(s.namespace)))
	expect(s, "the Leases", len(leases.Items), 2)

	weights := s.watchWeights("VirtualService", "web")
	judge.holdAt(20)
	web.push("v2")
	web.awaitWeight(20)
	expect(s, "east's writes so far", fmt.Sprint(east.requestsSince(time.Time{}, writesButEvents)), "[]")

	s.patch("Canary", "web", "{metadata: {labels: {shard: east}}}")
	s.await("the series to move", func() bool { return !rest.exports(`name="web"`) && east.exports(`name="web"`) })
	moved := time.Now()
	judge.holdAt(40)
	web.awaitWeight(40)
	expect(s, "the answer to a command", web.command("pause", web.status().Release.Candidate.ID).Phase, serin.CommandObeyed)
	expect(s, "writes by the shard that it left", fmt.Sprint(rest.requestsSince(moved, writesButEvents)), "[]")

	s.must(rest.controller.Terminate())
	s.terminal().run("remove-finalizers").exits(1, "--selector")
	expect(s, "the finalizers after a refusal", s.field("Canary", "stays", "metadata", "finalizers"), `["finalizer.flagger.app"]`)
	s.terminal().run("remove-finalizers --selector !shard").exits(0, "/stays.")
	expect(s, "the route's weights", weights(), "0 20 40")

	web.command("resume", web.status().Release.Candidate.ID)
	judge.passAll()
	web.awaitEnd(1, flagger.OutcomePromoted)
	expect(s, "the route's weights", weights(), "0 20 40 60 0")
}

// An event tells of each election, and others may be sent a moment late.
func writesButEvents(e lab.AuditEntry) bool { return writes(e) && e.Resource != "events" }

// shard is one of a namespace's controllers, with a name of its own in the audit log.
type shard struct {
	*scene
	metrics string
}

func (s *scene) startShard(selector string) shard {
	s.Helper()
	listen, err := cluster.FreeAddress()
	s.must(err)
	own := &scene{T: s.T, namespace: s.namespace, user: fmt.Sprint(s.user, "-", listen.Port())}
	own.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: leases},
	  rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, update]}]}`)
	for _, granted := range []string{"kind: ClusterRole, name: " + role, "kind: Role, name: leases"} {
		s.must(admin.Create(s.Context(), s.parse(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {generateName: shard-},
		  roleRef: {apiGroup: rbac.authorization.k8s.io, %s}, subjects: [{kind: User, name: %s}]}`, granted, own.user))))
	}
	kubeconfig, err := cluster.UserKubeconfig(own.user)
	s.must(err)
	own.startController(kubeconfig, "-canary-selector="+selector, "-enable-leader-election", "-bind-address="+listen.Addr().String(), fmt.Sprint("-port=", listen.Port()))
	return shard{own, "http://" + listen.String() + "/metrics"}
}

func (s shard) exports(text string) bool {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, s.metrics, nil)
	s.must(err)
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	s.must(err)
	return strings.Contains(string(page), text)
}
