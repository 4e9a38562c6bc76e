package workload_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

func fromYAML[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := utilyaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func jobFrom(t *testing.T, cronJob string, hook flagger.Webhook) map[string]any {
	t.Helper()
	canary := &flagger.Canary{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	about := release.About{Phase: flagger.PhaseFailed, Revision: "5f2c", Images: []string{"web:v2", "proxy:v1"}, Reason: "Aborted"}
	return workload.HookJob(canary, &unstructured.Unstructured{Object: fromYAML[map[string]any](t, cronJob)}, release.Job{Name: "smoke-1", Hook: hook, About: about}).Object
}

func TestAJobIsToldOfItsReleaseAndMetadataStaysText(t *testing.T) {
	got := jobFrom(t, `
spec:
  jobTemplate:
    metadata: {labels: {team: pay}, annotations: {note: hi}}
    spec:
      ttlSecondsAfterFinished: 0
      template:
        spec:
          restartPolicy: OnFailure
          fieldOfANewerKubernetes: true
          containers:
          - name: test
            env: [{name: SERIN_PHASE, value: ByHand}, {name: URL, value: "http://$(SERIN_NAME)-canary"}]`,
		flagger.Webhook{Metadata: map[string]string{"LD_PRELOAD": "/tmp/x.so", "report-to": "$(PASSWORD)"}})

	want := fromYAML[map[string]any](t, `
apiVersion: batch/v1
kind: Job
metadata: {name: smoke-1, namespace: shop, labels: {team: pay, serin.dev/canary: web, serin.dev/revision: 5f2c}, annotations: {note: hi}}
spec:
  activeDeadlineSeconds: 630
  backoffLimit: 0
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}
  template:
    spec:
      restartPolicy: Never
      fieldOfANewerKubernetes: true
      containers:
      - name: test
        terminationMessagePolicy: FallbackToLogsOnError
        env:
        - {name: SERIN_IMAGES, value: "web:v2 proxy:v1"}
        - {name: SERIN_METADATA_LD_PRELOAD, value: /tmp/x.so}
        - {name: SERIN_METADATA_REPORT_TO, value: $$(PASSWORD)}
        - {name: SERIN_NAME, value: web}
        - {name: SERIN_NAMESPACE, value: shop}
        - {name: SERIN_PHASE, value: Failed}
        - {name: SERIN_REASON, value: Aborted}
        - {name: SERIN_REVISION, value: 5f2c}
        - {name: URL, value: "http://$(SERIN_NAME)-canary"}`)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestACronJobsOwnLimitsAndItsWishForQuietStand(t *testing.T) {
	got := jobFrom(t, `
metadata: {annotations: {serin.dev/show-output: "false"}}
spec: {jobTemplate: {spec: {activeDeadlineSeconds: 60, backoffLimit: 1, podFailurePolicy: {rules: []}, template: {spec: {containers: []}}}}}`, flagger.Webhook{Timeout: "1h", Retries: 9})

	want := fromYAML[map[string]any](t, `
activeDeadlineSeconds: 60
backoffLimit: 1
podFailurePolicy: {rules: []}
template: {metadata: {annotations: {serin.dev/show-output: "false"}}, spec: {restartPolicy: Never, containers: []}}`)
	if diff := cmp.Diff(any(want), got["spec"]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTheNewestPodInTroubleSpeaksForAJob(t *testing.T) {
	const failed = `status: {containerStatuses: [{name: test, state: {terminated: {exitCode: 1, reason: Error, message: FAIL}}}]}`
	for pods, want := range map[string]string{
		`[]`: "|",
		`[{metadata: {creationTimestamp: "2026-01-01T00:00:00Z"}, status: {reason: Evicted}}, {metadata: {creationTimestamp: "2026-01-01T00:01:00Z"}, ` + failed + `}]`: "container test exited with 1|FAIL",
		`[{metadata: {annotations: {serin.dev/show-output: "false"}}, ` + failed + `}]`:                                                                                 "container test exited with 1|",
		`[{status: {initContainerStatuses: [{name: seed, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}}]`:                                                  "container seed exited with 137 (OOMKilled)|",
		`[{status: {containerStatuses: [{name: test, state: {waiting: {reason: ImagePullBackOff}}}]}}]`:                                                                 "container test is waiting with ImagePullBackOff|",
		`[{status: {conditions: [{type: PodScheduled, status: "False"}]}}]`:                                                                                             "its pod could not be scheduled|",
	} {
		if trouble := workload.TroubleOfJob(fromYAML[[]corev1.Pod](t, pods)); trouble.What+"|"+trouble.Output != want {
			t.Errorf("%s: got %s|%s, want %s", pods, trouble.What, trouble.Output, want)
		}
	}
}

func TestAJobThatHangsIsQuotedFromTheLogOfTheContainerThatItWaitsFor(t *testing.T) {
	const (
		spec    = `spec: {initContainers: [{name: proxy}, {name: seed}], containers: [{name: test}, {name: browser}]}`
		running = `status: {initContainerStatuses: [{name: proxy, state: {running: {}}}], containerStatuses: [{name: browser, state: {running: {}}}, {name: test, state: {running: {}}}]}`
		seeding = `status: {initContainerStatuses: [{name: proxy, state: {running: {}}}, {name: seed, state: {running: {}}}], containerStatuses: [{name: test, state: {waiting: {reason: PodInitializing}}}]}`
	)
	for rest, want := range map[string]string{
		running: "container test was still running|test",
		seeding: "container seed was still running|seed",
		`metadata: {annotations: {serin.dev/show-output: "false"}}, ` + running: "container test was still running|",
	} {
		if trouble := workload.TroubleOfJob(fromYAML[[]corev1.Pod](t, `[{`+spec+`, `+rest+`}]`)); trouble.What+"|"+trouble.Running != want {
			t.Errorf("%s: got %s|%s, want %s", rest, trouble.What, trouble.Running, want)
		}
	}
}

func TestLastLinesAreShortPrintableAndWithoutSecrets(t *testing.T) {
	secrets := []string{"on", "sesame\n", "sesame-street", "-----BEGIN-----\nMIIEvQ\n"}
	for output, want := range map[string]string{
		"1\n2\n3\n\n4\r\n5\n6\n":                      "2 | 3 | 4 | 5 | 6",
		"login on sesame-street\twith sesame\nMIIEvQ": "login on [hidden] with [hidden] | [hidden]",
		"me-street was the token\nFAIL":               "[hidden] was the token | FAIL",
		"\x1b[31mred\x00":                             "[31mred",
		"sesame" + strings.Repeat("x", 398):           "...n]" + strings.Repeat("x", 398),
	} {
		if got := workload.LastLines(output, secrets); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
