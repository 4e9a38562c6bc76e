package loadtester_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"serin.dev/serin/internal/analysis/loadtester"
	"serin.dev/serin/internal/analysis/webhook"
	"serin.dev/serin/test/transcript"
)

const token = "token-of-the-load-tester"

type metadata = map[string]string

// scene is a load tester, with the words that its callers are described in.
type scene struct {
	*testing.T
	server *loadtester.Server
	log    transcript.Text
}

func newScene(t *testing.T, changes ...func(*loadtester.Options)) *scene {
	options := loadtester.Options{Token: token, Timeout: time.Hour}
	for _, change := range changes {
		change(&options)
	}
	s := &scene{T: t}
	s.server = loadtester.NewServer(options, slog.New(slog.NewTextHandler(&s.log, nil)))
	t.Cleanup(s.server.Close)
	return s
}

type answer struct {
	*scene
	status int
	text   string
}

func (s *scene) request(ctx context.Context, path, authorization, body string) answer {
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(body))
	request.Header.Set("Authorization", authorization)
	recorder := httptest.NewRecorder()
	s.server.ServeHTTP(recorder, request)
	return answer{s, recorder.Code, recorder.Body.String()}
}

func payload(name, revision string, m metadata) string {
	body, _ := json.Marshal(webhook.Payload{Name: name, Namespace: "shop", Checksum: revision, Metadata: m})
	return string(body)
}

// gate calls a gate of the Canary web.
func (s *scene) gate(path, revision string) answer {
	return s.request(s.Context(), path, "Bearer "+token, payload("web", revision, nil))
}

// task is the controller's call for the Canary web.
func (s *scene) task(m metadata) answer {
	return s.request(s.Context(), "/", "Bearer "+token, payload("web", "v2", m))
}

func (a answer) is(status int, parts ...string) {
	a.Helper()
	if a.status != status {
		a.Errorf("got %d %.300s, want %d", a.status, a.text, status)
	}
	for _, part := range parts {
		if !strings.Contains(a.text, part) {
			a.Errorf("%q is not in %.300s", part, a.text)
		}
	}
}

func (s *scene) await(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain for %s\n%s", what, s.log.String())
		}
	}
}

func (s *scene) awaitLog(text string) {
	s.Helper()
	s.await("the log to have "+text, func() bool { return strings.Contains(s.log.String(), text) })
}

func TestTheFixedRoutesNeedNoPayload(t *testing.T) {
	s := newScene(t)
	s.request(t.Context(), "/healthz", "", "").is(200, "OK")
	s.request(t.Context(), "/metrics", "", "").is(200, "go_goroutines")
	s.request(t.Context(), "/gate/approve", "", "").is(200)
	s.request(t.Context(), "//gate/halt/", "", "").is(403)
}

func TestABadPayloadIsToldWhatIsWrong(t *testing.T) {
	s := newScene(t)
	for body, want := range map[string]string{
		"":               "not a JSON object",
		"[]":             "not a JSON object",
		"name=web":       "not a JSON object",
		`{"name":"web"}`: "name and namespace",
		`{"name":"web","namespace":"shop","metadata":{"rate":10}}`:   "holds a JSON number",
		payload(strings.Repeat("x", 254), "", nil):                   "253 characters",
		payload("web", "", metadata{"": strings.Repeat("x", 1<<20)}): "1 MiB",
	} {
		s.request(t.Context(), "/gate/open", "Bearer "+token, body).is(400, want)
	}
}

func TestOtherNamespacesAreTurnedAway(t *testing.T) {
	s := newScene(t, func(o *loadtester.Options) { o.Namespaces = regexp.MustCompile("^test") })
	s.gate("/gate/open", "v2").is(403, "-namespace-regexp")
	s.task(metadata{"type": "bash", "cmd": "true"}).is(403, "-namespace-regexp")
	s.request(t.Context(), "/gate/open", "Bearer "+token, `{"name":"web","namespace":"testing","checksum":"v2"}`).is(202)
}

func TestTasksNeedTheTokenUnlessAnonymousCallersAreAllowed(t *testing.T) {
	body := payload("web", "v2", metadata{"type": "bash", "cmd": "true"})
	guarded := newScene(t)
	for _, authorization := range []string{"", "Bearer ", "Bearer " + token[1:], "Bearer " + token + "x", token} {
		guarded.request(t.Context(), "/any/path", authorization, body).is(401, "-loadtester-hosts")
	}
	if strings.Contains(guarded.log.String(), "Task") {
		t.Errorf("a task ran:\n%s", guarded.log.String())
	}
	guarded.request(t.Context(), "/any/path", "Bearer "+token, body).is(200)

	newScene(t, func(o *loadtester.Options) { o.Token = "" }).request(t.Context(), "/", "Bearer ", body).is(401)
	newScene(t, func(o *loadtester.Options) { o.AllowAnonymous = true }).request(t.Context(), "/", "", body).is(200)
}

func TestBadFlagsStopTheProgramWithAReason(t *testing.T) {
	t.Setenv(webhook.TokenVariable, "short")
	for arg, want := range map[string]string{
		"-port=http": "-port", "-timeout=0s": "-timeout", "-namespace-regexp=(": "missing closing )",
		"-zap-encoding=xml": "json or console", "serve": "only flags", "-log-level=info": "easy to guess",
	} {
		var output bytes.Buffer
		ended, end := context.WithCancel(t.Context())
		end()
		code := loadtester.Main(ended, []string{"-bind-address=127.0.0.1", "-port=0", arg}, &output, &output)
		if code != 2 || !strings.Contains(output.String(), want) {
			t.Errorf("%s: exit code %d and %q, want 2 and %q", arg, code, output.String(), want)
		}
	}
}
