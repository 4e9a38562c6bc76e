package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/controller"
)

func (s *session) removeFinalizersCommand() *cobra.Command {
	var allNamespaces bool
	var selector string
	command := &cobra.Command{
		Use:   "remove-finalizers",
		Short: "Let Canaries be deleted after Serin was uninstalled",
		Long: "Remove Serin's finalizer from Canaries, so that deleting one does not wait for a controller that is gone.\n" +
			"Their apps go on serving from the primaries. It stops if a controller still looks after any of them.",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			chosen, err := labels.Parse(selector)
			if err != nil {
				return fmt.Errorf("--selector: %w; write it as for kubectl, such as shard=a", err)
			}
			c, err := s.connect(allNamespaces)
			if err != nil {
				return err
			}
			c.config.QPS = 50 // the default would take minutes over a thousand Canaries

			done, err := controller.RemoveFinalizers(command.Context(), c.config, c.Namespace, chosen)
			names, text := []string{}, []view.Line{}
			for _, name := range done.Freed {
				names, text = append(names, name.String()), append(text, view.Normal.Text("Removed the finalizer of "+name.String()+"."))
			}
			for _, target := range done.Held {
				s.printStderr(target.Advice())
			}
			if len(done.Freed) == 0 && err == nil {
				s.printStderr("No Canary here has Serin's finalizer. Use -A for all namespaces.")
			}
			return errors.Join(s.print(names, text), err)
		},
	}
	command.Flags().BoolVarP(&allNamespaces, "all-namespaces", "A", false, "Free the Canaries of all namespaces")
	command.Flags().StringVarP(&selector, "selector", "l", "", "Free only the Canaries with these labels, as those of one shard")
	return command
}
