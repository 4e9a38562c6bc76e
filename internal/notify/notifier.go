// Package notify tells the outside what happens to a Canary: alerts for people in chat services,
// and events for webhooks. Both go out in the background, so no release ever waits for them.
package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis/webhook"
	"serin.dev/serin/internal/outbound"
)

const (
	attemptTimeout = 10 * time.Second
	// retries span about five minutes, with the pauses of outbound.Retry.
	retries = 13
	// shutdownGrace is how long a controller that is stopping waits for what is still on its way.
	shutdownGrace = 3 * time.Second
)

// Options are the controller's settings for alerts and events.
type Options struct {
	// Channels get every alert of the Canaries that name no AlertProvider.
	Channels []Channel
	// EventWebhook gets the events of the Canaries that have no event hook.
	EventWebhook string
	ClusterName  string
	// DashboardURL is where alerts link to.
	DashboardURL string
	// NoCrossNamespaceRefs keeps each Canary to the AlertProviders of its own namespace.
	NoCrossNamespaceRefs bool
}

// Sources reads what alerts refer to.
type Sources interface {
	Secret(ctx context.Context, name types.NamespacedName) (map[string][]byte, error)
	AlertProvider(ctx context.Context, name types.NamespacedName) (*flagger.AlertProvider, error)
}

// Notifier sends alerts and events. Its methods return at once.
type Notifier struct {
	options Options
	sources Sources
	hooks   *webhook.Caller
	queues  *queues
	stop    context.CancelFunc
}

// New returns a Notifier that is ready to send. Alerts share the HTTP client of the hooks.
func New(options Options, sources Sources, hooks *webhook.Caller) *Notifier {
	ctx, stop := context.WithCancel(context.Background())
	return &Notifier{
		options: options, sources: sources, hooks: hooks,
		queues: newQueues(ctx), stop: stop,
	}
}

// Start waits for the context to end, and then gives the last messages a moment to arrive.
func (n *Notifier) Start(ctx context.Context) error {
	<-ctx.Done()
	defer n.stop()
	_ = wait.PollUntilContextTimeout(n.queues.ctx, 20*time.Millisecond, shutdownGrace, true,
		func(context.Context) (bool, error) { return n.queues.idle(), nil })
	return nil
}

// Alert sends an alert to all who want it. For each that it finally fails to reach, it calls
// lost with an error that is fit for an event.
func (n *Notifier) Alert(canary *flagger.Canary, alert Alert, lost func(error)) {
	alert.Subject = canary.Name + "." + canary.Namespace
	alert.Fields = slices.Concat([]Field{{"Cluster", n.options.ClusterName}}, alert.Fields)
	if dashboard := n.options.DashboardURL; dashboard != "" {
		alert.Link = strings.TrimSuffix(dashboard, "/") + "/#/" + canary.Namespace + "/" + canary.Name
	}
	alert = alert.truncated()

	from := sender{canary: types.NamespacedName{Namespace: canary.Namespace, Name: canary.Name}}
	send := func(destination string, find func(context.Context) (Channel, error)) {
		n.queues.add(&delivery{
			senderQueue: senderQueue{from, destination}, size: len(destination),
			send: func(ctx context.Context) error {
				channel, err := find(ctx)
				if err != nil {
					return err
				}
				return n.postTo(ctx, channel, alert)
			},
			failed: func(err error) { lost(fmt.Errorf("an alert did not reach %s: %w", destination, err)) },
		})
	}

	if len(canary.Spec.Analysis.Alerts) == 0 {
		for _, channel := range n.options.Channels {
			send("the controller's "+channel.Type+" channel", func(context.Context) (Channel, error) { return channel, nil })
		}
	}
	for _, name := range n.providers(canary, alert) {
		send("AlertProvider "+name.String(), func(ctx context.Context) (Channel, error) { return n.channelOf(ctx, name) })
	}
}

// Providers are the AlertProviders that a Canary names and may use.
func (n *Notifier) Providers(canary *flagger.Canary) []types.NamespacedName {
	return n.providers(canary, Alert{Severity: flagger.SeverityError})
}

// providers names each one once, however many entries lead to it.
func (n *Notifier) providers(canary *flagger.Canary, alert Alert) []types.NamespacedName {
	var names []types.NamespacedName
	for _, entry := range canary.Spec.Analysis.Alerts {
		name := types.NamespacedName{Namespace: cmp.Or(entry.ProviderRef.Namespace, canary.Namespace), Name: entry.ProviderRef.Name}
		if alert.reaches(entry.Severity) && !n.forbids(canary, entry) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Review refuses the references that the controller's settings forbid.
func (n *Notifier) Review(canary *flagger.Canary) flagger.Findings {
	var findings flagger.Findings
	for i, entry := range canary.Spec.Analysis.Alerts {
		if n.forbids(canary, entry) {
			findings.Refuse(canary.Spec.AnalysisPath().Child("alerts").Index(i).Child("providerRef", "namespace"),
				"names another namespace, which -no-cross-namespace-refs forbids; copy the AlertProvider into %s", canary.Namespace)
		}
	}
	return findings
}

func (n *Notifier) forbids(canary *flagger.Canary, entry flagger.Alert) bool {
	return n.options.NoCrossNamespaceRefs && cmp.Or(entry.ProviderRef.Namespace, canary.Namespace) != canary.Namespace
}

func (n *Notifier) postTo(ctx context.Context, channel Channel, alert Alert) error {
	request := formats[channel.Type](channel, alert)
	request.Proxy = channel.Proxy
	reply, err := n.hooks.Client().PostJSON(ctx, request, retries)
	if err == nil && channel.Type == Slack {
		return slackRefusal(reply)
	}
	return err
}

func post[M slackMessage | discordMessage | teamsMessage | googleMessage](address string, message M) outbound.Request {
	body, _ := json.Marshal(message) // strings and numbers always encode
	return outbound.Request{URL: address, Body: body, Timeout: attemptTimeout}
}
