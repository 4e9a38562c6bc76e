package dashboard

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
)

// contentPolicy lets the page load its own files and nothing else, and keeps its scripts from
// turning any string into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// withPolicies tells the browser to keep the page apart from all others.
func withPolicies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

// requireOrigin keeps other sites from giving orders with a viewer's cookie. Browsers name the origin
// of every request that can change anything, and a sibling host's is refused like any other.
func requireOrigin(own string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead && r.Header.Get("Origin") != own {
			http.Error(w, "The dashboard takes orders only from its own page, at "+own+".", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// requireLoopback turns away other sites, whether they call across origins or have pointed their
// own name at 127.0.0.1. Any port will do in Host, since a tunnel may have another.
func requireLoopback(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		switch origin := r.Header.Get("Origin"); {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			http.Error(w, "The dashboard answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "The dashboard answers only its own page.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// requireToken turns away the other users of this machine.
func requireToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "Open the whole address that serin dashboard printed. Its token is new for each run.", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
