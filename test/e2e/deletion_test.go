package e2e_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

var foreground = client.PropagationPolicy(metav1.DeletePropagationForeground)

// awaitKept waits until what serves the app would outlive its Canary.
func (a *app) awaitKept() {
	a.Helper()
	a.await("the keeper to own the primary and the Services", func() bool {
		return !slices.ContainsFunc([][2]string{{"Deployment", a.name + "-primary"}, {"Service", a.name + "-primary"}}, func(object [2]string) bool {
			return !strings.Contains(a.field(object[0], object[1], "metadata", "ownerReferences"), "serin-keeper")
		})
	})
}

// reject pushes v2, and has it rolled back.
func (a *app) reject(judge *judge) {
	a.Helper()
	judge.holdAt(20)
	a.push("v2")
	a.awaitWeight(20)
	a.command("abort", a.status().Release.Candidate.ID)
	a.awaitEnd(1, flagger.OutcomeRolledBack)
}

func TestWhatServesTheAppWouldOutliveTheCanaryFromItsFirstMomentOn(t *testing.T) {
	t.Parallel()
	for mode, workload := range map[string]string{"Copy": "web-primary", "InPlace": "web-canary"} {
		t.Run(mode, func(t *testing.T) {
			s := newScene(t).needsHold()
			web, owners := s.app("web").deploy(1), map[string]func() string{}
			for _, object := range [][2]string{{"Deployment", workload}, {"Service", "web-primary"}, {"Service", "web-canary"}, {"VirtualService", "web"}} {
				owners[object[0]+" "+object[1]] = s.watch(object[0], object[1], func(version *unstructured.Unstructured) string {
					var kinds []string
					for _, owner := range version.GetOwnerReferences() {
						kinds = append(kinds, owner.Kind)
					}
					return strings.Join(slices.Sorted(slices.Values(kinds)), "+")
				})
			}

			web.adopt("{mode: " + mode + ", analysis: {stepWeight: 60}}").push("v2")
			web.awaitEnd(1, flagger.OutcomePromoted)

			for object, ever := range owners {
				expect(s, "all the owners that "+object+" ever had", ever(), "Canary+ConfigMap")
			}
		})
	}
}

func TestByDefaultADeletedCanaryLeavesTheStableVersionServingAtItsSize(t *testing.T) {
	s := newScene(t)
	web := s.app("web")
	judge := web.deploy(1).newJudge()
	web.adopt(judge.spec(), "{service: {apex: {labels: {scrape: often}, annotations: {team: shop}}}}")
	s.patch("Deployment", "web-primary", "{spec: {replicas: 3}}")
	web.reject(judge)

	s.delete("Canary", "web")
	s.awaitGone("Canary", "web")
	s.awaitGone("Deployment", "web-primary")
	expect(s, "the target", runs(web.target()), "app:v1 x3")
	expect(s, "its ready pods", web.target().Status.ReadyReplicas, 3)
	expect(s, "the Service's selector", s.field("Service", "web", "spec", "selector"), `{"app":"web"}`)
	expect(s, "its label", s.field("Service", "web", "metadata", "labels", "scrape"), `"often"`)
	expect(s, "its annotation", s.field("Service", "web", "metadata", "annotations", "team"), `"shop"`)
	s.expectText("the route", s.field("VirtualService", "web", "spec", "http"), `"host":"web"`)

	// Serin holds no field any more, so the next apply needs no force.
	s.must(admin.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(s.parse(web.manifest("v3", "replicas: 2"))), client.FieldOwner("kubectl")))
}

