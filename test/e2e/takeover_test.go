package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

// leftByFlagger is a namespace as Flagger 1.44 left it in some phase, with no controller yet.
// Its check holds a release where it is, until the judge is told otherwise.
func leftByFlagger(t *testing.T, phase string) (*app, *judge) {
	t.Helper()
	t.Parallel()
	s := newNamespace(t)
	web := s.app("web")
	text, err := os.ReadFile("testdata/flagger/" + phase + ".yaml")
	s.must(err)

	var canary *unstructured.Unstructured
	var status any
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		object := s.parse(document)
		if owners := object.GetOwnerReferences(); len(owners) > 0 {
			object = s.parse(strings.ReplaceAll(document, string(owners[0].UID), string(canary.GetUID())))
		}
		if object.GetKind() == "Canary" {
			canary, status = object, object.Object["status"]
		}
		s.must(admin.Create(s.Context(), object))
	}
	s.await("both sides' pods", func() bool {
		target := web.target()
		return web.primary().Status.AvailableReplicas == 2 && target.Status.ObservedGeneration > 0 && target.Status.AvailableReplicas == *target.Spec.Replicas
	})
	canary.Object["status"] = status
	s.must(unstructured.SetNestedField(canary.Object, time.Now().UTC().Format(time.RFC3339), "status", "lastTransitionTime"))
	s.must(admin.Status().Update(s.Context(), canary))

	judge := web.newJudge()
	judge.holdAt(0)
	s.template("probe", judge.url, "health", "")
	s.patch("Canary", "web", "{spec: {analysis: {interval: 1s, metrics: [{name: probe, templateRef: {name: probe}, thresholdRange: {min: 99}, onNoData: hold}]}}}")
	return web, judge
}

// takeOver starts Serin, and checks that it leaves the primary's pods alone.
func (a *app) takeOver() {
	a.Helper()
	pods, template := a.primaryPods(), a.field("Deployment", "web-primary", "spec", "template")
	a.startController(a.kubeconfig())
	a.await("Serin to take the route over", func() bool { s := a.status(); return s.Route != nil && s.Route.Since != nil })
	a.await("Serin to take the primary over", func() bool { return a.primary().Annotations["serin.dev/revision"] != "" })
	expect(a.scene, "the primary's template", a.field("Deployment", "web-primary", "spec", "template"), template)
	expect(a.scene, "the primary's pods", a.primaryPods(), pods)
}

// pushLater pushes in a later second than Flagger's last look.
func (a *app) pushLater(tag string) {
	a.Helper()
	time.Sleep(1100 * time.Millisecond)
	a.setImage(tag)
}

func (a *app) setImage(tag string) {
	a.Helper()
	target := a.target()
	target.Spec.Template.Spec.Containers[0].Image, target.ResourceVersion = "app:"+tag, ""
	a.must(admin.Update(a.Context(), target))
	a.await("the ReplicaSet", func() bool { now := a.target(); return now.Status.ObservedGeneration == now.Generation })
}

// forecast is what `serin takeover --dry-run` prints, and whether it succeeds.
func (a *app) forecast() (string, bool) {
	a.Helper()
	binary, err := cluster.Build(a.Context(), "./cmd/serin")
	a.must(err)
	before := a.field("Canary", "web", "metadata", "resourceVersion") + a.field("Deployment", "web-primary", "metadata", "annotations")
	output, err := exec.CommandContext(a.Context(), binary, "takeover", "--dry-run", "--kubeconfig", cluster.Kubeconfig, "-n", a.namespace).CombinedOutput()
	expect(a.scene, "what a dry run leaves", a.field("Canary", "web", "metadata", "resourceVersion")+a.field("Deployment", "web-primary", "metadata", "annotations"), before)
	a.Logf("serin takeover --dry-run:\n%s", output)
	return string(output), err == nil
}

