package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab/load"
)

const (
	inPlace = "{mode: InPlace}"
	// leftToTheApp takes the port and the route from the app's own objects.
	leftToTheApp = "{mode: InPlace, service: null}"
)

var webLabels = map[string]string{"app": "web"}

func TestAHelmChartIsReleasedInPlaceAndStaysAsHelmWroteIt(t *testing.T) {
	s := newTrafficScene(t)
	web := s.installChart()
	traffic, written, pods := web.startLoad(), web.specs(), s.podNames(chartLabels)
	expectAtRest := func(after, images string) {
		s.Helper()
		s.awaitRunning(chartLabels, images)
		s.await("the objects to be as Helm wrote them after "+after, func() bool { return web.specs() == written })
		s.expectNoLoss(after, traffic, "v3")
	}

	web.adopt(leftToTheApp, realChecks)
	expectAtRest("the adoption", "app:v1 app:v1")
	expect(s, "the pods", s.podNames(chartLabels), pods)
	expect(s, "a route of Serin's", s.field("HTTPRoute", "web", "spec"), "")
	expect(s, "the canary's ports", s.ports("web-canary"), s.ports("web"))
	expect(s, "the monitor selects the canary's Service", labels.SelectorFromSet(chartLabels).Matches(labels.Set(s.get("Service", "web-canary").GetLabels())), true)

	weights := s.watchWeights("HTTPRoute", "front")
	web.upgrade("v2", 0)
	web.awaitEnd(1, flagger.OutcomePromoted)
	expectAtRest("a good release", "app:v2 app:v2")
	expect(s, "the route's weights", weights(), "- 25 50 -")

	pods = s.podNames(chartLabels)
	web.upgrade("v3", 0.5)
	s.expectText("the verdict", web.awaitEnd(2, flagger.OutcomeRolledBack).Message, "request-success-rate")
	expectAtRest("a bad release", "app:v2 app:v2")
	web.upgrade("v3", 0.5)
	expect(s, "the rejected template is held", web.target().Spec.Paused, true)

	s.delete("Canary", "web")
	s.awaitGone("Canary", "web")
	s.awaitGone("Service", "web-canary")
	expectAtRest("the deletion", "app:v2 app:v2")
	expect(s, "the pods", s.podNames(chartLabels), pods)
	web.upgrade("v4", 0)
}

func TestInPlaceAFixSupersedesAReleaseThatHelmAppliesAgainAndAnUndoOutlastsHelm(t *testing.T) {
	s := newTrafficScene(t)
	web := s.installChart()
	judge, traffic, written := web.newJudge(), web.startLoad(), web.specs()
	for _, object := range [][2]string{{"Deployment", "web"}, {"Service", "web"}, {"Service", "internal"}, {"HTTPRoute", "front"}} {
		s.expectNeverSerins(object[0], object[1])
	}
	web.adopt(leftToTheApp, judge.spec(), "{analysis: {maxWeight: 20}}")

	judge.holdAt(20)
	s.controller.Kill()
	web.upgrade("v2", 0)
	s.stays("a push waits for the controller", 2*time.Second, func() bool { return s.running(chartLabels) == "app:v1 app:v1" })
	s.must(s.controller.Start())
	web.awaitWeight(20)
	expect(s, "behind the second Service", s.behind("internal"), "web")
	expect(s, "under the budget", s.selected(chartLabels), "web web-canary")
	static, err := load.Target{Address: s.gateway.Address, Host: web.host(), Path: "/static"}.Get(t.Context())
	s.must(err)
	s.expectText("the pod that serves /static", static.Pod, "files-")

	s.controller.Kill()
	web.upgrade("v2", 0)
	expect(s, "behind the Service that Helm has applied again", s.behind("web"), "web")
	s.must(s.controller.Start())
	s.await("the weight to return", func() bool { return weightIn(s.get("HTTPRoute", "front")) == "20" })
	web.upgrade("v3", 0)
	web.awaitEnd(1, flagger.OutcomeSuperseded)
	judge.passAll()
	web.awaitEnd(2, flagger.OutcomePromoted)
	s.awaitRunning(chartLabels, "app:v3 app:v3")

	s.terminal().run("undo web").exits(0)
	web.awaitEnd(3, flagger.OutcomeRestored)
	s.awaitRunning(chartLabels, "app:v1 app:v1")
	web.upgrade("v3", 0)
	s.stays("the undone revision stays out", 2*time.Second, func() bool { return s.running(chartLabels) == "app:v1 app:v1" })
	s.expectNoLoss("a fix and an undo", traffic, "")
	status := web.status()
	expect(s, "Helm is called a rival", status.Condition(flagger.ConditionContested) != nil, false)
	expect(s, "the chart's objects", web.specs(), written)
}

