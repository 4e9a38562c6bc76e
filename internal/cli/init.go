package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/lint"
	"serin.dev/serin/internal/cli/propose"
	"serin.dev/serin/internal/cli/userfiles"
	"serin.dev/serin/internal/router/providers"
	"serin.dev/serin/internal/workload"
)

func (s *session) initCommand() *cobra.Command {
	var options propose.Options
	var files []string
	var metricsServer string
	command := &cobra.Command{
		Use:   "init NAME",
		Short: "Propose a Canary for a Deployment or a StatefulSet",
		Long: `Print a cautious Canary for a Deployment or a StatefulSet, to be released in place where the provider can.
The workload, its Service and its routes are read from the cluster, or with -f from files. Nothing is applied.
With --metrics-server, the proposed checks are tried on the running app, as serin doctor does.

The Canary has three steps and the built-in checks. Its name and port come from the Service in front of the
pods, or else from the containers. A name without a kind is that of a Deployment, or else of a StatefulSet.
For a StatefulSet, it prefers a Service that is neither headless nor its serviceName, because a release
cannot keep the canary's pods out of those.

Advice goes to standard error, and includes what the adoption would harm. If the proposal needs more before
it can run, or a check that was tried does not pass, the exit code is 1.`,
		Example:           "  serin init web -n shop > canary.yaml\n  serin init statefulset/db\n  serin init -f app.yaml --provider gatewayapi:v1 --gateway edge/public --host shop.example.com",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: s.completeTargets,
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkProvider("--provider", options.Provider); err != nil {
				return err
			}
			if options.Port < 0 || options.Port > 65535 {
				return errors.New("--port: use a number from 1 to 65535")
			}
			if !slices.Contains([]flagger.Mode{"", flagger.ModeInPlace, flagger.ModeCopy}, options.Mode) {
				return errors.New("--mode: use InPlace or Copy")
			}
			options.ProviderIsDefault = !command.Flags().Changed("provider") && options.Gateway == "" && len(options.Hosts) == 0
			app, err := s.readApp(command, strings.Join(args, ""), files, options)
			if err != nil {
				return err
			}
			return s.propose(command.Context(), app, options.For(app), metricsServer)
		},
	}
	flags := command.Flags()
	flags.StringSliceVarP(&files, "filename", "f", nil, "Read files, directories or - instead of the cluster")
	flags.StringVar(&options.Provider, "provider", "istio", "The mesh or gateway that shifts the traffic; an app with only Gateway API routes gets gatewayapi:v1")
	flags.StringVar((*string)(&options.Mode), "mode", "", "InPlace or Copy; by default InPlace, where the provider can")
	flags.StringVar(&options.Gateway, "gateway", "", "The `[NAMESPACE/]NAME` of the Gateway that serves the app; without it, the app's own routes are used, or one within the mesh")
	flags.StringSliceVar(&options.Hosts, "host", nil, "A host name that the app is served under")
	flags.Int32Var(&options.Port, "port", 0, "The port to route, where there are several or none")
	flags.StringVar(&metricsServer, "metrics-server", "", "The URL of Prometheus from this machine, to try the checks on")
	_ = command.RegisterFlagCompletionFunc("provider", cobra.FixedCompletions(providers.Names(), noFiles)) // the flag exists
	return command
}

func (s *session) propose(ctx context.Context, app propose.App, options propose.Options, metricsServer string) error {
	proposal, err := propose.Canary(app, options)
	if err != nil {
		return err
	}
	if s.format == formatJSON {
		var canary map[string]any
		if err = yaml.Unmarshal([]byte(proposal.Text), &canary); err == nil {
			err = s.print(canary, nil)
		}
	} else {
		_, err = io.WriteString(s.stdout, proposal.Text)
	}
	if err != nil {
		return err
	}
	for _, note := range proposal.Notes {
		s.printStderr("note: " + note)
	}
	if err := s.reviewProposal(proposal, app, options); err != nil || metricsServer == "" {
		return err
	}
	return s.examineProposal(ctx, proposal, app, metricsServer)
}

// reviewProposal lints the proposal, to report what the provider still needs or what is wrong with the target.
func (s *session) reviewProposal(proposal propose.Proposal, app propose.App, options propose.Options) error {
	objects := []runtime.Object{app.Object}
	for _, service := range app.Services {
		service.SetGroupVersionKind(workload.ServiceKind)
		objects = append(objects, &service)
	}
	for _, other := range app.Others {
		objects = append(objects, other)
	}
	documents := []string{proposal.Text}
	for _, object := range objects {
		document, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		documents = append(documents, string(document))
	}
	all := strings.NewReader(strings.Join(documents, "---\n"))
	set, err := userfiles.ReadAll([]string{userfiles.StandardInput}, all, cmp.Or(app.Target.Namespace, "default"))
	if err != nil {
		return err
	}
	controller := lint.Options{DefaultProvider: options.Provider}
	controller.Workload.SelectorLabels = defaultSelectorLabels
	report := lint.Files(set, controller)
	for _, problem := range report.Problems {
		s.printStderr(fmt.Sprintf("%s: %s", map[lint.Severity]string{lint.Error: "to do", lint.Warning: "note"}[problem.Severity], problem.Sentence()))
	}
	if count := report.Count(lint.Error); count > 0 {
		return fmt.Errorf("the proposal is not ready to apply: %d to do", count)
	}
	return nil
}
