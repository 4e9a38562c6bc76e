package cli

import (
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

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
			crds, err := embeddedCRDs()
			if err != nil {
				return err
			}
			return s.printObjects(crds)
		},
	}
}

func embeddedCRDs() ([]map[string]any, error) {
	paths, err := fs.Glob(config.CRDs, "crd/*.yaml")
	if err != nil {
		return nil, err
	}
	crds := make([]map[string]any, len(paths))
	for i, path := range paths {
		text, err := config.CRDs.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if err := yaml.Unmarshal(text, &crds[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return crds, nil
}
