// Command scale measures one controller with many Canaries, on a real control plane.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// work is the size of a run.
type work struct {
	canaries, releases, rollbacks, unrelated int

	mode string
	// ownRoutes gives each app a Service and a VirtualService before it is adopted.
	ownRoutes bool
	// pods is false to have the benchmark, and not Kubernetes, report Deployments as ready.
	pods bool
	// headless spares the API server the choice of cluster IPs, whose cost grows with their number.
	headless       bool
	interval, rest time.Duration
	deletes        bool
	// consul measures the requests to Consul, and nothing else.
	consul bool
	logs   string
	// flags are passed on to the controller.
	flags []string
}

func (w work) inPlace() bool { return w.mode == string(flagger.ModeInPlace) }

func main() {
	var w work
	flag.IntVar(&w.canaries, "canaries", 1000, "Canaries of one replica each")
	flag.StringVar(&w.mode, "mode", string(flagger.ModeCopy), "Copy or InPlace")
	flag.BoolVar(&w.ownRoutes, "own-routes", false, "Give each app a Service and a VirtualService of its own")
	flag.IntVar(&w.releases, "releases", 50, "Releases to run at once")
	flag.DurationVar(&w.interval, "interval", 30*time.Second, "How long each of their three steps is")
	flag.IntVar(&w.rollbacks, "rollbacks", 0, "Further releases that fail during the adoption, and as many after a restart. They slow the adoption down")
	flag.IntVar(&w.unrelated, "unrelated", 10000, "Secrets and ConfigMaps of 50 KB that no Canary uses")
	flag.BoolVar(&w.pods, "pods", true, "Run pods")
	flag.BoolVar(&w.headless, "headless", false, "Give the Services no cluster IPs")
	flag.DurationVar(&w.rest, "rest", time.Minute, "How long to count requests at rest")
	flag.BoolVar(&w.deletes, "delete", true, "Delete all Canaries at the end, and see what is left")
	flag.BoolVar(&w.consul, "consul", false, "Only count the requests that one change in Consul causes, with 10 Canaries and with -canaries")
	flag.StringVar(&w.logs, "logs", "", "A folder in which to keep the programs' logs and the audit log")
	flag.Parse()
	w.flags = flag.Args()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, w)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "scale:", err)
		os.Exit(1)
	}
}

func (w work) check() error {
	switch {
	case w.canaries < 1:
		return errors.New("-canaries: use 1 or more")
	case w.consul:
		return nil
	case w.releases < 0 || w.releases > w.canaries:
		return fmt.Errorf("-releases: use a number from 0 to -canaries, which is %d", w.canaries)
	case w.rollbacks < 0:
		return errors.New("-rollbacks: use 0 or more")
	case w.interval < time.Second:
		return errors.New("-interval: use 1s or more")
	case !w.inPlace() && w.mode != string(flagger.ModeCopy):
		return fmt.Errorf("-mode: %q is unknown; use Copy or InPlace", w.mode)
	}
	return nil
}

func run(ctx context.Context, w work) error {
	if err := w.check(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Hour)
	defer cancel()
	if w.consul {
		return reportConsul(ctx, 10, w.canaries)
	}
	b := &bench{work: w}
	defer b.stop()
	for _, stage := range []func(context.Context) error{
		b.start, b.deploy, b.adoptDoomed, b.adopt, b.idle, b.release, b.restart, b.failAfterRestart, b.clutter, b.remove,
	} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

func report(what, format string, args ...any) {
	fmt.Printf("%-58s %s\n", what, fmt.Sprintf(format, args...))
}
