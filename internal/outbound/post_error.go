package outbound

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	// longestQuote is how much of a reply a PostError repeats. Half is its end, where a test run says what failed.
	longestQuote = 400
	// A header or query value is hidden if it has shortestSecret bytes or more, and a path segment if it
	// has shortestPathSecret. Hiding shorter ones would blank out ordinary words of the reply.
	shortestSecret     = 4
	shortestPathSecret = 12
)

// PostError is why PostJSON failed. It wraps no other error, since those quote URLs.
type PostError struct {
	// Message is one short line that names the server by its host alone, and holds no credential.
	Message string

	transient  bool
	retryAfter time.Duration
}

func (e *PostError) Error() string { return e.Message }

// PostErrorf returns a PostError that causes no retry.
func PostErrorf(format string, args ...any) *PostError {
	return &PostError{Message: OneLine(fmt.Sprintf(format, args...))}
}

// statusError is the error for an answer other than 2xx.
func statusError(to *url.URL, sent http.Header, status int, body []byte) *PostError {
	e := PostErrorf("%s answered %d %s", to.Host, status, http.StatusText(status))
	quote := shorten(OneLine(withoutCredentials(string(body), to, sent)))
	if quote != "" && quote != http.StatusText(status) {
		e.Message += ": " + quote
	}
	e.transient = status == http.StatusTooManyRequests || status >= 500 && status != http.StatusNotImplemented
	return e
}

// redirectError quotes neither the body nor the new address, as a login's address can hold a token.
func redirectError(to *url.URL, status int, trouble string) *PostError {
	return PostErrorf("%s answered %d %s, %s; check the credentials, or use the final address", to.Host, status, http.StatusText(status), trouble)
}

// withoutCredentials blanks out what a server repeats of the request, as error pages like to.
func withoutCredentials(text string, to *url.URL, sent http.Header) string {
	var replacements []string
	for _, secret := range credentials(to, sent) {
		replacements = append(replacements, secret, "[hidden]")
	}
	return strings.NewReplacer(replacements...).Replace(text)
}

// credentials are the parts of a request that may be secret, the longest first.
func credentials(to *url.URL, sent http.Header) []string {
	var found []string
	add := func(shortest int, parts ...string) {
		for _, part := range parts {
			if len(part) >= shortest {
				found = append(found, part, url.QueryEscape(part))
			}
		}
	}
	for _, values := range sent {
		for _, value := range values {
			add(shortestSecret, value, value[strings.LastIndexAny(value, " \t")+1:])
		}
	}
	if to.User != nil {
		password, _ := to.User.Password()
		add(shortestSecret, cmp.Or(password, to.User.Username()), to.User.String(),
			base64.StdEncoding.EncodeToString([]byte(to.User.Username()+":"+password)))
	}
	for pair := range strings.SplitSeq(to.RawQuery, "&") {
		value := pair[strings.Index(pair, "=")+1:]
		decoded, _ := url.QueryUnescape(value)
		add(shortestSecret, value, decoded)
	}
	add(shortestPathSecret, strings.Split(to.Path, "/")...)
	add(shortestPathSecret, strings.Split(to.EscapedPath(), "/")...)

	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	return found
}

// OneLine turns each run of spaces and unprintable characters into one space, and drops invalid UTF-8.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

func shorten(text string) string {
	if len(text) <= longestQuote {
		return text
	}
	return strings.ToValidUTF8(text[:longestQuote/2]+" ... "+text[len(text)-longestQuote/2:], "")
}
