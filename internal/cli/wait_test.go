package cli_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli"
	"serin.dev/serin/internal/workload"
	"serin.dev/serin/test/transcript"
)

// running is a command line that has yet to end. Its two outputs are one.
type running struct {
	t         *testing.T
	interrupt context.CancelFunc
	code      chan int
	output    transcript.Text
}

func (d *user) start(args ...string) *running {
	ctx, cancel := context.WithTimeout(d.t.Context(), time.Minute)
	r := &running{t: d.t, interrupt: cancel, code: make(chan int, 1)}
	go func() {
		r.code <- cli.Main(ctx, append([]string{"serin", "--kubeconfig", d.kubeconfig, "-n", d.namespace}, args...), &r.output, &r.output)
	}()
	return r
}

func (r *running) says(phrase string) *running {
	r.t.Helper()
	if wait.PollUntilContextTimeout(r.t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return strings.Contains(r.output.String(), phrase), nil
	}) != nil {
		r.t.Fatalf("it never said %q:\n%s", phrase, r.output.String())
	}
	return r
}

func (r *running) ends() outcome {
	code := <-r.code
	return outcome{r.t, code, r.output.String(), r.output.String()}
}

func (d *user) report(canary *flagger.Canary, status string) {
	d.t.Helper()
	canary.Status = flagger.CanaryStatus{}
	must(d.t, yaml.UnmarshalStrict([]byte(status), &canary.Status))
	must(d.t, d.admin.Status().Update(d.t.Context(), canary))
}

// deploy stores webApp, and returns the part of status.target that a controller would then write.
func (d *user) deploy() (target *unstructured.Unstructured, seen string) {
	d.t.Helper()
	target, secret := &unstructured.Unstructured{}, &unstructured.Unstructured{}
	for i, document := range strings.Split(webApp, "---\n---\n") {
		object := []*unstructured.Unstructured{target, secret}[i]
		must(d.t, yaml.Unmarshal([]byte(document), object))
		must(d.t, d.admin.Create(d.t.Context(), object))
	}
	return target, fmt.Sprintf("template: %q, configs: {secret/keys: %q}", workload.TemplateOf(target).Digest(), workload.FingerprintOf(secret).Checksum())
}

func TestWaitEndsWithTheOutcomeOfItsOwnRevision(t *testing.T) {
	const (
		times    = "startedAt: 2026-03-02T11:00:00Z, endedAt: 2026-03-02T11:03:00Z"
		earlier  = "{number: 6, revision: {id: new}, outcome: Promoted, reason: A, message: Long ago., " + times + "}"
		underWay = "release: {number: 7, candidate: {id: new}, startedAt: 2026-03-02T11:00:00Z}"
		movedOn  = "target: {revision: newer, template: other}"
	)
	ended := func(outcome, message string) string {
		return fmt.Sprintf("history: [{number: 7, revision: {id: new}, outcome: %s, reason: A, message: %s, %s}, %s]", outcome, message, times, earlier)
	}
	for name, story := range map[string]struct {
		then string
		code int
		says string
	}{
		"promoted":                 {"SEEN, stable: {id: new}, " + ended("Promoted", "It is in."), 0, "It is in."},
		"promoted, then overtaken": {movedOn + ", stable: {id: new}, " + ended("Promoted", "It is in."), 0, "It is in."},
		"rolled back": {"SEEN, stable: {id: old}, rejected: new, " + ended("RolledBack", "It is out.") +
			", measurements: [{name: errors, outcome: Fail, value: 9, max: 1, time: 2026-03-02T11:03:00Z}]", 1, "It is out. ✗ errors 9 needs at most 1"},
		"rolled back, then overtaken": {movedOn + ", stable: {id: old}, " + ended("RolledBack", "It is out."), 1, "It is out."},
		"rolled back in another datacenter": {"SEEN, stable: {id: old}, pending: {id: new}, message: dc1 rejected it., " +
			"conditions: [{type: RejectedElsewhere, status: 'True', reason: A}]", 1, "dc1 rejected it."},
		"superseded":                     {movedOn + ", stable: {id: old}, " + ended("Superseded", "Gave up."), 2, "Gave up."},
		"reverted":                       {movedOn + ", stable: {id: old}, " + ended("Cancelled", "Cancelled."), 2, "Cancelled."},
		"overtaken with no record of it": {movedOn + ", stable: {id: old}, history: [" + earlier + "]", 2, "moved on from revision new to newer"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newUser(t)
			_, seen := d.deploy()
			seen = "target: {revision: new, " + seen + "}"
			canary := d.canary("web", "{message: Judging., stable: {id: old}, "+seen+", "+underWay+", history: ["+earlier+"]}")

			waiting := d.start("wait", "web").says("Judging.")
			d.report(canary, "{"+strings.Replace(story.then, "SEEN", seen, 1)+"}")
			waiting.ends().printsStderr(story.code, story.says)
		})
	}
}

