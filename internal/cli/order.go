package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/steer"
	"serin.dev/serin/internal/cli/view"
)

// order is what a command line asks for.
type order struct {
	action serin.Action
	// step is for promote, and to for undo.
	step     *int32
	to       nonEmptyString
	revision nonEmptyString
	reason   string
	timeout  time.Duration
}

// nonEmptyString is a flag that rejects an empty value, so that an unset variable in a script
// cannot switch off a safeguard such as --revision.
type nonEmptyString string

func (f *nonEmptyString) String() string { return string(*f) }
func (f *nonEmptyString) Type() string   { return "string" }

func (f *nonEmptyString) Set(value string) error {
	if *f = nonEmptyString(value); value == "" {
		return errors.New("it is empty; give it a value, or leave it out")
	}
	return nil
}

func (s *session) orderCommand(o *order, summary string) *cobra.Command {
	command := &cobra.Command{
		Use:   string(o.action) + " NAME",
		Short: summary,
		Long: summary + `.

This creates a CanaryCommand, and leaves the Canary and its target as they are.
It exits with 0 if the controller obeys, 1 if it refuses, and 2 if it does not answer. The order then
stands, and is obeyed later if it still applies. With -o, it prints the answered order.
With group/NAME, each member of that CanaryGroup gets the order if it applies to it.`,
		Args:              oneCanary,
		ValidArgsFunction: s.completeCanariesAndGroups,
		RunE: func(command *cobra.Command, args []string) error {
			if o.timeout <= 0 {
				return errors.New("--timeout: use a duration above 0")
			}
			c, err := s.connect(false)
			if err != nil {
				return err
			}
			if name, isGroup := groupName(args[0]); isGroup {
				return s.giveToGroup(command.Context(), c, name, *o)
			}
			return s.giveToCanary(command.Context(), c, args[0], *o)
		},
	}
	flags := command.Flags()
	flags.Var(&o.revision, "revision", "Act only on this revision `ID` (default: the one that status shows now)")
	flags.StringVar(&o.reason, "reason", "", "Why, for those who read the history, in up to 256 characters")
	flags.DurationVar(&o.timeout, "timeout", 30*time.Second, "How long to wait for the controller's answer")
	return command
}

func (s *session) giveToCanary(ctx context.Context, c cluster, name string, o order) error {
	canary, err := c.canary(ctx, name)
	if err != nil {
		return err
	}
	spec, err := o.bind(&canary.Canary)
	if err != nil {
		return err
	}
	if o.revision != "" && string(o.revision) != spec.Revision {
		return fmt.Errorf("nothing was ordered: it would act on revision %s, not %s", spec.Revision, o.revision)
	}
	answered, answer, err := c.give(ctx, &canary.Canary, spec, o)
	if err != nil {
		return err
	}
	if answer.Phase != serin.CommandObeyed {
		return errors.Join(s.print(answered, nil), errors.New(view.Escape(answer.Message)))
	}
	return s.print(answered, []view.Line{view.Normal.Text(answer.Message)})
}

func (o order) bind(canary *flagger.Canary) (serin.CanaryCommandSpec, error) {
	if o.action == serin.ActionUndo {
		return steer.BindUndo(canary, string(o.to))
	}
	spec, err := steer.Bind(canary, o.action)
	if err != nil {
		return spec, err
	}
	return spec, o.checkStep(spec)
}

func (o order) checkStep(spec serin.CanaryCommandSpec) error {
	if at := ptr.Deref(spec.Step, 0); o.step != nil && at != *o.step {
		return fmt.Errorf("cannot promote %s: it is on step %d, not %d", spec.Canary, at, *o.step)
	}
	return nil
}

// give returns the answered CanaryCommand or CanaryOverride, and its status.
func (c cluster) give(ctx context.Context, canary *flagger.Canary, spec serin.CanaryCommandSpec, o order) (answered any, answer serin.CanaryCommandStatus, err error) {
	if spec.Reason = o.reason; spec.Action == serin.ActionOverride {
		var override *serin.CanaryOverride
		if override, err = steer.Override(ctx, c.API, canary, spec, o.timeout); err == nil {
			return override, override.Status, nil
		}
	} else {
		var command *serin.CanaryCommand
		if command, err = steer.Give(ctx, c.API, canary, spec, o.timeout); err == nil {
			return command, command.Status, nil
		}
	}
	if _, stands := errors.AsType[*steer.UnansweredError](err); stands {
		return nil, answer, undecided{err}
	}
	return nil, answer, explainMissingCRD(err)
}
