package cli

import (
	"github.com/spf13/cobra"

	"serin.dev/serin/config"
)

func (s *session) crdsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "crds",
		Short: "Print this version's CRDs, to install or upgrade them",
		Long: "Print this version's CRDs. Helm never upgrades them, so apply them before each upgrade of Serin,\n" +
			"and over Flagger's. Use the CLI of the version that the controller will have.",
		Example: "  " + config.ApplyCRDs,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			crds, err := config.CRDs[map[string]any]()
			if err != nil {
				return err
			}
			return s.printObjects(crds)
		},
	}
}
