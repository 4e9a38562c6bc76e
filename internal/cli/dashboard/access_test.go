package dashboard_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"serin.dev/serin/internal/cli"
)

func TestOnlyItsOwnPageWithTheTokenIsAnswered(t *testing.T) {
	s := newScene(t)
	s.stage("web", resting)
	address, _ := s.serve("-n", s.namespace)
	root, token, _ := strings.Cut(address, "/#token=")
	another, _ := s.serve("-n", s.namespace)
	_, anotherToken, _ := strings.Cut(another, "#token=")
	if !strings.HasPrefix(root, "http://127.0.0.1:") {
		t.Fatalf("it listens on %s", root)
	}

	orderTo := func(uid string) string {
		return `[{"namespace": "` + s.namespace + `", "canary": "web", "uid": "` + uid + `", "action": "abort", "revision": "a"}]`
	}
	for name, c := range map[string]struct {
		path, token, host, origin, body string
		want                            int
	}{
		"its own page":          {path: "/api/updates", token: token, origin: root, want: 200},
		"a tunnel":              {path: "/api/updates", token: token, host: "localhost:1", origin: "http://localhost:1", want: 200},
		"no token":              {path: "/api/updates", want: 401},
		"no token for changes":  {path: "/api/changes", want: 401},
		"no token for an order": {path: "/api/orders", body: orderTo("x"), want: 401},
		"another run's token":   {path: "/api/updates", token: anotherToken, want: 401},
		"another name":          {path: "/", token: token, host: "localhost.example", want: 403},
		"another site":          {path: "/api/orders", token: token, origin: "http://site.example", body: orderTo("x"), want: 403},
		"another port":          {path: "/api/orders", token: token, origin: "http://127.0.0.1:1", body: orderTo("x"), want: 403},
		"a sandboxed page":      {path: "/api/updates", token: token, origin: "null", want: 403},
		"no order":              {path: "/api/orders", token: token, body: `{"verb": 1}`, want: 400},
		"a Canary that is gone": {path: "/api/orders", token: token, body: orderTo("gone"), want: 404},
	} {
		method := http.MethodGet
		if c.body != "" {
			method = http.MethodPost
		}
		request, err := http.NewRequestWithContext(t.Context(), method, root+c.path, strings.NewReader(c.body))
		s.must(err)
		request.Host = c.host
		request.Header.Set("Authorization", "Bearer "+c.token)
		request.Header.Set("Origin", c.origin)
		response, err := http.DefaultClient.Do(request)
		s.must(err)
		s.must(response.Body.Close())
		if response.StatusCode != c.want || !strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: got %s with %v, want %d and a policy", name, response.Status, response.Header, c.want)
		}
	}

	// A link leads to its Canary once the token is given, and an earlier run's token locks no tab out.
	page := s.open(root + "/#/" + s.namespace + "/web")
	page.sees("#alarm", "Open the whole address")
	evaluate[string](page, "location.hash = '#token=%s'", token)
	page.sees("h1", "web")
	s.open(root+"/#token="+anotherToken).sees(".row", "web")
	page.do(chromedp.Reload())
	page.sees("h1", "web")
}

func TestTheViewerCanDoWhatTheirKubeconfigAllowsAndNoMore(t *testing.T) {
	t.Parallel()
	s := inNamespace(t, "default") // the kubeconfig's
	s.stage("web", releasing(""))
	kubeconfig, err := cluster.UserKubeconfig("stranger")
	s.must(err)
	var said strings.Builder
	bounded, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()
	if code := cli.Main(bounded, []string{"serin", "dashboard", "--kubeconfig", kubeconfig}, &said, &said); code != 1 || !strings.Contains(said.String(), "cannot list") {
		t.Errorf("with no rights, it exits with %d and says %q", code, &said)
	}

	address, _ := s.serve("--kubeconfig", s.onlooker())
	page := s.open(address)
	page.sees("#scope", "serin-lab, namespace default")
	page.openCanary("web")
	page.sees("#changes", `User "onlooker-`, `cannot get resource "controllerrevisions"`)
	page.click("[data-offer=abort]")
	page.click("#confirm-send")
	page.sees("#confirm-answer", `User "onlooker-`, `cannot create resource "canarycommands"`)
}

