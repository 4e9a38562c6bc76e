package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// selected lists the Deployments whose pods a selector matches.
func (s *scene) selected(selector map[string]string) string {
	s.Helper()
	var names []string
	for _, pod := range s.pods(selector) {
		replicaSet := metav1.GetControllerOf(&pod).Name
		names = append(names, replicaSet[:strings.LastIndex(replicaSet, "-")])
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), " ")
}

func (s *scene) behind(service string) string {
	s.Helper()
	var stored corev1.Service
	s.must(admin.Get(s.Context(), types.NamespacedName{Namespace: s.namespace, Name: service}, &stored))
	return s.selected(stored.Spec.Selector)
}

func TestAppsThatShareLabelsNeverSelectEachOthersPods(t *testing.T) {
	s := newScene(t)
	var apps []*app
	// The last one's selector matches the pods of all three.
	for name, labels := range map[string]string{"api": "app: shop, part: api", "cart": "app: shop, part: cart", "shop": "app: shop"} {
		each := s.app(name)
		each.labels = labels
		judge := each.deploy(1).newJudge()
		judge.holdAt(20)
		each.addCanary(judge.spec())
		apps = append(apps, each)
	}
	for _, each := range apps {
		each.awaitPhase(flagger.PhaseInitialized)
	}

	for _, tag := range []string{"v2", "v3"} {
		for _, each := range apps {
			each.push(tag)
		}
		for _, each := range apps {
			s.await(each.name+" to release "+tag, func() bool {
				status := each.status()
				return status.Release != nil && status.Release.Candidate.Images[0] == "app:"+tag && status.Release.DueAt != nil
			})
		}
		for _, each := range apps {
			primary := each.name + "-primary"
			expect(s, "behind "+each.name, s.behind(each.name), primary)
			expect(s, "behind "+primary, s.behind(primary), primary)
			expect(s, "behind "+each.name+"-canary", s.behind(each.name+"-canary"), each.name)
			expect(s, "selected by Deployment "+primary, s.selected(each.primary().Spec.Selector.MatchLabels), primary)
		}
	}
}

func TestANeighbourThatComesToShareAllLabelsIsKeptOutOfTheCanaryService(t *testing.T) {
	s := newScene(t)
	for name, labels := range map[string]string{"api": "app: shop, part: api", "web": "app: shop, part: web"} {
		neighbour := s.app(name)
		neighbour.labels = labels
		neighbour.deploy(0)
	}
	cart := s.app("cart")
	cart.labels = "app: shop, part: cart"
	cart.deploy(1).adopt()
	pinned := func() bool { return s.field("Service", "cart-canary", "spec", "selector", "pod-template-hash") != "" }
	expect(s, "whether the Service selects by hash", pinned(), false)

	s.apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: job}, spec: {replicas: 0, selector: {matchLabels: {job: nightly}},
		template: {metadata: {labels: {job: nightly, app: shop, part: cart}}, spec: {containers: [{name: app, image: "app:v1"}]}}}}`)
	s.await("the Service to select by hash", pinned)

	s.patch("Deployment", "job", "{spec: {template: {metadata: {labels: {app: other}}}}}")
	s.await("the Service to select by labels again", func() bool { return !pinned() })

	s.patch("Deployment", "job", "{spec: {template: {metadata: {labels: {app: shop}}}}}")
	s.await("the Service to select by hash again", pinned)
}

func TestASecondCanaryOnOneTargetIsToldSoAndTouchesNothing(t *testing.T) {
	s := newScene(t)
	web := s.app("web").deploy(1).adopt()
	second := s.app("second")
	second.addCanary("{targetRef: {name: web}, service: {name: second}}")
	second.awaitCondition(flagger.ConditionResolvedRefs, "False", "Deployment web-primary belongs to Canary web")

	web.push("v2")
	web.awaitEnd(1, flagger.OutcomePromoted)
	expect(s, "the second Canary's Service", s.field("Service", "second-canary", "spec"), "")
}

func TestACanaryThatLostItsStatusTakesItsPrimaryAsStable(t *testing.T) {
	s := newScene(t)
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MESSAGE: hello}}`)
	web := s.app("web")
	web.container = readsSettings
	judge := web.deploy(2).newJudge()
	web.adopt(judge.spec(), "{revertOnDeletion: false}")
	stable, pods := web.status().Stable.ID, web.primaryPods()

	// A restore brings back the objects, without owners, under a Canary with a new UID and no status.
	s.delete("Canary", "web", client.PropagationPolicy(metav1.DeletePropagationOrphan))
	s.awaitGone("Canary", "web")
	judge.failAt(20)
	web.push("v2")
	web.addCanary(judge.spec())

	web.awaitEnd(1, flagger.OutcomeRolledBack)
	expect(s, "the stable revision", web.status().Stable.ID, stable)
	expect(s, "the primary's pods", web.primaryPods(), pods)
	expect(s, "the primary's owner", metav1.GetControllerOf(web.primary()).UID, s.get("Canary", "web").GetUID())
}

// ports lists a Service's ports as name:number/protocol>target.
func (s *scene) ports(service string) string {
	s.Helper()
	var stored corev1.Service
	s.must(admin.Get(s.Context(), types.NamespacedName{Namespace: s.namespace, Name: service}, &stored))
	var ports []string
	for _, port := range stored.Spec.Ports {
		ports = append(ports, fmt.Sprintf("%s:%d/%s>%s", port.Name, port.Port, port.Protocol, port.TargetPort.String()))
	}
	return strings.Join(slices.Sorted(slices.Values(ports)), " ")
}

func TestAUsersPortsSurviveAdoptionAndStayTheUsersToChange(t *testing.T) {
	s := newScene(t)
	expose := func(ports string) {
		s.applyAs("gitops", `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: http, port: 9898}, `+ports+`]}}`)
	}
	expose(`{name: admin, port: 81, targetPort: http}, {name: dns, port: 53, protocol: UDP}`)
	web := s.app("web").deploy(1).adopt("{revertOnDeletion: true}")
	all := []string{"web", "web-primary", "web-canary"}
	for _, name := range all {
		expect(s, "the ports of "+name, s.ports(name), "admin:81/TCP>http dns:53/UDP>53 http:9898/TCP>9898")
	}
	s.expectText("the route", s.field("VirtualService", "web", "spec", "http"), `{"host":"web","port":{"number":81}}`)

	expose(`{name: dns, port: 53, protocol: UDP, targetPort: 5353}, {name: metrics, port: 9090}`)
	for _, name := range all {
		s.await("the new ports on "+name, func() bool { return s.ports(name) == "dns:53/UDP>5353 http:9898/TCP>9898 metrics:9090/TCP>9090" })
	}
	s.await("the Service to lead to the primary again", func() bool { return s.behind("web") == "web-primary" })

	s.delete("Canary", web.name)
	s.awaitGone("Canary", web.name)
	expect(s, "the ports after the hand-back", s.ports("web"), "dns:53/UDP>5353 http:9898/TCP>9898 metrics:9090/TCP>9090")
}

func TestAnAppIsLeftAloneWhileAdoptionWouldCutItOffAndOnlyWarnedLater(t *testing.T) {
	s := newScene(t)
	s.installServiceMonitors()
	const adminService = `{apiVersion: v1, kind: Service, metadata: {name: admin}, spec: {selector: {app: web}, ports: [{port: 81}]}}`
	s.apply(adminService)
	s.apply(`{apiVersion: networking.istio.io/v1beta1, kind: VirtualService, metadata: {name: web},
	  spec: {hosts: [web], http: [{timeout: 5s, route: [{destination: {host: web}}]}]}}`)
	route := s.get("VirtualService", "web").GetResourceVersion()
	web := s.app("web").deploy(1)
	web.addCanary("{service: {hosts: [web]}}")
	web.awaitCondition(flagger.ConditionResolvedRefs, "False", "VirtualService web would be replaced, which drops or changes its spec.http[0].timeout")

	s.patch("Canary", "web", "{spec: {service: {timeout: 5s}}}")
	web.awaitCondition(flagger.ConditionResolvedRefs, "False", "Service admin selects the pods of web")
	s.stays("the app is left alone", 2*time.Second, func() bool {
		return s.field("Deployment", "web-primary", "spec") == "" && s.get("VirtualService", "web").GetResourceVersion() == route
	})
	s.delete("Service", "admin")
	web.awaitPhase(flagger.PhaseInitialized)

	s.apply(`{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: scrape}, spec: {selector: {matchLabels: {app: web}}}}`)
	web.awaitCondition(flagger.ConditionAdoptionWarning, "True", "ServiceMonitor scrape")
	s.patch("monitoring.coreos.com/v1 ServiceMonitor", "scrape", "{spec: {selector: {matchLabels: null}}}")
	s.await("the warning to go", func() bool { return web.status().Condition(flagger.ConditionAdoptionWarning) == nil })

	s.apply(adminService)
	web.awaitCondition(flagger.ConditionAdoptionWarning, "True", "Service admin")
	web.push("v2")
	web.awaitEnd(1, flagger.OutcomePromoted)
}
