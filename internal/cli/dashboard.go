package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"serin.dev/serin/internal/cli/dashboard"
	"serin.dev/serin/internal/version"
)

func (s *session) dashboardCommand() *cobra.Command {
	var port uint16
	var allNamespaces bool
	command := &cobra.Command{
		Use:   "dashboard",
		Short: "See and steer releases in a browser",
		Long: `See and steer releases in a browser.

This prints an address on 127.0.0.1, and serves it until Ctrl-C. Whoever has the whole address on
this machine can see Canaries and give orders as you. It shows all namespaces, unless -n names one.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return s.serveDashboard(command.Context(), port, allNamespaces)
		},
	}
	command.Flags().Uint16Var(&port, "port", 0, "The port to listen on (default: any free one)")
	command.Flags().BoolVarP(&allNamespaces, "all-namespaces", "A", false, "Fail if not all namespaces can be shown")
	command.AddCommand(s.sharedDashboardCommand())
	return command
}

func (s *session) serveDashboard(ctx context.Context, port uint16, requireAll bool) error {
	all := requireAll || *s.kubectlFlags.Namespace == ""
	c, err := s.connectAndCheck(ctx, all)
	if apierrors.IsForbidden(err) && all && !requireAll {
		if c, err = s.connectAndCheck(ctx, false); err == nil {
			s.printStderr("You may not list Canaries in all namespaces, so this shows only " + c.Namespace + ". -n names another.")
		}
	}
	if err != nil {
		return err
	}

	api, err := dynamic.NewForConfig(c.dashboardConfig())
	if err != nil {
		return err
	}
	d, err := dashboard.Listen(ctx, dashboard.Options{API: api, Namespace: c.Namespace, Cluster: s.contextName(), Port: port})
	if err != nil {
		return fmt.Errorf("%w; choose another --port, or leave it out", err)
	}
	s.printStderr("The dashboard is at this address until Ctrl-C. It acts as you, so keep the token to yourself.")
	if _, err := fmt.Fprintln(s.stdout, d.URL()); err != nil {
		return err
	}
	return d.Serve(ctx)
}

// dashboardConfig has no limit of requests. A group's orders go out all at once, and a person's rights are asked for each namespace.
func (c cluster) dashboardConfig() *rest.Config {
	config := rest.CopyConfig(c.config)
	config.QPS, config.UserAgent = -1, "serin-dashboard/"+version.String()
	return config
}

// connectAndCheck reports a wrong context or a missing permission in the terminal, before the browser opens.
func (s *session) connectAndCheck(ctx context.Context, allNamespaces bool) (cluster, error) {
	c, err := s.connect(allNamespaces)
	if err != nil {
		return c, err
	}
	_, err = c.Canaries().List(ctx, metav1.ListOptions{Limit: 1})
	return c, explainMissingCRD(err)
}

func (s *session) contextName() string {
	config, _ := s.kubectlFlags.ToRawKubeConfigLoader().RawConfig() // connect has read it
	return cmp.Or(*s.kubectlFlags.APIServer, *s.kubectlFlags.Context, config.CurrentContext, "this cluster")
}