func TestThePageSaysWhenItIsNotLiveAndCatchesUp(t *testing.T) {
	s := newScene(t)
	s.stage("web", releasing("message: Before."))
	s.stage("old", resting)
	free, err := cluster.FreeAddress()
	s.must(err)
	cut := s.relay(free.String(), cluster.Config.Host, new(sync.Mutex))
	address, stop := s.serve("-n", s.namespace, "--server", "https://"+free.String())
	page := s.open(address)
	page.openCanary("web")
	page.seesOnly("#link", "Live")

	cut()
	page.sees("#alarm", "The connection to the cluster is lost.", "connection refused")
	page.seesOnly("[data-offer]:enabled", "")
	page.sees("#sentence", "Before.")

	s.restage("web", releasing("message: Meanwhile."))
	s.must(admin.Delete(t.Context(), s.reference("old")))
	s.relay(free.String(), cluster.Config.Host, new(sync.Mutex))
	page.sees("#sentence", "Meanwhile.")
	page.seesOnly(".row b", "web")
	page.seesOnly("#alarm", "")
	page.sees("[data-offer]:enabled", "Abort")

	stop()
	page.sees("#alarm", "serin dashboard does not answer.")
	page.seesOnly("[data-offer]:enabled", "")
}

func TestAStalledTunnelIsNoticedThoughItClosesNothing(t *testing.T) {
	s := newScene(t)
	s.stage("web", releasing(""))
	address, _ := s.serve("-n", s.namespace)
	_, token, _ := strings.Cut(address, "#")
	near, err := cluster.FreeAddress()
	s.must(err)
	var valve sync.Mutex
	s.relay(near.String(), address, &valve)
	page := s.open("http://" + near.String() + "/#" + token)
	page.openCanary("web")
	page.click("[data-offer=abort]")
	page.sees("#confirm-send:enabled", "Abort")

	valve.Lock()
	flow := sync.OnceFunc(valve.Unlock)
	defer flow()
	stalled := time.Now()
	page.seesOnly("#link", "Not live")
	t.Log("noticed after", time.Since(stalled))
	page.seesOnly(":is([data-offer], #confirm-send):enabled", "")

	flow()
	page.seesOnly("#link", "Live")
	page.sees("#confirm-send:enabled", "Abort")
}

func TestAProxyThatEndsEachStreamIsNoOutage(t *testing.T) {
	s := newScene(t)
	s.stage("web", resting)
	address, _ := s.serve("-n", s.namespace)
	root, token, _ := strings.Cut(address, "#")
	dashboard, err := url.Parse(root)
	s.must(err)
	var streams atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(dashboard)
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.URL.Path == "/api/updates" {
			streams.Add(1)
			response.Body = &twoLines{ReadCloser: response.Body}
		}
		return nil
	}
	gateway := httptest.NewServer(proxy)
	t.Cleanup(gateway.Close)

	page := s.open(gateway.URL + "/#" + token)
	page.seesOnly("#link", "Live")
	page.watchFor("document.getElementById('link').textContent !== 'Live'")
	before := streams.Load()
	s.await("the page to connect twice more", func() (string, bool) { return "", streams.Load() >= before+2 })
	page.neverSawIt()
}

// twoLines ends a stream after that many.
type twoLines struct {
	io.ReadCloser
	passed int
}

func (l *twoLines) Read(data []byte) (int, error) {
	if l.passed >= 2 {
		return 0, io.EOF
	}
	n, err := l.ReadCloser.Read(data)
	l.passed += bytes.Count(data[:n], []byte("\n"))
	return n, err
}

// valved passes nothing on while its valve is locked.
type valved struct {
	io.Writer
	valve *sync.Mutex
}

func (v valved) Write(data []byte) (int, error) {
	v.valve.Lock()
	defer v.valve.Unlock()
	return v.Writer.Write(data)
}

// relay is a link from an address to a URL's server, which the story can stall or cut.
func (s *scene) relay(address, to string, valve *sync.Mutex) (cut func()) {
	s.Helper()
	server, err := url.Parse(to)
	s.must(err)
	listener, err := new(net.ListenConfig).Listen(s.Context(), "tcp", address)
	s.must(err)

	var relaying sync.WaitGroup
	relaying.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			defer func() { _ = near.Close() }()
			far, err := new(net.Dialer).DialContext(s.Context(), "tcp", server.Host)
			if err != nil {
				return
			}
			defer func() { _ = far.Close() }()
			relaying.Go(func() { _, _ = io.Copy(valved{near, valve}, far) })
			relaying.Go(func() { _, _ = io.Copy(far, near) })
		}
	})
	cut = func() {
		_ = listener.Close()
		relaying.Wait()
	}
	s.Cleanup(cut)
	return cut
}
