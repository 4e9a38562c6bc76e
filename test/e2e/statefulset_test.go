package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

const ofStatefulSet = "{targetRef: {kind: StatefulSet}, service: null}"

// pushSet applies a StatefulSet with a volume, which like many a chart's names its partition.
func (a *app) pushSet(tag string, replicas int, errorRate float64) {
	a.Helper()
	a.apply(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: %d, serviceName: peers,
	  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}, selector: {matchLabels: {app: web}},
	  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
	  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "app:%s", ports: [{containerPort: 9898}],
	    volumeMounts: [{name: data, mountPath: /data}], env: [{name: ERROR_RATE, value: "%v"}], %s}]}}}}`, replicas, tag, errorRate, a.container)
}

// awaitOrdinals waits for the tags that web-0, web-1 and so on run.
func (a *app) awaitOrdinals(tags string) {
	a.Helper()
	a.await("the pods to be "+tags, func() bool { return a.ordinals() == tags })
}

func (a *app) ordinals() string {
	var tags []string
	for _, pod := range a.pods(webLabels) {
		tags = append(tags, strings.TrimPrefix(pod.Spec.Containers[0].Image, "app:"))
	}
	return strings.Join(tags, " ")
}

func (a *app) uid(kind, name string) string { return a.field(kind, name, "metadata", "uid") }

func TestAStatefulSetIsReleasedByItsHighestOrdinalsAndKeepsItsVolumes(t *testing.T) {
	s := newTrafficScene(t).needsHold()
	web := s.app("web")
	web.container = graceful
	web.pushSet("v1", 3, 0)
	s.apply(`{apiVersion: v1, kind: Service, metadata: {name: peers}, spec: {clusterIP: None, selector: {app: web}, ports: [{port: 9898}]}}`)
	web.awaitOrdinals("v1 v1 v1")
	traffic := web.expose().startLoad()
	written := func() string {
		return s.field("StatefulSet", "web", "spec", "updateStrategy") + s.field("Service", "web", "spec") + s.field("HTTPRoute", "web", "spec") + web.uid("v1 PersistentVolumeClaim", "data-web-2")
	}
	before, first, last := written(), web.uid("v1 Pod", "web-0"), web.uid("v1 Pod", "web-2")
	peers := s.watch("Service", "peers", selectorOf)
	web.adopt(ofStatefulSet, realChecks)
	expect(s, "the last pod after the adoption", web.uid("v1 Pod", "web-2"), last)

	second := web.uid("v1 Pod", "web-1")
	web.pushSet("v2", 3, 0.5)
	s.expectText("the verdict", web.awaitEnd(1, flagger.OutcomeRolledBack).Message, "request-success-rate")
	web.awaitOrdinals("v1 v1 v1")
	expect(s, "the pods that the first step did not need", web.uid("v1 Pod", "web-0")+web.uid("v1 Pod", "web-1"), first+second)
	s.expectNoLoss("a bad release", traffic, "v2")

	web.pushSet("v3", 3, 0)
	web.awaitEnd(2, flagger.OutcomePromoted)
	expect(s, "the pods", web.ordinals(), "v3 v3 v3")
	expect(s, "the success rate of the canary's pods", *web.status().Measurements[0].Value, 100)

	last = web.uid("v1 Pod", "web-2")
	s.delete("Canary", "web")
	s.awaitGone("Service", "web-canary")
	s.expectNoLoss("a good release and the deletion", traffic, "v2")
	expect(s, "the user's objects", written(), before)
	expect(s, "the last pod after the deletion", web.uid("v1 Pod", "web-2"), last)
	expect(s, "the selectors of the governing Service", peers(), "map[app:web]")
}

func TestAStatefulSetGetsOverAPodThatNeverStartsAnUndoAndAnUninstall(t *testing.T) {
	s := newScene(t).needsHold()
	web := s.app("web")
	web.container = "resources: {}"
	web.pushSet("v1", 2, 0)
	web.awaitOrdinals("v1 v1")
	judge := web.newJudge()
	web.adopt("{targetRef: {kind: StatefulSet}, analysis: {maxWeight: 20}}", judge.spec())
	t.Cleanup(cluster.Kubelet.PreventStart(func(pod *corev1.Pod) bool {
		return pod.Namespace == s.namespace && pod.Spec.Containers[0].Image == "app:v2"
	}))

	s.controller.Kill()
	web.pushSet("v2", 3, 0)
	web.awaitOrdinals("v1 v1 v1")
	s.must(s.controller.Start())
	web.awaitOrdinals("v1 v1 v2")
	s.terminal().run("abort web").exits(0)
	web.awaitOrdinals("v1 v1 v1")

	s.apply(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
	  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}, minReplicas: 1, maxReplicas: 5}}`)
	s.expectNeverSerins("StatefulSet", "web")
	s.expectNeverSerins("HorizontalPodAutoscaler", "web")
	judge.holdAt(20)
	web.pushSet("v3", 3, 0)
	web.awaitWeight(20)
	expect(s, "the autoscaler's bounds while the third pod is the canary", s.bounds("web"), "3-5")
	web.pushSet("v3", 4, 0)
	web.awaitOrdinals("v1 v1 v3 v1")
	judge.passAll()
	web.awaitEnd(2, flagger.OutcomePromoted)
	expect(s, "its bounds afterwards", s.bounds("web"), "1-5")
	s.terminal().run("undo web").exits(0)
	web.awaitEnd(3, flagger.OutcomeRestored)
	web.pushSet("v3", 2, 0)
	web.awaitOrdinals("v1 v1")

	// Without pods, Kubernetes would take the held template for the current one.
	web.pushSet("v3", 0, 0)
	s.await("the stable template to stand in", func() bool {
		return web.ordinals() == "" && strings.Contains(s.field("StatefulSet", "web", "spec", "template"), "app:v1")
	})
	s.must(admin.SubResource("scale").Patch(t.Context(), s.reference("StatefulSet", "web"), mergePatch(`{"spec": {"replicas": 2}}`)))
	web.awaitOrdinals("v1 v1")
	s.stays("the undone revision stays out", time.Second, func() bool { return web.ordinals() == "v1 v1" })

	judge.holdAt(20)
	web.pushSet("v4", 2, 0)
	web.awaitWeight(20)
	s.must(s.controller.Terminate())
	s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: no-pods}, rules: [{apiGroups: [""], resources: [services], verbs: ["*"]},
		{apiGroups: [apps, flagger.app, serin.dev, networking.istio.io, gateway.networking.k8s.io], resources: ["*"], verbs: ["*"]}]}`)
	s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: no-pods}, roleRef: {kind: Role, name: no-pods}, subjects: [{kind: User, name: intern}]}`)

	// Whoever cannot replace the canary's pod leaves the rest of the work to the next attempt.
	s.terminal().run("remove-finalizers --as intern").exits(1, "pods is forbidden")
	s.terminal().run("remove-finalizers").exits(0, "/web stays partitioned", "partition to 0")
	web.awaitOrdinals("v1 v1")
	expect(s, "the primary's selector", selectorOf(s.get("Service", "web-primary")), "map[app:web]")
}

