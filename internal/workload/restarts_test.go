package workload_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"serin.dev/serin/internal/workload"
)

func annotated(annotation string) string {
	return strings.Replace(web, "metadata: {labels", "metadata: {annotations: {"+annotation+"}, labels", 1)
}

func withVariables(manifest, variables string) string {
	return strings.Replace(manifest, "name: app,", "name: app, env: ["+variables+"],", 1)
}

func TestARestartIsToldFromAChange(t *testing.T) {
	for manifest, onlyRestarts := range map[string]bool{
		annotated("kubectl.kubernetes.io/restartedAt: noon"):                     true,
		annotated("reloader.stakater.com/last-reloaded-from: settings"):          true,
		annotated("wave.pusher.com/config-hash: abc"):                            true,
		annotated("vso.secrets.hashicorp.com/restartedAt: noon"):                 true,
		annotated("secrets.doppler.com/secretsupdate.keys: abc"):                 true,
		withVariables(web, "{name: STAKATER_SETTINGS_CONFIGMAP, value: abc}"):    true,
		annotated("sidecar.istio.io/inject: 'false'"):                            false,
		withVariables(web, "{name: STAKATER_A_SECRET}, {name: MODE, value: on}"): false,
	} {
		template := read(t, manifest).Template
		before := text(t, template)
		if got := template.WithoutRestarts().Equal(read(t, web).Template); got != onlyRestarts {
			t.Errorf("only a restart: %v, for %s", got, before)
		}
		if text(t, template) != before {
			t.Errorf("the template itself became %s", text(t, template))
		}
	}
}

func TestARestartOfThePrimaryStandsUntilItsNextRevision(t *testing.T) {
	marked := func(when string) string {
		return withVariables(annotated("kubectl.kubernetes.io/restartedAt: "+when), "{name: STAKATER_SETTINGS_CONFIGMAP, value: "+when+"}, {name: MODE}")
	}
	stable := snapshotOf(t, marked("monday"))
	restarted := read(t, strings.ReplaceAll(text(t, stable.Primary(canary, nil)), "monday", "friday"))
	if rendered := stable.Primary(canary, restarted); !restarted.Matches(rendered) {
		t.Errorf("the restart is undone by %s", text(t, rendered))
	}

	next := snapshotOf(t, strings.Replace(marked("monday"), "app:v1", "app:v2", 1))
	if promoted := text(t, restarted.Updated(next.Primary(canary, restarted), stable)); strings.Contains(promoted, "friday") {
		t.Errorf("the next revision is not as it was judged: %s", promoted)
	}
}

func TestOnlyAReloadForASecretCountsAsANewCredential(t *testing.T) {
	for mark, want := range map[string]bool{
		`{spec: {containers: [{env: [{name: STAKATER_TLS_SECRET, value: b}]}]}}`:                              true,
		`{spec: {containers: [{env: [{name: STAKATER_SETTINGS_CONFIGMAP, value: b}]}]}}`:                      false,
		`{metadata: {annotations: {reloader.stakater.com/last-reloaded-from: '{"type":"SECRET"}'}}}`:          true,
		`{metadata: {annotations: {reloader.stakater.com/last-reloaded-from: '{"type":"CONFIGMAP"}'}}}`:       false,
		`{metadata: {annotations: {vso.secrets.hashicorp.com/restartedAt: now}}}`:                             true,
		`{metadata: {annotations: {wave.pusher.com/config-hash: b, kubectl.kubernetes.io/restartedAt: now}}}`: false,
	} {
		var marked workload.Contents
		if err := yaml.Unmarshal([]byte(mark), &marked.Template); err != nil {
			t.Fatal(err)
		}
		if got := marked.Difference(workload.Contents{}, nil).Reloaded; got != want {
			t.Errorf("%s: got %t, want %t", mark, got, want)
		}
	}
}
