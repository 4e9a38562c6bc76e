package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"serin.dev/serin/internal/cli/lint"
)

func (s *session) lintCommand() *cobra.Command {
	var options lint.Options
	var strict bool
	command := &cobra.Command{
		Use:   "lint FILE...",
		Short: "Find what the cluster or the controller would refuse in files",
		Long: `Check the Canaries, and Serin's and Flagger's other objects, in files, in directories, or in - for
standard input, against Serin's schema and the controller's own review. No cluster is needed.
Each Canary is checked with what the CanaryPolicies in the files add to it, and that is shown.

Each problem has its file, line and field, and the way out. With any error, the exit code is 1.
With -o, it prints them under "problems", and what the policies set under "inForce".

Where the files have the target, a MetricTemplate or an Ingress that a Canary names, it checks that they fit,
and warns of what an adoption would harm. Of PromQL, it checks only that brackets and quotes pair up.
A policy's namespaceSelector needs the Namespace in the files, unless it goes by kubernetes.io/metadata.name
alone. Without it, lint warns and leaves the policy out, and render and simulate stop if it would add anything.

Files can be YAML or JSON, in UTF-8 or in UTF-16 with a byte order mark, and can hold a List. Templates and
patches are no objects yet, so pipe in helm template or kustomize build. In a directory, it reads every .yaml,
.yml and .json below, except in hidden or linked directories. An unreadable one that names neither flagger.app
nor serin.dev is only a warning. An object without a namespace is in that of -n, or else in default. Of several
with one name, the nearest in the tree counts. A file can have 8 MiB, with 4 MiB behind its aliases, all files
together 64 MiB, and a Canary 10,000 values. The same holds for render, simulate and init -f.`,
		Example:           "  serin lint deploy/\n  kustomize build overlays/production | serin lint --strict -\n  kubectl get canarypolicies,namespaces -o yaml | serin lint - deploy/",
		Args:              someFiles,
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, args []string) error {
			set, err := s.readFiles(command, args)
			if err != nil {
				return err
			}
			return s.reportLint(lint.Files(set, options), strict)
		},
	}
	addControllerFlags(command, &options)
	command.Flags().BoolVar(&strict, "strict", false, "Also fail on a warning, and on finding nothing to check")
	return command
}

func (s *session) reportLint(report lint.Report, strict bool) error {
	if err := s.print(report, append(inForceLines(report.InForce), problemLines(report.Problems)...)); err != nil {
		return err
	}
	errorCount, warnings := report.Count(lint.Error), report.Count(lint.Warning)
	summary := fmt.Sprintf("checked %s: %s, %s", pluralize(report.Checked, "object"), pluralize(errorCount, "error"), pluralize(warnings, "warning"))
	if report.Checked == 0 && errorCount == 0 {
		summary = "found no Canary, and no other object of flagger.app or serin.dev, to check"
	}
	if errorCount > 0 || strict && (warnings > 0 || report.Checked == 0) {
		return errors.New(summary)
	}
	s.printStderr(summary)
	return nil
}
