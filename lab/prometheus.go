package lab

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"os"
	"slices"

	"serin.dev/serin/lab/internal/child"
	"serin.dev/serin/lab/internal/programs"
)

// honor_labels keeps the labels that the kubelet's one endpoint reports on behalf of each pod.
const prometheusConfig = `global: {scrape_interval: 1s, scrape_timeout: 1s%s}
scrape_configs:
- job_name: lab
  honor_labels: true
  static_configs:
  - targets: %s
  file_sd_configs:
  - {files: [target-*.json], refresh_interval: 1s}
`

// Target is an endpoint for Prometheus to scrape.
type Target struct {
	Address netip.AddrPort
	// Path is that of its metrics. The default is /metrics.
	Path string
	// Labels are added to its series, as service discovery adds those of a pod.
	Labels map[string]string
}

// Scrape adds a target to a Prometheus that is already running, which takes it up within some seconds.
func (l *Lab) Scrape(target Target) error {
	if !target.Address.Addr().IsLoopback() {
		return fmt.Errorf("scrape target %s is not on loopback", target.Address)
	}
	type group struct {
		Targets []netip.AddrPort  `json:"targets"`
		Labels  map[string]string `json:"labels"`
	}
	labels := map[string]string{"__metrics_path__": cmp.Or(target.Path, "/metrics")}
	maps.Copy(labels, target.Labels)
	groups, err := json.Marshal([]group{{[]netip.AddrPort{target.Address}, labels}})
	if err != nil {
		return err
	}
	return l.writeFiles(map[string][]byte{fmt.Sprintf("target-%s-%d.json", target.Address.Addr(), target.Address.Port()): groups})
}

// FindPrometheus returns the path of Prometheus 2 or 3, for a test that gives it a configuration of its own.
func (l *Lab) FindPrometheus(ctx context.Context, major int) (string, error) {
	if major == 3 {
		return l.finder.Find(ctx, programs.Prometheus3)
	}
	return l.finder.Find(ctx, programs.Prometheus)
}

func (l *Lab) startPrometheus(ctx context.Context) error {
	targets := slices.Concat(l.scrapeTargets, l.options.ScrapeTargets)
	for _, target := range targets {
		if address, err := netip.ParseAddrPort(target); err != nil || !address.Addr().IsLoopback() {
			return fmt.Errorf("scrape target %q is not a loopback address and port, such as 127.0.0.1:9090", target)
		}
	}
	targetList, err := json.Marshal(targets)
	if err != nil {
		return err
	}
	launch, settings := l.launchPrometheus, ""
	if l.options.NativeHistograms {
		settings = ", scrape_native_histograms: true"
	} else if os.Getenv(VictoriaMetricsVariable) != "" {
		launch = l.launchPromptVictoriaMetrics
	}
	if err := l.writeFiles(map[string][]byte{"prometheus.yaml": fmt.Appendf(nil, prometheusConfig, settings, targetList)}); err != nil {
		return err
	}
	address, err := l.FreeAddress()
	if err != nil {
		return err
	}
	process, err := launch(ctx, address)
	if err != nil {
		return err
	}
	l.PrometheusURL = "http://" + address.String()
	if err := awaitReady(ctx, process, answersOK(http.DefaultClient, l.PrometheusURL+"/-/ready")); err != nil {
		return err
	}
	// Prometheus says it is ready some seconds before it first scrapes.
	return awaitReady(ctx, process, func(ctx context.Context) error {
		if len(targets) == 0 {
			return nil
		}
		_, err := l.Query(ctx, "count(up)")
		return err
	})
}

func (l *Lab) launchPrometheus(ctx context.Context, address netip.AddrPort) (*child.Process, error) {
	program := programs.Prometheus
	if l.options.NativeHistograms {
		program = programs.Prometheus3
	}
	return l.launch(ctx, program,
		"--config.file=prometheus.yaml",
		"--storage.tsdb.path=prometheus",
		"--web.listen-address="+address.String(),
	)
}
