package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"serin.dev/serin/internal/cli/view"
)

// keptTraffic bounds the load of a demo that somebody forgets about.
const keptTraffic = time.Hour

// stayUp invites the user to try things, and narrates what comes of them until it is interrupted.
func (n *narrator) stayUp(ctx context.Context) error {
	n.screen.print(nil, view.Faint.Text("Building the serin CLI."))
	tools, err := n.cluster.gatherTools(ctx)
	if err != nil {
		return err
	}
	if err := n.startTraffic(ctx, keptTraffic); err != nil {
		return err
	}
	defer n.traffic.Stop()

	n.screen.chapter("Your turn")
	n.screen.print(view.Normal.Text("The cluster is up until Ctrl-C, with traffic for an hour. In another terminal:"), nil)
	n.screen.printUnwrapped(
		view.Busy.Text("  export KUBECONFIG="+shellQuoted(n.cluster.lab.Kubeconfig)),
		view.Busy.Text("  export PATH="+shellQuoted(tools)+`:"$PATH"`),
		nil,
	)
	n.screen.printUnwrapped(n.cluster.thingsToTry()...)
	n.screen.printUnwrapped(nil, n.cluster.dashboardAddress())
	n.screen.print(nil, view.Normal.Text("What you do shows up here. Prometheus is at "+n.cluster.lab.PrometheusURL), nil)
	n.reading = true

	err = wait.PollUntilContextCancel(ctx, frame, true, func(ctx context.Context) (bool, error) { return false, n.look(ctx) })
	if ctx.Err() != nil {
		return nil // the way that it is meant to end
	}
	return err
}

// gatherTools returns a directory with serin in it, and kubectl if the lab has one.
func (c *cluster) gatherTools(ctx context.Context) (string, error) {
	serin, err := c.lab.Build(ctx, "./cmd/serin")
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(serin)
	if c.lab.Kubectl == "" {
		return dir, nil
	}
	return dir, os.Symlink(c.lab.Kubectl, filepath.Join(dir, "kubectl"))
}

func (c *cluster) thingsToTry() []view.Line {
	var rows [][]view.Line
	for _, thing := range []struct{ command, effect string }{
		{"serin status web", "where the Canary stands"},
		{"serin history web", "each release, and why it ended"},
		{fmt.Sprintf("curl -H 'Host: %s' %s", host, c.lab.Gateway.Address), "be a client"},
		{"serin retry web", "give " + subtle.image() + " another chance"},
		{"serin abort web --reason 'seen enough'", "and stop it before Serin does"},
		{"kubectl set env deploy/web ERROR_RATE=0", "mend it, and see it promoted"},
		{"kubectl set env deploy/web LATENCY=800ms", "slow it, and see it rolled back"},
		{"kubectl describe canary web", "the same story, as events"},
		{"kubectl delete canary web", "the app goes on without Serin"},
	} {
		rows = append(rows, []view.Line{view.Busy.Text("  " + thing.command), view.Faint.Text("# " + thing.effect)})
	}
	lines := view.Table(rows...)
	if c.lab.Kubectl == "" {
		lines = append(lines, nil, view.Warning.Text("The lab has no kubectl, so that must be your own."))
	}
	return lines
}

func shellQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
