package loadtester_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// app counts the requests that it answers.
func (s *scene) app(answer func(n int32, w http.ResponseWriter, r *http.Request)) (string, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { answer(requests.Add(1), w, r) }))
	s.Cleanup(server.Close)
	return server.URL, &requests
}

func hangs(_ int32, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestTheHTTPTaskSendsTheRequestThatWasDescribedInTheBackground(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	url, requests := s.app(func(_ int32, _ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got := fmt.Sprint(r.Method, " ", r.Host, r.RequestURI, " ", r.Header["X-User"], r.Header["Authorization"], " ", string(body))
		if want := "PUT shop.example.com/cart?a=$(b) [staff] [] {}"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	s.task(metadata{
		"type": "http", "url": url + "/cart?a=$(b)", "method": "put", "body": "{}", "rate": "20", "duration": "1s",
		"header.x-user": "staff", "header.host": "shop.example.com",
	}).is(202)
	s.awaitLog("Task finished")
	s.awaitLog(fmt.Sprintf("%[1]d requests: %[1]d with status 200", requests.Load()))
	if n := requests.Load(); n < 1 || n > 21 {
		t.Errorf("20 a second for a second made %d requests", n)
	}
}

func TestWithAMinimumSuccessRateTheHTTPTaskIsATest(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	url, _ := s.app(func(n int32, w http.ResponseWriter, _ *http.Request) {
		if n%2 == 0 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	test := metadata{"type": "http", "url": url, "rate": "100", "duration": "1s", "minSuccessRate": "20"}
	s.task(test).is(200, "with status 200", "with status 502")
	test["minSuccessRate"] = "99"
	s.task(test).is(500, "below the minSuccessRate of 99%", "with status 502")
}

func TestRequestsWithoutAnAnswerFailAndTheirURLIsNotRepeated(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	url, _ := s.app(hangs)
	got := s.task(metadata{"type": "http", "url": url + "?key=sesame", "duration": "300ms", "timeout": "100ms", "minSuccessRate": "1"})
	got.is(500, "0.00%", "unanswered")
	if strings.Contains(got.text+s.log.String(), "sesame") {
		t.Errorf("the URL is in %q or %q", got.text, s.log.String())
	}
}

func TestStoppingDoesNotWaitForATargetThatHangs(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	url, requests := s.app(hangs)
	s.task(metadata{"type": "http", "url": url, "duration": "1m", "timeout": "1m"}).is(202)
	s.await("a request", func() bool { return requests.Load() > 0 })
	go s.server.Close()
	s.awaitLog("is stopping")
}

func TestEveryBadKeyOfAnHTTPTaskIsNamed(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.task(metadata{"type": "http"}).is(400, "metadata.url: is missing")
	s.task(metadata{
		"type": "http", "url": "web:80", "method": "GET /", "rate": "NaN", "duration": "2h", "timeout": "10",
		"minSuccessRate": "101", "header.X-A": "1\r\nX-B: 2", "qps": "5",
	}).is(400, "metadata.url", "metadata.method", "metadata.rate", "metadata.duration", "metadata.timeout",
		"metadata.minSuccessRate", "metadata.header.X-A", "metadata.qps: is unknown")
}
