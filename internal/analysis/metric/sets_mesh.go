package metric

import (
	"fmt"
	"regexp"
	"strings"
)

// linkerdAdminPort takes the proxy's probes and scrapes, which it counts as inbound requests.
const linkerdAdminPort = "4191"

// linkerdProbeRoute takes the kubelet's probes of the app, unless the user has attached routes to its Server.
const linkerdProbeRoute = "probe"

var (
	linkerdHTTP = set{
		family:  "linkerd",
		scope:   byLinkerdWorkload,
		counter: "response_total", samples: "requests",
		success: []matcher{unlike("classification", "failure")},
		buckets: "response_latency_ms_bucket", millisecondsPerUnit: 1,
	}
	osmHTTP = set{
		scope:   byOSMDestination,
		counter: "osm_request_total", samples: "requests",
		success: []matcher{unlike("response_code", "5.*")}, abandoned: abandonedInOSM,
		buckets: "osm_request_duration_ms_bucket", millisecondsPerUnit: 1,
	}
	kumaHTTP = envoyClusters(byKumaInbound)
)

func byLinkerdWorkload(w Workload) ([]matcher, error) {
	if w.Kind == "Service" {
		// Only the callers know which Service a request was for.
		return []matcher{is("direction", "outbound"), is("dst_namespace", w.Namespace), is("dst_service", w.service())}, nil
	}
	return w.narrowedToSide([]matcher{
		is("namespace", w.Namespace), is(strings.ToLower(w.Kind), w.Name), is("direction", "inbound"), unlike("target_port", linkerdAdminPort),
		unlike("route_name", linkerdProbeRoute),
	})
}

var statNameSeparators = regexp.MustCompile(`[-.]`)

// byOSMDestination allows for labels that were cut out of a statistic's name, where a hyphen or a dot becomes an underscore.
func byOSMDestination(w Workload) ([]matcher, error) {
	if w.Kind == "Service" || w.Kind == "StatefulSet" {
		return nil, Errorf(ReasonUnsupportedBuiltin, "Open Service Mesh counts requests by workload, not by Service or by pod; use a query or a templateRef")
	}
	either := func(name string) string { return statNameSeparators.ReplaceAllString(name, "[${0}_]") }
	return []matcher{like("destination_namespace", either(w.Namespace)), is("destination_kind", w.Kind), like("destination_name", either(w.Name))}, nil
}

// abandonedInOSM asks the workload's own proxies, as the callers' learn from the answer whom they have reached.
// The labels are those that OSM's Prometheus adds, which keeps Envoy's answers only by their class.
func abandonedInOSM(s selection, by grown) string {
	w := s.workload
	return abandonedByEnvoy("envoy_cluster_upstream_rq_xx", []matcher{
		is("source_namespace", w.Namespace), is("source_workload_kind", w.Kind), is("source_workload_name", w.Name),
		like("envoy_cluster_name", ".+[-|]local"),
	}, by)
}

// byKumaInbound leaves out the calls that the pods make. A proxy goes by one of the Services that
// select its pod, which for the primary may be the apex.
func byKumaInbound(w Workload) ([]matcher, error) {
	service := regexp.QuoteMeta(w.service())
	if w.Primary {
		service = fmt.Sprintf("(%s|%s)", service, regexp.QuoteMeta(w.Apex))
	}
	return []matcher{
		like("kuma_io_service", fmt.Sprintf("%s_%s_svc_[0-9]+", service, regexp.QuoteMeta(w.Namespace))),
		like("envoy_cluster_name", "(localhost|self_inbound)_.+"),
	}, nil
}
