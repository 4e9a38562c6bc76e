package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
)

func (s *session) waitCommand() *cobra.Command {
	var timeout time.Duration
	var ignoreConfig bool
	command := &cobra.Command{
		Use:   "wait NAME",
		Short: "Wait until the revision that is on the target now is promoted or rolled back",
		Long: `Wait until the revision that is on the target now is promoted or rolled back. The target and its
ConfigMaps and Secrets are read first, so an earlier release's success is never taken for this one's.

It exits with 0 if the revision is promoted, 1 if it is rolled back, and 2 if the time is up or
another push has superseded it. Progress goes to standard error.`,
		Example:           "  kubectl apply -f web.yaml && serin wait web --timeout 30m",
		Args:              oneCanary,
		ValidArgsFunction: s.completeCanaries,
		RunE: func(command *cobra.Command, args []string) error {
			if timeout < 0 {
				return errors.New("--timeout: use a duration above 0, or 0 for no limit")
			}
			c, err := s.connect(false)
			if err != nil {
				return err
			}
			w := &waiter{cluster: c, name: args[0], withConfigs: !ignoreConfig, printStderr: s.printStderr}
			end, err := w.await(command.Context(), timeout)
			if err != nil {
				return err
			}
			return s.printWaitResult(end, w.last)
		},
	}
	command.Flags().DurationVar(&timeout, "timeout", 0, "Give up after this long (default: no limit)")
	command.Flags().BoolVar(&ignoreConfig, "ignore-config", false, "Go by the pod template alone, without reading ConfigMaps and Secrets")
	return command
}

func (s *session) printWaitResult(end *waitResult, canary *flagger.Canary) error {
	if end.Outcome == flagger.OutcomePromoted {
		return s.print(end, []view.Line{view.Good.Text(end.Message)})
	}
	if err := s.print(end, nil); err != nil {
		return err
	}
	why := view.Escape(end.Message)
	if end.Outcome != flagger.OutcomeRolledBack {
		return undecided{errors.New(why)}
	}
	// The checks in status are those of the latest release.
	if status := &canary.Status; status.Rejected == end.Revision {
		why += "\n" + view.Terminal{}.Render(view.Checks(status.Measurements)...)
	}
	return errors.New(strings.TrimSpace(why))
}

// waiter first waits for the controller to see the target's current state, and then follows that revision.
type waiter struct {
	cluster
	name        string
	withConfigs bool
	printStderr func(string)

	target      *targetState
	revision    *trackedRevision
	last        *flagger.Canary
	lastMessage string
}

var errTimeUp = errors.New("the time is up")

func (w *waiter) await(ctx context.Context, timeout time.Duration) (*waitResult, error) {
	if timeout > 0 {
		// Not a deadline, for which the client's rate limiter would refuse the last request early.
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer time.AfterFunc(timeout, func() { cancel(errTimeUp) }).Stop()
	}
	var end *waitResult
	err := poll(ctx, func() (done bool, err error) {
		end, err = w.check(ctx)
		return end != nil, err
	}, func(err error) { w.printProgress("The cluster does not answer; trying again: " + err.Error()) })

	switch {
	case errors.Is(err, errTimeUp):
		end = &waitResult{Outcome: outcomeTimedOut, Message: strings.TrimSpace(fmt.Sprintf("Timed out after %s. %s", timeout, w.lastMessage))}
		if w.revision != nil {
			end.Revision = w.revision.id
		}
		return end, nil
	case err != nil && ctx.Err() != nil:
		return nil, undecided{errors.New("interrupted; the release goes on")}
	}
	return end, err
}

func (w *waiter) check(ctx context.Context) (*waitResult, error) {
	stored, err := w.canary(ctx, w.name)
	if err != nil {
		return nil, err
	}
	canary := &stored.Canary
	if canary.DeletionTimestamp != nil {
		return nil, fmt.Errorf("the Canary %s is being deleted", canary.Name)
	}
	w.last = canary
	if w.revision == nil {
		if end, err := w.identify(ctx, canary); w.revision == nil {
			return end, err
		}
	}
	end := w.revision.result(&canary.Status)
	if end == nil {
		w.printProgress(view.Sentence(&canary.Status))
	}
	return end, nil
}

// identify takes the revision's ID from the first status that matches the target's state.
func (w *waiter) identify(ctx context.Context, canary *flagger.Canary) (*waitResult, error) {
	now, err := w.readTarget(ctx, canary, w.withConfigs)
	if err != nil {
		return nil, err
	}
	if w.target == nil || w.target.isCompletedBy(now) {
		w.target = &now
	}
	switch unseen := w.target.unseen(canary.Status.Target); {
	case unseen == "":
		w.revision = new(trackRevision(&canary.Status))
	case now.askedFor != "" && now.unseen(canary.Status.Target) != "":
		w.printProgress("Waiting for the controller to say which push it has put aside.")
	case !w.target.isCompletedBy(now):
		return &waitResult{Outcome: flagger.OutcomeSuperseded, Message: "Another push came before this one was seen to be released."}, nil
	case canary.Status.Message != "" && (canary.Status.Target == nil || unresolved(&canary.Status)):
		w.printProgress("Waiting for the controller to see " + unseen + ". It last said: " + canary.Status.Message)
	default:
		w.printProgress("Waiting for the controller to see " + unseen + ".")
	}
	return nil, nil
}

func (w *waiter) printProgress(sentence string) {
	if sentence != w.lastMessage {
		w.printStderr(sentence)
		w.lastMessage = sentence
	}
}

func unresolved(status *flagger.CanaryStatus) bool {
	refs := status.Condition(flagger.ConditionResolvedRefs)
	return refs != nil && refs.Status == metav1.ConditionFalse
}
