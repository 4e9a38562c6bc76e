package metric

import (
	"context"
	"fmt"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// Usage reads what a workload's pods use of a resource, from the series of the kubelet's cAdvisor.
type Usage struct {
	name, series, perContainer string
}

// UsageOf is of cpu in millicores, or of memory in MiB.
func UsageOf(w Workload, resource string) (*Usage, error) {
	if !w.runsPods() {
		return nil, Errorf(ReasonUnsupportedBuiltin, "Serin does not know the pods of a Service; remove this comparison")
	}
	pods, err := podPattern(w)
	if err != nil {
		return nil, err
	}
	name, format := "container_memory_working_set_bytes", "%s / 1048576"
	if resource == flagger.ComparisonOfCPU {
		name, format = "container_cpu_usage_seconds_total", "1000 * irate(%s[5m])"
	}
	// The series without a container is the whole pod's, and POD is its sandbox.
	series := selector(name, []matcher{is("namespace", w.Namespace), like("pod", pods), unlike("container", "|POD")})
	return &Usage{name: name, series: series, perContainer: fmt.Sprintf(format, series)}, nil
}

// perPod goes by the samples' own times, as cAdvisor's series are not marked stale when their container ends.
// A container counts once, although a Prometheus may scrape it from two of the kubelet's endpoints.
func (u *Usage) perPod() string {
	return fmt.Sprintf("sum by (pod) (max by (pod, container) (%s and timestamp(%s) > time() - %d))", u.perContainer, u.series, overdueSeconds)
}

// Query is the mean over the pods.
func (u *Usage) Query() string { return "avg(" + u.perPod() + ")" }

// Mean is that of the pods which have a sample from after a time. With it comes the time of the
// newest sample, which is zero if there is no such pod.
func (u *Usage) Mean(ctx context.Context, archive Archive, after time.Time) (mean float64, newest time.Time, err error) {
	// Half a millisecond keeps a rounding error from taking the same sample for a later one.
	fresh := fmt.Sprintf("%s and max by (pod) (timestamp(%s)) > %s5", u.perPod(), u.series, inSeconds(max(after.UnixMilli(), 0)))
	answers, err := askEach(ctx, archive, []string{"avg(" + fresh + ")", "count(" + fresh + ")", "max(timestamp(" + u.series + "))"})
	switch {
	case err != nil:
		return 0, newest, err
	case answers[2] == 0:
		return 0, newest, Errorf(ReasonNoSeries, "Prometheus has no %s of its pods; have it scrape the kubelets' /metrics/cadvisor", u.name)
	case answers[1] == 0:
		return 0, newest, nil
	default:
		return answers[0], fromSeconds(answers[2]), nil
	}
}