func TestHelmInALoopNeverFailsAndIsNamedAsWhatKeepsTheRouteFromTakingEffect(t *testing.T) {
	s := newTrafficScene(t)
	web := s.installChart()
	judge := web.newJudge()
	web.adopt(leftToTheApp, judge.spec())
	written := s.field("HTTPRoute", "front", "spec")
	judge.holdAt(20)
	web.upgrade("v2", 0)
	web.awaitWeight(20)

	// The program itself would be too slow to outrun the repairs on a busy machine.
	route := fmt.Sprintf(`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: front}, spec: %s}`, written)
	s.await("Helm to be named", func() bool {
		s.must(admin.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(s.parse(route)), client.FieldOwner("helm")))
		status := web.status()
		return status.Condition(flagger.ConditionContested) != nil
	})
	web.awaitCondition(flagger.ConditionContested, "True", "helm changed spec of HTTPRoute front")
}

func TestACopyOfTheChartIsRefusedUntilItsModeIsInPlace(t *testing.T) {
	s := newTrafficScene(t)
	web := s.installChart()
	web.addCanary("{service: null}")
	for _, object := range []string{"Service internal", "PodDisruptionBudget web", "NetworkPolicy web", "spec.mode: InPlace"} {
		web.awaitCondition(flagger.ConditionResolvedRefs, "False", object)
	}
	expect(s, "the primary", runs(web.primary()), "nothing")

	s.patch("Canary", "web", "{spec: {mode: InPlace}}")
	web.awaitPhase(flagger.PhaseInitialized)
}

func TestACanaryAtRestChangesItsModeBothWaysAndLosesNoRequest(t *testing.T) {
	s := newTrafficScene(t).needsHold()
	web := s.app("web")
	web.container = graceful
	traffic := web.deploy(1).expose().startLoad()
	s.applyAs("kubectl", autoscaler("web", "web", 1, 3))
	web.adopt("{service: null, analysis: {maxWeight: 20}}")
	s.await("the unnamed autoscaler to be carried over", func() bool { return s.bounds("web-primary") == "1-3" })
	web.push("v2")
	web.awaitEnd(1, flagger.OutcomePromoted)

	s.patch("Canary", "web", "{spec: {mode: InPlace}}")
	s.awaitGone("Deployment", "web-primary")
	web.awaitPhase(flagger.PhaseInitialized)
	expect(s, "the target", runs(web.target()), "app:v2 x1")
	expect(s, "the primary's autoscaler", s.bounds("web-primary"), "-")
	s.expectNoLoss("the change to InPlace", traffic, "")

	s.patch("Canary", "web", "{spec: {mode: Copy}}")
	s.await("the target to be parked", func() bool { return runs(web.target()) == "app:v2 x0" })
	expect(s, "the primary", runs(web.primary()), "app:v2 x1")
	s.expectNoLoss("the change to Copy", traffic, "")
}

func TestARouteThatSerinWritesForAnAppInPlaceIsHandedBackInMidRelease(t *testing.T) {
	s := newTrafficScene(t).needsHold()
	web := s.app("web")
	web.container = graceful
	traffic, judge := web.deploy(2).expose().startLoad(), web.newJudge()
	route := s.field("HTTPRoute", "web", "spec")
	web.adopt(inPlace, web.onGateway(), judge.spec())

	judge.holdAt(40)
	web.push("v2")
	web.awaitWeight(40)
	s.await("v2 to answer", func() bool { return traffic.Tally().OK["v2"] > 0 })
	s.delete("Canary", "web")
	s.awaitGone("Service", "web-primary")
	s.expectNoLoss("a deletion in mid-release", traffic, "")
	expect(s, "the pods", s.running(webLabels), "app:v1 app:v1")
	expect(s, "the route", s.field("HTTPRoute", "web", "spec"), route)
	web.awaitEvent("web stays paused")
}

