// Package logintest is a small OpenID Connect provider for tests. It holds its one client to the
// authorization code flow of OpenID Connect Core 3.1, with PKCE as in RFC 7636.
package logintest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"html/template"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
)

// The one client's credentials.
const (
	ClientID     = "serin"
	ClientSecret = "the-clients-secret"
)

// Claims are a person's. They replace the standard ones of the same names.
type Claims map[string]any

// Provider listens on loopback, with TLS. Its page has a button for each person, with the person's name as its ID.
type Provider struct {
	*httptest.Server
	// Public makes the client one that has no secret.
	Public bool
	// Key signs ID tokens. Only the one that it starts with is published.
	Key *rsa.PrivateKey

	redirect string
	people   map[string]Claims
	// grants has the request that each unused code answers.
	grants sync.Map
}

// Start runs a provider until the test ends, for a client at an origin.
func Start(t testing.TB, origin string, people map[string]Claims) *Provider {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	p := &Provider{redirect: origin + "/auth/callback", people: people, Key: key}
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "only", Algorithm: oidc.RS256}}}
	routes := http.NewServeMux()
	routes.Handle("/", discovery)
	routes.HandleFunc("GET /auth", p.authorize)
	routes.HandleFunc("POST /token", p.issue)
	p.Server = httptest.NewTLSServer(routes)
	discovery.SetIssuer(p.URL)
	t.Cleanup(p.Close)
	return p
}

// CA is the root of the provider's certificate, as PEM.
func (p *Provider) CA() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw})
}

var choice = template.Must(template.New("").Parse(`<!doctype html><title>Log in</title><form>
	{{range $name, $values := .Request}}<input type="hidden" name="{{$name}}" value="{{index $values 0}}">{{end}}
	{{range $name, $_ := .People}}<button id="{{$name}}" name="person" value="{{$name}}">{{$name}}</button>{{end}}</form>`))

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	request := r.URL.Query()
	back := url.Values{"state": {request.Get("state")}}
	switch {
	case request.Get("client_id") != ClientID || request.Get("redirect_uri") != p.redirect:
		http.Error(w, "There is no such client, or that is not its address.", http.StatusBadRequest)
		return
	case request.Get("response_type") != "code" || !slices.Contains(strings.Fields(request.Get("scope")), "openid") ||
		request.Get("code_challenge_method") != "S256" || request.Get("nonce") == "":
		back.Set("error", "invalid_request")
	case !request.Has("person"):
		_ = choice.Execute(w, map[string]any{"Request": request, "People": p.people}) // the browser may have left
		return
	case p.people[request.Get("person")] == nil:
		back.Set("error", "access_denied")
	default:
		back.Set("code", rand.Text())
		p.grants.Store(back.Get("code"), request)
	}
	http.Redirect(w, r, p.redirect+"?"+back.Encode(), http.StatusFound)
}

func (p *Provider) issue(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	reply := func(code int, body map[string]string) {
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(body) // the client may have left
	}
	granted, _ := p.grants.LoadAndDelete(r.PostFormValue("code")) // a code is good for one attempt
	id, secret, inHeader := r.BasicAuth()
	isClient := id == ClientID && secret == ClientSecret
	if p.Public {
		isClient = !inHeader && r.PostFormValue("client_id") == ClientID && !r.PostForm.Has("client_secret")
	}
	if !isClient {
		// Some providers repeat what they were sent.
		reply(http.StatusUnauthorized, map[string]string{"error": "invalid_client", "error_description": secret + r.PostFormValue("client_secret")})
		return
	}
	request, known := granted.(url.Values)
	if !known || r.PostFormValue("grant_type") != "authorization_code" || r.PostFormValue("redirect_uri") != p.redirect ||
		oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) != request.Get("code_challenge") {
		reply(http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}

	name, now := request.Get("person"), time.Now()
	claims := Claims{
		"iss": p.URL, "aud": ClientID, "sub": name, "iat": now.Unix(), "exp": now.Add(5 * time.Minute).Unix(),
		"nonce": request.Get("nonce"), "email": name + "@example.com", "email_verified": true,
	}
	maps.Copy(claims, p.people[name])
	payload, _ := json.Marshal(claims) // tests give plain values
	reply(http.StatusOK, map[string]string{
		"token_type": "Bearer", "access_token": rand.Text(), "id_token": oidctest.SignIDToken(p.Key, "only", oidc.RS256, string(payload)),
	})
}
