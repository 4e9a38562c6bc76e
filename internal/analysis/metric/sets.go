package metric

import (
	"slices"
	"strings"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// Workload is the side of a release whose traffic a built-in query measures.
type Workload struct {
	Namespace, Kind, Name string
	// Provider is the Canary's traffic provider, such as "istio" or "gatewayapi:v1".
	Provider string
	// TCP is true when the workload serves plain connections and not requests.
	TCP bool
	// GRPC is true when the provider's proxy counts the workload's calls by HTTP status, which is 200 for a failed one too.
	GRPC bool

	// Primary is true for the primary's side. Apex is the Service from whose name either side's is made.
	Primary bool
	Apex    string
	// Ordinals are the side's pods, while a StatefulSet has two sides.
	Ordinals []int32
	// Ingress and Route name the user's objects, and Revision this side's Knative Revision.
	Ingress, Route, Revision string

	// Own describes the app's series, if the user has. Series is what Discover has found.
	Own    *flagger.SeriesFamily
	Series flagger.SeriesChoice
}

// service is the name of the side's own Service.
func (w Workload) service() string {
	if w.Primary {
		return w.Apex + "-primary"
	}
	return w.Apex + "-canary"
}

// set describes the series that one kind of proxy or application exports.
type set struct {
	// family is its name in status.
	family string
	// scope selects a workload's series.
	scope func(Workload) ([]matcher, error)
	// only, if set, filters an expression over those series by what their own labels cannot tell.
	only func(w Workload, series string) string
	// alsoNeeds continues the sentence that names the series which Prometheus lacks.
	alsoNeeds string
	// reporter is the label that tells apart proxies which may each report the same request.
	reporter string

	// counter counts what samples names; success narrows it to those that went well.
	counter, samples string
	success          []matcher
	// statusAliases are the names that other libraries give to the label of the first of those matchers.
	// statusValues, if set, is what that label must hold in some series, to be the one that is meant.
	statusAliases []string
	statusValues  string
	// endpointLabels may name a request's route or method, the likeliest first.
	endpointLabels []string
	// seesProbes is set where the kubelet's probes are counted too, and seesScrapes where Prometheus's requests are.
	seesProbes, seesScrapes bool
	// answered narrows the counter to the requests that got an answer, and abandoned counts the others.
	answered  []matcher
	abandoned abandonedCount
	// outwaited, if set, counts the requests that lasted longer than any answer took.
	outwaited func(*Builtin) string

	// buckets is the histogram of durations, if there is one.
	buckets             string
	millisecondsPerUnit int
	// timed narrows the histogram to whole requests.
	timed []matcher
	// mean has the duration check take the mean, as Flagger's does for this provider.
	mean bool
}

// setsByProvider is keyed by the provider's name without its version. A provider that has no
// series for connections keeps its HTTP set whatever the protocol.
var setsByProvider = map[string]struct{ http, tcp *set }{
	"appmesh":    {http: &appMeshHTTP, tcp: &appMeshTCP},
	"consul":     {http: &consulHTTP, tcp: &consulTCP},
	"gatewayapi": {http: &applicationHTTP},
	"kubernetes": {http: &applicationHTTP},
	"apisix":     {http: &apisixHTTP},
	"contour":    {http: &contourHTTP},
	"gloo":       {http: &glooHTTP},
	"knative":    {http: &knativeHTTP},
	"kuma":       {http: &kumaHTTP},
	"linkerd":    {http: &linkerdHTTP},
	"nginx":      {http: &nginxHTTP},
	"osm":        {http: &osmHTTP},
	"skipper":    {http: &skipperHTTP},
	"smi":        {http: &istioHTTP, tcp: &istioTCP},
	"traefik":    {http: &traefikHTTP},
	"istio":      {http: &istioHTTP, tcp: &istioTCP},
}

// grpcServerErrors are UNKNOWN, DEADLINE_EXCEEDED, UNIMPLEMENTED, INTERNAL, UNAVAILABLE and DATA_LOSS.
const grpcServerErrors = "2|4|12|13|14|15"

var (
	appMeshHTTP = envoyClusters(byAppMeshIngress).withProbes()
	appMeshTCP  = unsupported("App Mesh counts no requests with appProtocol tcp")
	istioHTTP   = set{
		family: "istio",
		scope:  byIstioWorkload, reporter: "reporter",
		counter: "istio_requests_total", samples: "requests",
		success: []matcher{unlike("response_code", "5.*"), unlike("grpc_response_status", grpcServerErrors)},
		// A sidecar gives the code 0 to a request that its caller, or the caller's sidecar, has given up on.
		answered: []matcher{unlike("response_code", "0")}, abandoned: abandonedAs(is("response_code", "0")),
		buckets: "istio_request_duration_milliseconds_bucket", millisecondsPerUnit: 1,
	}
	istioTCP = set{
		scope: byIstioWorkload, reporter: "reporter",
		counter: "istio_tcp_connections_closed_total", samples: "closed connections",
		success: []matcher{is("response_flags", "-")},
	}
)

// unsupported is a set that answers every workload with an error.
func unsupported(why string) set {
	return set{scope: func(Workload) ([]matcher, error) {
		return nil, Errorf(ReasonUnsupportedBuiltin, "%s; use a query or a templateRef", why)
	}}
}

func byPodName(w Workload) ([]matcher, error) {
	pods, err := podPattern(w)
	return []matcher{is(namespaceLabel, w.Namespace), like(podLabel, pods)}, err
}

// byAppMeshIngress leaves out the calls that the pods make, which the same proxy counts under cds_egress.
func byAppMeshIngress(w Workload) ([]matcher, error) {
	pods, err := byPodName(w)
	return append(pods, like("envoy_cluster_name", "cds_ingress_.*")), err
}

func byIstioWorkload(w Workload) ([]matcher, error) {
	return w.narrowedToSide([]matcher{
		like("reporter", "destination|waypoint"),
		is("destination_workload_namespace", w.Namespace),
		is("destination_workload", w.Name),
	})
}

// narrowedToSide adds the pods to a scope that goes by the workload's name, where both sides have the same.
func (w Workload) narrowedToSide(scope []matcher) ([]matcher, error) {
	if w.Kind != "StatefulSet" {
		return scope, nil
	}
	pods, err := podPattern(w)
	return append(scope, like(podLabel, pods)), err
}

func (w Workload) runsPods() bool { return w.Kind != "Service" }

// setFor returns the series that were chosen for a workload, or else its provider's usual ones.
func setFor(w Workload) (*set, error) {
	if w.Own != nil {
		return ownSet(w.Own), nil
	}
	if at := slices.IndexFunc(families, func(s *set) bool { return s.family == w.Series.Family }); at >= 0 {
		return families[at], nil
	}
	return usualSet(w)
}

func usualSet(w Workload) (*set, error) {
	provider, _, _ := strings.Cut(w.Provider, ":")
	if strings.HasPrefix(provider, "gloo") {
		provider = "gloo" // whatever follows
	}
	if strings.HasSuffix(w.Provider, ":linkerd") {
		provider = "linkerd"
	}
	switch sets, ok := setsByProvider[provider]; {
	case w.Provider == "gatewayapi:grpc":
		return &applicationGRPC, nil
	case !ok:
		return nil, Errorf(ReasonUnsupportedBuiltin, "provider %q has no built-in checks; use a query or a templateRef", w.Provider)
	case w.TCP && sets.tcp != nil:
		return sets.tcp, nil
	default:
		return sets.http, nil
	}
}
