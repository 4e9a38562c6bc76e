package webhook_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis/webhook"
	"serin.dev/serin/internal/outbound"
)

// secrets are by namespace/name.
type secrets map[string]map[string]string

func (s secrets) Secret(_ context.Context, name types.NamespacedName) (map[string][]byte, error) {
	values, found := s[name.String()]
	if !found {
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: "secrets"}, name.Name)
	}
	data := map[string][]byte{}
	for key, value := range values {
		data[key] = []byte(value)
	}
	return data, nil
}

type received struct {
	*http.Request
	body string
	at   time.Time
}

// receiver is a user's server. It gives its answers in turn, and repeats the last.
type receiver struct {
	*httptest.Server
	mu    sync.Mutex
	calls []received
}

func listen(t *testing.T, answers ...http.HandlerFunc) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		r.calls = append(r.calls, received{request, string(body), time.Now()})
		answer := answers[min(len(r.calls), len(answers))-1]
		r.mu.Unlock()
		answer(w, request)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) got() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.calls
}

func (r *receiver) host() string { return r.Listener.Addr().String() }

func says(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func redirectsTo(address string) http.HandlerFunc {
	return http.RedirectHandler(address, http.StatusTemporaryRedirect).ServeHTTP
}

func hangs(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

var (
	ok    = says(http.StatusOK, "")
	web   = &flagger.Canary{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	login = &flagger.LocalRef{Name: "login"}
)

func callWith(t *testing.T, options webhook.Options, s secrets, hook flagger.Webhook) error {
	return webhook.NewCaller(options, s).Call(t.Context(), web, hook, webhook.About{Phase: flagger.PhaseProgressing, Revision: "5f2c81d0aa"})
}

func call(t *testing.T, hook flagger.Webhook) error { return callWith(t, webhook.Options{}, nil, hook) }

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectError(t *testing.T, err error, part string) {
	t.Helper()
	if _, typed := errors.AsType[*outbound.PostError](err); !typed || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want a *outbound.PostError about %q", err, part)
	}
}

func TestAHookGetsFlaggersPayload(t *testing.T) {
	t.Parallel()
	server := listen(t, ok)
	expect(t, "the call", call(t, flagger.Webhook{URL: server.URL + "/run?suite=smoke", Metadata: map[string]string{"cmd": `echo "{{ name }}"`}}), nil)
	expect(t, "the call without metadata", call(t, flagger.Webhook{URL: server.URL}), nil)

	first, second := server.got()[0], server.got()[1]
	expect(t, "the request", first.Method+" "+first.RequestURI+" "+first.Header.Get("Content-Type"), "POST /run?suite=smoke application/json")
	expect(t, "the body", first.body, `{"name":"web","namespace":"shop","phase":"Progressing","checksum":"5f2c81d0aa","metadata":{"cmd":"echo \"{{ name }}\""}}`)
	expect(t, "the body without metadata", second.body, `{"name":"web","namespace":"shop","phase":"Progressing","checksum":"5f2c81d0aa"}`)
}

func TestAnySuccessStatusAgreesAndOnlyPassingTroubleIsRetried(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]string{
		200: "agrees after 1", 202: "agrees after 1", 204: "agrees after 1",
		304: "fails after 1", 400: "fails after 1", 403: "fails after 1", 501: "fails after 1",
		429: "fails after 2", 500: "fails after 2", 503: "fails after 2",
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			server := listen(t, says(status, ""))
			result := "agrees"
			if failed, isFailure := errors.AsType[*outbound.PostError](call(t, flagger.Webhook{URL: server.URL, Retries: 1})); isFailure {
				result = "fails"
				expect(t, "whether the error names the status", strings.Contains(failed.Message, fmt.Sprint("answered ", status)), true)
			}
			expect(t, "the hook", fmt.Sprint(result, " after ", len(server.got())), want)
		})
	}
}

func TestEachAttemptHasItsOwnTimeout(t *testing.T) {
	t.Parallel()
	expect(t, "a hook that answers the second time", call(t, flagger.Webhook{URL: listen(t, hangs, ok).URL, Timeout: "1s", Retries: 3}), nil)
	expectError(t, call(t, flagger.Webhook{URL: listen(t, hangs).URL, Timeout: "50ms"}), "did not answer within 50ms")
}

func TestABusyServerIsLeftAloneForAsLongAsItAsks(t *testing.T) {
	t.Parallel()
	server := listen(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusTooManyRequests)
	}, ok)
	expect(t, "the call", call(t, flagger.Webhook{URL: server.URL, Retries: 1}), nil)
	if pause := server.got()[1].at.Sub(server.got()[0].at); pause < 2*time.Second {
		t.Errorf("the pause was %s", pause)
	}
}

func TestACallThatIsNoLongerWantedStopsRetrying(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	server := listen(t, func(w http.ResponseWriter, _ *http.Request) { cancel(); w.WriteHeader(http.StatusBadGateway) })
	err := webhook.NewCaller(webhook.Options{}, nil).Call(ctx, web, flagger.Webhook{URL: server.URL, Retries: 1000}, webhook.About{})
	expectError(t, err, server.host())
	expect(t, "the attempts", len(server.got()), 1)
}

func TestAFailureQuotesBothEndsOfTheReplyOnOneShortLine(t *testing.T) {
	t.Parallel()
	server := listen(t, says(500, "running 900 tests\n"+strings.Repeat("ok\n", 900)+"\x1bFAIL: checkout \xff\n"))
	err := call(t, flagger.Webhook{URL: server.URL})
	expectError(t, err, server.host()+" answered 500 Internal Server Error: running 900 tests ok ok")
	expectError(t, err, "ok ok FAIL: checkout")
	if len(err.Error()) > 500 {
		t.Errorf("the error has %d bytes", len(err.Error()))
	}
}

func TestTheStatusDecidesHoweverLongTheReplyIs(t *testing.T) {
	t.Parallel()
	const gigabyte = 1 << 30
	floods := func(status int, sent chan<- int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			n, _ := io.CopyN(w, endless{}, gigabyte)
			sent <- int(n)
		}
	}
	sent := make(chan int, 2)
	expect(t, "an endless yes", call(t, flagger.Webhook{URL: listen(t, floods(200, sent)).URL}), nil)
	expectError(t, call(t, flagger.Webhook{URL: listen(t, floods(403, sent)).URL}), "answered 403 Forbidden")
	if most := max(<-sent, <-sent); most > gigabyte/16 {
		t.Errorf("%d MiB of a reply were taken", most>>20)
	}
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return len(into), nil }

func TestACertificateIsVerifiedUnlessTheHookSaysOtherwise(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(ok)
	defer server.Close()
	expectError(t, call(t, flagger.Webhook{URL: server.URL}), "certificate is not trusted")
	expect(t, "with disableTLS", call(t, flagger.Webhook{URL: server.URL, DisableTLS: true}), nil)
}
