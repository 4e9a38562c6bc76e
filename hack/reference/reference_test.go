package main

import (
	"context"
	"flag"
	"io"
	"strings"
	"testing"
	"time"
)

func expectLines(t *testing.T, p *page, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(p.String(), "\n"+line) {
			t.Errorf("%s has no line that begins with %s", p.file, line)
		}
	}
}

func TestEachSourceReachesItsPageAndAnAnalysisIsDescribedOnce(t *testing.T) {
	pages, err := allPages("../..")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string][]string{
		"canary.md":           {"| [`canaryAnalysis`](#specanalysis) | object |", "### `spec.targetRef`", "| `interval` | duration |", "| `name` | string, **required** |"},
		"canarypolicy.md":     {"| [`analysis`](canary.md#specanalysis) |", "### `spec.required`"},
		"alertprovider.md":    {"| `secretRef.name` |"},
		"serin.md":            {"### `serin consul join`", "| `--to NUMBER` |"},
		"serin-controller.md": {"| `-drain-delay duration` | `15s` |"},
		"metrics.md":          {"| `flagger_canary_weight` | gauge | `workload`, `namespace` |"},
		"chart-serin.md":      {"| `drainDelay` | `15s` | How long"},
	}
	var described int
	for _, p := range pages {
		expectLines(t, p, want[p.file]...)
		delete(want, p.file)
		described += strings.Count(p.String(), "\n| `stepWeights` |")
	}
	if len(want) > 0 || described != 1 {
		t.Errorf("stepWeights is described %d times, and these pages are missing: %v", described, want)
	}
}

func TestFlagsOfEveryShapeAreReadFromTheHelp(t *testing.T) {
	p, err := flagPage("tool", "Tool", func(_ context.Context, args []string, _, stderr io.Writer) int {
		flags := flag.NewFlagSet("tool", flag.ContinueOnError)
		flags.SetOutput(stderr)
		flags.Bool("x", true, "A short switch")
		flags.String("hosts", "a|b", "Names (or *.domain),\non two lines.")
		flags.Duration("wait", time.Minute, "How long.")
		flags.Int("zero", 0, "None (by default).")
		_ = flags.Parse(args)
		return 0
	})
	if err != nil {
		t.Fatal(err)
	}
	expectLines(t, p, "| `-x` | `true` | A short switch. |", "| `-hosts string` | `a\\|b` | Names (or \\*.domain), on two lines. |",
		"| `-wait duration` | `1m0s` | How long. |", "| `-zero int` |  | None (by default). |")
}

func TestValuesKeepTheirCommentsAndDefaults(t *testing.T) {
	p, err := chartPage("app", []byte(`# About the image.
image:
  # Such as <name>,
  # or none.
  tag: ""
  # Where from.
  registry:
    port: 5000 # Its port.
hosts:
- a # Not part of the default.
annotations:
  example.com/on: "true"
`))
	if err != nil {
		t.Fatal(err)
	}
	expectLines(t, p, "## `image`\n\nAbout the image.", "| `image.tag` | `\"\"` | Such as \\<name>, or none. |", "| `image.registry` |  | Where from. |",
		"| `image.registry.port` | `5000` | Its port. |", "| `hosts` | `[a]` |", "| `annotations` | `{example.com/on: \"true\"}` |")
}
