package metric

import (
	"bytes"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// headerKey begins the keys of a Secret that are sent as headers, such as header.X-Api-Key.
const headerKey = "header."

// httpJSON reads a number from any server that answers a GET with JSON.
type httpJSON struct{ server *server }

func newHTTP(client *Client, endpoint Endpoint) (Provider, error) {
	server, err := client.server(endpoint)
	if err == nil && endpoint.Secret != nil {
		err = server.useSecret(endpoint)
	}
	return &httpJSON{server: server}, err
}

// useSecret sends a token or a password, and the keys that are named as headers.
func (s *server) useSecret(endpoint Endpoint) error {
	hasHeaders := false
	for key := range endpoint.Secret {
		if name, isHeader := strings.CutPrefix(key, headerKey); isHeader && name != "" {
			value, err := endpoint.secrets(key)
			if err != nil {
				return err
			}
			s.header.Set(name, value[0])
			hasHeaders = true
		}
	}
	signsIn := endpoint.secret("token")+endpoint.secret("username")+endpoint.secret("password") != ""
	switch {
	case signsIn:
		return s.authorize(tokenOrPassword(endpoint))
	case !hasHeaders:
		return Errorf(ReasonInvalidSecret, "the Secret needs the key token, or username and password, or a key such as %sX-Api-Key", headerKey)
	}
	return nil
}

// httpQuery is a path below the address, and a JSONPath into the reply.
type httpQuery struct {
	path   string
	params url.Values
	value  jsonPath
}

// parseHTTPQuery can split at the first space, because the values in a query are percent-encoded.
func parseHTTPQuery(query string) (httpQuery, error) {
	location, expression := "", strings.TrimSpace(query)
	if !strings.HasPrefix(expression, "$") {
		at := strings.IndexFunc(expression, unicode.IsSpace)
		if at < 0 {
			return httpQuery{}, Errorf(ReasonInvalidQuery, "the query has no JSONPath; write a path and then one, as in /stats $.errors")
		}
		location, expression = expression[:at], strings.TrimSpace(expression[at:])
	}
	relative, err := url.Parse(location)
	if err != nil || relative.Scheme != "" || relative.Host != "" || strings.Contains(location, "#") {
		return httpQuery{}, Errorf(ReasonInvalidQuery, "the query does not begin with a path such as /stats?app=web; the host belongs in provider.address")
	}
	if slices.ContainsFunc(strings.Split(relative.Path, "/"), func(segment string) bool { return segment == "." || segment == ".." }) {
		return httpQuery{}, Errorf(ReasonInvalidQuery, "the query's path has . or .. in it, and must stay below provider.address")
	}
	params, err := url.ParseQuery(relative.RawQuery)
	if err != nil {
		return httpQuery{}, Errorf(ReasonInvalidQuery, "the query's parameters are not URL-encoded; write %%25 for %% and %%3B for ;")
	}
	value, err := parseJSONPath(expression)
	return httpQuery{path: relative.EscapedPath(), params: params, value: value}, err
}

// ValidateHTTPQuery returns an *Error if a query of the provider http, once filled in, cannot be sent.
func ValidateHTTPQuery(query string) error {
	_, err := parseHTTPQuery(query)
	return err
}

// Query repeats nothing of a reply but its number: the server may be one that the Canary's readers cannot reach.
func (h *httpJSON) Query(ctx context.Context, query string) (Reading, error) {
	parsed, err := parseHTTPQuery(query)
	if err != nil {
		return Reading{}, err
	}
	if parsed.path == "" && strings.HasSuffix(h.server.base.Path, "/") {
		parsed.path = "/" // joining an empty path would drop that slash
	}
	reply, err := h.server.send(ctx, get(parsed.path, parsed.params))
	switch {
	case err != nil:
		return Reading{}, err
	case reply.Status/100 != 2:
		return Reading{}, h.server.statusError(reply, "")
	case len(bytes.TrimSpace(reply.Body)) == 0:
		return Reading{}, Errorf(ReasonNoSeries, "the reply from %s is empty", h.server.name)
	}
	var document any
	if utiljson.Unmarshal(reply.Body, &document) != nil && utiljson.Unmarshal(quoteNonFinite(reply.Body), &document) != nil {
		return Reading{}, Errorf(ReasonInvalidReply, "the reply from %s is not JSON", h.server.name)
	}
	return parsed.value.read(document)
}

var stringOrNonFinite = regexp.MustCompile(doubleQuoted + `|NaN|-?Infinity`)

// quoteNonFinite makes JSON of the bare NaN and Infinity that Python's encoder writes.
func quoteNonFinite(body []byte) []byte {
	return stringOrNonFinite.ReplaceAllFunc(body, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return []byte(`"` + string(token) + `"`)
	})
}

// percentEncode suits a path and a parameter alike.
func percentEncode(value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}
