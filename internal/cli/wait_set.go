package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// waitSet waits for each of some Canaries of one namespace.
type waitSet struct {
	cluster
	members []*waiter
	// selector, if set, reads the members with one request.
	selector    string
	printStderr func(string)
}

// waitOptions are what all members of a set share.
type waitOptions struct {
	timeout      time.Duration
	ignoreConfig bool
	images       []string
}

// newWaitSet takes several as true for a set that is named as a whole, however many members it has.
func (s *session) newWaitSet(c cluster, names []string, several bool, options waitOptions) *waitSet {
	set := &waitSet{cluster: c, printStderr: s.printStderr}
	for _, name := range names {
		w := &waiter{cluster: c, name: name, withConfigs: !options.ignoreConfig, printStderr: s.printStderr}
		if several {
			w.printStderr = func(text string) { s.printStderr(name + ": " + text) }
		}
		if len(options.images) > 0 {
			w.images = &imageWatch{images: options.images, shared: several}
		}
		set.members = append(set.members, w)
	}
	return set
}

// awaited names the Canaries that the arguments stand for, and reports whether they are named as a set.
func (c cluster) awaited(ctx context.Context, args []string, selector string) (names []string, several bool, err error) {
	if selector != "" {
		names, err = c.selected(ctx, selector)
		return names, true, err
	}
	name, isGroup := groupName(args[0])
	if !isGroup {
		return args, false, nil
	}
	group, err := c.group(ctx, name)
	if err != nil {
		return nil, true, err
	}
	for _, member := range group.Members {
		names = append(names, member.Name)
	}
	return names, true, nil
}

// selected names the Canaries that have some labels now.
func (c cluster) selected(ctx context.Context, selector string) (names []string, err error) {
	list, err := c.Canaries().List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, explainMissingCRD(err)
	}
	for _, canary := range list.Items {
		names = append(names, canary.GetName())
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no Canary in the namespace %s has the labels %s", c.Namespace, selector)
	}
	return names, nil
}

var errTimeUp = errors.New("the time is up")

// await returns once each member has its end, which may be that the time is up.
func (set *waitSet) await(ctx context.Context, timeout time.Duration) error {
	if timeout > 0 {
		// Not a deadline, for which the client's rate limiter would refuse the last request early.
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer time.AfterFunc(timeout, func() { cancel(errTimeUp) }).Stop()
	}
	var outage string
	err := poll(ctx, func() (bool, error) {
		done, err := set.check(ctx)
		if err == nil {
			outage = ""
		}
		return done, err
	}, func(err error) {
		if news := "The cluster does not answer; trying again: " + err.Error(); news != outage {
			set.printStderr(news)
			outage = news
		}
	})

	switch {
	case errors.Is(err, errTimeUp):
		for _, w := range set.members {
			w.timeOut(timeout, outage)
		}
		return nil
	case err != nil && ctx.Err() != nil:
		return undecided{errors.New("interrupted; the release goes on")}
	}
	return err
}

func (set *waitSet) check(ctx context.Context) (done bool, err error) {
	listed := map[string]*unstructured.Unstructured{}
	if set.selector != "" {
		list, err := set.Canaries().List(ctx, metav1.ListOptions{LabelSelector: set.selector})
		if err != nil {
			return false, err
		}
		for i := range list.Items {
			listed[list.Items[i].GetName()] = &list.Items[i]
		}
	}
	done = true
	for _, w := range set.members {
		if w.end != nil {
			continue
		}
		if w.end, err = w.check(ctx, listed[w.name]); err != nil {
			return false, err
		}
		done = done && w.end != nil
	}
	for _, w := range set.members {
		if set.mayBeRetried(w) {
			w.end, w.target, w.revision = nil, nil, nil
		}
		// The sync has come, and had no image for this one.
		if w.images != nil && w.images.usesNone && w.target == nil && set.unfound(w.images.images) == "" {
			w.images = nil
		}
	}
	return done, nil
}

// unfound returns one of the images that no member has been given, if there is any.
func (set *waitSet) unfound(images []string) string {
	for _, image := range images {
		if !slices.ContainsFunc(set.members, func(w *waiter) bool {
			return w.images != nil && (w.target != nil || w.end != nil) && slices.Contains(w.images.found, image)
		}) {
			return image
		}
	}
	return ""
}

// mayBeRetried reports a Canary that only another's failure has rolled back, while that other is still awaited. Its fix brings this one along.
func (set *waitSet) mayBeRetried(w *waiter) bool {
	if w.end == nil || w.end.Outcome != flagger.OutcomeRolledBack {
		return false
	}
	record := release.Rejection(&w.last.Status)
	return record != nil && slices.ContainsFunc(set.members, func(other *waiter) bool { return other.name == record.FailedMember && other.end == nil })
}

// setResult is how a wait for several Canaries ended. Its outcome is the worst of theirs.
type setResult struct {
	Outcome  flagger.Outcome `json:"outcome"`
	Canaries []namedResult   `json:"canaries"`
}

type namedResult struct {
	Name string `json:"name"`
	waitResult
}

var bestFirst = []flagger.Outcome{flagger.OutcomePromoted, flagger.OutcomeSuperseded, outcomeTimedOut, flagger.OutcomeRolledBack}

func (s *session) printSetResult(set *waitSet, images []string) error {
	result := setResult{Outcome: flagger.OutcomePromoted}
	var promoted []view.Line
	var others []string
	for _, w := range set.members {
		result.Canaries = append(result.Canaries, namedResult{w.name, *w.end})
		if slices.Index(bestFirst, w.end.Outcome) > slices.Index(bestFirst, result.Outcome) {
			result.Outcome = w.end.Outcome
		}
		if w.end.Outcome == flagger.OutcomePromoted {
			promoted = append(promoted, view.Good.Text(w.name+": "+w.end.Message))
		} else {
			others = append(others, w.name+": "+w.whyNotPromoted())
		}
	}
	// A misspelt repository must not pass for a release.
	if image := set.unfound(images); image != "" && len(others) == 0 {
		return fmt.Errorf("--image: none of these Canaries has %s; correct it, or select the one that does", image)
	}
	if err := s.print(result, promoted); err != nil {
		return err
	}
	return exitFor(result.Outcome, fmt.Sprintf("%d of %d Canaries were not promoted.\n%s", len(others), len(set.members), strings.Join(others, "\n")))
}