func TestANewCanaryJudgesTheTemplateThatADeletedOneLeftBehindThePartition(t *testing.T) {
	s := newScene(t).needsHold()
	web := s.app("web")
	web.container = "resources: {}"
	web.pushSet("v1", 2, 0)
	web.awaitOrdinals("v1 v1")
	judge, first := web.newJudge(), web.uid("v1 Pod", "web-0")
	const oneStep = "{targetRef: {kind: StatefulSet}, analysis: {maxWeight: 20}}"
	web.adopt(oneStep, judge.spec())
	judge.holdAt(20)
	web.pushSet("v2", 2, 0)
	web.awaitWeight(20)
	s.delete("Canary", "web")
	s.awaitGone("Canary", "web")
	web.awaitOrdinals("v1 v1")

	web.addCanary(oneStep, judge.spec())
	web.awaitWeight(20)
	expect(s, "the stable revision", web.status().Stable.Images[0], "app:v1")
	expect(s, "the stable pod", web.uid("v1 Pod", "web-0"), first)
	judge.passAll()
	web.awaitEnd(1, flagger.OutcomePromoted)
	web.awaitOrdinals("v2 v2")
}

func selectorOf(service *unstructured.Unstructured) string {
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	return fmt.Sprint(selector)
}

func mergePatch(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }
