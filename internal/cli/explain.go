package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"serin.dev/serin/internal/cli/view"
)

func (s *session) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain NAME",
		Short: "Show why a Canary's latest rollback happened, and what it cost",
		Long: `Show why a Canary's latest rollback happened, and what it cost: the step that it reached, how many
requests failed and at which endpoints, the last crash, the command for the canary's logs, and the
queries of the built-in checks that did not pass. With -o, it prints status.failure.`,
		Args:              oneCanary,
		ValidArgsFunction: s.completeCanaries,
		RunE: func(command *cobra.Command, args []string) error {
			_, canary, err := s.canary(command.Context(), args[0])
			if err != nil {
				return err
			}
			if canary.Status.Failure == nil {
				return fmt.Errorf("%s has no report of a rollback; serin history lists its releases", canary.Name)
			}
			return s.print(canary.Status.Failure, view.Failure(&canary.Canary, time.Now()))
		},
	}
}
