// The stories here open `serin dashboard` in headless Chromium. They share one lab and one browser,
// and each has a namespace and a tab of its own.
package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab"
)

var (
	cluster *lab.Lab
	admin   client.Client
	// browser is nil where there is none, and none can be installed.
	browser context.Context
)

func TestMain(m *testing.M) {
	lab.RunTests(8, func(ctx context.Context) error { return run(ctx, m) })
}

func run(ctx context.Context, m *testing.M) (err error) {
	switch path, err := findBrowser(ctx); {
	case errors.Is(err, errNoBrowser):
		fmt.Fprintln(os.Stderr, err)
	case err != nil:
		return err
	default:
		var stop context.CancelFunc
		browser, stop = chromedp.NewContext(ctx, chromedp.WithAllocatorOptions(
			chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("ignore-certificate-errors", true), // the stories' own gateways and providers have TLS
			chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")))
		defer stop()
		if err := chromedp.Do(browser); err != nil {
			return fmt.Errorf("starting %s: %w", path, err)
		}
	}

	if cluster, err = lab.Start(ctx, lab.Options{}); err != nil {
		return err
	}
	defer cluster.Stop()
	scheme := runtime.NewScheme()
	if err := flagger.AddToScheme(scheme); err != nil {
		return err
	}
	if admin, err = client.New(cluster.Config, client.Options{Scheme: scheme, FieldOwner: "test"}); err != nil {
		return err
	}
	m.Run()
	return nil
}

var errNoBrowser = errors.New("the dashboard is not tested in a browser: install Chromium or Chrome, or name one in SERIN_BROWSER")

// findBrowser installs Debian's Chromium if there is no browser and it may, as in a CI container.
func findBrowser(ctx context.Context) (string, error) {
	if named := os.Getenv("SERIN_BROWSER"); named != "" {
		return exec.LookPath(named)
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	if _, err := exec.LookPath("apt-get"); err != nil || os.Geteuid() != 0 {
		return "", errNoBrowser
	}

	fmt.Fprintln(os.Stderr, "Installing Chromium with apt-get (once).")
	for _, args := range [][]string{{"update"}, {"install", "--yes", "--no-install-recommends", "chromium"}} {
		command := exec.CommandContext(ctx, "apt-get", args...)
		command.Env = append(command.Environ(), "DEBIAN_FRONTEND=noninteractive")
		if output, err := command.CombinedOutput(); err != nil {
			return "", fmt.Errorf("apt-get %s: %w\n%s", args[0], err, output)
		}
	}
	return exec.LookPath("chromium")
}
