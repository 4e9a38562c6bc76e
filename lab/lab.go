// Package lab runs a Kubernetes control plane, a gateway and Prometheus as plain processes on
// loopback, for the demo and for tests. Only the kubelet is a stand-in. See docs/contributing/lab.md.
package lab

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"serin.dev/serin/lab/internal/child"
	"serin.dev/serin/lab/internal/programs"
	"serin.dev/serin/lab/kubelet"
)

var errStopped = errors.New("the lab has been stopped")

// Lab is a running lab. The fields of parts that were not started are empty.
type Lab struct {
	// Root is the top directory of the checkout.
	Root string
	// Dir is a scratch directory that Stop removes.
	Dir string
	// LogDir holds a log for each program.
	LogDir string

	// Config is an administrator's, practically without a rate limit. Its requests are not audited.
	Config *rest.Config
	// Client is made from Config.
	Client kubernetes.Interface
	// Kubeconfig is the path of the same identity as a file.
	Kubeconfig string
	// Kubectl and Helm are the paths of those programs, or empty where they cannot be had.
	Kubectl, Helm string

	// Kubelet runs the pods, and can make them fail.
	Kubelet *kubelet.Kubelet
	// Gateway accepts routes from all namespaces.
	Gateway *Gateway
	// PrometheusURL is the base URL of Prometheus's HTTP API.
	PrometheusURL string

	options       Options
	finder        *programs.Finder
	authority     *authority
	apiServerURL  string
	apiServerArgs []string
	apiServer     *child.Process
	// scrapeTargets are the metrics addresses of the parts started so far.
	scrapeTargets []string

	building sync.Mutex
	audit    auditTrail

	stopOnce sync.Once
	mu       sync.Mutex
	stopped  bool
	cleanups []func()
}

// Start brings a lab up and returns once every part is ready; ctx bounds only that.
// The lab runs until Stop, an interrupt, or the death of this process.
func Start(ctx context.Context, options Options) (*Lab, error) {
	l := &Lab{options: options.withDefaults()}
	if err := l.startUnlessInterrupted(ctx); err != nil {
		return nil, fmt.Errorf("starting the lab: %w", err)
	}
	return l, nil
}

func (l *Lab) start(ctx context.Context) error {
	var err error
	if l.Root, err = checkoutRoot(ctx); err != nil {
		return err
	}
	l.finder = &programs.Finder{ModulesDir: filepath.Join(l.Root, "lab", "modules"), Logf: l.options.Logf}
	if err := l.makeDirectories(); err != nil {
		return err
	}
	steps := []struct {
		part Parts
		run  func(context.Context) error
	}{
		{Everything, l.findPrograms},
		{APIServer, l.findClients},
		{APIServer, l.startAPIServer},
		{APIServer, l.installInitialCRDs},
		{Workloads, l.startKubelet},
		// After the CRDs: the garbage collector looks for new kinds only every 30 s.
		{Workloads, l.startControllerManager},
		{Traffic, l.startSharedGateway},
		{Prometheus, l.startPrometheus},
	}
	for _, step := range steps {
		if !l.options.has(step.part) {
			continue
		}
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Stop ends every process and server of the lab, newest first, and removes its scratch directory.
// It may be called more than once, and returns only when all that is done.
func (l *Lab) Stop() {
	l.stopOnce.Do(func() {
		l.mu.Lock()
		l.stopped = true
		cleanups := l.cleanups
		l.mu.Unlock()
		for _, cleanup := range slices.Backward(cleanups) {
			cleanup()
		}
	})
}

// onStop leaves a cleanup for Stop. If it is too late for that, it cleans up now and says so.
func (l *Lab) onStop(cleanup func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped {
		cleanup()
		return errStopped
	}
	l.cleanups = append(l.cleanups, cleanup)
	return nil
}
