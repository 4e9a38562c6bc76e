package metric_test

import (
	"net/http"
	"strings"
	"testing"

	"serin.dev/serin/internal/analysis/metric"
)

func askJSON(t *testing.T, query string, handler http.HandlerFunc) (float64, error) {
	t.Helper()
	return dialect{kind: metric.HTTP, query: query, secret: map[string]string{"token": secret}}.ask(t.Context(), t, handler)
}

func TestAJSONPathFindsItsNumber(t *testing.T) {
	for query, reply := range map[string]string{
		`$`:                                 `7`,
		`$.errors.rate`:                     `{"errors":{"rate":7.0}}`,
		`$.text`:                            `{"text":"7"}`,
		`$.points[-1]`:                      `{"points":[1,7]}`,
		`$[0].n`:                            `[{"n":7}]`,
		`$.http\.errors`:                    `{"http.errors":7}`,
		`$.apps[?(@.name == "web")].errors`: `{"apps":[{"name":"api","errors":1},{},{"name":"web","errors":7}]}`,
		`$.codes[?(@.code==500)].n`:         `{"codes":[{"code":200,"n":1},{"code":500,"n":7}]}`,
		`$.errors`:                          `{"errors":7,"mean":NaN,"note":"a \" NaN"}`,
	} {
		if got, err := askJSON(t, query, replying(200, reply)); got != 7 || err != nil {
			t.Errorf("%s in %s: got %v, %v", query, reply, got, err)
		}
	}
}

func TestJSONWithoutANumberGivesNoneAndIsNeverQuoted(t *testing.T) {
	for _, test := range []struct {
		query  string
		status int
		reply  string
		reason metric.Reason
	}{
		{"$.n", 204, "", metric.ReasonNoSeries},
		{"$.n", 200, " \n", metric.ReasonNoSeries},
		{"$.n", 200, `null`, metric.ReasonNullValue},
		{"$.n.m", 200, `{"n":null}`, metric.ReasonNoSeries},
		{"$.n[0]", 200, `{"n":[]}`, metric.ReasonNoSeries},
		{"$.n[0]", 200, `{"n":[null]}`, metric.ReasonNullValue},
		{"$.n[?(@.a==1)].b", 200, `{"n":"SECRET"}`, metric.ReasonNoSeries},
		{"$.n[?(@.a==1)].b", 200, `{"n":[null,{"a":null}]}`, metric.ReasonNoSeries},
		{"$.n", 200, `{"n":""}`, metric.ReasonNullValue},
		{"$.n", 200, `{"n":"NaN"}`, metric.ReasonNotANumber},
		{"$.n", 200, `{"n":NaN}`, metric.ReasonNotANumber},
		{"$.n", 200, `{"n":-Infinity}`, metric.ReasonInfiniteValue},
		{"$.n", 200, `{"n":"SECRET"}`, metric.ReasonWrongResultType},
		{"$.n", 200, `{"n":true}`, metric.ReasonWrongResultType},
		{"$.n", 200, `{"n":{"key":"SECRET"}}`, metric.ReasonWrongResultType},
		{"$.n.*", 200, `{"n":"7"}`, metric.ReasonWrongResultType},
		{"$.n", 200, `{"n":1} SECRET`, metric.ReasonInvalidReply},
	} {
		_, err := askJSON(t, test.query, replying(test.status, strings.ReplaceAll(test.reply, "SECRET", secret)))
		if metric.ReasonOf(err) != test.reason {
			t.Errorf("%s in %s: got %v, want %s", test.query, test.reply, err, test.reason)
			continue
		}
		wantNoSecret(t, err)
	}
}

func TestAFailureIsNotQuotedEvenFromAServerThatGotNoCredentials(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/stats/" {
			t.Errorf("the address has become %s", r.URL)
		}
		replying(400, `{"message":"`+secret+`"}`)(w, r)
	})
	provider, err := clientOf(t, server).Provider(metric.Endpoint{Type: metric.HTTP, Address: server.URL + "/stats/"})
	if err != nil {
		t.Fatal(err)
	}
	_, err = provider.Query(t.Context(), "$.n")
	wantError(t, err, metric.ReasonQueryRejected, "400")
	wantNoSecret(t, err)
}

func TestAnHTTPQueryThatCouldGoAstrayIsNotSent(t *testing.T) {
	for query, words := range map[string]string{
		"/stats":                        "no JSONPath",
		"/stats errors":                 "cannot be read",
		"/stats $.a[":                   "cannot be read",
		"http://127.0.0.1:1/stats $.n":  "provider.address",
		"//127.0.0.1:1/stats $.n":       "provider.address",
		"/apps/../admin $.n":            "must stay below",
		"/apps/x%2F..%2Fadmin $.n":      "must stay below",
		"/stats?share=5% $.n":           "URL-encoded",
		"$..n":                          "only keys",
		"$.n[0,0][0,0]":                 "only keys",
		"$.n 0":                         "only keys",
		"$.n}{.m":                       "only keys",
		"$" + strings.Repeat(".n", 300): "longer than",
	} {
		_, err := askJSON(t, query, func(http.ResponseWriter, *http.Request) { t.Errorf("%s was sent", query) })
		wantError(t, err, metric.ReasonInvalidQuery, words)
	}
}

func TestTheHTTPProviderKeepsToTheAllowedHostsAndNeedsASecretThatItCanUse(t *testing.T) {
	allowed, other := serve(t, replying(200, "1")), serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another host was asked") })
	provider, err := clientOf(t, allowed).Provider(metric.Endpoint{Type: metric.HTTP, Address: other.URL})
	if err != nil {
		t.Fatal(err)
	}
	_, err = provider.Query(t.Context(), "$")
	wantError(t, err, metric.ReasonHostNotAllowed, "-allowed-hosts")

	unrelated := dialect{kind: metric.HTTP, secret: map[string]string{"tls.key": secret}}
	wantError(t, unrelated.at(allowed.URL).Validate(), metric.ReasonInvalidSecret, "header.X-Api-Key")
}
