package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

// newPolicyScene has a controller that is confined to the namespace, and may read the policies.
func newPolicyScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	s := newNamespace(t)
	s.must(admin.Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: s.user}, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"serin.dev", ""}, Resources: []string{"canarypolicies", "namespaces"}, Verbs: []string{"list", "watch"}},
	}}))
	s.must(admin.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: s.user}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: s.user}},
		RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: s.user},
	}))
	s.startController(s.kubeconfig())
	return s
}

// setPolicy applies a policy for this story's namespace alone.
func (s *scene) setPolicy(name, format string, args ...any) {
	s.Helper()
	policy := s.parse(fmt.Sprintf(`{apiVersion: serin.dev/v1alpha1, kind: CanaryPolicy, metadata: {name: %s.%s},
	  spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[2]s}}, %s}}`, name, s.namespace, fmt.Sprintf(format, args...)))
	policy.SetNamespace("")
	s.must(admin.Apply(s.Context(), client.ApplyConfigurationFromUnstructured(policy), client.FieldOwner("kubectl")))
}

func (s *scene) freezeFor(length time.Duration) time.Time {
	s.Helper()
	end := time.Now().Add(length).Truncate(time.Second)
	s.setPolicy("calendar", `freezes: [{start: "2020-01-01T00:00:00Z", end: %q, reason: winter sale}]`, end.UTC().Format(time.RFC3339))
	return end
}

func (a *app) awaitHold(reason flagger.HoldReason) *flagger.Hold {
	a.Helper()
	var hold *flagger.Hold
	a.await("the hold "+string(reason), func() bool { hold = a.status().Hold; return hold != nil && hold.Reason == reason })
	return hold
}

func TestAnOverrideForAMisspeltCanaryIsRefusedAtOnce(t *testing.T) {
	s := newPolicyScene(t)
	s.app("web").deploy(1).adopt()

	s.apply(`{apiVersion: serin.dev/v1alpha1, kind: CanaryOverride, metadata: {name: now}, spec: {canary: wbe, revision: "0123456789", by: ada, reason: checkout is down}}`)

	s.await("the refusal", func() bool {
		return strings.Contains(s.field("serin.dev/v1alpha1 CanaryOverride", "now", "status", "message"), "There is no Canary wbe")
	})
}

func TestAPolicyGivesABareCanaryItsAnalysisAndItsFreezeHoldsOnlyWhatGoesForward(t *testing.T) {
	s := newPolicyScene(t)
	web := s.app("web").deploy(1)
	s.apply(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 9898}]}}`)
	judge := web.newJudge()
	standard := func(weights string) {
		s.setPolicy("standard", `defaults: {metricsServer: %q, analysis: {interval: 1s, stepWeights: %s}},
		  required: {metrics: [{name: health, query: health, thresholdRange: {min: 99}, onNoData: hold}]}`, judge.url, weights)
	}
	standard("[10, 30]")
	web.adopt("{service: null, analysis: null, skipAnalysis: true}")
	s.expectText("the warning", web.condition(flagger.ConditionAccepted).Message, "spec.skipAnalysis: has no effect, as CanaryPolicy standard.")
	s.expectText("the origins", s.field("Canary", "web", "status", "policy", "origins"), `"spec.analysis.stepWeights"`, `"spec.analysis.metrics[0]","policy":"standard.`)
	weights := s.watchWeights("VirtualService", "web")

	judge.holdAt(10)
	end := s.freezeFor(4 * time.Second)
	web.push("v2")
	expect(s, "the end of the hold", web.awaitHold(flagger.HoldFrozen).Until.Unix(), end.Unix())
	s.expectText("the message", web.status().Message, "Held until", "winter sale")
	web.awaitWeight(10)
	candidate := web.status().Release.Candidate.ID
	s.expectText("the answer to promote --full", web.command(serin.ActionPromoteFull, candidate).Message, "would skip checks that CanaryPolicy standard.")

	standard("[50]")
	s.freezeFor(time.Hour)
	judge.passAll()
	web.awaitHold(flagger.HoldFrozen)
	s.expectText("the answer to promote", web.command(serin.ActionPromote, candidate).Message, "the release is held until", "serin override")
	s.apply(`{apiVersion: serin.dev/v1alpha1, kind: CanaryOverride, metadata: {name: now}, spec: {canary: web, revision: %q, by: ada, reason: checkout is down}}`, candidate)
	override := web.awaitEnd(1, flagger.OutcomePromoted).Override
	expect(s, "the record", override.By+": "+override.Reason, "ada: checkout is down")
	expect(s, "the override's answer", s.field("serin.dev/v1alpha1 CanaryOverride", "now", "status", "phase"), `"Obeyed"`)
	expect(s, "the weights of the release, as it began", weights(), "0 10 30 0")
	s.terminal().run("undo web").exits(0)
	web.awaitEnd(2, flagger.OutcomeRestored)

	judge.holdAt(50)
	// Berlin's clocks go forward between the end of this freeze and the next window.
	s.setPolicy("calendar", `windows: [{days: [Mon], from: "09:00", to: "16:00", timeZone: Europe/Berlin}],
	  freezes: [{start: "2020-01-01T00:00:00Z", end: "2040-03-24T12:00:00Z"}]`)
	web.push("v3")
	expect(s, "the opening in summer time", web.awaitHold(flagger.HoldFrozen).Until.UTC().Format(time.RFC3339), "2040-03-26T07:00:00Z")
	s.setPolicy("calendar", `windows: [{from: "00:00", to: "24:00", timeZone: Europe/Berlin}]`)
	web.awaitWeight(50)
	s.setPolicy("calendar", `windows: [{from: "00:00", to: "24:00", timeZone: Europe/Berlim}]`)
	web.awaitCondition(flagger.ConditionResolvedRefs, "False", "spec.windows[0].timeZone: is not in the IANA database")
	judge.passAll()
	web.awaitHold(flagger.HoldPolicyUnusable)
	judge.failAt(50)
	web.awaitEnd(3, flagger.OutcomeRolledBack)
	expect(s, "the weights", weights(), "0 10 30 0 50 0")
}

