package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/workload"
)

// sync gives a Deployment an image, as GitOps would, and returns the status.target that a controller would then write.
func (d *user) sync(name, image, revision string, annotations ...string) string {
	d.t.Helper()
	target := &unstructured.Unstructured{}
	must(d.t, yaml.Unmarshal(fmt.Appendf(nil, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, annotations: {%s}}, spec: {selector: {matchLabels: {app: a}},
		template: {metadata: {labels: {app: a, revision: %s}}, spec: {containers: [{name: app, image: %q}]}}}}`, name, strings.Join(annotations, ", "), revision, image), target))
	target.SetNamespace(d.namespace)
	must(d.t, d.admin.Apply(d.t.Context(), client.ApplyConfigurationFromUnstructured(target), client.FieldOwner("gitops")))
	return fmt.Sprintf("target: {revision: %s, template: %q}", revision, workload.TemplateOf(target).Digest())
}

// member is a Canary of the team shop, with a target of its own name.
func (d *user) member(name, status string) *flagger.Canary {
	d.t.Helper()
	canary := d.canary(name, "{}")
	canary.Labels, canary.Spec.TargetRef.Name = map[string]string{"team": "shop"}, name
	must(d.t, d.admin.Update(d.t.Context(), canary))
	d.report(canary, status)
	return canary
}

func endOf(number int, revision, image, outcome string) string {
	return fmt.Sprintf("{number: %d, revision: {id: %s, images: [%q]}, outcome: %s, reason: A, message: %s was %[4]s., startedAt: 2026-03-02T11:00:00Z, endedAt: 2026-03-02T11:03:00Z}",
		number, revision, image, outcome, revision)
}

func TestWaitForAnImageOutlastsTheSyncAndFollowsTheImageIntoANewerRevision(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	const image = "example.com:5000/web:v2"
	earlier := endOf(1, "b", image, "Promoted") + "]"
	before := "{stable: {id: a}, " + d.sync("web", "example.com:5000/web:v20", "a") + ", history: [" + earlier + "}"

	waiting := d.start("wait", "web", "--image", image).says("Waiting for the Canary web to be created")
	canary := d.member("web", before)
	waiting.says("Waiting for Deployment web to be given " + image + ". It has example.com:5000/web:v20.")

	d.report(canary, "{message: Judging b., stable: {id: a}, "+d.sync("web", image+"@sha256:ab", "b")+", history: ["+earlier+"}")
	waiting.says("Judging b.")
	seen, superseded := d.sync("web", image, "c"), endOf(2, "b", image, "Superseded")+", "+earlier
	d.report(canary, "{message: Judging c., stable: {id: a}, "+seen+", history: ["+superseded+"}")
	waiting.says("Judging c.")
	d.report(canary, "{stable: {id: a}, rejected: c, "+seen+", history: ["+endOf(3, "c", image, "RolledBack")+", "+superseded+"}")
	waiting.ends().printsStderr(1, "c was RolledBack.")
}

func TestWaitForAnImageLearnsOfAReleaseThatCameAndWentBetweenTwoLooks(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	canary := d.member("web", "{stable: {id: a}, "+d.sync("web", "web:v1", "a")+"}")
	waiting := d.start("wait", "web", "--image", "web:v2").says("to be given web:v2")

	d.report(canary, "{stable: {id: a}, "+d.sync("web", "web:v3", "c")+", history: ["+endOf(1, "b", "web:v2", "Superseded")+"]}")
	waiting.ends().printsStderr(2, "b was Superseded.")
}

func TestWaitForAnImageThatWasRolledBackInPlaceGoesByWhatTheUserAskedFor(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	d.sync("web", "web:v1", "a", workload.AskedForAnnotation+": b")
	d.member("web", "{stable: {id: a}, rejected: b, target: {revision: b, template: other}, history: ["+endOf(1, "b", "web:v2", "RolledBack")+"]}")

	d.serin("wait", "web", "--image", "web:v2").printsStderr(1, "b was RolledBack.")
	d.serin("wait", "web", "--image", "web:v1", "--timeout", "2s").printsStderr(2, "Timed out", "It has web:v2.")
}

func TestWaitForAnImageSitsOutThePromotionBehindWhichItsPushIsPutAside(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	d.sync("web", "web:v2", "b", workload.AskedForAnnotation+": c")
	canary := d.member("web", "{stable: {id: a}, target: {revision: c, template: other}}")
	waiting := d.start("wait", "web", "--image", "web:v3").says("to take up the push that it has put aside")

	d.report(canary, "{stable: {id: c}, "+d.sync("web", "web:v3", "c")+", history: ["+endOf(2, "c", "web:v3", "Promoted")+"]}")
	waiting.ends().printsStderr(0)
}

func TestWaitForASelectorEndsWithTheWorstOutcomeOnceAllHaveOne(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	ofAPI, ofWeb := d.sync("api", "api:v2", "b"), d.sync("web", "web:v2", "b")
	d.canary("unrelated", "{}")
	api := d.member("api", "{stable: {id: b}, "+ofAPI+"}")
	web := d.member("web", "{message: Judging., stable: {id: a}, "+ofWeb+"}")

	var end struct {
		Outcome  string
		Canaries []struct{ Name, Outcome string }
	}
	d.serin("wait", "-l", "team=shop", "--timeout", "2s", "-o", "json").printsStderr(2, "1 of 2 Canaries", "web: Timed out after 2s. Judging.").decode(&end)
	if got := fmt.Sprint(end); got != "{TimedOut [{api Promoted} {web TimedOut}]}" {
		t.Errorf("a script is told %s", got)
	}

	d.report(api, "{stable: {id: a}, rejected: b, "+ofAPI+", history: ["+endOf(1, "b", "api:v2", "RolledBack")+"]}")
	waiting := d.start("wait", "-l", "team=shop").says("web: Judging.")
	web.Labels = nil // it stays in the set
	must(t, d.admin.Update(t.Context(), web))
	d.report(web, "{stable: {id: b}, "+ofWeb+", history: ["+endOf(1, "b", "web:v2", "Promoted")+"]}")
	waiting.ends().printsStderr(1, "api: Release 1 ended before this wait began. b was RolledBack.", "web: b was Promoted.")
}

func TestWaitGivesEachSelectedCanaryItsOwnImagesAndRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	for _, name := range []string{"api", "web"} {
		d.member(name, "{stable: {id: b}, "+d.sync(name, name+":v2", "b")+"}")
	}
	for line, want := range map[string]struct {
		code int
		says string
	}{
		"-l team=shop --image api:v2 --image web:v2":                {0, "web: The target asks for"},
		"-l team=shop --image api:v2 --image web:v3 --timeout 2s":   {2, "web: Timed out after 2s. Waiting for Deployment web to be given web:v3."},
		"-l team=shop --image api:v2 --image web:v2 --image wbe:v2": {1, "none of these Canaries has wbe:v2"},
		"-l team=shop --image api:v2":                               {0, "web: The target asks for"},
		"-l team=shop --image api:v3 --timeout 2s":                  {2, "2 of 2 Canaries"},
		"-l team=shop --image api:v4 --timeout 2s":                  {2, "web: Timed out after 2s. Deployment web uses none of these images' repositories."},
		"-l team=bank":     {1, "has the labels team=bank"},
		"--selector=":      {1, "--selector: is empty"},
		"web -l team=shop": {1, "not both"},
		"web --image web:": {1, `--image: "web:" is not one image with a tag or a digest`},
	} {
		d.start(append([]string{"wait"}, strings.Fields(line)...)...).ends().printsStderr(want.code, want.says)
	}
}
