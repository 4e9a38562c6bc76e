package daemon

import (
	"fmt"
	"strings"
	"testing"

	"serin.dev/serin/internal/analysis/webhook"
)

// parseWith parses flags, with only the given variables set.
func parseWith(t *testing.T, variables map[string]string, args ...string) (config, string) {
	for _, name := range []string{"SLACK_URL", "SLACK_TOKEN", "SLACK_PROXY_URL", "MSTEAMS_URL", "MSTEAMS_PROXY_URL", "EVENT_WEBHOOK_URL", webhook.TokenVariable} {
		t.Setenv(name, variables[name])
	}
	var complaints strings.Builder
	c, _ := parseFlags(args, &complaints)
	return c, complaints.String()
}

func TestFlaggersVariablesBeatItsAlertFlags(t *testing.T) {
	c, complaints := parseWith(t, map[string]string{"SLACK_URL": "https://slack.test/variable\n", "SLACK_TOKEN": "xoxb", "EVENT_WEBHOOK_URL": "http://events.test"},
		"-slack-url=https://slack.test/flag", "--slack-channel=deploys", "-msteams-url=https://teams.test", "-msteams-proxy-url=http://proxy.test", "-cluster-name=eu")
	got := fmt.Sprint(c.controller.Alerts, complaints)
	if want := "{[{slack https://slack.test/variable xoxb  deploys flagger} {msteams https://teams.test  http://proxy.test  }] http://events.test eu  false}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSlackWithoutAChannelIsReportedAsUnused(t *testing.T) {
	c, _ := parseWith(t, nil, "-slack-url=https://slack.test")
	if len(c.controller.Alerts.Channels) > 0 || !strings.Contains(fmt.Sprint(c.unused), "-slack-channel") {
		t.Errorf("the channels are %v, and unused is %v", c.controller.Alerts.Channels, c.unused)
	}
}

func TestABadAlertSettingIsNamedAndNotRepeated(t *testing.T) {
	token := map[string]string{webhook.TokenVariable: "sesame"}
	for _, c := range []struct {
		variables map[string]string
		arg, want string
	}{
		{nil, "-slack-url=slack.test/sesame", "-slack-url"},
		{map[string]string{"MSTEAMS_URL": "sesame"}, "-v=0", "-msteams-url"},
		{nil, "-event-webhook=ftp://sesame", "-event-webhook"},
		{nil, "-loadtester-hosts=tester.shop", "set $LOADTESTER_TOKEN"},
		{token, "-v=0", "name the hosts"},
		{token, "-loadtester-hosts=http://tester.shop", "no scheme"},
	} {
		if _, complaints := parseWith(t, c.variables, c.arg); !strings.Contains(complaints, c.want) || strings.Contains(complaints, "sesame") {
			t.Errorf("%s: got %q, want a complaint about %s", c.arg, complaints, c.want)
		}
	}
}
