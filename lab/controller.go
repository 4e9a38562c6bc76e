package lab

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"serin.dev/serin/lab/internal/child"
	"serin.dev/serin/lab/internal/programs"
)

// Build compiles a main package of the checkout, such as "./cmd/serin", once for the life of
// the lab, and returns the binary's path. It leaves out the debugger's tables, which are slow to link.
func (l *Lab) Build(ctx context.Context, mainPackage string) (string, error) {
	return l.build(ctx, path.Base(mainPackage), l.Root, mainPackage)
}

func (l *Lab) build(ctx context.Context, name, moduleDir, mainPackage string) (string, error) {
	l.building.Lock()
	defer l.building.Unlock()
	binary := filepath.Join(l.Dir, "bin", name)
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	err := child.Run(ctx, child.Command{
		Path:    "go",
		Args:    []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", binary, mainPackage},
		Dir:     moduleDir,
		LogFile: filepath.Join(l.LogDir, "build-"+name+".log"),
	})
	if err != nil {
		return "", fmt.Errorf("building %s: %w", mainPackage, err)
	}
	return binary, nil
}

// StartController builds and starts serin-controller as the identity in a kubeconfig. Unless the
// flags say otherwise, it queries the lab's Prometheus and listens on a free loopback port.
// It returns without waiting for the controller to be ready.
func (l *Lab) StartController(ctx context.Context, kubeconfig string, flags ...string) (*Program, error) {
	binary, err := l.Build(ctx, "./cmd/serin-controller")
	if err != nil {
		return nil, err
	}
	return l.startController(binary, kubeconfig, flags)
}

// ErrNoHistory means that the checkout lacks the commit that was asked for.
var ErrNoHistory = programs.ErrNoHistory

// StartEarlierController is StartController for the Serin of an earlier commit, which is built once
// for each machine. That commit's CRDs replace the checkout's, until SerinCRDs are installed again.
func (l *Lab) StartEarlierController(ctx context.Context, commit, kubeconfig string, flags ...string) (*Program, error) {
	dir, err := l.finder.FindCommit(ctx, l.Root, commit)
	if err != nil {
		return nil, err
	}
	if err := l.InstallCRDs(ctx, CRDs{Path: SerinCRDs.Path, checkout: dir}); err != nil {
		return nil, err
	}
	return l.startController(filepath.Join(dir, "bin", "serin-controller"), kubeconfig, flags)
}

func (l *Lab) startController(binary, kubeconfig string, flags []string) (*Program, error) {
	listen, err := l.FreeAddress()
	if err != nil {
		return nil, err
	}
	metricsServer := l.PrometheusURL
	if metricsServer == "" { // the flag's default is a host outside the lab
		closed, err := l.FreeAddress()
		if err != nil {
			return nil, err
		}
		metricsServer = "http://" + closed.String()
	}
	defaults := []string{
		"-kubeconfig=" + kubeconfig,
		"-metrics-server=" + metricsServer,
		"-bind-address=" + listen.Addr().String(),
		fmt.Sprint("-port=", listen.Port()),
	}
	return l.StartProgram(binary, append(defaults, flags...)...)
}
