// Command reference writes docs/reference from the CRDs, flags, commands, metrics and values. make generate runs it.
package main

import (
	"log"
	"os"
	"path/filepath"
	"slices"

	"serin.dev/serin/internal/analysis/loadtester"
	"serin.dev/serin/internal/cli"
	"serin.dev/serin/internal/controller/daemon"
)

func main() {
	pages, err := allPages(".")
	if err == nil {
		err = replace(filepath.Join("docs", "reference"), pages)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func allPages(checkout string) ([]*page, error) {
	kinds, err := kindPages(filepath.Join(checkout, "config", "crd"))
	if err != nil {
		return nil, err
	}
	charts, err := chartPages(filepath.Join(checkout, "charts"))
	if err != nil {
		return nil, err
	}
	controller, err := flagPage("serin-controller", "The controller's flags", daemon.Main)
	if err != nil {
		return nil, err
	}
	tester, err := flagPage("serin-loadtester", "The load tester's flags", loadtester.Main)
	if err != nil {
		return nil, err
	}
	metrics, err := metricPage()
	if err != nil {
		return nil, err
	}
	programs := []*page{commandPage(cli.Commands()), controller, metrics, tester}

	index := newPage("README.md", "Reference", "These pages are generated from the code, so they list exactly what this version has. "+
		"If you are new here, begin with [your first release](../tutorial.md).")
	index.contents("Kinds", kinds)
	index.contents("Programs", programs)
	index.contents("Charts", charts)
	return slices.Concat([]*page{index}, kinds, programs, charts), nil
}

// replace empties the folder first, so that no page outlives its subject.
func replace(folder string, pages []*page) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	for _, p := range pages {
		if err := os.WriteFile(filepath.Join(folder, p.file), []byte(p.String()), 0o644); err != nil {
			return err
		}
	}
	return nil
}
