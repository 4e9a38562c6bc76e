package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"serin.dev/serin/internal/cli/lint"
	"serin.dev/serin/internal/cli/render"
	"serin.dev/serin/internal/cli/userfiles"
)

func (s *session) renderCommand() *cobra.Command {
	var controller lint.Options
	var options render.Options
	command := &cobra.Command{
		Use:   "render FILE...",
		Short: "Print the objects that the controller would write for the Canaries in files",
		Long: `Print the Services, routes, primary, config copies and autoscaler that the controller would write
for each Canary in files, in directories, or in - for standard input. No cluster is needed.

Include the target and what it reads, or their part is left out. CanaryPolicies in the files apply.
A Canary with an error is not rendered. With -o json, the objects are one List.

For a Canary in place, the files must include the Deployment. Your own routes are printed while the canary has
traffic, but neither the canary's Deployment nor the hash that a release adds to selectors is. For Consul, the
routes are config entries, as one datacenter would write them.

The output differs from the cluster's in a few ways. It has no owner references and no ControllerRevision, and
cookies have other values. A Secret's values are never printed, as such output tends to end up in logs.
Revision IDs and the names of config copies depend on the API server's defaults, so they match only for files
from kubectl get -o yaml.`,
		Example:           "  serin render app.yaml\n  diff <(serin render app.yaml) <(serin render app.yaml --weight 30)",
		Args:              someFiles,
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case options.Weight < 0 || options.Weight > 100:
				return errors.New("--weight: use a percentage from 0 to 100")
			case command.Flags().Changed("step") && options.Step < 1:
				return errors.New("--step: steps count from 1")
			}
			set, err := s.readFiles(command, args)
			if err != nil {
				return err
			}
			options.Workload = controller.Workload
			return s.render(set, controller, options)
		},
	}
	addControllerFlags(command, &controller)
	flags := command.Flags()
	flags.StringSliceVar(&controller.Workload.CopiedPrefixes, "include-label-prefix", nil, "The controller's prefixes of the labels and annotations that the primary inherits")
	flags.StringVar(&options.Router.IngressAnnotationsPrefix, "ingress-annotations-prefix", "", "The controller's prefix of the annotations that ingress-nginx reads")
	flags.StringVar(&options.Router.IngressClass, "ingress-class", "", "The controller's class for Contour's objects")
	flags.StringVar(&options.Datacenter, "datacenter", "dc1", "The Consul datacenter to render entries for")
	flags.Int32Var(&options.Weight, "weight", 0, "The canary's percentage of the traffic")
	flags.IntVar(&options.Step, "step", 0, "Use the traffic of this step, with its match or mirror")
	command.MarkFlagsMutuallyExclusive("weight", "step")
	return command
}

func (s *session) render(set *userfiles.Set, controller lint.Options, options render.Options) error {
	canaries, err := s.validCanaries(set, controller, "rendered")
	if err != nil {
		return err
	}
	if err := s.printInForce("rendered", canaries...); err != nil {
		return err
	}
	items := []map[string]any{}
	for _, canary := range canaries {
		place := fmt.Sprintf("%s:%d: Canary %s", canary.Source.FileName(), canary.Source.Line(""), canary.Name)
		result, err := render.Of(canary.Canary, render.Files{Set: set, Canary: canary.Source}, options)
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		for _, note := range result.Notes {
			s.printStderr(place + ": " + note)
		}
		for _, object := range result.Objects {
			items = append(items, object.Object)
		}
	}
	return s.printObjects(items)
}

// printObjects writes a stream of YAML documents, or with -o json a List.
func (s *session) printObjects(items []map[string]any) error {
	if s.format == formatJSON {
		return s.print(map[string]any{"apiVersion": "v1", "kind": "List", "items": items}, nil)
	}
	documents := make([]string, len(items))
	for i, item := range items {
		var err error
		if documents[i], err = new(formatYAML).encode(item); err != nil {
			return err
		}
	}
	_, err := io.WriteString(s.stdout, strings.Join(documents, "---\n"))
	return err
}