func TestAGroupsMembersAreRolledBackTogetherAndPromotedInTheirOrder(t *testing.T) {
	s := newScene(t).needsHold()
	api, web, db := s.app("api").deploy(1), s.app("web").deploy(1), s.app("db").deploy(1)
	ofAPI, ofWeb := api.newJudge(), web.newJudge()
	const twoSteps = "{analysis: {maxWeight: 40}}"
	api.addCanary(ofAPI.spec(), twoSteps)
	web.addCanary(ofWeb.spec(), twoSteps, inPlace)
	db.adopt()
	api.awaitPhase(flagger.PhaseInitialized)
	web.awaitPhase(flagger.PhaseInitialized)
	group := func(after string) {
		s.apply(`{apiVersion: serin.dev/v1alpha1, kind: CanaryGroup, metadata: {name: shop},
		  spec: {gatherFor: 3s, members: [{name: api}, {name: web, after: [%s]}, {name: db}]}}`, after)
	}

	group("db")
	ofWeb.holdAt(20)
	api.push("v2")
	web.push("v2")
	s.await("api to wait", func() bool { return strings.Contains(api.status().Message, "web of CanaryGroup shop to pass step 1") })
	expect(s, "api's weight", api.status().CanaryWeight, 20)
	ofWeb.failAt(40)
	web.awaitEnd(1, flagger.OutcomeRolledBack)
	s.expectText("api's verdict", api.awaitEnd(1, flagger.OutcomeRolledBack).Message, "web, of CanaryGroup shop, was rolled back")
	expect(s, "api's primary", runs(api.primary()), "app:v1 x1")

	// The fix brings api's revision along, which now goes first, and back again when web fails once more.
	group("api")
	ofWeb.holdAt(20)
	web.push("v3")
	web.awaitWeight(20)
	expect(s, "api's primary when web has traffic", runs(api.primary()), "app:v2 x1")
	s.controller.Kill()
	ofWeb.failAt(20)
	s.must(s.controller.Start())
	api.awaitEnd(2, flagger.OutcomeRolledBack)
	s.await("api's primary to go back", func() bool { return runs(api.primary()) == "app:v1 x1" })

	ofWeb.passAll()
	web.push("v4")
	s.terminal().run("wait group/shop --timeout 90s").exits(0, "api: Promoted revision", "web: Promoted revision")
	expect(s, "db's releases", len(db.status().History), 0)
}
