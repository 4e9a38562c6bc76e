package cli_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli"
)

const (
	inCheckout = "group: {name: checkout, revision: new, joinedAt: 2026-03-02T11:00:00.000000Z}\n"
	secondWave = `
phase: Waiting
message: Waiting for api of CanaryGroup checkout to serve its new revision first.
stable: {id: old}
pending: {id: new}
hold: {reason: WaitingForGroup, message: it waits for api}
` + inCheckout
	atRest = "{phase: Succeeded, message: Serving., stable: {id: old}}"
)

// checkout is a group in mid-release. Its api runs, its cart has nothing to release, and its web comes after both.
func (d *user) checkout() (api, web *flagger.Canary) {
	d.t.Helper()
	group := &serin.CanaryGroup{ObjectMeta: metav1.ObjectMeta{Name: "checkout"}}
	must(d.t, yaml.UnmarshalStrict([]byte(`members: [{name: api}, {name: cart, after: [api]}, {name: web, after: [cart]}, {name: gone}]`), &group.Spec))
	must(d.t, d.admin.Create(d.t.Context(), group))
	d.canary("cart", atRest)
	return d.canary("api", progressing+inCheckout), d.canary("web", secondWave)
}

// answer plays the controller to the order that one member gets.
func (d *user) answer(member string, phase serin.CommandPhase, message string) {
	d.t.Helper()
	must(d.t, wait.PollUntilContextTimeout(d.t.Context(), 20*time.Millisecond, 30*time.Second, true, func(ctx context.Context) (bool, error) {
		for _, command := range d.commands() {
			if command.Spec.Canary == member && command.Status.Phase == "" {
				command.Status = serin.CanaryCommandStatus{Phase: phase, Message: message}
				return true, d.admin.Status().Update(ctx, &command)
			}
		}
		return false, nil
	}))
}

func TestStatusOfAGroupShowsItsWavesAndWhatEachWaitsFor(t *testing.T) {
	d := newUser(t)
	api, web := d.checkout()

	want := "Group  " + d.namespace + `/checkout

WAVE  NAME  AFTER  PHASE        STEP  WEIGHT  STABLE   CANDIDATE  CHANGED  ATTENTION
1     api   -      Progressing  1/4   25%     web:1.0  web:2.0    -        -
-     cart  api    Succeeded    -     0%      old      -          -        -
2     web   cart   Waiting      -     0%      old      new        -        WaitingForGroup
-     gone  -      Unknown      -     -       -        -          -        -

api   Waiting for the next check.
cart  Serving.
web   Waiting for api of CanaryGroup checkout to serve its new revision first.
gone  there is no such Canary; create it, or correct the group's spec.members
`
	if diff := cmp.Diff(want, d.serin("status", "group/checkout").stdout); diff != "" {
		t.Errorf("the status differs (-want +got):\n%s", diff)
	}

	d.report(api, atRest)
	d.report(web, atRest)
	var report struct {
		Group   serin.CanaryGroup
		Members []struct {
			Wave   int
			Canary flagger.Canary
		}
	}
	d.serin("status", "canarygroup/checkout", "-o", "yaml").decode(&report)
	if report.Group.Name != "checkout" || len(report.Members) != 4 || report.Members[2].Wave != 3 || report.Members[2].Canary.Name != "web" {
		t.Errorf("at rest, a script is told %+v", report)
	}

	d.serin("status", "group/chekout").printsStderr(1, "there is no CanaryGroup chekout in the namespace")
	d.serin("status", "group/").printsStderr(1, "name the group")
	d.serin("history", "group/checkout").printsStderr(1, "takes one Canary")
}

