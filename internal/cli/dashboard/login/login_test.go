package login_test

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"serin.dev/serin/internal/cli/dashboard/login"
	"serin.dev/serin/internal/cli/dashboard/login/logintest"
)

// site is a dashboard whose only page says who is logged in.
type site struct {
	*testing.T
	*httptest.Server
	provider *logintest.Provider
	options  login.Options
	log      strings.Builder
}

func newSite(t *testing.T, people map[string]logintest.Claims) *site {
	s := &site{T: t, Server: httptest.NewTLSServer(nil)}
	t.Cleanup(s.Close)
	s.provider = logintest.Start(t, s.URL, people)
	s.options = login.Options{
		URL: s.URL, Issuer: s.provider.URL, CA: s.provider.CA(), ClientID: logintest.ClientID, ClientSecret: logintest.ClientSecret,
		UserClaim: "email", GroupsClaim: "groups", SessionKey: rand.Text() + rand.Text(), SessionLength: time.Hour, Log: slog.New(slog.NewTextHandler(&s.log, nil)),
	}
	s.restart()
	return s
}

// restart is a new replica, with the options as they are now.
func (s *site) restart() {
	l, err := login.New(s.Context(), s.options)
	s.must(err)
	routes := http.NewServeMux()
	routes.Handle("/auth/", l.Routes())
	routes.Handle("/", l.Require(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		person, _ := login.PersonOf(r.Context())
		if r.URL.Path == "/stream" {
			<-r.Context().Done()
		}
		_, _ = fmt.Fprint(w, "Hello ", person.Name, " ", person.Groups)
	})))
	s.CloseClientConnections()
	s.Config.Handler = routes
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

type browser struct {
	*site
	client *http.Client
}

func (s *site) browser() browser {
	jar, err := cookiejar.New(nil)
	s.must(err)
	transport, _ := s.Client().Transport.(*http.Transport)
	transport.DisableKeepAlives = true
	return browser{s, &http.Client{Transport: transport, Jar: jar, Timeout: time.Minute}}
}

// open returns the page that an address leads to, and where that is.
func (b browser) open(address string) (text string, at *url.URL) {
	b.Helper()
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, address, nil)
	b.must(err)
	response, err := b.client.Do(request)
	b.must(err)
	body, err := io.ReadAll(response.Body)
	b.must(err)
	b.must(response.Body.Close())
	return string(body), response.Request.URL
}

func (b browser) sees(address, want string) {
	b.Helper()
	if text, _ := b.open(address); !strings.Contains(text, want) {
		b.Errorf("got %q, want %q", text, want)
	}
}

// begin returns the address of a person's button at the provider.
func (b browser) begin(person, to string) string {
	_, at := b.open(b.URL + "/auth/login?to=" + url.QueryEscape(to))
	return at.String() + "&person=" + person
}

func TestClaimsBecomeNamesButNeverKubernetesOwn(t *testing.T) {
	crowd := make([]string, 400)
	for i := range crowd {
		crowd[i] = rand.Text()
	}
	s := newSite(t, map[string]logintest.Claims{
		"ann":        {"groups": []any{"shop", "system:masters", 7, "", "ops"}},
		"bob":        {"groups": "shop"},
		"controller": {"email": "system:serviceaccount:serin-system:serin"},
		"unverified": {"email_verified": false},
		"nameless":   {"email": ""},
		"replayed":   {"nonce": "another"},
		"expired":    {"exp": 1},
		"foreign":    {"aud": "another"},
		"borrowed":   {"aud": []string{logintest.ClientID, "another"}, "azp": "another"},
		"elsewhere":  {"iss": "https://another.test"},
		"popular":    {"groups": crowd},
	})
	for person, want := range map[string]string{
		"ann": "Hello ann@example.com [ops shop]", "bob": "Hello bob@example.com [shop]",
		"controller": "Kubernetes' own", "unverified": "has not verified", "nameless": "no claim email", "replayed": "from another login",
		"expired": "expired", "foreign": "expected audience", "borrowed": "another client", "elsewhere": "different provider",
		"popular": "more groups than a cookie", "stranger": "access_denied",
	} {
		b := s.browser()
		if b.sees(b.begin(person, ""), want); !strings.HasPrefix(want, "Hello") {
			b.sees(s.URL, "You are not logged in.")
		}
	}
}