func TestACanaryThatFlaggerLeftAtRestStaysAtRestAndThenReleases(t *testing.T) {
	t.Parallel()
	for file, phase := range map[string]flagger.Phase{"initialized": flagger.PhaseInitialized, "succeeded": flagger.PhaseSucceeded} {
		t.Run(file, func(t *testing.T) {
			web, judge := leftByFlagger(t, file)
			s, fingerprint := web.scene, web.status().LastAppliedSpec
			s.apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: quorum}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}`)
			web.takeOver()
			web.awaitCondition(flagger.ConditionAdoptionWarning, "True", "PodDisruptionBudget quorum")
			s.stays("no release starts", 2*time.Second, func() bool { return web.status().Phase == phase })
			expect(s, "the fingerprint, which the way back needs", web.status().LastAppliedSpec, fingerprint)
			s.expectText("the checksums, of which a Secret's is salted", fmt.Sprint(web.status().TrackedConfigs), "map[configmap/settings:f234cb93c08ad64e secret/greeting:s-")
			for _, object := range []string{"Deployment web-primary", "Service web", "Service web-canary", "VirtualService web", "DestinationRule web-primary", "HorizontalPodAutoscaler web-primary"} {
				kind, name, _ := strings.Cut(object, " ")
				expect(s, "Flagger still manages "+object, strings.Contains(s.field(kind, name, "metadata", "managedFields"), `"manager":"flagger"`), false)
			}

			judge.passAll()
			s.patch("ConfigMap", "settings", "{data: {color: green}}")
			web.awaitEnd(1, flagger.OutcomePromoted)
			expect(s, "the primary's colour", s.field("ConfigMap", web.primary().Spec.Template.Spec.Volumes[0].ConfigMap.Name, "data", "color"), `"green"`)
			s.await("the apex to lead to the new pods", func() bool { return s.behind("web") == "web-primary" })
		})
	}
}

func TestFlaggersReleaseGoesOnAtItsWeight(t *testing.T) {
	web, judge := leftByFlagger(t, "progressing")
	s := web.scene
	told, fine := web.forecast()
	s.expectText("the forecast", told, "web: Progressing -> Progressing at 40%", "create   ControllerRevision web-", "VirtualService web")
	expect(s, "the forecast is of no problem and no new pods", fine && !strings.Contains(told, "spec.template"), true)

	weights, pods := s.watchWeights("VirtualService", "web"), s.pods(map[string]string{"app": "web"})
	web.takeOver()
	expect(s, "the step", web.status().Release.Step, 2)
	expect(s, "the canary's first pod", s.pods(map[string]string{"app": "web"})[0].Name, pods[0].Name)

	judge.passAll()
	web.awaitEnd(1, flagger.OutcomePromoted)
	expect(s, "the route's weights", weights(), "40 60 0")
	expect(s, "the primary", runs(web.primary()), "app:v2 x2")
}

func TestAPushDuringTheSwitchIsJudgedFromTheFirstStep(t *testing.T) {
	web, judge := leftByFlagger(t, "progressing")
	weights := web.watchWeights("VirtualService", "web")
	web.pushLater("v3")
	web.takeOver()
	judge.passAll()

	web.awaitEnd(1, flagger.OutcomeSuperseded)
	web.awaitEnd(2, flagger.OutcomePromoted)
	expect(web.scene, "the route's weights", weights(), "40 0 20 40 60 0")
}

func TestACanaryTakenOverWhileSuspendedStillKnowsItsStableRevisionAfterAPush(t *testing.T) {
	web, judge := leftByFlagger(t, "succeeded")
	s, stable := web.scene, runs(web.primary())
	// Restarted by hand, the primary no longer adds up to the revision that it was copied from.
	s.patch("Deployment", "web-primary", `{spec: {template: {metadata: {annotations: {example.com/restarted: "today"}}}}}`)
	s.patch("Canary", "web", "{spec: {suspend: true}}")
	s.startController(s.kubeconfig())
	s.await("Serin to take the status over", func() bool { return web.status().Stable != nil })

	web.pushLater("v3")
	s.patch("Canary", "web", "{spec: {suspend: false}}")
	web.awaitWeight(20)
	s.delete("Deployment", "web-primary")
	s.await("the primary to be restored", func() bool { return s.get("Deployment", "web-primary") != nil })
	expect(s, "the primary", runs(web.primary()), stable)

	judge.passAll()
	web.awaitEnd(1, flagger.OutcomePromoted)
}

func TestWhatFlaggerFailedIsNeitherRetriedNorHandedBack(t *testing.T) {
	web, _ := leftByFlagger(t, "failed")
	s := web.scene
	web.takeOver()
	s.stays("it stays failed", 2*time.Second, func() bool { return web.status().Phase == flagger.PhaseFailed && runs(web.target()) == "app:v2 x0" })
	expect(s, "the primary", runs(web.primary()), "app:v1 x2")

	s.delete("Canary", "web")
	s.awaitGone("Canary", "web")
	expect(s, "the target", runs(web.target()), "app:v1 x2")
}

func TestACanaryDeletedDuringTheSwitchIsStillHandedBack(t *testing.T) {
	web, _ := leftByFlagger(t, "failed")
	web.delete("Canary", "web")
	web.startController(web.kubeconfig())
	web.awaitGone("Canary", "web")
	expect(web.scene, "the target", runs(web.target()), "app:v1 x2")
	expect(web.scene, "the apex's selector", web.field("Service", "web", "spec", "selector"), `{"app":"web"}`)
}

func TestARevisionThatFlaggerMayHaveFailedWaitsForAPerson(t *testing.T) {
	web, judge := leftByFlagger(t, "failed")
	s := web.scene
	// Its ReplicaSet is old, and has returned to use at a time that nobody recorded.
	web.pushLater("v3")
	web.setImage("v2")
	told, fine := web.forecast()
	s.expectText("the forecast", told, "Failed -> Waiting", "held until someone promotes or aborts", "1 of 1 Canaries would need a person")
	expect(s, "the dry run succeeds", fine, false)

	web.takeOver()
	judge.passAll()
	s.stays("nothing starts", 2*time.Second, func() bool { return web.status().Phase == flagger.PhaseWaiting && runs(web.target()) == "app:v2 x0" })
	expect(s, "the answer", web.command(serin.ActionPromote, web.status().Gate.Revision).Phase, serin.CommandObeyed)
	expect(s, "the reason", web.awaitEnd(1, flagger.OutcomePromoted).Reason, "ChecksPassed")
}

func TestSerinWaitsForFlaggersLease(t *testing.T) {
	web, _ := leftByFlagger(t, "initialized")
	s := web.scene
	s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: lease},
	  rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update]}]}`)
	s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: lease},
	  roleRef: {apiGroup: %s, kind: Role, name: lease}, subjects: [{kind: User, name: %s}]}`, rbacv1.GroupName, s.user)
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "flagger-leader-election"},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("flagger-0_1"), LeaseDurationSeconds: new(int32(600)), RenewTime: new(metav1.NowMicro())},
	}
	s.must(admin.Create(s.Context(), lease))

	s.startController(s.kubeconfig(), "-enable-leader-election")
	s.stays("Serin writes nothing", 4*time.Second, func() bool { return web.status().Stable == nil })
	lease.Spec.HolderIdentity = new("")
	s.must(admin.Update(s.Context(), lease))
	s.await("Serin to take over", func() bool { return web.status().Stable != nil })
}
