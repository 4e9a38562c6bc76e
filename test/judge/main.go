// Command judge prints the tables behind docs/releases/comparison.md: how often simulated releases are stopped,
// with a comparison, by thresholds alone and by a rank test. It fails if a goal is missed.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"serin.dev/serin/internal/cli/simulate"
)

func main() {
	releases := flag.Int("releases", 1000, "Releases in each cell.")
	seed := flag.Uint64("seed", 1, "The seed of the first cell. Each further cell takes the next.")
	only := flag.String("table", "", "Print only this table: goals, scrapes or strains.")
	flag.Parse()
	if err := run(context.Background(), *releases, *seed, *only); err != nil {
		fmt.Fprintln(os.Stderr, "judge:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, releases int, seed uint64, only string) error {
	if releases < 1 {
		return fmt.Errorf("-releases is %d; use 1 or more", releases)
	}
	var printed bool
	var missed []string
	for _, table := range tables {
		if only != "" && only != table.name {
			seed += uint64(len(table.cases) * len(rates))
			continue
		}
		printed = true
		fmt.Printf("\n%s: releases stopped out of %d, with a comparison (and by thresholds alone; and, at 15 s scrapes, by Mann-Whitney)\n\n", table.name, releases)
		fmt.Println("| Case | 20/s | 200/s | 2,000/s | Goal |\n|---|---|---|---|---|")
		for _, c := range table.cases {
			misses, err := c.print(ctx, releases, seed)
			if err != nil {
				return err
			}
			missed, seed = append(missed, misses...), seed+uint64(len(rates))
		}
	}
	switch {
	case !printed:
		return fmt.Errorf("there is no table %q; use goals, scrapes or strains", only)
	case len(missed) > 0:
		return fmt.Errorf("goals missed: %s", strings.Join(missed, "; "))
	default:
		return nil
	}
}

func (c benchCase) print(ctx context.Context, releases int, seed uint64) (missed []string, err error) {
	var stopped, costs []string
	for i, rate := range rates {
		scenario := healthy(rate)
		for _, apply := range c.twists {
			apply(&scenario)
		}
		with, err := simulate.Run(ctx, compared, scenario, releases, seed+uint64(i))
		if err != nil {
			return nil, err
		}
		without, err := simulate.Run(ctx, thresholds, scenario, releases, seed+uint64(i))
		if err != nil {
			return nil, err
		}
		baselines, baselineCosts := fmt.Sprintf("%.1f%%", without.StoppedPercent()), fmt.Sprintf("%.0f", without.FailedRequests)
		if scenario.ScrapeInterval > time.Second {
			ranked, err := simulate.Run(ctx, byRanks(), scenario, releases, seed+uint64(i))
			if err != nil {
				return nil, err
			}
			baselines += fmt.Sprintf("; %.1f%%", ranked.StoppedPercent())
			baselineCosts += fmt.Sprintf("; %.0f", ranked.FailedRequests)
		}
		stopped = append(stopped, fmt.Sprintf("%.1f%% (%s)", with.StoppedPercent(), baselines))
		costs = append(costs, fmt.Sprintf("%.1f (%s): %.1f times fewer", with.FailedRequests, baselineCosts, without.FailedRequests/with.FailedRequests))
		if c.goal != nil && !c.goal(rate, with, without) {
			missed = append(missed, fmt.Sprintf("%s at %.0f/s", c.name, rate))
		}
	}
	fmt.Printf("| %s | %s | %s |\n", c.name, strings.Join(stopped, " | "), c.wanted)
	if c.costly {
		fmt.Printf("| ... its failed requests | %s | |\n", strings.Join(costs, " | "))
	}
	return missed, nil
}
