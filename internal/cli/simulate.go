package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/lint"
	"serin.dev/serin/internal/cli/simulate"
	"serin.dev/serin/internal/cli/view"
)

func (s *session) simulateCommand() *cobra.Command {
	var controller lint.Options
	var flags simulateFlags
	command := &cobra.Command{
		Use:   "simulate FILE... --rps N",
		Short: "Tell how often a Canary would catch a regression, how soon, and at what cost",
		Long: `Run many releases of the Canary in files, in directories, or in - for standard input, on virtual
time. The state machine and the judges are the controller's; the traffic is random. No cluster is needed.

A good version is always tried, and a bad one if --canary-errors or --slowdown describes it. Each is
judged as the Canary says, and for contrast without its comparison, or with one if it has none.
Hooks, approvals and queries of your own are taken to pass.

Times count from the first step, and failed requests are those of users that the canary fails until the
decision. With -o, it prints the rows.`,
		Example: `  serin simulate canary.yaml --rps 200 --canary-errors 0.7%
  serin simulate canary.yaml --rps 50 --slowdown 2 --bursty
  serin simulate canary.yaml --rps 200 --outage 7m`,
		Args:              someFiles,
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, args []string) error {
			if err := flags.validate(command.Flags()); err != nil {
				return err
			}
			set, err := s.readFiles(command, args)
			if err != nil {
				return err
			}
			canaries, err := s.validCanaries(set, controller, "simulated")
			if err != nil {
				return err
			}
			canary, err := chooseCanary(canaries, flags.canary)
			if err != nil {
				return err
			}
			return s.simulate(command.Context(), canary, flags)
		},
	}
	addControllerFlags(command, &controller)
	flags.addFlags(command.Flags())
	return command
}

func chooseCanary(canaries []lint.Canary, name string) (lint.Canary, error) {
	var names []string
	var chosen []lint.Canary
	for _, canary := range canaries {
		if names = append(names, canary.Name); name == "" || canary.Name == name {
			chosen = append(chosen, canary)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch {
	case len(chosen) == 1:
		return chosen[0], nil
	case len(chosen) > 1 && (name != "" || len(names) == 1):
		return lint.Canary{}, fmt.Errorf("the files have %d Canaries named %s; name the file of one", len(chosen), chosen[0].Name)
	default:
		return lint.Canary{}, fmt.Errorf("--canary: choose one of %s", strings.Join(names, ", "))
	}
}

// simulated is one row of the result.
type simulated struct {
	// Version is good or bad.
	Version    string `json:"version"`
	Comparison bool   `json:"comparison"`
	AsWritten  bool   `json:"asWritten"`
	simulate.Summary
}

func (s *session) simulate(ctx context.Context, canary lint.Canary, flags simulateFlags) error {
	if err := s.printInForce("simulated", canary); err != nil {
		return err
	}
	written, notes, err := simulate.Runnable(&canary.Spec)
	if err != nil {
		return fmt.Errorf("%s:%d: Canary %s: %w", canary.Source.FileName(), canary.Source.Line(""), canary.Name, err)
	}
	for _, note := range notes {
		s.printStderr(note)
	}
	contrast := written
	if contrast.Analysis.Comparison = nil; written.Analysis.Comparison == nil {
		contrast.Analysis.Comparison = &flagger.Comparison{ErrorRate: &flagger.Tolerance{}, Latency: &flagger.LatencyComparison{}}
	}

	var rows []simulated
	for _, version := range flags.versions(simulate.Length(&written)) {
		for i, spec := range []flagger.CanarySpec{written, contrast} {
			summary, err := simulate.Run(ctx, spec, version.Scenario, flags.releases, flags.seed)
			if err != nil {
				return err
			}
			rows = append(rows, simulated{Version: version.name, Comparison: spec.Analysis.Comparison != nil, AsWritten: i == 0, Summary: summary})
		}
	}
	heading := []view.Line{view.Strong.Textf("%s of %s in each row, at %s requests a second.",
		pluralize(flags.releases, "release"), canary.Name, strconv.FormatFloat(flags.rate, 'f', -1, 64))}
	for _, sentence := range flags.sentences() {
		heading = append(heading, view.Normal.Text(sentence))
	}
	return s.print(rows, slices.Concat(heading, []view.Line{nil}, simulationLines(rows)))
}

func simulationLines(rows []simulated) []view.Line {
	var table [][]view.Line
	add := func(tone view.Tone, cells ...string) {
		var row []view.Line
		for _, cell := range cells {
			row = append(row, tone.Text(cell))
		}
		table = append(table, row)
	}
	add(view.Faint, "VERSION", "JUDGED", "ROLLED BACK", "MEDIAN", "95% WITHIN", "FAILED REQUESTS")

	var examples []view.Line
	for _, row := range rows {
		judged, median, slowest := "without comparison", "-", "-"
		switch {
		case row.AsWritten:
			judged = "as written"
		case row.Comparison:
			judged = "with a comparison"
		}
		if row.Stopped > 0 {
			median, slowest = inSeconds(row.MedianSeconds), inSeconds(row.SlowestSeconds)
		}
		if row.Stopped > 0 && row.AsWritten {
			examples = append(examples, view.Faint.Textf("A typical rollback of the %s version: %s", row.Version, row.Example))
		}
		add(view.Normal, row.Version, judged, fmt.Sprintf("%.1f%%", row.StoppedPercent()), median, slowest, fmt.Sprintf("%.0f", row.FailedRequests))
	}
	if len(examples) > 0 {
		examples = slices.Insert(examples, 0, nil)
	}
	return append(view.Table(table...), examples...)
}

func inSeconds(seconds float64) string { return (time.Duration(seconds) * time.Second).String() }
