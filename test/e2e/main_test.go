// Package e2e_test runs the real controller binary against a real control plane, with the
// permissions that the Helm chart gives it. All tests share one lab. Most have a namespace and
// a controller of their own, and run in parallel; those that need the whole cluster run first.
package e2e_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/lab"
)

var (
	cluster *lab.Lab
	admin   client.WithWatch
	// role is the chart's ClusterRole, where there is a Helm to install it.
	role = "cluster-admin"
)

func TestMain(m *testing.M) {
	lab.RunTests(8, func(ctx context.Context) error { return run(ctx, m) })
}

func run(ctx context.Context, m *testing.M) (err error) {
	if cluster, err = lab.Start(ctx, lab.Options{CRDs: []lab.CRDs{lab.Istio}}); err != nil {
		return err
	}
	defer cluster.Stop()

	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientscheme.AddToScheme, flagger.AddToScheme, serin.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return err
	}
	if admin, err = client.NewWithWatch(cluster.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	if err := installChart(ctx); err != nil {
		return err
	}
	if _, err := cluster.Build(ctx, "./cmd/serin-controller"); err != nil {
		return err
	}
	m.Run()
	return nil
}

func installChart(ctx context.Context) error {
	if cluster.Helm == "" {
		fmt.Fprintln(os.Stderr, "There is no helm, so the controller runs as cluster-admin and the chart's permissions go unchecked.")
		return nil
	}
	role = "serin"
	output, err := exec.CommandContext(ctx, cluster.Helm, "install", "serin", filepath.Join(cluster.Root, "charts", "serin"),
		"--kubeconfig", cluster.Kubeconfig, "--namespace", "serin-system", "--create-namespace", "--skip-crds").CombinedOutput()
	if err != nil {
		return fmt.Errorf("installing the chart: %w\n%s", err, output)
	}
	return nil
}
