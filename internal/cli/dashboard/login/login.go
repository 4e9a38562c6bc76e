package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	sessionCookie = "serin-session"
	// attemptCookie is followed by the state, so that several tabs can log in at once.
	attemptCookie   = "serin-login-"
	attemptLength   = 10 * time.Minute
	providerTimeout = 15 * time.Second
)

// pageKey matches the address of a Canary or a group within the page.
var pageKey = regexp.MustCompile(`^[a-z0-9./-]{1,400}$`)

// attempt is what a browser holds while it is away at the provider.
type attempt struct {
	Nonce    string    `json:"nonce"`
	Verifier string    `json:"verifier"`
	Page     string    `json:"page"`
	Until    time.Time `json:"until"`
}

// Login runs the authorization code flow, with PKCE, a state and a nonce.
type Login struct {
	options  Options
	origin   string
	jar      jar
	client   *http.Client
	flow     oauth2.Config
	verifier *oidc.IDTokenVerifier
}

// New checks the options, and asks the provider for its endpoints.
func New(ctx context.Context, options Options) (*Login, error) {
	l := &Login{options: options}
	var err error
	if l.origin, err = options.check(); err != nil {
		return nil, err
	}
	if l.jar, err = newJar(&options, l.origin); err != nil {
		return nil, err
	}
	if l.client, err = clientTrusting(options.CA); err != nil {
		return nil, err
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, l.client), options.Issuer)
	if err != nil {
		return nil, fmt.Errorf("--oidc-issuer: %w", err)
	}
	l.verifier = provider.Verifier(&oidc.Config{ClientID: options.ClientID})
	l.flow = oauth2.Config{
		ClientID: options.ClientID, ClientSecret: options.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: l.origin + "/auth/callback", Scopes: append([]string{oidc.ScopeOpenID}, options.Scopes...),
	}
	if options.ClientSecret == "" {
		l.flow.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return l, nil
}

func clientTrusting(ca []byte) (*http.Client, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if len(ca) > 0 && !roots.AppendCertsFromPEM(ca) {
		return nil, errors.New("--oidc-ca-file: it has no certificate in PEM form")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}, IdleConnTimeout: time.Minute}
	return &http.Client{Transport: transport, Timeout: providerTimeout}, nil
}

// Origin is the dashboard's own, as browsers send it.
func (l *Login) Origin() string { return l.origin }

// Routes answers the paths under /auth/.
func (l *Login) Routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /auth/login", l.begin)
	routes.HandleFunc("GET /auth/callback", l.finish)
	routes.HandleFunc("POST /auth/logout", func(w http.ResponseWriter, _ *http.Request) { l.jar.remove(w, sessionCookie) })
	return routes
}

// Require lets through the requests that have a session, with a context that ends when the session does.
func (l *Login) Require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		person, found := get[Person](l.jar, r, sessionCookie)
		if !found || !time.Now().Before(person.Until) {
			w.Header().Set("Serin-Login", l.origin+"/auth/login")
			http.Error(w, "You are not logged in.", http.StatusUnauthorized)
			return
		}
		ctx, cancel := context.WithDeadline(context.WithValue(r.Context(), personKey{}, person), person.Until)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (l *Login) begin(w http.ResponseWriter, r *http.Request) {
	state := rand.Text()
	begun := attempt{
		Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Page: pageKey.FindString(r.URL.Query().Get("to")), Until: time.Now().Add(attemptLength),
	}
	if err := put(l.jar, w, attemptCookie+state, begun, attemptLength); err != nil {
		l.refuse(w, err)
		return
	}
	http.Redirect(w, r, l.flow.AuthCodeURL(state, oidc.Nonce(begun.Nonce), oauth2.S256ChallengeOption(begun.Verifier)), http.StatusSeeOther)
}

func (l *Login) finish(w http.ResponseWriter, r *http.Request) {
	name := attemptCookie + r.URL.Query().Get("state")
	begun, found := get[attempt](l.jar, r, name)
	if !found || !time.Now().Before(begun.Until) {
		l.refuse(w, errors.New("this login was not begun in this browser, or it took too long"))
		return
	}
	l.jar.remove(w, name)
	person, err := l.identify(r, begun)
	if err == nil {
		err = put(l.jar, w, sessionCookie, person, l.options.SessionLength)
	}
	if err != nil {
		l.refuse(w, err)
		return
	}
	l.options.Log.Info("Logged in", "user", person.Name, "groups", person.Groups)
	http.Redirect(w, r, l.origin+"/#/"+begun.Page, http.StatusSeeOther)
}

// identify trades the code for an ID token. The provider's tokens are used for nothing else, and are not kept.
func (l *Login) identify(r *http.Request, begun attempt) (Person, error) {
	ctx, query := oidc.ClientContext(r.Context(), l.client), r.URL.Query()
	if query.Has("error") {
		return Person{}, fmt.Errorf("the identity provider answered %.64q", query.Get("error"))
	}
	tokens, err := l.flow.Exchange(ctx, query.Get("code"), oauth2.VerifierOption(begun.Verifier))
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		// The rest of its reply may repeat the code or the client's secret.
		return Person{}, fmt.Errorf("the identity provider refused the code with %.64q", cmp.Or(refusal.ErrorCode, refusal.Response.Status))
	} else if err != nil {
		return Person{}, err
	}
	signed, _ := tokens.Extra("id_token").(string) // an empty one does not verify
	token, err := l.verifier.Verify(ctx, signed)
	if err != nil {
		return Person{}, err
	}
	if token.Nonce != begun.Nonce {
		return Person{}, errors.New("the ID token is from another login")
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return Person{}, err
	}
	return l.options.personFrom(claims)
}

func (l *Login) refuse(w http.ResponseWriter, why error) {
	l.options.Log.Warn("Refused a login", "reason", why)
	http.Error(w, fmt.Sprintf("You were not logged in: %v.\n\nTo try again, open %s", why, l.origin), http.StatusForbidden)
}
