package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	serin "serin.dev/serin/api/serin/v1alpha1"
)

func (s *session) orderCommands() []*cobra.Command {
	return []*cobra.Command{
		s.promoteCommand(),
		s.orderCommand(&order{action: serin.ActionPause}, "Hold the release at its step, while its checks go on"),
		s.orderCommand(&order{action: serin.ActionResume}, "Let a paused release go on"),
		s.orderCommand(&order{action: serin.ActionAbort}, "Roll back the release under way, or reject the one that is waiting to start"),
		s.orderCommand(&order{action: serin.ActionRetry}, "Release the revision that was rolled back again, from the first step"),
		s.undoCommand(),
		s.overrideCommand(),
	}
}

func (s *session) promoteCommand() *cobra.Command {
	var full bool
	var step int32
	o := &order{action: serin.ActionPromote}
	command := s.orderCommand(o, "Open the gate that the release waits at, or else end its step")
	command.PreRun = func(*cobra.Command, []string) {
		if full {
			o.action = serin.ActionPromoteFull
		}
		if command.Flags().Changed("step") {
			o.step = &step
		}
	}
	command.Example = "  serin promote web --revision b83d70e5c2 --step 2\n  serin promote web --full --reason 'hotfix'"
	command.Flags().BoolVar(&full, "full", false, "Waive all remaining steps, checks and gates; the pods must still be ready")
	command.Flags().Int32Var(&step, "step", 0, "Act only on this step (default: the one that status shows now)")
	command.MarkFlagsMutuallyExclusive("full", "step")
	return command
}

func (s *session) undoCommand() *cobra.Command {
	o := &order{action: serin.ActionUndo}
	command := s.orderCommand(o, "Return to an earlier stable revision and its config, without analysis")
	command.Long += `

Without --to, it returns to what the stable revision was promoted over, so a second undo goes further back.
It reaches as far as the ten releases in the history, and is refused while a release is under way.
The target keeps the newer template, which then counts as rejected: the phase is Failed, and wait exits with 1.`
	command.Example = "  serin undo web\n  serin undo web --to 4"
	command.Flags().Var(&o.to, "to", "A release's `NUMBER` or a revision's ID, from history (default: the previous stable revision)")
	command.Flags().Lookup("revision").Usage = "Act only while this revision `ID` is the stable one"
	_ = command.RegisterFlagCompletionFunc("to", s.completeEarlierRevisions) // the flag exists
	return command
}

func (s *session) overrideCommand() *cobra.Command {
	o := &order{action: serin.ActionOverride}
	command := s.orderCommand(o, "Exempt one release from the policies' freezes and windows")
	command.PreRunE = func(*cobra.Command, []string) error {
		if strings.TrimSpace(o.reason) == "" {
			return errors.New("--reason: say why the release cannot wait; it is kept in the history")
		}
		return nil
	}
	command.Use += " --reason TEXT"
	command.Long = strings.Replace(command.Long, "a CanaryCommand", "a CanaryOverride, which takes a right of its own", 1)
	command.Long += `

It also lets promote skip what a policy requires. The release may be under way or waiting to start.
Its checks go on, and can still roll it back.`
	command.Example = "  serin override web --reason 'fixes the checkout outage'"
	command.Flags().Lookup("reason").Usage = "Why the release cannot wait; this is required"
	return command
}
