// Package login has people log in at an OpenID Connect provider, and keeps who they are in a sealed
// cookie. It stores nothing, so any replica can answer any request.
package login

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const shortestKey = 32

// Options configures the login. Errors name each by the flag of `serin dashboard serve`.
type Options struct {
	// URL is where browsers reach the dashboard.
	URL string

	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// CA has further roots for the provider's certificate, as PEM.
	CA []byte
	// Scopes are asked for besides openid.
	Scopes []string

	UserClaim, GroupsClaim string
	// The prefixes turn claims into the names that RBAC knows.
	UserPrefix, GroupsPrefix string

	SessionKey    string
	SessionLength time.Duration
	Log           *slog.Logger
}

// check returns the dashboard's origin, spelled as a browser would.
func (o *Options) check() (origin string, err error) {
	own, err := secureURL("--url", o.URL)
	if err != nil {
		return "", err
	}
	if _, err := secureURL("--oidc-issuer", o.Issuer); err != nil {
		return "", err
	}
	switch {
	case strings.Trim(own.Path, "/") != "":
		return "", errors.New("--url: the dashboard needs a host of its own, since all pages of a host can use its sessions; leave the path out")
	case o.ClientID == "":
		return "", errors.New("--oidc-client-id: name the client that the provider knows the dashboard as")
	case o.UserClaim == "":
		return "", errors.New("--oidc-user-claim: name a claim, such as email or sub")
	case isReserved(o.UserPrefix) || isReserved(o.GroupsPrefix):
		return "", errors.New("--oidc-user-prefix, --oidc-groups-prefix: names that begin with system: are Kubernetes' own; choose another prefix")
	case len(o.SessionKey) < shortestKey:
		return "", fmt.Errorf("--session-key-file: the key needs %d characters or more; make one with: openssl rand -base64 32", shortestKey)
	case o.SessionLength < time.Second:
		return "", errors.New("--session-length: use a duration such as 1h")
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[own.Scheme]
	return own.Scheme + "://" + strings.ToLower(strings.TrimSuffix(own.Host, defaultPort)), nil
}

// secureURL allows plain HTTP only on loopback, as through kubectl port-forward.
func secureURL(flag, text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(text, "?#") {
		return nil, fmt.Errorf("%s: give a URL such as https://example.com, with no user, query or fragment", flag)
	}
	address, _ := netip.ParseAddr(parsed.Hostname()) // a name is no loopback address
	if local := address.IsLoopback() || parsed.Hostname() == "localhost"; parsed.Scheme != "https" && (parsed.Scheme != "http" || !local) {
		return nil, fmt.Errorf("%s: begin it with https://, or logins could be read on the way", flag)
	}
	return parsed, nil
}
