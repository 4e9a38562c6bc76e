package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab"
	"serin.dev/serin/lab/kubelet"
)

const smokeTests = `
apiVersion: batch/v1
kind: CronJob
metadata: {name: smoke, labels: {serin.dev/hook: "true"}}
spec:
  schedule: "@yearly"
  suspend: %t
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
          - name: test
            image: tests:smoke
            envFrom: [{secretRef: {name: login}}]
            env:
            - {name: EXIT_CODE, value: "%v"}
            - {name: OUTPUT, value: "signing in with $(token)\nFAIL $(SERIN_IMAGES) of $(SERIN_NAME), suite $(SERIN_METADATA_SUITE)\n"}`

// awaitJob returns the name of the Job that a release is running, once that has its pod.
func (a *app) awaitJob(release int64) (name string) {
	a.Helper()
	a.await("a Job's pod", func() bool {
		if runs := a.status().Jobs; len(runs) > 0 && runs[0].Release == release {
			name = runs[0].Name
		}
		return name != "" && len(a.pods(map[string]string{"job-name": name})) > 0
	})
	return name
}

func (s *scene) metricsAt(address netip.AddrPort) string {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, "http://"+address.String()+"/metrics", nil)
	s.must(err)
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	s.must(err)
	return string(page)
}

func TestAPipelineWaitsForItsImageWhileAJobAndAJSONEndpointJudgeIt(t *testing.T) {
	listen, err := cluster.FreeAddress()
	if err != nil {
		t.Fatal(err)
	}
	s := newScene(t, "-bind-address="+listen.Addr().String(), fmt.Sprint("-port=", listen.Port()))
	health := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+credential {
			_, _ = fmt.Fprintf(w, `{"apps":{%q:{"errors":0.25}}}`, r.FormValue("app"))
		}
	}))
	s.Cleanup(health.Close)
	reports := s.newReceiver(func(post) int { return http.StatusOK })
	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {token: %s}}`, credential)
	s.apply(`{apiVersion: flagger.app/v1beta1, kind: MetricTemplate, metadata: {name: errors}, spec: {
		provider: {type: http, address: %q, secretRef: {name: login}}, query: "/health?app={{ target }} $.apps.{{ target }}.errors"}}`, health.URL)
	web := s.app("web").deploy(1).adopt(oneStep, "{analysis: {threshold: 1, metrics: [{name: errors, templateRef: {name: errors}, thresholdRange: {max: 1}}]}}")
	entries, err := cluster.AuditLog()
	s.must(err)
	expect(s, "Jobs are watched before a hook has one", slices.ContainsFunc(entries, func(e lab.AuditEntry) bool {
		return e.User == s.user && (e.Resource == "jobs" || e.Resource == "cronjobs")
	}), false)

	// The pipeline begins to wait before the sync. A CronJob that is not suspended is not run.
	waited := make(chan typed, 1)
	go func() { waited <- s.terminal().run(waitForWeb + " --image app:v2") }()
	s.apply(smokeTests, false, 0)
	s.patch("Canary", "web", "{metadata: {labels: {team: shop}}, spec: %s}", withHooks(reports.hook("post-rollout"), reports.hook("event"),
		"{name: smoke, type: pre-rollout, job: {cronJobRef: {name: smoke}}, metadata: {suite: $(token)}}"))
	web.awaitCondition(flagger.ConditionResolvedRefs, "False", "spec.analysis.webhooks[2].job.cronJobRef: CronJob smoke is not suspended")
	web.push("v2")
	web.awaitPhase(flagger.PhaseWaiting)
	s.await("the series of the alert rules", func() bool {
		return strings.Contains(s.metricsAt(listen), fmt.Sprintf(`serin_release_waiting{canary="web",namespace=%q,reason="Blocked",step="0"} 1`, s.namespace))
	})
	s.expectText("the metrics", s.metricsAt(listen), "serin_controller_active 1", `workqueue_longest_running_processor_seconds{controller="canary",name="canary"}`)

	// The Job outlasts the controller, an edit and the drain of its node.
	testPods := kubelet.PodsOf(s.namespace, "", "smoke")
	letRun := cluster.Kubelet.PreventStart(testPods)
	s.apply(smokeTests, true, 0)
	passed := web.awaitJob(1)
	s.controller.Kill()
	s.must(admin.SubResource("eviction").Create(s.Context(), &s.pods(map[string]string{"job-name": passed})[0], &policyv1.Eviction{}))
	s.patch("Canary", "web", "{spec: {progressDeadlineSeconds: 300}}")
	s.must(s.controller.Start())
	letRun()
	(<-waited).exits(0, "Promoted revision", "app:v2")
	expect(s, "the number from JSON", web.status().Measurements[0].Message, "is 0.25, within the maximum of 1")
	expect(s, "Jobs created", len(s.requestsSince(time.Time{}, func(e lab.AuditEntry) bool { return e.Verb == "create" && e.Resource == "jobs" })), 1)

	// A newer push stops a Job with its pod. The next one fails.
	letRun = cluster.Kubelet.PreventStart(testPods)
	web.push("v3")
	stopped := web.awaitJob(2)
	s.apply(smokeTests, true, 1)
	web.push("v4")
	s.await("the Job and its pod to go", func() bool {
		return s.get("batch/v1 Job", stopped) == nil && len(s.pods(map[string]string{"job-name": stopped})) == 0
	})
	letRun()
	s.terminal().run("wait -l team=shop --timeout 3m").exits(1, "web: Rolled back",
		"BackoffLimitExceeded: container test exited with 1: signing in with [hidden] | FAIL app:v4 of web, suite $(token)")

	s.await("the last report", func() bool { return len(reports.on("post-rollout")) == 2 && len(web.status().Unreported) == 0 })
	reports.awaitEvent(s, "event", "RolledBack")
	s.expectText("the first report", reports.on("post-rollout")[0].body, `"images":["app:v2"],"reason":"ChecksPassed"`)
	rollback := reports.on("event")[slices.IndexFunc(reports.on("event"), func(p post) bool { return p.Metadata["eventReason"] == "RolledBack" })]
	for _, p := range []post{reports.on("post-rollout")[1], rollback} {
		s.expectText("the "+p.route+" hook's payload", p.body, `"images":["app:v4"],"reason":"ChecksFailed","message":"Rolled back`)
	}
	s.expectText("the kept Job's owner", s.field("batch/v1 Job", passed, "metadata", "ownerReferences"), `"kind":"Canary"`)
	s.expectNoCredentialShown(web)
	s.await("a second without a request", func() bool { return len(s.requestsSince(time.Now().Add(-time.Second), anyRequest)) == 0 })
}

func TestAJobThatHangsFailsTheReleaseWithItsLastLines(t *testing.T) {
	s := newScene(t)
	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {token: %s}}`, credential)
	s.apply(smokeTests, true, "never")
	web := s.app("web").deploy(1).adopt(oneStep, "{analysis: {threshold: 1}}",
		withHooks("{name: smoke, type: pre-rollout, timeout: 20s, job: {cronJobRef: {name: smoke}}, metadata: {suite: all}}"))

	web.push("v2")

	s.expectText("the verdict", web.awaitEnd(1, flagger.OutcomeRolledBack).Message,
		"did not finish within its timeout: container test was still running: signing in with [hidden] | FAIL app:v2 of web, suite all")
	s.expectNoCredentialShown(web)
}
