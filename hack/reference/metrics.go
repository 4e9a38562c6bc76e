package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"serin.dev/serin/internal/controller/telemetry"
)

// collectors is a registry that only remembers. A real one shows no metric until that has a series.
type collectors struct {
	prometheus.Registerer
	all []prometheus.Collector
}

func (c *collectors) MustRegister(more ...prometheus.Collector) { c.all = append(c.all, more...) }

// descriptorText picks apart Desc.String, as a descriptor has no other way to tell its name, help and labels.
var descriptorText = regexp.MustCompile(`fqName: "(\w+)", help: ("(?:[^"\\]|\\.)*").*variableLabels: \{(.*?)\}`)

func metricPage() (*page, error) {
	var registered collectors
	telemetry.New(&registered, "", "")
	var rows [][]string
	for _, collector := range registered.all {
		descriptors := make(chan *prometheus.Desc, 100)
		collector.Describe(descriptors)
		close(descriptors)
		for descriptor := range descriptors {
			parts := descriptorText.FindStringSubmatch(descriptor.String())
			if parts == nil {
				return nil, fmt.Errorf("cannot read the descriptor %s", descriptor)
			}
			help, err := strconv.Unquote(parts[2])
			if err != nil {
				return nil, err
			}
			rows = append(rows, []string{code(parts[1]), metricType(collector), codes(strings.Split(parts[3], ",")), sentence(help)})
		}
	}
	slices.SortFunc(rows, slices.Compare)

	p := newPage("metrics.md", "The controller's metrics", "These are the Prometheus metrics that `serin-controller` serves at `/metrics`.")
	p.add("The label `name` is the name of the Canary's target. The metrics of controller-runtime are served beside these.",
		table(rows, "Metric", "Type", "Labels", "Description"))
	return p, nil
}

func metricType(collector prometheus.Collector) string {
	switch collector.(type) {
	case *prometheus.GaugeVec, prometheus.Gauge:
		return "gauge"
	case *prometheus.CounterVec, prometheus.Counter:
		return "counter"
	case *prometheus.HistogramVec, prometheus.Histogram:
		return "histogram"
	default:
		return ""
	}
}