func TestAServiceThatSerinMadeInPlaceLosesWhatIsRemovedFromTheCanary(t *testing.T) {
	s := newScene(t).needsHold()
	s.app("web").deploy(1).adopt(inPlace, "{service: {appProtocol: kubernetes.io/h2c}}")
	s.expectText("the ports", s.field("Service", "web", "spec", "ports"), "h2c")

	s.patch("Canary", "web", "{spec: {service: {appProtocol: null}}}")

	s.await("the protocol to go", func() bool { return !strings.Contains(s.field("Service", "web", "spec", "ports"), "h2c") })
}

func TestAWorkerIsReleasedByItsShareOfThePods(t *testing.T) {
	s := newScene(t).needsHold()
	web := s.app("web")
	push := func(tag string) {
		s.applyAs("kubectl", strings.Replace(web.manifest(tag, "replicas: 4"), "ports: [{name: http, containerPort: 9898}]", "", 1))
	}
	push("v1")
	judge := web.newJudge()
	web.adopt(leftToTheApp, judge.spec(), "{analysis: {maxWeight: 20}}")

	judge.holdAt(20)
	push("v2")
	web.awaitWeight(20)
	s.await("status to speak of work", func() bool { return strings.Contains(web.events(), "the work that 1 in 5 pods take") })
	judge.failAt(20)
	web.awaitEnd(1, flagger.OutcomeRolledBack)
	s.awaitRunning(webLabels, "app:v1 app:v1 app:v1 app:v1")
	expect(s, "a Service", s.field("Service", "web-canary", "spec")+s.field("Service", "web", "spec"), "")

	judge.passAll()
	push("v3")
	web.awaitEnd(2, flagger.OutcomePromoted)
	s.awaitRunning(webLabels, "app:v3 app:v3 app:v3 app:v3")
}