func TestWaitTakesNoStatusForItsOwnThatIsOfAnotherTemplateOrConfig(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	target, seen := d.deploy()
	digest, _, _ := strings.Cut(seen, ", ")
	succeeded := func(target string) string {
		return "{phase: Succeeded, stable: {id: old}, target: {revision: old, " + target + "}}"
	}
	canary := d.canary("web", succeeded(digest+", configs: {secret/keys: before}"))

	waiting := d.start("wait", "web").says("Waiting for the controller to see Secret keys.")
	d.serin("wait", "web", "--ignore-config").prints("the stable one")
	d.report(canary, succeeded("template: before"))
	waiting.says("Waiting for the controller to see Deployment web.")
	var end struct{ Outcome string }
	if d.serin("wait", "web", "--timeout", "300ms", "-o", "json").printsStderr(2, "Timed out after 300ms.").decode(&end); end.Outcome != "TimedOut" {
		t.Errorf("a script is told %q", end.Outcome)
	}

	must(t, unstructured.SetNestedField(target.Object, "now", "spec", "template", "metadata", "annotations", "restarted"))
	must(t, d.admin.Update(t.Context(), target))
	waiting.ends().printsStderr(2, "Another push came")
}

func TestWaitDoesNotGuessAtASecretThatItMayNotRead(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	_, seen := d.deploy()
	d.canary("web", "{phase: Succeeded, stable: {id: old}, target: {revision: old, "+seen+"}}")
	var err error
	d.kubeconfig, err = server.UserKubeconfig("pipeline")
	must(t, err)
	d.grant("pipeline", rbacv1.PolicyRule{APIGroups: []string{"flagger.app"}, Resources: []string{"canaries"}, Verbs: []string{"get"}})
	if shown := d.serin("status", "web").prints("Succeeded"); strings.Contains(shown.stdout, "Pods") {
		t.Errorf("pods are shown that cannot be known:\n%s", shown.stdout)
	}
	d.grant("pipeline", rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"get"}})

	d.serin("status", "web").prints("Pods canary 0 of 2 ready")
	d.serin("wait", "web").printsStderr(1, `cannot get resource "secrets"`, "add --ignore-config")
	d.serin("wait", "web", "--ignore-config").prints("the stable one")
}

// inPlace stores webApp and a Canary in place, whose status is of the revision v2 with the target's template.
func (d *user) inPlace(status string) (target *unstructured.Unstructured, canary *flagger.Canary) {
	d.t.Helper()
	target, _ = d.deploy()
	canary = d.canary("web", fmt.Sprintf("{%s, target: {revision: v2, template: %q}}", status, workload.TemplateOf(target).Digest()))
	canary.Spec.Mode = flagger.ModeInPlace
	must(d.t, d.admin.Update(d.t.Context(), canary))
	return target, canary
}

func TestWaitInPlaceGoesByTheTemplateAloneAndReadsNoSecret(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	target, canary := d.inPlace("phase: Succeeded, stable: {id: v2}")
	// An optional config that status does not list would hold up the wait for a copy.
	containers := []any{map[string]any{"name": "app", "image": "web:3", "envFrom": []any{map[string]any{"secretRef": map[string]any{"name": "keys", "optional": true}}}}}
	must(t, unstructured.SetNestedSlice(target.Object, containers, "spec", "template", "spec", "containers"))
	must(t, d.admin.Update(t.Context(), target))
	var err error
	d.kubeconfig, err = server.UserKubeconfig("in-place-pipeline")
	must(t, err)
	d.grant("in-place-pipeline", rbacv1.PolicyRule{APIGroups: []string{"flagger.app", "apps"}, Resources: []string{"canaries", "deployments"}, Verbs: []string{"get"}})

	waiting := d.start("wait", "web").says("Waiting for the controller to see Deployment web.")
	d.report(canary, fmt.Sprintf("{phase: Succeeded, stable: {id: v3}, target: {revision: v3, template: %q}}", workload.TemplateOf(target).Digest()))
	waiting.ends().prints("revision v3, which is the stable one")
}