func TestALoginEndsInTheBrowserThatBeganItAndOnTheDashboard(t *testing.T) {
	s := newSite(t, map[string]logintest.Claims{"ann": {}})
	ann := s.browser()
	first, second := ann.begin("ann", "shop/web"), ann.begin("ann", "https://another.test/")
	s.browser().sees(first, "not begun in this browser")

	s.restart()
	for button, want := range map[string]string{first: "/#/shop/web", second: "/#/"} {
		if text, at := ann.open(button); at.String() != s.URL+want || !strings.HasPrefix(text, "Hello") {
			t.Errorf("the login ended at %s with %q, want %s", at, text, want)
		}
	}
	ann.sees(first, "not begun in this browser")
}

func TestASessionHoldsOnlyAsItWasSealedAndUntilItsEnd(t *testing.T) {
	s := newSite(t, map[string]logintest.Claims{"ann": {}})
	ann := s.browser()
	ann.client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		for _, cookie := range next.Response.Cookies() {
			if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode {
				t.Errorf("a script or another site can use the cookie %s", cookie)
			}
		}
		return nil
	}
	_, home := ann.open(ann.begin("ann", ""))
	session := *ann.client.Jar.Cookies(home)[0]
	if session.Name != "__Host-serin-session" {
		t.Errorf("the cookie is %s", session.Name)
	}
	bearing := func(value string) browser {
		b := s.browser()
		b.client.Jar.SetCookies(home, []*http.Cookie{{Name: session.Name, Value: value}})
		return b
	}
	bearing(session.Value).sees(s.URL, "Hello")
	bearing(session.Value[4:]).sees(s.URL, "not logged in")
	bearing("").sees(s.URL, "not logged in")
	stranger := s.browser()
	stranger.begin("ann", "")
	bearing(stranger.client.Jar.Cookies(home)[0].Value).sees(s.URL, "not logged in")

	s.options.UserPrefix, s.options.SessionLength = "company:", 3*time.Second
	s.restart()
	ann.sees(s.URL, "not logged in")
	ann.sees(ann.begin("ann", ""), "Hello company:ann@example.com")
	kept := bearing(ann.client.Jar.Cookies(home)[0].Value)
	kept.sees(s.URL+"/stream", "Hello")
	kept.sees(s.URL, "not logged in")
}

func TestATokenThatTheProvidersKeyDidNotSignLogsNobodyIn(t *testing.T) {
	s := newSite(t, map[string]logintest.Claims{"ann": {}})
	var err error
	s.provider.Key, err = rsa.GenerateKey(rand.Reader, 2048)
	s.must(err)
	ann := s.browser()
	ann.sees(ann.begin("ann", ""), "failed to verify signature")
	ann.sees(s.URL, "You are not logged in.")
}

func TestAPublicClientNeedsNoSecret(t *testing.T) {
	s := newSite(t, map[string]logintest.Claims{"ann": {}})
	s.provider.Public, s.options.ClientSecret = true, ""
	s.restart()
	ann := s.browser()
	ann.sees(ann.begin("ann", ""), "Hello ann@example.com")
}

func TestAWrongSecretIsNamedButNotRepeated(t *testing.T) {
	s := newSite(t, map[string]logintest.Claims{"ann": {}})
	s.options.ClientSecret = "sesame"
	s.restart()
	ann := s.browser()
	text, _ := ann.open(ann.begin("ann", ""))
	if said := text + s.log.String(); strings.Count(said, "invalid_client") != 2 || strings.Contains(said, "sesame") {
		t.Errorf("the page and the log say: %s", said)
	}
}

func TestUnsafeSettingsAreRefusedByName(t *testing.T) {
	s := newSite(t, nil)
	for want, change := range map[string]func(*login.Options){
		"--url: begin it with https://":         func(o *login.Options) { o.URL = "http://serin.test" },
		"--url: the dashboard needs a host":     func(o *login.Options) { o.URL += "/serin" },
		"--url: give a URL":                     func(o *login.Options) { o.URL = "" },
		"--oidc-issuer: begin it with https://": func(o *login.Options) { o.Issuer = "http://provider.test" },
		"unknown authority":                     func(o *login.Options) { o.CA = nil },
		"--oidc-groups-prefix":                  func(o *login.Options) { o.GroupsPrefix = "system:" },
		"--session-key-file":                    func(o *login.Options) { o.SessionKey = "short" },
	} {
		options := s.options
		change(&options)
		if _, err := login.New(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
