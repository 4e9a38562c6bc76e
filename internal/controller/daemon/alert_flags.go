package daemon

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"serin.dev/serin/internal/analysis/webhook"
	"serin.dev/serin/internal/notify"
)

// alertFlags are the settings for alerts, events and hooks. Most may be secret, so no error repeats a value.
type alertFlags struct {
	slack, teams    notify.Channel
	eventWebhook    string
	clusterName     string
	dashboardURL    string
	loadTesterHosts string

	// variables are the settings that an environment variable overrides, by its name.
	variables map[string]*string
}

func addAlertFlags(flags *flag.FlagSet) *alertFlags {
	f := &alertFlags{slack: notify.Channel{Type: notify.Slack}, teams: notify.Channel{Type: notify.Teams}, variables: map[string]*string{}}
	overridable := func(into *string, name, variable, usage string) {
		flags.StringVar(into, name, "", usage+" $"+variable+" overrides it.")
		f.variables[variable] = into
	}
	overridable(&f.slack.Address, "slack-url", "SLACK_URL", "Slack webhook for the Canaries that name no AlertProvider.")
	overridable(&f.slack.Token, "slack-token", "SLACK_TOKEN", "Bearer token for -slack-url.")
	overridable(&f.slack.Proxy, "slack-proxy-url", "SLACK_PROXY_URL", "Proxy for -slack-url.")
	flags.StringVar(&f.slack.Username, "slack-user", "flagger", "Name to post under in Slack.")
	flags.StringVar(&f.slack.Name, "slack-channel", "", "Slack channel to post in. Without one, -slack-url is not used.")
	overridable(&f.teams.Address, "msteams-url", "MSTEAMS_URL", "Teams webhook for the Canaries that name no AlertProvider.")
	overridable(&f.teams.Proxy, "msteams-proxy-url", "MSTEAMS_PROXY_URL", "Proxy for -msteams-url.")
	overridable(&f.eventWebhook, "event-webhook", "EVENT_WEBHOOK_URL", "URL that gets the events of the Canaries with no event hook.")
	flags.StringVar(&f.clusterName, "cluster-name", "", "Name of this cluster in alerts.")
	flags.StringVar(&f.dashboardURL, "dashboard-url", "", "URL of the shared dashboard, which alerts then link to.")
	flags.StringVar(&f.loadTesterHosts, "loadtester-hosts", "", "Hosts, or host:ports, whose hooks are sent $"+webhook.TokenVariable+".")
	return f
}

// settle reads the environment, and fills in the controller's options.
func (f *alertFlags) settle(c *config) error {
	for variable, setting := range f.variables {
		*setting = strings.TrimSpace(cmp.Or(os.Getenv(variable), *setting))
	}
	o := &c.controller
	o.Webhooks = webhook.Options{LoadTesterToken: strings.TrimSpace(os.Getenv(webhook.TokenVariable)), LoadTesterHosts: list(f.loadTesterHosts)}
	o.Alerts = notify.Options{EventWebhook: f.eventWebhook, ClusterName: f.clusterName, DashboardURL: f.dashboardURL, NoCrossNamespaceRefs: o.Analysis.NoCrossNamespaceRefs}

	switch {
	case f.slack.Address != "" && f.slack.Name != "":
		o.Alerts.Channels = append(o.Alerts.Channels, f.slack)
	case f.slack.Address != "":
		c.unused = append(c.unused, "-slack-url, for want of -slack-channel")
	}
	if f.teams.Address != "" {
		o.Alerts.Channels = append(o.Alerts.Channels, f.teams)
	}

	return errors.Join(
		needURL("-slack-url", f.slack.Address, notify.IsURL), needURL("-slack-proxy-url", f.slack.Proxy, notify.IsProxy),
		needURL("-msteams-url", f.teams.Address, notify.IsURL), needURL("-msteams-proxy-url", f.teams.Proxy, notify.IsProxy),
		needURL("-event-webhook", f.eventWebhook, notify.IsURL), needURL("-dashboard-url", f.dashboardURL, notify.IsURL), checkLoadTesters(o.Webhooks),
	)
}

func needURL(name, value string, fits func(string) bool) error {
	if value == "" || fits(value) {
		return nil
	}
	return fmt.Errorf("%s: this, or the variable that overrides it, is not a URL; begin it with https:// or http://", name)
}

func checkLoadTesters(o webhook.Options) error {
	for _, host := range o.LoadTesterHosts {
		if strings.ContainsAny(host, "/*@") {
			return errors.New("-loadtester-hosts: give whole host names, each with a port or none, and no scheme, path or wildcard")
		}
	}
	switch {
	case o.LoadTesterToken != "" && len(o.LoadTesterHosts) == 0:
		return fmt.Errorf("-loadtester-hosts: name the hosts that may be sent $%s, or unset it", webhook.TokenVariable)
	case o.LoadTesterToken == "" && len(o.LoadTesterHosts) > 0:
		return fmt.Errorf("-loadtester-hosts: set $%s to the token that these hosts expect, or remove the flag", webhook.TokenVariable)
	}
	return nil
}
