package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis/webhook"
)

// globalEventRetries stands in for the retries that a Canary's own hook can set.
const globalEventRetries = 3

// Event is a Kubernetes event of a Canary.
type Event struct {
	// Type is Normal or Warning.
	Type            string
	Reason, Message string
	// Revision is the one that the event is about.
	Revision string
	Images   []string
	// Ended is set if the event is of a release's end.
	Ended *flagger.ReleaseRecord
	Time  time.Time
}

// Event sends an event to a Canary's event hooks, or else to the controller's. Each hook gets a
// Canary's events in order. For each that it finally fails to reach, it calls lost.
func (n *Notifier) Event(canary *flagger.Canary, event Event, lost func(error)) {
	hooks := canary.Spec.Analysis.Hooks(flagger.HookEvent)
	if len(hooks) == 0 && n.options.EventWebhook != "" {
		hooks = []flagger.Webhook{{Name: "-event-webhook", URL: n.options.EventWebhook, Retries: globalEventRetries}}
	}
	if len(hooks) == 0 {
		return
	}

	// A message that waits must not keep the whole Canary in memory.
	from := sender{canary: types.NamespacedName{Namespace: canary.Namespace, Name: canary.Name}, events: true}
	named := &flagger.Canary{ObjectMeta: metav1.ObjectMeta{Namespace: canary.Namespace, Name: canary.Name}}
	about := webhook.About{Phase: canary.Status.Phase, Revision: event.Revision, Images: event.Images, Metadata: map[string]string{
		"eventMessage": event.Message, "eventType": event.Type, "eventReason": event.Reason,
		"timestamp": strconv.FormatInt(event.Time.UnixMilli(), 10),
	}}
	if event.Ended != nil {
		about.Reason, about.Message = event.Ended.Reason, event.Ended.Message
	}
	for _, hook := range hooks {
		hook = *hook.DeepCopy()
		text, _ := json.Marshal(hook) // it came from JSON
		n.queues.add(&delivery{
			senderQueue: senderQueue{from, fmt.Sprintf("%s %q %q", from.canary, hook.Name, hook.URL)}, size: len(text),
			send:   func(ctx context.Context) error { return n.hooks.Call(ctx, named, hook, about) },
			failed: func(err error) { lost(fmt.Errorf("an event did not reach the hook %s: %w", hook.Name, err)) },
		})
	}
}
