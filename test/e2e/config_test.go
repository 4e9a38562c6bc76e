package e2e_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab"
	"serin.dev/serin/lab/load"
)

const readsSettings = "envFrom: [{configMapRef: {name: settings}}]"

// messageOf asks a pod of a Deployment which configuration it read. The one that it picks may be starting or stopping.
func (s *scene) messageOf(d *appsv1.Deployment) (message string) {
	s.Helper()
	s.await("a pod of "+d.Name+" to answer", func() bool {
		pods := s.pods(d.Spec.Selector.MatchLabels)
		if len(pods) == 0 {
			return false
		}
		answer, err := load.Target{Address: pods[0].Status.PodIP + ":9898"}.Get(s.Context())
		message = answer.Message
		return err == nil
	})
	return message
}

func TestTwoAppsThatShareAConfigMapEachKeepTheValueThatPassedForThem(t *testing.T) {
	s := newScene(t)
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MESSAGE: old}}`)
	passes, fails := s.app("passes"), s.app("fails")
	passes.container, fails.container = readsSettings, readsSettings
	judge := fails.newJudge()
	judge.failAt(20)
	passes.deploy(1).adopt()
	fails.deploy(1).adopt(judge.spec())

	s.patch("ConfigMap", "settings", "{data: {MESSAGE: new}}")
	passes.awaitEnd(1, flagger.OutcomePromoted)
	fails.awaitEnd(1, flagger.OutcomeRolledBack)

	// A pod that starts now must read the same as one that was there.
	before := fails.primaryPods()
	s.must(admin.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(s.namespace), client.MatchingLabels{"app": "fails-primary"}))
	s.await("a new pod", func() bool {
		pods := s.pods(map[string]string{"app": "fails-primary"})
		return len(pods) == 1 && pods[0].Name != before && pods[0].Status.Phase == corev1.PodRunning
	})
	expect(s, "what the app that passed reads", s.messageOf(passes.primary()), "new")
	expect(s, "what the app that failed reads", s.messageOf(fails.primary()), "old")
}

func TestAChangeToBinaryDataOrToASecretAloneIsReleased(t *testing.T) {
	s := newScene(t)
	const password = "correct-horse-battery"
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: logo}, binaryData: {logo.png: AAEC}}`)
	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {MESSAGE: first}}`)
	web := s.app("web")
	web.pod, web.container = "volumes: [{name: logo, configMap: {name: logo}}]", "envFrom: [{secretRef: {name: login}}]"
	web.deploy(1).adopt("{analysis: {stepWeight: 60}}")
	logo := func() string {
		return s.field("ConfigMap", web.primary().Spec.Template.Spec.Volumes[0].ConfigMap.Name, "binaryData", "logo.png")
	}
	expect(s, "the primary's logo", logo(), `"AAEC"`)

	s.patch("ConfigMap", "logo", "{binaryData: {logo.png: AwQF}}")
	web.awaitEnd(1, flagger.OutcomePromoted)
	expect(s, "the primary's logo", logo(), `"AwQF"`)

	s.patch("Secret", "login", "{stringData: {MESSAGE: %s}}", password)
	web.awaitEnd(2, flagger.OutcomePromoted)
	expect(s, "the primary's password", s.messageOf(web.primary()), password)

	var snapshots appsv1.ControllerRevisionList
	s.must(admin.List(t.Context(), &snapshots, client.InNamespace(s.namespace)))
	expect(s, "snapshots", len(snapshots.Items), 3)
	logged, err := os.ReadFile(s.controller.LogFile)
	s.must(err)
	for _, snapshot := range snapshots.Items {
		logged = append(logged, snapshot.Data.Raw...)
	}
	public := s.canaries() + web.events() + string(logged)
	if strings.Contains(public, password) || strings.Contains(public, base64.StdEncoding.EncodeToString([]byte(password))) {
		t.Error("the Secret's data is in a status, an event, a log or a snapshot")
	}
}

func TestAConfigChangeInMidReleaseIsJudgedOnPodsThatReadIt(t *testing.T) {
	s := newScene(t)
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MESSAGE: first}}`)
	web := s.app("web")
	web.container = readsSettings
	judge := web.deploy(1).newJudge()
	web.adopt(judge.spec())

	judge.holdAt(20)
	s.patch("ConfigMap", "settings", "{data: {MESSAGE: second}}")
	web.awaitWeight(20)
	s.patch("ConfigMap", "settings", "{data: {MESSAGE: third}}")
	web.awaitEnd(1, flagger.OutcomeSuperseded)
	web.awaitWeight(20)
	expect(s, "what the canary reads", s.messageOf(web.target()), "third")
	expect(s, "what the primary reads", s.messageOf(web.primary()), "first")
}