func TestAForegroundDeletionLosesNoRequestNorDoesARecreation(t *testing.T) {
	s := newTrafficScene(t)
	web := s.app("web")
	web.container = graceful
	judge := web.deploy(2).newJudge()
	s.apply(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
		spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 1, maxReplicas: 5}}`)
	spec := []string{web.onGateway(), judge.spec(), "{autoscalerRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: web}}"}
	traffic := web.adopt(spec...).startLoad()
	s.patch("Deployment", "web-primary", "{spec: {replicas: 3}}")
	s.await("a third pod", func() bool { return web.primary().Status.ReadyReplicas == 3 })
	judge.holdAt(40)
	web.push("v2")
	web.awaitWeight(40)

	s.delete("Canary", "web", foreground)
	s.awaitGone("Canary", "web")
	expect(s, "the target", runs(web.target()), "app:v1 x3")
	expect(s, "the autoscaler's minimum", s.field("HorizontalPodAutoscaler", "web", "spec", "minReplicas"), "1")

	web.adopt(spec...)
	s.expectNoLoss("a foreground deletion and a recreation", traffic, "")
	expect(s, "the primary", runs(web.primary()), "app:v1 x3")
	s.await("the primary's autoscaler to have the user's bounds", func() bool {
		return s.field("HorizontalPodAutoscaler", "web-primary", "spec", "minReplicas") == "1"
	})
	expect(s, "its maximum", s.field("HorizontalPodAutoscaler", "web-primary", "spec", "maxReplicas"), "5")
}

func TestACanaryThatIsMadeAnewTakesNoPrimaryThatIsGoingWithItsPredecessor(t *testing.T) {
	s := newScene(t)
	web := s.appWithCertificate().deploy(1).adopt()
	copied := web.primary().Spec.Template.Spec.Volumes[0].Secret.SecretName
	// The garbage collector works in any order, and here gets to the primary last.
	s.patch("Deployment", "web-primary", "{metadata: {finalizers: [example.com/slow]}}")
	s.delete("Canary", "web")
	s.awaitGone("Canary", "web")
	s.awaitGone("Secret", copied)

	web.addCanary()
	web.awaitCondition(flagger.ConditionResolvedRefs, metav1.ConditionFalse, "is being removed")
	s.patch("Deployment", "web-primary", "{metadata: {finalizers: null}}")
	web.awaitPhase(flagger.PhaseInitialized)
	web.awaitPrimary("app:v1 x1", "january")
}

func TestARenamedCanaryWaitsForItsPredecessorToHandBack(t *testing.T) {
	s := newTrafficScene(t)
	web := s.app("web")
	web.container = graceful
	traffic := web.deploy(2).adopt(web.onGateway()).startLoad()
	web.awaitKept()

	s.delete("Canary", "web", foreground)
	s.await("the garbage collector to take the Canary off its primary", func() bool { return metav1.GetControllerOf(web.primary()) == nil })
	s.app("shop").adopt(web.onGateway(), "{targetRef: {name: web}}")

	s.expectNoLoss("a rename", traffic, "")
	expect(s, "the old Canary is gone", s.get("Canary", "web") == nil, true)
	expect(s, "the primary", runs(web.primary()), "app:v1 x2")
}

func TestACanaryStaysWhileTheClusterRefusesItsHandBack(t *testing.T) {
	s := newScene(t)
	web := s.app("web").deploy(1).adopt("{progressDeadlineSeconds: 1}")
	policy := s.parse(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: ` + s.namespace + `}, spec: {
		matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [services], resourceNames: [web]}]},
		validations: [{expression: "request.namespace != '` + s.namespace + `'", message: Services are frozen}]}}`)
	binding := s.parse(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: ` + s.namespace + `},
		spec: {policyName: ` + s.namespace + `, validationActions: [Deny]}}`)
	s.must(admin.Create(t.Context(), policy))
	s.must(admin.Create(t.Context(), binding))
	s.await("the policy to hold", func() bool {
		return apierrors.IsInvalid(admin.Update(t.Context(), s.get("Service", "web"), client.DryRunAll))
	})

	s.delete("Canary", "web")
	web.awaitCondition(flagger.ConditionWriteFailed, metav1.ConditionTrue, "Services are frozen")
	s.stays("the primary serves on, past every deadline", 5*time.Second, func() bool { return web.primary().Status.ReadyReplicas == 1 })

	s.must(admin.Delete(t.Context(), binding))
	s.awaitGone("Deployment", "web-primary")
	expect(s, "the Service's selector", s.field("Service", "web", "spec", "selector"), `{"app":"web"}`)
}

func TestAPausedTargetGetsNoPodOfTheRejectedRevisionWhenItsCanaryIsDeleted(t *testing.T) {
	s := newScene(t)
	web := s.app("web")
	judge := web.deploy(1).newJudge()
	web.adopt(judge.spec()).reject(judge)
	s.patch("Deployment", "web", "{spec: {paused: true}}")

	s.delete("Canary", "web")
	s.await("the wait", func() bool { return strings.Contains(web.status().Message, "the paused rollout of web to be resumed") })
	expect(s, "the paused target", runs(web.target()), "app:v2 x0")

	s.patch("Deployment", "web", "{spec: {paused: false}}")
	s.awaitGone("Canary", "web")
	expect(s, "the target", runs(web.target()), "app:v1 x1")
}

// The controller watches every namespace, so no other story runs beside this one.
func TestANamespaceWithCanariesCanBeDeleted(t *testing.T) {
	s := newNamespace(t)
	s.deleteNamespaceInMidRelease(cluster.Kubeconfig, "")
}

func TestANamespaceCanBeDeletedAlthoughItHoldsTheControllersRole(t *testing.T) {
	t.Parallel()
	s := newNamespace(t)
	s.deleteNamespaceInMidRelease(s.kubeconfig(), s.namespace)
}

// deleteNamespaceInMidRelease starts its own controller, whose writes a terminating namespace may well refuse.
func (s *scene) deleteNamespaceInMidRelease(kubeconfig, watched string) {
	s.Helper()
	controller, err := cluster.StartController(s.Context(), kubeconfig, "-namespace="+watched, "-min-analysis-interval=1s", "-drain-delay=1s")
	s.must(err)
	s.Cleanup(controller.Kill)
	s.app("idle").deploy(1).adopt()
	web := s.app("web")
	judge := web.deploy(1).newJudge()
	web.adopt(judge.spec())
	judge.holdAt(20)
	web.push("v2")
	web.awaitWeight(20)

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
	s.must(admin.Delete(s.Context(), namespace))
	s.await("the namespace to go", func() bool {
		return apierrors.IsNotFound(admin.Get(s.Context(), client.ObjectKeyFromObject(namespace), namespace))
	})
}

func TestWithRevertOnDeletionOffDeletingACanaryRemovesAllThatItMade(t *testing.T) {
	s := newScene(t)
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MESSAGE: hello}}`)
	web := s.app("web")
	web.container = readsSettings
	web.deploy(1).adopt()
	web.awaitKept()
	s.patch("Canary", "web", "{spec: {revertOnDeletion: false}}")
	s.await("the finalizer to go", func() bool { return len(s.get("Canary", "web").GetFinalizers()) == 0 })
	copied := web.primary().Spec.Template.Spec.Containers[0].EnvFrom[0].ConfigMapRef.Name

	s.delete("Canary", "web")
	for _, object := range [][2]string{
		{"Deployment", "web-primary"}, {"Service", "web"}, {"Service", "web-primary"}, {"Service", "web-canary"},
		{"VirtualService", "web"}, {"DestinationRule", "web-primary"}, {"DestinationRule", "web-canary"}, {"ConfigMap", copied},
		{"ConfigMap", "serin-keeper-deployment-web"},
	} {
		s.awaitGone(object[0], object[1])
	}
	s.await("the snapshots to go", func() bool {
		var snapshots appsv1.ControllerRevisionList
		s.must(admin.List(t.Context(), &snapshots, client.InNamespace(s.namespace)))
		return len(snapshots.Items) == 0
	})
	expect(s, "the target", runs(web.target()), "app:v1 x0")
}

