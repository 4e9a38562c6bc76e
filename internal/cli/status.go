package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/cli/view"
)

func (s *session) statusCommand() *cobra.Command {
	var watch bool
	command := &cobra.Command{
		Use:   "status NAME",
		Short: "Show a Canary's revisions, pods, step, traffic and checks, and what it is waiting for",
		Long: `Show a Canary's revisions, pods, step, traffic and checks, and what it is waiting for. It goes by the
spec in force, which includes what policies add. With -o, it prints the Canary as it is stored.
Like the other commands, it also takes a name as canary/NAME.

Stable is the revision that the primary returns to, and Candidate is the one in release. A Pending one
cannot start yet, and a Rejected one waits for a retry or a newer push. Pods are left out if you may not
read the workloads. A check has ✓ if it passed, ✗ if it failed and ? if it has no value, and an undecided
comparison has ~. A line that begins with ! needs a person.

With group/NAME, it shows the members of a CanaryGroup and their waves. During a release, only those with
something to release are in a wave. With -o, the stored group is under "group", and each entry of
"members" has a "name", a "wave" and the stored "canary".

On a terminal, the output has colours unless NO_COLOR is set, and --watch redraws it each second.
Elsewhere, --watch adds a line for each change, or with -o the whole Canary.`,
		Example:           "  serin status web --watch\n  serin status group/checkout",
		Args:              oneCanary,
		ValidArgsFunction: s.completeCanariesAndGroups,
		RunE: func(command *cobra.Command, args []string) error {
			c, err := s.connect(false)
			if err != nil {
				return err
			}
			look := c.lookAtCanary(command.Context(), args[0])
			if name, isGroup := groupName(args[0]); isGroup {
				look = c.lookAtGroup(command.Context(), name)
			}
			seen, err := look()
			switch {
			case err != nil:
				return err
			case watch:
				return s.watch(command.Context(), look)
			default:
				return s.print(seen.data, seen.text())
			}
		},
	}
	command.Flags().BoolVarP(&watch, "watch", "w", false, "Keep showing it as it changes, until interrupted")
	return command
}

// snapshot is one look at a Canary or a group.
type snapshot struct {
	// data is what -o prints. Its version changes when it does.
	data    any
	version string
	// text is the whole status, and news what has changed since news was last asked for.
	text, news func() []view.Line
}

func (c cluster) lookAtCanary(ctx context.Context, name string) func() (snapshot, error) {
	var log view.Log
	return func() (snapshot, error) {
		stored, err := c.canary(ctx, name)
		if err != nil {
			return snapshot{}, err
		}
		canary := &stored.Canary
		return snapshot{
			data: stored.object, version: canary.ResourceVersion,
			text: func() []view.Line { return view.Status(canary, c.CountPods(ctx, &canary.Spec), time.Now()) },
			news: func() []view.Line { return log.News(canary, time.Now()) },
		}, nil
	}
}

// groupReport is what -o prints of a group.
type groupReport struct {
	Group   *unstructured.Unstructured `json:"group"`
	Members []memberReport             `json:"members"`
}

type memberReport struct {
	Name    string                     `json:"name"`
	Wave    int                        `json:"wave,omitempty"`
	Canary  *unstructured.Unstructured `json:"canary,omitempty"`
	Problem string                     `json:"problem,omitempty"`
}

func (c cluster) lookAtGroup(ctx context.Context, name string) func() (snapshot, error) {
	log := view.GroupLog{}
	return func() (snapshot, error) {
		group, err := c.group(ctx, name)
		if err != nil {
			return snapshot{}, err
		}
		report, version, waves := groupReport{Group: group.object}, group.object.GetResourceVersion(), group.Waves()
		for _, member := range group.Members {
			canary := group.canaries[member.Name]
			report.Members = append(report.Members, memberReport{Name: member.Name, Wave: waves[member.Name], Canary: canary, Problem: member.Problem})
			if canary != nil {
				version += " " + canary.GetResourceVersion()
			}
		}
		return snapshot{
			data: report, version: version,
			text: func() []view.Line { return view.GroupStatus(group.Group, time.Now()) },
			news: func() []view.Line { return log.News(group.Group, time.Now()) },
		}, nil
	}
}
