package cli_test

import (
	"strings"
	"testing"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli"
	"serin.dev/serin/internal/version"
)

const (
	progressing = `
phase: Progressing
message: Waiting for the next check.
canaryWeight: 25
route: {weight: 25}
stable: {id: old, images: [web:1.0]}
release: {number: 7, candidate: {id: new, images: [web:2.0]}, startedAt: 2026-03-02T11:00:00Z, step: 1, steps: 4,
  endsAt: "2099-01-01T00:00:00.000000Z", dueAt: "2099-01-01T00:00:00.000000Z"}
`
	rolledBack = `
phase: Failed
stable: {id: old}
rejected: new
history:
- {number: 7, revision: {id: new}, outcome: RolledBack, reason: ChecksFailed, message: Too many errors., startedAt: 2026-03-02T11:00:00Z, endedAt: 2026-03-02T11:03:00Z}
`
	waiting = `{phase: Waiting, stable: {id: old}, pending: {id: new}}`
)

func TestListShowsOneNamespaceOrAll(t *testing.T) {
	mine, theirs := newUser(t), newUser(t)
	mine.serin("list").printsStderr(0, "There are no Canaries in the namespace "+mine.namespace)
	mine.serin("list", "-o", "json").prints(`"items": []`)

	mine.canary("web", progressing)
	theirs.canary("billing", rolledBack)
	if listed := mine.serin("list").prints("web Progressing 1/4 25% web:1.0 web:2.0"); strings.Contains(listed.stdout, "billing") {
		t.Errorf("another namespace's Canary is listed:\n%s", listed.stdout)
	}
	mine.serin("list", "-l", "team=none").printsStderr(0, "No Canary has the labels team=none.")
	mine.serin("list", "-A").prints(mine.namespace+" web Progressing", theirs.namespace+" billing Failed")
}

func TestStatusAndHistoryTellAPersonOrAScript(t *testing.T) {
	d := newUser(t)
	d.canary("web", progressing)
	d.canary("billing", rolledBack)
	d.canary("fresh", "{}")

	d.serin("status", "web").prints("Candidate new web:2.0", "primary 75%, canary 25%", "Waiting for the next check.")
	d.serin("history", "billing").prints("7 new new RolledBack ChecksFailed 3m", "Too many errors.")
	d.serin("history", "canary/web").prints("7 new web:2.0 UnderWay")
	d.serin("history", "fresh").printsStderr(0, "fresh has had no release yet.")
	d.serin("history", "web", "-o", "json").prints("[]")

	var canary flagger.Canary
	d.serin("status", "web", "-o", "yaml").prints("kind: Canary", "canaryWeight: 25").decode(&canary)
	if canary.Status.Release.Candidate.ID != "new" || canary.ManagedFields != nil {
		t.Errorf("want the Canary without its managed fields, got %+v", canary)
	}
	var records []flagger.ReleaseRecord
	d.serin("history", "billing", "-o", "json").decode(&records)
	if len(records) != 1 || records[0].Reason != "ChecksFailed" {
		t.Errorf("got %+v, want the one rollback", records)
	}
}

func TestExplainSaysWhatBrokeAndWhereTheLogsAre(t *testing.T) {
	d := newUser(t)
	d.canary("web", progressing)
	d.canary("billing", rolledBack+`failure:
  release: 7
  step: 2
  steps: 4
  traffic: {weight: 25}
  podSelector: app=billing
  requests: {total: 900, bad: 41, worst: [{endpoint: /checkout, code: "503", requests: 40}]}
  queries: [{check: request-success-rate, query: sum(up)}]
`)
	d.serin("explain", "billing").prints("Too many errors.", "step 2 of 4, with 25% of traffic", "about 41 of the 900", "503 at /checkout (40)",
		"are gone; if you collect logs, look for the labels app=billing", "sum(up)")
	d.canary("search", rolledBack+`failure: {release: 7, podSelector: app=search, keptUntil: "2036-01-01T00:00:00Z"}`)
	d.serin("explain", "search").prints("kubectl -n " + d.namespace + " logs -l app=search")
	d.serin("explain", "web").printsStderr(1, "web has no report of a rollback")
}

func TestNoFormatLetsTheClusterControlTheTerminal(t *testing.T) {
	d := newUser(t)
	stored := d.canary("web", `{message: "a\e[2J b\u009b2J c\u202e d\x7f e\U000E0041"}`)

	for _, args := range [][]string{{"status", "web"}, {"status", "web", "-o", "json"}, {"status", "web", "-o", "yaml"}} {
		shown := d.serin(args...).prints("2J")
		if strings.ContainsAny(shown.stdout, "\x1b\u009b\x7f") {
			t.Errorf("%v printed a control character: %q", args, shown.stdout)
		}
		if len(args) > 2 {
			var canary flagger.Canary
			if shown.decode(&canary); canary.Status.Message != stored.Status.Message {
				t.Errorf("%v changed the message to %q", args, canary.Status.Message)
			}
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	d := newUser(t)
	d.serin("status").printsStderr(1, "name one Canary: serin status NAME")
	d.serin("status", "wbe").printsStderr(1, "there is no Canary wbe in the namespace "+d.namespace)
	d.serin("list", "-o", "xml").printsStderr(1, "use json or yaml")
	d.serin("stauts", "web").printsStderr(1, "Did you mean this? status")
}

func TestAsAPluginItGoesByKubectlsName(t *testing.T) {
	var help strings.Builder
	if cli.Main(t.Context(), []string{"/usr/local/bin/kubectl-serin", "abort", "--help"}, &help, &help); !strings.Contains(help.String(), "kubectl serin abort NAME") {
		t.Errorf("the help does not say how to call it:\n%s", &help)
	}
}

func TestKubectlGetsItsCompletions(t *testing.T) {
	var offered strings.Builder
	if cli.Main(t.Context(), []string{"kubectl_complete-serin", "prom"}, &offered, &offered); !strings.HasPrefix(offered.String(), "promote\t") {
		t.Errorf("it offers %q", &offered)
	}
}

func TestVersionNeedsNoCluster(t *testing.T) {
	d := offline(t)
	d.serin("version").prints("serin " + version.String())
	d.serin("version", "-o", "yaml").prints("version: " + version.String())
}
