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

Each problem has its file, line and field, and the way out. With any error, the exit code is 1.`,
		Example:           "  serin lint deploy/\n  kustomize build overlays/production | serin lint --strict -",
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