func TestCopiesGoWithTheirRevisionUnlessAWorkloadReadsThem(t *testing.T) {
	s := newScene(t)
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MESSAGE: "0"}}`)
	web := s.app("web")
	web.container = readsSettings
	web.deploy(1).adopt("{skipAnalysis: true}")
	copyInUse := func() string { return web.primary().Spec.Template.Spec.Containers[0].EnvFrom[0].ConfigMapRef.Name }

	copies := []string{copyInUse()}
	borrower := s.app("borrower")
	borrower.container = strings.Replace(readsSettings, "settings", copies[0], 1)
	borrower.deploy(1)
	for release := range int64(12) {
		s.patch("ConfigMap", "settings", "{data: {MESSAGE: '%d'}}", release+1)
		web.awaitEnd(release+1, flagger.OutcomePromoted)
		copies = append(copies, copyInUse())
	}

	// History holds releases 3 to 12, and release 3 began from the revision of release 2.
	s.awaitGone("ConfigMap", copies[1])
	expect(s, "the oldest kept copy", s.field("ConfigMap", copies[2], "data", "MESSAGE"), `"2"`)
	expect(s, "the borrowed copy", s.field("ConfigMap", copies[0], "data", "MESSAGE"), `"0"`)
	s.delete("Deployment", "borrower")
	s.awaitGone("ConfigMap", copies[0])

	var snapshots appsv1.ControllerRevisionList
	s.must(admin.List(t.Context(), &snapshots, client.InNamespace(s.namespace)))
	expect(s, "snapshots", len(snapshots.Items), 11)
}

func TestOneFailedReadOfAnOptionalConfigMapStartsNoRelease(t *testing.T) {
	t.Parallel()
	s := newNamespace(t)
	var failures atomic.Int32
	s.startController(s.through(s.kubeconfig(), func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/configmaps/settings") && failures.CompareAndSwap(1, 0) {
			http.Error(w, "etcd is having a moment", http.StatusInternalServerError)
			return
		}
		server.ServeHTTP(w, r)
	}))
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MESSAGE: hello}}`)
	web := s.app("web")
	web.container = "envFrom: [{configMapRef: {name: settings, optional: true}}]"
	stable := web.deploy(1).adopt().status().Stable.ID
	s.await("the adoption's last write", func() bool {
		return s.field("apps/v1 ControllerRevision", "web-"+stable, "metadata", "annotations") != ""
	})

	began := time.Now()
	failures.Store(1)
	s.patch("ConfigMap", "settings", "{metadata: {labels: {touched: 'yes'}}}")
	s.await("the failed read and its retry", func() bool {
		return failures.Load() == 0 && len(s.requestsSince(began, func(e lab.AuditEntry) bool { return e.Name == "settings" })) > 0
	})
	s.stays("no release starts", 2*time.Second, func() bool { return web.status().Phase == flagger.PhaseInitialized })
	expect(s, "writes, but for the status that told of it", fmt.Sprint(s.requestsSince(began, func(e lab.AuditEntry) bool { return writes(e) && e.Resource != "events" && e.Resource != "canaries" })), "[]")
}

func (s *scene) appWhoseOptionalConfigMapFailed() *app {
	s.Helper()
	web := s.app("web")
	web.container = "envFrom: [{configMapRef: {name: settings, optional: true}}]"
	judge := web.deploy(1).newJudge()
	web.adopt(judge.spec())
	judge.failAt(20)
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MESSAGE: broken}}`)
	web.awaitEnd(1, flagger.OutcomeRolledBack)
	return web
}

func TestThePrimaryNeverSeesAnOptionalConfigMapWhoseReleaseFailed(t *testing.T) {
	s := newScene(t)
	web := s.appWhoseOptionalConfigMapFailed()
	web.awaitCondition(flagger.ConditionConfigOutdated, "True", "configmap/settings")
	s.patch("Deployment", "web-primary", "{spec: {replicas: 2}}")
	s.await("a new pod", func() bool { return web.primary().Status.ReadyReplicas == 2 })
	for _, pod := range s.pods(web.primary().Spec.Selector.MatchLabels) {
		answer, err := load.Target{Address: pod.Status.PodIP + ":9898"}.Get(t.Context())
		s.must(err)
		expect(s, "what the primary reads", answer.Message, "")
	}

	// Untracked, it is the primary's to read as it is.
	s.patch("ConfigMap", "settings", "{metadata: {annotations: {flagger.app/config-tracking: disabled}}, data: {MESSAGE: direct}}")
	web.awaitPrimary("app:v1 x2", "direct")
}

func TestAnAppIsHandedBackWithoutTheOptionalConfigMapThatFailed(t *testing.T) {
	s := newScene(t)
	web := s.appWhoseOptionalConfigMapFailed()

	s.delete("Canary", "web")
	s.awaitGone("Canary", "web")
	expect(s, "what the target reads", s.messageOf(web.target()), "")
}

func TestPushesThatSupersedeEachOtherLeaveNoMoreCopiesThanTheHistoryKeeps(t *testing.T) {
	s := newScene(t)
	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {MESSAGE: hello}}`)
	web := s.app("web")
	web.container = "envFrom: [{secretRef: {name: login}}]"
	judge := web.deploy(1).newJudge()
	web.adopt(judge.spec())

	judge.holdAt(20)
	for push := range int64(25) {
		web.push(fmt.Sprint("v", push+2))
		s.await("its release", func() bool { r := web.status().Release; return r != nil && r.Number == push+1 })
	}
	s.await("copies for the stable revision, the candidate and ten before it", func() bool {
		var copies corev1.SecretList
		s.must(admin.List(t.Context(), &copies, client.InNamespace(s.namespace), client.HasLabels{"serin.dev/canary"}))
		return len(copies.Items) <= 12
	})
	expect(s, "the release is still under way", web.status().Release.Outcome, "")
}
