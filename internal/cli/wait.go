package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

func (s *session) waitCommand() *cobra.Command {
	var options waitOptions
	var selector string
	command := &cobra.Command{
		Use:   "wait (NAME | group/NAME | -l SELECTOR)",
		Short: "Wait until the revision that is on the target now is promoted or rolled back",
		Long: `Wait until the revision that is on the target now is promoted or rolled back. The target and its
ConfigMaps and Secrets are read first, so an earlier release's success is never taken for this one's.
That takes the right to get them and the Canary, and with -l to list Canaries.

Progress goes to standard error. With -o, it prints one of these under "outcome", with a "message" and,
where they are known, the "revision", the "release" and the "reason". Any other error exits with 1.

  Outcome      Exit code   Meaning
  Promoted     0           It is stable and the canary has no traffic left, or it was stable already.
  RolledBack   1           It was rolled back, undone, or rejected by another datacenter.
  TimedOut     2           The time is up, and the release goes on.
  Superseded   2           Another push came first, or the target went back.

With --image, it first waits until the target has been given that image, as by a GitOps sync. The Canary
and its target need not exist yet. The template may have a digest besides your tag, or a tag besides your
digest, and a later push that keeps the image is followed. Always set a timeout, because an image that
was replaced before the wait began looks like one that has yet to come. For a change of configuration
alone, wait for the sync first.

With a group or -l, it waits for each Canary, and the worst outcome counts: RolledBack, then TimedOut,
then Superseded. With -o, each one's own is under "canaries". -l takes those that have the labels at the
start. Each waits for the images whose repository it uses. Once all images have come, one that uses none
of them is followed with the revision that it has then.`,
		Example: `  kubectl apply -f web.yaml && serin wait web --timeout 30m
  git push && serin wait web --image example.com/web:v2 --timeout 30m
  kubectl apply -k shop && serin wait -l team=shop --timeout 30m`,
		Args: func(command *cobra.Command, args []string) error {
			switch {
			case !command.Flags().Changed("selector"):
				return oneCanary(command, args)
			case len(args) > 0:
				return errors.New("give a Canary's name or --selector, and not both")
			case strings.TrimSpace(selector) == "":
				return errors.New("--selector: is empty; give labels, as in team=shop")
			}
			return nil
		},
		ValidArgsFunction: s.completeCanariesAndGroups,
		RunE: func(command *cobra.Command, args []string) error {
			return s.wait(command.Context(), args, selector, options)
		},
	}
	command.Flags().DurationVar(&options.timeout, "timeout", 0, "Give up after this long (default: no limit)")
	command.Flags().BoolVar(&options.ignoreConfig, "ignore-config", false, "Read no ConfigMap or Secret, and so miss a push that changes only those")
	command.Flags().StringArrayVar(&options.images, "image", nil, "First wait until the target has this image; can be repeated")
	command.Flags().StringVarP(&selector, "selector", "l", "", "Wait for all Canaries with these labels, as in team=shop")
	return command
}

func (s *session) wait(ctx context.Context, names []string, selector string, options waitOptions) error {
	if options.timeout < 0 {
		return errors.New("--timeout: use a duration above 0, or 0 for no limit")
	}
	if err := checkImages(options.images); err != nil {
		return err
	}
	c, err := s.connect(false)
	if err != nil {
		return err
	}
	names, several, err := c.awaited(ctx, names, selector)
	if err != nil {
		return err
	}
	set := s.newWaitSet(c, names, several, options)
	set.selector = selector
	switch err := set.await(ctx, options.timeout); {
	case err != nil:
		return err
	case several:
		return s.printSetResult(set, options.images)
	default:
		return s.printWaitResult(set.members[0])
	}
}

func (s *session) printWaitResult(w *waiter) error {
	if w.end.Outcome == flagger.OutcomePromoted {
		return s.print(w.end, []view.Line{view.Good.Text(w.end.Message)})
	}
	if err := s.print(w.end, nil); err != nil {
		return err
	}
	return exitFor(w.end.Outcome, w.whyNotPromoted())
}

// exitFor returns the error that gives an outcome its exit code.
func exitFor(outcome flagger.Outcome, why string) error {
	switch outcome {
	case flagger.OutcomePromoted:
		return nil
	case flagger.OutcomeRolledBack:
		return errors.New(why)
	default:
		return undecided{errors.New(why)}
	}
}

