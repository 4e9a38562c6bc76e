package main

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"serin.dev/serin/lab"
)

const user = "serin"

// bench is a cluster, a Prometheus and a controller.
type bench struct {
	work
	// Prometheus has a lab of its own, so that it does not scrape a thousand pods every second.
	cluster, prometheus *lab.Lab
	admin               client.Client
	controller          *lab.Program
	metrics             netip.AddrPort
	apps                fleet
	// doomed is nil unless rollbacks are measured.
	doomed         *doomed
	idleGoroutines float64
}

func (b *bench) start(ctx context.Context) (err error) {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	parts := lab.APIServer
	if b.pods {
		parts = lab.Workloads
	}
	if b.cluster, err = lab.Start(ctx, lab.Options{Parts: parts, CRDs: []lab.CRDs{lab.Istio}, LogDir: b.logs}); err != nil {
		return err
	}
	if b.prometheus, err = lab.Start(ctx, lab.Options{Parts: lab.Prometheus}); err != nil {
		return err
	}
	if b.admin, err = client.New(b.cluster.Config, client.Options{}); err != nil {
		return err
	}
	if b.apps, err = b.newFleet(ctx, "apps", b.canaries); err != nil {
		return err
	}
	if b.inPlace() {
		if err := b.cluster.InstallHold(ctx); err != nil {
			return err
		}
	}
	if !b.pods {
		go b.reportDeploymentsReady(ctx)
	}
	err = b.apps.create(ctx, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: serin},
	  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: %s}]}`, user)
	if err != nil {
		return err
	}

	kubeconfig, err := b.cluster.UserKubeconfig(user)
	if err != nil {
		return err
	}
	if b.metrics, err = b.cluster.FreeAddress(); err != nil {
		return err
	}
	// The memory limit is the chart's default.
	flags := []string{
		"-memory-limit=512Mi", "-drain-delay=3s", "-min-analysis-interval=1s", "-log-level=info",
		"-metrics-server=" + b.prometheus.PrometheusURL, fmt.Sprint("-port=", b.metrics.Port()),
	}
	b.controller, err = b.cluster.StartController(ctx, kubeconfig, append(flags, b.flags...)...)
	return err
}

func (b *bench) stop() {
	if b.doomed != nil {
		defer b.doomed.server.Close()
	}
	for _, l := range []*lab.Lab{b.cluster, b.prometheus} {
		if l != nil {
			l.Stop()
		}
	}
}

func await(ctx context.Context, what string, every time.Duration, holds func() bool) error {
	if err := wait.PollUntilContextCancel(ctx, every, true, func(context.Context) (bool, error) { return holds(), nil }); err != nil {
		return fmt.Errorf("waiting for %s: %w", what, err)
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
