package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
)

// Commands returns those of a Canary's commands and overrides that can be read, the oldest first.
func (from *Observer) Commands(ctx context.Context, read caches.Reader, canary string) ([]desired.Command, error) {
	objects, err := read.GetAll(ctx, CommandKind, canary)
	overrides, unread := from.getOptional(ctx, read, overrideKind, canary)
	commands, undecoded := readCommands(append(objects, overrides...))
	return commands, errors.Join(err, unread, undecoded)
}

// readCommands takes a CanaryOverride for the command that it amounts to.
func readCommands(objects []*unstructured.Unstructured) ([]desired.Command, error) {
	commands := make([]desired.Command, len(objects))
	for i, object := range objects {
		commands[i] = desired.Command{Object: object, ReadAt: metav1.Now()}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &commands[i].CanaryCommand); err != nil {
			return nil, err
		}
		if object.GetKind() == overrideKind.Kind {
			commands[i].Spec.Action = serin.ActionOverride
		}
	}
	slices.SortStableFunc(commands, func(a, b desired.Command) int {
		// Times are whole seconds. An unanswered command still has the version that it was created with.
		byVersion, _ := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion) // 0 if they cannot be compared
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), byVersion)
	})
	return commands, nil
}

// observeCommand returns the oldest command that has no answer.
func (o *observation) observeCommand(ctx context.Context) (next *release.Command) {
	if o.from.WithoutCommands {
		return nil
	}
	commands, err := o.from.Commands(ctx, o.read, o.Canary.Name)
	o.Commands, o.failedReads = commands, errors.Join(o.failedReads, err)
	// Status remembers one answer, so the command that it belongs to goes first until it has been told.
	for _, c := range o.Commands {
		if last := o.recorded.LastCommand; !c.Answered() && (next == nil || last != nil && last.UID == c.UID) {
			next = &release.Command{UID: c.UID, Name: c.Name, CanaryCommandSpec: c.Spec}
		}
	}
	// An undo waits for what it would be refused for want of. No other command needs anything read.
	if next != nil && next.To != "" {
		if err := o.prepareUndo(ctx, next.To); err != nil || o.seen.Unread {
			next, o.failedReads = nil, errors.Join(o.failedReads, err)
		}
	}
	return next
}
