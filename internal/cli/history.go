package cli

import (
	"time"

	"github.com/spf13/cobra"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
)

func (s *session) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history NAME",
		Short: "Show a Canary's latest releases, who steered them, and why each ended",
		Long: `Show a Canary's last ten releases, who steered them, and why each ended. An order's author is the one
that the order itself names, so only the audit log is proof. With -o, it prints status.history.`,
		Args:              oneCanary,
		ValidArgsFunction: s.completeCanaries,
		RunE: func(command *cobra.Command, args []string) error {
			_, canary, err := s.canary(command.Context(), args[0])
			if err != nil {
				return err
			}
			records := append([]flagger.ReleaseRecord{}, canary.Status.History...) // [] rather than null
			table := view.History(&canary.Status, time.Now())
			if onlyHeading := len(table) == 1; onlyHeading && s.format == "" {
				s.printStderr(canary.Name + " has had no release yet.")
				return nil
			}
			return s.print(records, table)
		},
	}
}