// waiter is the wait for one Canary. It first waits for the controller to see the target's current state, and then follows that revision.
type waiter struct {
	cluster
	name        string
	withConfigs bool
	// images is nil unless the wait is for some.
	images      *imageWatch
	printStderr func(string)

	// endedBefore is the last release that had ended at the first look.
	endedBefore int64
	target      *targetState
	revision    *trackedRevision
	last        *flagger.Canary
	lastMessage string
	end         *waitResult
}

func (w *waiter) whyNotPromoted() string {
	why := view.Escape(w.end.Message)
	if w.end.Release > 0 && w.end.Release <= w.endedBefore {
		why = fmt.Sprintf("Release %d ended before this wait began. %s", w.end.Release, why)
	}
	// The checks in status are those of the latest release.
	if w.end.Outcome == flagger.OutcomeRolledBack && w.last.Status.Rejected == w.end.Revision {
		why += "\n" + view.Terminal{}.Render(view.Checks(w.last.Status.Measurements)...)
	}
	return strings.TrimSpace(why)
}

// timeOut ends a wait that has no end yet. The outage is set if the cluster last failed to answer.
func (w *waiter) timeOut(after time.Duration, outage string) {
	if w.end != nil {
		return
	}
	w.end = &waitResult{Outcome: outcomeTimedOut, Message: strings.TrimSpace(fmt.Sprintf("Timed out after %s. %s", after, cmp.Or(outage, w.lastMessage)))}
	if w.revision != nil {
		w.end.Revision = w.revision.id
	}
}

// check takes one look, and reads the Canary unless it has just been listed.
func (w *waiter) check(ctx context.Context, listed *unstructured.Unstructured) (end *waitResult, err error) {
	var stored *storedCanary
	if listed != nil {
		stored, err = decode(listed)
	} else {
		stored, err = w.canary(ctx, w.name)
	}
	switch {
	case errors.Is(err, errNoCanary) && w.images != nil && w.last == nil:
		w.printProgress(fmt.Sprintf("Waiting for the Canary %s to be created in the namespace %s.", w.name, w.Namespace))
		return nil, nil
	case err != nil:
		return nil, err
	case stored.DeletionTimestamp != nil:
		return nil, fmt.Errorf("the Canary %s is being deleted", stored.Name)
	}
	if w.last == nil {
		w.endedBefore = release.LastEnded(&stored.Status)
	}
	w.last = &stored.Canary
	if end, err = w.follow(ctx, w.last); err != nil || end == nil || end.Outcome != flagger.OutcomeSuperseded || w.images == nil {
		return end, err
	}

	// A sync can come in parts, such as a Deployment and then its ConfigMap. The images go on in the newer revision.
	now, err := w.readTarget(ctx, w.last, false)
	if err != nil {
		return nil, err
	}
	if len(w.images.lacks(now.imagesAskedFor(&w.last.Status))) > 0 {
		return end, nil
	}
	w.target, w.revision = nil, nil
	return nil, nil
}

func (w *waiter) follow(ctx context.Context, canary *flagger.Canary) (*waitResult, error) {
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
	now, end, err := w.pushedTarget(ctx, canary)
	if now == nil {
		return end, err
	}
	if w.target == nil || w.target.isCompletedBy(*now) {
		w.target = now
	}
	switch unseen := w.target.unseen(canary.Status.Target); {
	case unseen == "":
		w.revision = new(trackRevision(&canary.Status))
	case now.askedFor != "" && now.unseen(canary.Status.Target) != "":
		w.printProgress("Waiting for the controller to say which push it has put aside.")
	case !w.target.isCompletedBy(*now):
		return overtaken(), nil
	case canary.Status.Message != "" && (canary.Status.Target == nil || unresolved(&canary.Status)):
		w.printProgress("Waiting for the controller to see " + unseen + ". It last said: " + canary.Status.Message)
	default:
		w.printProgress("Waiting for the controller to see " + unseen + ".")
	}
	return nil, nil
}

// pushedTarget reads the target, unless that has yet to get what the wait is for.
func (w *waiter) pushedTarget(ctx context.Context, canary *flagger.Canary) (*targetState, *waitResult, error) {
	if w.images != nil {
		return w.awaitImages(ctx, canary)
	}
	now, err := w.readTarget(ctx, canary, w.withConfigs)
	if err != nil {
		return nil, nil, err
	}
	return &now, nil, nil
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
