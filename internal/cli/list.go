package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
)

func (s *session) listCommand() *cobra.Command {
	var allNamespaces bool
	var selector string
	command := &cobra.Command{
		Use:   "list",
		Short: "List Canaries, and where each stands",
		Long: `List Canaries, and where each stands. The column ATTENTION names whatever needs a person, and any
hold with its end, as in Frozen-until-2027-01-04T00:00:00Z. With -o, it prints the list of Canaries.`,
		Aliases:           []string{"ls"},
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			return s.list(command.Context(), allNamespaces, selector)
		},
	}
	command.Flags().BoolVarP(&allNamespaces, "all-namespaces", "A", false, "List the Canaries of all namespaces")
	command.Flags().StringVarP(&selector, "selector", "l", "", "List only those with these labels, as in team=shop")
	return command
}

func (s *session) list(ctx context.Context, allNamespaces bool, selector string) error {
	c, err := s.connect(allNamespaces)
	if err != nil {
		return err
	}
	stored, err := c.Canaries().List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return explainMissingCRD(err)
	}

	// One Canary that cannot be read does not hide the others.
	var canaries []flagger.Canary
	var unreadable error
	for i := range stored.Items {
		if canary, err := decode(&stored.Items[i]); err != nil {
			unreadable = errors.Join(unreadable, err)
		} else {
			canaries = append(canaries, canary.Canary)
		}
	}

	switch {
	case len(stored.Items) > 0 || s.format != "":
		return errors.Join(s.print(stored, view.List(canaries, allNamespaces, time.Now())), unreadable)
	case selector != "":
		s.printStderr("No Canary has the labels " + selector + ".")
	case allNamespaces:
		s.printStderr("There are no Canaries.")
	default:
		s.printStderr("There are no Canaries in the namespace " + c.Namespace + "; -A looks in all.")
	}
	return nil
}