func TestTheCanaryGoesInEveryOrderOfDeletion(t *testing.T) {
	s := newScene(t)
	orders := map[string]func(web *app){
		"target-first": func(web *app) { s.delete("Deployment", web.name); s.delete("Canary", web.name) },
		"canary-first": func(web *app) { s.delete("Canary", web.name); s.delete("Deployment", web.name) },
		"all-in-foreground": func(web *app) {
			s.delete("Canary", web.name, foreground)
			s.delete("Deployment", web.name, foreground)
		},
		"target-held": func(web *app) {
			s.patch("Deployment", web.name, "{metadata: {finalizers: [example.com/held]}}")
			s.delete("Deployment", web.name)
			s.delete("Canary", web.name)
		},
		"orphan":       func(web *app) { s.delete("Canary", web.name, client.PropagationPolicy(metav1.DeletePropagationOrphan)) },
		"config-first": func(web *app) { s.delete("ConfigMap", web.name); s.delete("Canary", web.name) },
		"primary-first": func(web *app) {
			s.patch("Canary", web.name, "{spec: {suspend: true}}")
			s.delete("Deployment", web.name+"-primary")
			s.delete("Canary", web.name)
		},
		"foreground": func(web *app) { s.delete("Canary", web.name, foreground) },
		"refused": func(web *app) {
			s.patch("Canary", web.name, "{spec: {provider: 'gatewayapi:v1'}}")
			s.delete("Canary", web.name)
		},
	}
	apps := map[string]*app{}
	for name := range orders {
		s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {MESSAGE: hello}}`, name)
		apps[name] = s.app(name)
		apps[name].container = "envFrom: [{configMapRef: {name: " + name + "}}]"
		apps[name].deploy(1).addCanary()
	}
	for name, deleteInOrder := range orders {
		apps[name].awaitPhase("Initialized")
		deleteInOrder(apps[name])
	}
	for name, web := range apps {
		s.awaitGone("Canary", name)
		s.awaitGone("Deployment", name+"-primary")
		s.awaitGone("Service", name+"-primary")
		s.awaitGone("ConfigMap", "serin-keeper-deployment-"+name)
		if !slices.Contains([]string{"target-first", "canary-first", "all-in-foreground", "target-held"}, name) {
			expect(s, "ready pods of "+name, web.target().Status.ReadyReplicas, 1)
		}
	}
}

func TestIstiosTrafficPolicyOutlivesTheCanary(t *testing.T) {
	s := newScene(t)
	s.app("web").deploy(1).adopt("{service: {trafficPolicy: {tls: {mode: ISTIO_MUTUAL}}}}")
	s.delete("Canary", "web")
	s.awaitGone("Canary", "web")
	s.awaitGone("DestinationRule", "web-primary")
	expect(s, "the rule that stays", s.field("DestinationRule", "web-handed-back", "spec"), `{"host":"web","trafficPolicy":{"tls":{"mode":"ISTIO_MUTUAL"}}}`)
}