func TestWatchOfAGroupNamesTheMemberThatChanged(t *testing.T) {
	t.Parallel()
	d := newUser(t)
	api, _ := d.checkout()
	lines, objects := d.start("status", "group/checkout", "-w").says("next check."), d.start("status", "group/checkout", "-w", "-o", "yaml").says("next check.")

	d.report(api, "{phase: Failed, message: Too many errors.}")
	lines.says("api  Failed  Too many errors.").interrupt()
	if shown := lines.ends().prints("WAVE"); strings.Count(shown.stdout, "Serving.") != 1 || strings.Count(shown.stdout, "no such Canary") != 1 {
		t.Errorf("want what has not changed once:\n%s", shown.stdout)
	}
	objects.says("Too many errors.").interrupt()
	if shown := objects.ends(); strings.Count(shown.stdout, "\n---\n") != 1 {
		t.Errorf("want two documents:\n%s", shown.stdout)
	}
}

func TestAnAbortThatTheGroupsRollbackOvertakesIsNoFailure(t *testing.T) {
	d := newUser(t)
	_, web := d.checkout()

	abort := d.start("abort", "group/checkout")
	d.answer("api", serin.CommandObeyed, "Aborted.")
	d.answer("web", serin.CommandRefused, "Cannot abort: something else.")
	abort.ends().printsStderr(1, "api Obeyed Aborted.", "web Refused Cannot abort: something else.", "not carried out for web")

	abort = d.start("abort", "group/checkout", "--reason", "sale begins")
	d.answer("api", serin.CommandObeyed, "Aborted.")
	d.report(web, rolledBack)
	d.answer("web", serin.CommandRefused, "Cannot abort: no release is under way.")
	abort.ends().prints("api Obeyed Aborted.", "cart Skipped it has nothing to release", "web Followed Too many errors.", "gone Skipped")
}

func TestARetryThatTheGroupsOwnOvertakesIsNoFailure(t *testing.T) {
	d := newUser(t)
	api, web := d.checkout()
	failed := strings.Replace(rolledBack, "{number: 7,", "{number: 7, group: checkout,", 1)
	d.report(api, failed)
	d.report(web, failed)

	retry := d.start("retry", "group/checkout", "-o", "json")
	d.answer("api", serin.CommandObeyed, "Retrying.")
	d.report(web, secondWave)
	d.answer("web", serin.CommandRefused, "Cannot retry: the target's revision has not been rolled back.")
	retry.ends().prints(`"name": "api", "outcome": "Obeyed"`, `"name": "web", "outcome": "Followed"`, `"kind": "CanaryCommand"`)
}

func TestAGroupIsGivenNoOrderInVain(t *testing.T) {
	d := newUser(t)
	d.checkout()

	d.serin("resume", "group/checkout").printsStderr(1, "applies to no member")
	d.serin("undo", "group/checkout").printsStderr(1, "nothing was ordered: cannot undo api: a release of the group is under way")
	d.serin("promote", "group/checkout", "--step", "2").printsStderr(1, "nothing was ordered: cannot promote api: it is on step 1, not 2")
	d.serin("abort", "group/checkout", "--revision", "new").printsStderr(1, "--revision: each member")
	d.serin("undo", "group/checkout", "--to", "3").printsStderr(1, "--to: each member")
	if commands := d.commands(); len(commands) > 0 {
		t.Errorf("ordered %+v", commands)
	}
	d.serin("override", "group/checkout", "--reason", "outage", "--timeout", "300ms").printsStderr(2, "with no answer yet, for api, web")
}

func TestTheShellCompletesGroupsWhereTheyAreTaken(t *testing.T) {
	d := newUser(t)
	d.checkout()
	for line, want := range map[string]string{
		"status ":       "api cart web group/checkout :4",
		"wait gr":       "group/checkout :4",
		"abort gr":      "group/checkout :4",
		"undo group/ch": "group/checkout :4",
		"undo group/x":  ":4",
		"history ":      "api cart web :4",
	} {
		var out, ignored strings.Builder
		cli.Main(t.Context(), append([]string{"serin", "__complete", "--kubeconfig", d.kubeconfig, "-n", d.namespace}, strings.Split(line, " ")...), &out, &ignored)
		if got := strings.Join(strings.Fields(out.String()), " "); got != want {
			t.Errorf("after %q: got %q, want %q", line, got, want)
		}
	}
}