func TestWaitInPlaceFollowsThePushThatSerinHasPutAside(t *testing.T) {
	for name, story := range map[string]struct {
		// early is set if the wait begins while the push is still in the target.
		early    bool
		putAside string
		code     int
		says     string
	}{
		"begun after it was put aside":  {false, "v3", 1, "v3 is out."},
		"begun before it was put aside": {true, "v3", 1, "v3 is out."},
		"a later push was put aside":    {true, "v4", 2, "Another push came"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newUser(t)
			target, canary := d.inPlace("phase: Succeeded, stable: {id: v2}")
			ofV2, digests := target.DeepCopy().Object["spec"], map[string]string{"v4": "other"}
			must(t, unstructured.SetNestedField(target.Object, "v3", "spec", "template", "metadata", "annotations", "push"))
			must(t, d.admin.Update(t.Context(), target))
			digests["v3"] = workload.TemplateOf(target).Digest()

			var waiting *running
			if story.early {
				waiting = d.start("wait", "web").says("to see Deployment web.")
			}
			target.Object["spec"] = ofV2
			target.SetAnnotations(map[string]string{workload.AskedForAnnotation: story.putAside})
			must(t, d.admin.Update(t.Context(), target))
			if !story.early {
				waiting = d.start("wait", "web")
			}
			waiting.says("which push it has put aside")

			d.report(canary, fmt.Sprintf("{stable: {id: v2}, rejected: %[1]s, message: %[1]s is out., target: {revision: %[1]s, template: %q}}", story.putAside, digests[story.putAside]))
			waiting.ends().printsStderr(story.code, story.says)
		})
	}
}

func TestWatchAddsALineForEachChangeUntilItIsInterrupted(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	canary := d.canary("web", progressing)
	lines, objects := d.start("status", "web", "--watch").says("next check."), d.start("status", "web", "-w", "-o", "yaml").says("next check.")

	d.report(canary, "{phase: Failed, message: Too many errors.}")
	lines.says("Failed  Too many errors.").interrupt()
	if shown := lines.ends().prints("primary 75%"); strings.Contains(shown.stdout, "\x1b") || strings.Count(shown.stdout, "next check.") != 1 {
		t.Errorf("want plain lines, and each once:\n%q", shown.stdout)
	}
	objects.says("Too many errors.")
	must(t, d.admin.Delete(t.Context(), canary))
	if shown := objects.ends().printsStderr(1, "there is no Canary web"); strings.Count(shown.stdout, "\n---\n") != 1 {
		t.Errorf("want two documents:\n%s", shown.stdout)
	}
}

func TestTheShellCompletesNamesFromTheCluster(t *testing.T) {
	d := newUser(t)
	d.deploy()
	d.canary("billing", rolledBack)
	d.canary("web", `{stable: {id: v3}, history: [
  {number: 2, revision: {id: v3}, stable: v2, outcome: Promoted, reason: A, startedAt: 2026-03-02T11:00:00Z, endedAt: 2026-03-02T11:03:00Z},
  {number: 1, revision: {id: v2, images: [web:2]}, stable: v1, outcome: Promoted, reason: A, startedAt: 2026-03-02T11:00:00Z, endedAt: 2026-03-02T11:03:00Z}]}`)

	for line, want := range map[string]string{
		"status ":                         "billing web :4",
		"abort w":                         "web :4",
		"wait web ":                       ":4",
		"undo web --to ":                  "1 web:2 v1 :36",
		"init ":                           "web :4",
		"list -o ":                        "json yaml :4",
		"list --namespace " + d.namespace: d.namespace + " :4",
	} {
		var out, ignored strings.Builder
		cli.Main(t.Context(), append([]string{"serin", "__complete", "--kubeconfig", d.kubeconfig, "-n", d.namespace}, strings.Split(line, " ")...), &out, &ignored)
		if got := strings.Join(strings.Fields(out.String()), " "); got != want {
			t.Errorf("after %q: got %q, want %q", line, got, want)
		}
	}
}
