package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/cli/kube"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

func (s *session) doctorCommand() *cobra.Command {
	var options analysis.Options
	command := &cobra.Command{
		Use:   "doctor NAME",
		Short: "Run a Canary's checks against the version that serves now",
		Long: "Runs every check against the version that serves now, and prints its query and its value, or why it has none.\n" +
			"The queries are sent from this machine, with the Secrets that you may read. It exits with 1 unless all pass.\n\n" +
			"Where a check has no data, it lists the counters that Prometheus does have for the pods. If the line Series\n" +
			"names the app's own, Prometheus has none of the provider's for this app.",
		Args:              oneCanary,
		ValidArgsFunction: s.completeCanaries,
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkProvider("--mesh-provider", options.MeshProvider); err != nil {
				return err
			}
			return s.examine(command.Context(), args[0], options)
		},
	}
	command.Flags().StringVar(&options.MetricsServer, "metrics-server", "", "The URL of Prometheus from this machine; by default spec.metricsServer")
	command.Flags().StringVar(&options.MeshProvider, "mesh-provider", "istio", "The controller's provider for Canaries that name none")
	command.AddCommand(s.doctorConsulCommand())
	return command
}

func (s *session) examine(ctx context.Context, name string, options analysis.Options) error {
	c, stored, err := s.canary(ctx, name)
	if err != nil {
		return err
	}
	canary := &stored.Canary
	spec := &canary.Spec
	spec.Provider, spec.MetricsServer = cmp.Or(spec.Provider, options.MeshProvider), cmp.Or(options.MetricsServer, spec.MetricsServer)
	if spec.MetricsServer == "" && analysis.AsksMetricsServer(canary) {
		return errors.New("the Canary uses the controller's Prometheus; give its URL with --metrics-server, such as that of a kubectl port-forward")
	}
	var probes []release.Probe
	if target, err := c.Workload(ctx, spec, spec.TargetRef.Name); err == nil {
		probes = target.Template.Probes()
	}

	examination := analysis.NewJudge(kube.Sources{API: c.API}, options).Examine(ctx, canary, probes, time.Now())
	if len(examination.Checks) == 0 {
		return fmt.Errorf("%s has no metric and no comparison to run", canary.Name)
	}
	if err := s.print(examination, view.Examination(examination)); err != nil {
		return err
	}
	if !examination.Passed() {
		return errors.New("a version like the one that serves now would not be promoted")
	}
	return nil
}