func TestNeitherAReplaceNorAResumeGetsARevisionPastTheHold(t *testing.T) {
	s := newScene(t).needsHold()
	web, judge := s.judgedApp(1, inPlace)
	judge.holdAt(20)
	for _, tag := range []string{"v2", "v3"} {
		s.must(admin.Update(t.Context(), s.parse(web.manifest(tag, ""))))
	}
	resume := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"paused": null}}`))
	refusal := admin.Patch(t.Context(), s.reference("Deployment", "web"), resume, client.FieldOwner("kubectl-rollout"))
	if refusal == nil || !strings.Contains(refusal.Error(), "serin promote --full") {
		t.Errorf("kubectl rollout resume was answered with %v", refusal)
	}
	s.awaitRunning(webLabels, "app:v1 app:v3")
	web.awaitWeight(20)
	expect(s, "behind the Service", s.behind("web"), "web")
}

func TestAServiceThatIsPointedAtOtherPodsInMidReleaseLosesItsPin(t *testing.T) {
	s := newScene(t).needsHold()
	s.apply(`{apiVersion: v1, kind: Service, metadata: {name: live}, spec: {selector: {app: web}, ports: [{port: 9898}]}}`)
	web, judge := s.judgedApp(1, inPlace)
	judge.holdAt(20)
	web.push("v2")
	web.awaitWeight(20)
	expect(s, "behind the Service", s.behind("live"), "web")

	s.patch("Service", "live", "{spec: {selector: {app: successor}}}")
	s.await("the pin to go", func() bool { return selectorOf(s.get("Service", "live")) == "map[app:successor]" })
}

func TestACanaryOfAnotherRevisionIsNeverJudgedInTheCandidatesPlace(t *testing.T) {
	s := newScene(t).needsHold()
	web, judge := s.judgedApp(1, inPlace)
	judge.holdAt(40)
	web.push("v2")
	web.awaitWeight(40)
	weights := s.watchWeights("VirtualService", "web")

	s.patch("Deployment", "web-canary", `{metadata: {annotations: {serin.dev/revision: earlier}}, spec: {template: {spec: {containers: [{name: app, image: "app:earlier"}]}}}}`)
	s.await("the release to start over", func() bool { return strings.HasSuffix(weights(), "0 20 40") })
	s.awaitRunning(webLabels, "app:v1 app:v2")
}

func TestAnUninstallInMidReleaseLeavesTheAppAsItWasAndAbleToRoll(t *testing.T) {
	s := newTrafficScene(t)
	web := s.installChart()
	judge, traffic, written := web.newJudge(), web.startLoad(), web.specs()
	web.adopt(leftToTheApp, judge.spec())
	judge.holdAt(20)
	web.upgrade("v2", 0)
	web.awaitWeight(20)

	s.must(s.controller.Terminate())
	s.terminal().run("remove-finalizers").exits(0, "/web.", "/web stays paused")
	s.expectNoLoss("an uninstall", traffic, "")
	expect(s, "the pods", s.running(chartLabels), "app:v1 app:v1")
	expect(s, "the chart's objects", web.specs(), written)

	web.upgrade("v3", 0)
	s.patch("Deployment", "web", "{spec: {paused: null}}")
	s.awaitRunning(chartLabels, "app:v3 app:v3")
	s.expectNoLoss("a rollout without Serin", traffic, "")
}

func TestAnAppInPlaceIsReleasedAndUndoneAtZeroPodsAndWakesAsTheStableRevision(t *testing.T) {
	s := newScene(t).needsHold()
	web := s.app("web").deploy(1).adopt(inPlace, "{analysis: {maxWeight: 20}}")
	s.patch("Deployment", "web", "{spec: {replicas: 0}}")
	s.awaitRunning(webLabels, "")
	web.push("v2")
	s.terminal().run(waitForWeb).exits(0)
	web.awaitEnd(1, flagger.OutcomePromoted)
	s.terminal().run("undo web").exits(0)
	web.awaitEnd(2, flagger.OutcomeRestored)
	s.await("v2's ReplicaSet to go", func() bool {
		var sets appsv1.ReplicaSetList
		s.must(admin.List(t.Context(), &sets, client.InNamespace(s.namespace)))
		return len(sets.Items) == 1
	})

	s.controller.Kill()
	s.patch("Deployment", "web", "{spec: {replicas: 1}}")
	s.awaitRunning(webLabels, "app:v1")
}

func TestInPlaceAPromotionWhosePodsNeverStartIsTakenBackAndTheFixGetsThrough(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"RollingUpdate", "Recreate"} {
		t.Run(strategy, func(t *testing.T) {
			s := newScene(t).needsHold()
			web := s.app("web").deploy(2)
			s.patch("Deployment", "web", "{spec: {strategy: {type: %s, rollingUpdate: null}}}", strategy)
			web.adopt(inPlace, "{analysis: {maxWeight: 20}}")
			t.Cleanup(cluster.Kubelet.PreventStart(func(pod *corev1.Pod) bool {
				return pod.Namespace == s.namespace && pod.Spec.Containers[0].Image == "app:v2" && !strings.HasPrefix(pod.Name, "web-canary-")
			}))

			web.push("v2")
			s.await("the promotion", func() bool { return !web.target().Spec.Paused })
			s.patch("Canary", "web", "{spec: {progressDeadlineSeconds: 5}}")
			web.awaitPhase(flagger.PhaseFailed)
			s.patch("Canary", "web", "{spec: {progressDeadlineSeconds: 600}}")
			expect(s, "the reason", web.awaitEnd(1, flagger.OutcomeRolledBack).Reason, "PromotionFailed")
			s.awaitRunning(webLabels, "app:v1 app:v1")

			web.push("v3")
			web.awaitEnd(2, flagger.OutcomePromoted)
			s.awaitRunning(webLabels, "app:v3 app:v3")
		})
	}
}
