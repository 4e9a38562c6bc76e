// Package daemon is the controller as a process: its flags, logs, Lease and HTTP endpoints.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"serin.dev/serin/internal/analysis/metric"
	"serin.dev/serin/internal/analysis/metric/identity"
	"serin.dev/serin/internal/controller"
	"serin.dev/serin/internal/controller/hold"
	"serin.dev/serin/internal/controller/telemetry"
	"serin.dev/serin/internal/isolation/pace"
	"serin.dev/serin/internal/version"
)

// Main runs the controller until the context ends, and returns the exit code.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c, err := parseFlags(args, stderr)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case c.printVersion:
		_, _ = fmt.Fprintln(stdout, "serin-controller", version.String())
		return 0
	}

	tuneGarbageCollector(c.memoryLimit.Value())
	if c.profileAddress == "" {
		runtime.MemProfileRate = 0 // samples that nobody can fetch would take some megabytes
	}
	logger := startLogging(c, stderr)
	logger.Info("Starting", "version", version.String(), "provider", c.controller.DefaultProvider)
	if selector := c.controller.Selector; !selector.Empty() {
		logger.Info("Handling only some Canaries", "selector", selector.String())
	}
	if len(c.unused) > 0 {
		logger.Info("These settings have no effect", "flags", c.unused)
	}
	if err := run(ctx, c); err != nil {
		logger.Error(err, "Stopping")
		return 1
	}
	return 0
}

func tuneGarbageCollector(memoryLimit int64) {
	// Most of the heap is cache that lives on, so doubling it between collections would be waste.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(40)
	}
	// The rest is for what Go does not count, such as the program itself.
	if memoryLimit > 0 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit / 100 * 85)
	}
}

func run(ctx context.Context, c config) error {
	api, err := restConfig(c)
	if err != nil {
		return err
	}
	if c.removeFinalizers {
		return removeFinalizers(ctx, api, c.controller)
	}
	if c.controller.Mesh, err = meshConfig(c, api); err != nil {
		return err
	}
	options, err := controller.ManagerOptions(c.controller.Namespace)
	if err != nil {
		return err
	}

	options.LeaderElection, options.LeaderElectionID = c.elect, leaseOf(c.controller.Selector)
	options.LeaderElectionReleaseOnCancel = true
	if options.LeaderElectionNamespace = c.controller.Namespace; c.controller.Namespace == "" {
		options.LeaderElectionNamespace = c.electionNamespace
	}
	if c.elect || c.controller.Namespace != "" {
		c.controller.OwnNamespace = options.LeaderElectionNamespace
	}
	options.PprofBindAddress = c.profileAddress
	options.Metrics = metricsserver.Options{BindAddress: net.JoinHostPort(c.address, c.port)}

	m, err := manager.New(api, options)
	if err != nil {
		return err
	}
	if err := errors.Join(
		m.AddMetricsServerExtraHandler("/healthz", probe(func(context.Context) bool { return true })),
		m.AddMetricsServerExtraHandler("/readyz", probe(m.GetCache().WaitForCacheSync)),
	); err != nil {
		return err
	}

	if c.holdCertificates != "" {
		if err := m.Add(hold.Server(c.address, c.holdPort, c.holdCertificates)); err != nil {
			return err
		}
	}

	apiURL, _, err := rest.DefaultServerUrlFor(api)
	if err != nil {
		return err
	}
	transport := cmp.Or(m.GetHTTPClient().Transport, http.DefaultTransport)
	c.controller.Analysis.Providers.Identity = identity.Of(ctx, metric.Cluster{URL: apiURL, Transport: transport})

	core, err := coreclient.NewForConfigAndClient(api, m.GetHTTPClient())
	if err != nil {
		return err
	}
	events := telemetry.StartEvents(&coreclient.EventSinkImpl{Interface: core.Events("")}, c.controller.Workers)
	defer events.Stop()

	series := telemetry.New(metrics.Registry, version.String(), c.controller.DefaultProvider)
	if err := m.Add(series); err != nil {
		return err
	}
	if err := controller.Setup(ctx, m, c.controller, events, series); err != nil {
		return err
	}
	return m.Start(ctx)
}

// removeFinalizers does not fail an uninstall because another controller has taken the Canaries over.
func removeFinalizers(ctx context.Context, api *rest.Config, o controller.Options) error {
	done, err := controller.RemoveFinalizers(ctx, api, o.Namespace, o.Selector)
	if errors.Is(err, controller.ErrStillRunning) {
		log.Log.Info("Another controller looks after some or all of the Canaries, so the finalizers stay")
		return nil
	}
	for _, target := range done.Held {
		log.Log.Info(target.Advice())
	}
	log.Log.Info("Removed finalizers", "canaries", len(done.Freed))
	return err
}

func restConfig(c config) (*rest.Config, error) {
	if c.kubeconfig == "" {
		c.kubeconfig = os.Getenv(clientcmd.RecommendedConfigPathEnvVar)
	}
	api, err := clientcmd.BuildConfigFromFlags(c.master, c.kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("finding the cluster (outside one, pass -kubeconfig): %w", err)
	}
	api.QPS, api.Burst = float32(c.qps), c.burst
	api.UserAgent = "serin/" + version.String()
	api.Wrap(pace.Transport)
	return api, nil
}

// meshConfig is nil unless -kubeconfig-service-mesh names another file than -kubeconfig.
func meshConfig(c config, api *rest.Config) (*rest.Config, error) {
	if c.meshKubeconfig == "" || c.meshKubeconfig == c.kubeconfig {
		return nil, nil
	}
	mesh, err := clientcmd.BuildConfigFromFlags("", c.meshKubeconfig)
	if err != nil {
		return nil, fmt.Errorf("reading -kubeconfig-service-mesh: %w", err)
	}
	mesh.QPS, mesh.Burst, mesh.UserAgent = api.QPS, api.Burst, api.UserAgent
	mesh.Wrap(pace.Transport)
	// A cluster that drops packets must not hold a worker for client-go's 30 seconds.
	mesh.Dial = (&net.Dialer{Timeout: 3 * time.Second}).DialContext
	return mesh, nil
}

// probe answers "OK" if a check passes within a moment.
func probe(passes func(context.Context) bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 500*time.Millisecond)
		defer cancel()
		if !passes(ctx) {
			http.Error(w, "the caches are not full yet", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "OK")
	})
}
