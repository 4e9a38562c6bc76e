package analysis

import (
	"strings"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis/metric"
	"serin.dev/serin/internal/router/appmesh"
	"serin.dev/serin/internal/router/consul"
)

// check is one entry of analysis.metrics, with the Canary that gives it its meaning.
type check struct {
	flagger.Metric

	canary *flagger.Canary
	// primary is true if the check measures the primary, and false for the canary.
	primary bool
	// comparison names the one that the check stands in for, in an examination.
	comparison string
	// cutAt, if set, keeps the window from reaching back before the release. It is the present, unless the source lags.
	cutAt time.Time
}

func checksOf(canary *flagger.Canary) []check {
	checks := make([]check, len(canary.Spec.Analysis.Metrics))
	for i, entry := range canary.Spec.Analysis.Metrics {
		checks[i] = check{Metric: entry, canary: canary}
	}
	return checks
}

// builtin is what the name of a built-in metric stands for.
type builtin struct {
	query func(metric.Workload, string) (*metric.Builtin, error)
	unit  string
	// whole cuts the fraction off the value and its bounds, as Flagger does with durations.
	whole bool
}

var builtins = map[string]builtin{
	flagger.MetricSuccessRate: {query: metric.SuccessRate, unit: "%"},
	flagger.MetricDuration:    {query: metric.Duration, unit: "ms", whole: true},
}

// length is the check's interval. That of a built-in is widened where it would hold too few scrapes.
func (c check) length() time.Duration {
	if c.BuiltIn() {
		return max(c.Window(), c.workload().ShortestWindow())
	}
	return c.Window()
}

// window is that length, as a provider's queries write it.
func (c check) window(provider string) string {
	length := c.length()
	if c.isCut(provider) {
		length = metric.Clamp(length, c.earliest(), c.cutAt)
	}
	return metric.Span(provider, length, string(c.Interval))
}

func (c check) builtinQuery() (*metric.Builtin, error) {
	builtin, ok := builtins[c.BuiltInName()]
	if !ok {
		return nil, metric.Errorf(ReasonUnknownMetric, "no built-in metric has this name; use %s or %s, or add a query or a templateRef",
			flagger.MetricSuccessRate, flagger.MetricDuration)
	}
	return builtin.query(c.workload(), c.window(metric.Prometheus))
}

func (c check) workloadName() string {
	if c.primary {
		return c.canary.Spec.PrimaryName()
	}
	return c.canary.Spec.CanaryName()
}

func (c check) workload() metric.Workload {
	spec := &c.canary.Spec
	side := metric.Workload{
		Namespace: c.canary.Namespace,
		Kind:      spec.TargetRef.Kind,
		Name:      c.workloadName(),
		Provider:  spec.Provider,
		TCP:       strings.EqualFold(spec.Service.AppProtocol, "tcp"),
		GRPC:      servesGRPC(spec),
		Primary:   c.primary,
		Apex:      spec.ServiceName(),
		Ingress:   c.nameOrTarget(spec.IngressRef),
		Route:     c.nameOrTarget(spec.RouteRef),
		Revision:  c.revision(),
		Own:       spec.Analysis.Series,
		Series:    c.series(),
	}
	if spec.Partitioned() {
		side.Name = spec.TargetRef.Name
	}
	switch partition := c.canary.Status.Partition; {
	case partition == nil:
	case c.primary:
		side.Ordinals = partition.StableOrdinals
	default:
		side.Ordinals = partition.Ordinals
	}
	return side
}

// servesGRPC reports whether Consul or App Mesh treats the Canary's port as gRPC.
func servesGRPC(spec *flagger.CanarySpec) bool {
	return spec.Provider == consul.Name && consul.PolicyOf(&spec.Service).Protocol == "grpc" ||
		strings.HasPrefix(spec.Provider, "appmesh") && appmesh.Protocol(&spec.Service) == "grpc"
}

func (c check) nameOrTarget(ref *flagger.ObjectRef) string {
	if ref == nil {
		return c.canary.Spec.TargetRef.Name
	}
	return ref.Name
}

// revision is the ID of the side's revision, which for Knative is the name of its Revision.
func (c check) revision() string {
	switch status := &c.canary.Status; {
	case c.primary && status.Stable != nil:
		return status.Stable.ID
	case !c.primary && status.Release != nil:
		return status.Release.Candidate.ID
	default:
		return ""
	}
}

func (c check) render(provider, template string) (string, error) {
	return metric.Render(template, c.values(provider))
}

func (c check) values(provider string) metric.TemplateValues {
	spec := &c.canary.Spec
	route := c.nameOrTarget(spec.RouteRef)
	if spec.TargetsKnative() {
		route = c.revision()
	}
	return metric.TemplateValues{
		Name:      c.canary.Name,
		Namespace: c.canary.Namespace,
		Target:    c.workloadName(),
		Service:   spec.ServiceName(),
		Ingress:   c.nameOrTarget(spec.IngressRef),
		Route:     route,
		Interval:  c.window(provider),
		Variables: c.TemplateVariables,
		Workload:  c.workload(),
		Provider:  provider,
	}
}
