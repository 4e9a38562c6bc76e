// Package metric asks monitoring systems for numbers. It holds a small client per provider, the
// built-in queries and the query templates. Whether a number is good is not decided here.
package metric

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Provider answers queries in one monitoring system's language.
type Provider interface {
	// Query returns one finite number, or an *Error that says why there is none.
	Query(ctx context.Context, query string) (Reading, error)
}

// Reading is a provider's number.
type Reading struct {
	Value float64
	// At is the time of the point, or the start of its bucket. It is zero for a number that was
	// worked out just now, over a window.
	At time.Time
}

// Endpoint says where a provider is and how to sign in to it.
type Endpoint struct {
	Type               string
	Address            string
	Region             string
	Headers            map[string][]string
	InsecureSkipVerify bool
	// Secret is the data of the Secret that the template names, and nil if it names none.
	Secret map[string][]byte

	// Window is the check's interval, for the providers that take it apart from the query.
	Window time.Duration
	// Since, if set, cuts short the spans that a provider folds into one number.
	Since time.Time
	// MayRead says why a query may not read a namespace with the controller's role. Without it, none is read.
	MayRead func(ctx context.Context, namespace string) error
}

func (e Endpoint) window() time.Duration   { return cmp.Or(e.Window, time.Minute) }
func (e Endpoint) lookback() time.Duration { return lookbackWindows * e.window() }

// The types of provider that others ask about. Prometheus answers built-in and inline queries.
const (
	Prometheus = "prometheus"
	InfluxDB   = "influxdb"
	Keptn      = "keptn"
	HTTP       = "http"
)

// kind is what Serin knows of one type of provider.
type kind struct {
	build    func(*Client, Endpoint) (Provider, error)
	language language
	// late is true of a service that takes minutes to show what it was sent.
	late bool
}

var providers = map[string]kind{
	Prometheus:        {build: newPrometheus, language: promQL},
	"cloudwatch":      {build: newCloudWatch, language: tagFilters, late: true},
	"datadog":         {build: newDatadog, language: tagFilters, late: true},
	"dynatrace":       {build: newDynatrace, language: metricSelectors, late: true},
	"externalmetrics": {build: newExternalMetrics, language: resourcePaths},
	"graphite":        {build: newGraphite, language: renderTargets, late: true},
	HTTP:              {build: newHTTP, language: urlAndJSONPath},
	InfluxDB:          {build: newInfluxDB, language: flux, late: true},
	Keptn:             {build: newKeptn, language: resourcePaths},
	"newrelic":        {build: newNewRelic, language: nrql, late: true},
	"splunk":          {build: newSplunk, language: signalFlow, late: true},
	"stackdriver":     {build: newStackdriver, language: mql, late: true},
}

// ReportsLate is true if an empty reply may only mean that the data is on its way.
func (e Endpoint) ReportsLate() bool { return providers[e.Type].late }

// Provider returns the provider at an endpoint, or an *Error if the endpoint is unusable.
// It sends nothing, and is cheap enough to call for every query.
func (c *Client) Provider(endpoint Endpoint) (Provider, error) {
	kind, ok := providers[endpoint.Type]
	if !ok {
		return nil, Errorf(ReasonUnsupportedProvider, "provider type %q is not supported; use %s",
			endpoint.Type, strings.Join(slices.Sorted(maps.Keys(providers)), ", "))
	}
	provider, err := kind.build(c, endpoint)
	if err != nil {
		return nil, err
	}
	return provider, nil
}

// Validate returns an *Error if no query could be sent to the endpoint.
func (e Endpoint) Validate() error {
	inACluster := Client{identity: Identity{Cluster: Cluster{URL: &url.URL{}}}}
	_, err := inACluster.Provider(e)
	return err
}
