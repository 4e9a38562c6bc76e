// Package webhook calls a Canary's hooks: Flagger's payload, with retries, credentials, and
// errors that are safe to show. It decides nothing; what an answer means is for the release to say.
package webhook

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/outbound"
)

const defaultTimeout = 10 * time.Second

// TokenVariable is the environment variable from which the controller and the load tester take their token.
const TokenVariable = "LOADTESTER_TOKEN"

// Options are the controller's settings for hooks.
type Options struct {
	// LoadTesterToken is sent to LoadTesterHosts, and to no other server.
	LoadTesterToken string
	// LoadTesterHosts are each a host, which stands for all of its ports, or a host:port.
	LoadTesterHosts []string
	// AllowedHosts limits where hooks and alerts may be sent.
	AllowedHosts outbound.Hosts
}

// Secrets reads the Secrets that hooks take their headers from.
type Secrets interface {
	Secret(ctx context.Context, name types.NamespacedName) (map[string][]byte, error)
}

// About is the moment of a release that a call is about.
type About struct {
	Phase flagger.Phase
	// Revision is sent as the payload's checksum.
	Revision string
	Images   []string
	// Reason and Message say why the release ended, if it has.
	Reason, Message string
	// Metadata is added to the hook's own, and wins over it.
	Metadata map[string]string
}

// Payload is the body of every call. The fields up to Metadata are Flagger's.
type Payload struct {
	Name      string            `json:"name"`
	Namespace string            `json:"namespace"`
	Phase     flagger.Phase     `json:"phase"`
	Checksum  string            `json:"checksum"`
	Metadata  map[string]string `json:"metadata,omitempty"`
	Images    []string          `json:"images,omitempty"`
	Reason    string            `json:"reason,omitempty"`
	Message   string            `json:"message,omitempty"`
}

// Caller calls hooks. It is safe for concurrent use, and no call waits for another.
type Caller struct {
	options Options
	secrets Secrets
	client  *outbound.Client
}

// NewCaller returns a Caller that keeps connections open between calls.
func NewCaller(options Options, secrets Secrets) *Caller {
	return &Caller{options: options, secrets: secrets, client: outbound.NewClient(options.AllowedHosts)}
}

// Client is the Caller's HTTP client, for other messages that must keep to the same hosts.
func (c *Caller) Client() *outbound.Client { return c.client }

// Call returns nil if the hook answers with a 2xx status, and otherwise an *outbound.PostError.
// It blocks through the hook's retries, or until the context ends.
func (c *Caller) Call(ctx context.Context, canary *flagger.Canary, hook flagger.Webhook, about About) error {
	header, err := c.headers(ctx, canary.Namespace, hook)
	if err != nil {
		return err
	}
	metadata := map[string]string{}
	maps.Copy(metadata, hook.Metadata)
	maps.Copy(metadata, about.Metadata)
	body, _ := json.Marshal(Payload{ // strings always encode
		Name: canary.Name, Namespace: canary.Namespace, Phase: about.Phase, Checksum: about.Revision, Metadata: metadata,
		Images: about.Images, Reason: about.Reason, Message: about.Message,
	})

	timeout := hook.Timeout.Or(defaultTimeout)
	if timeout <= 0 {
		timeout = defaultTimeout
	}
	_, err = c.client.PostJSON(ctx, outbound.Request{
		URL: hook.URL, Header: header, Body: body, Timeout: timeout,
		SkipVerify: hook.DisableTLS, NoRedirects: c.options.getsToken(hook.URL),
	}, int(hook.Retries))
	return err
}
