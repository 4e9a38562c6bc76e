package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"serin.dev/serin/internal/cli/dashboard"
	"serin.dev/serin/internal/cli/dashboard/login"
	"serin.dev/serin/internal/cli/dashboard/rights"
)

// sharedDashboardFlags name files for what is secret, since anyone who may read a pod sees its arguments.
type sharedDashboardFlags struct {
	login                       login.Options
	listen, clusterName         string
	secretFile, caFile, keyFile string
}

func (s *session) sharedDashboardCommand() *cobra.Command {
	var f sharedDashboardFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard to people who log in by OIDC",
		Long: `Serve the dashboard to people who log in by OIDC. The chart runs this in the cluster.

Each person sees and does what RBAC allows their own name and groups. It speaks plain HTTP, so put
it behind a gateway that ends TLS. It shows all namespaces, unless -n names one.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return s.serveSharedDashboard(command.Context(), f) },
	}
	flags := command.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "The `address` to listen on")
	flags.StringVar(&f.clusterName, "cluster-name", "", "What the page calls this cluster")
	flags.StringVar(&f.login.URL, "url", "", "Where browsers reach the dashboard, such as https://serin.example.com")
	flags.StringVar(&f.login.Issuer, "oidc-issuer", "", "The identity provider's issuer `URL`")
	flags.StringVar(&f.login.ClientID, "oidc-client-id", "", "The dashboard's client ID at the provider")
	flags.StringVar(&f.secretFile, "oidc-client-secret-file", "", "A `file` with the client's secret (default: a public client)")
	flags.StringVar(&f.caFile, "oidc-ca-file", "", "A `file` with further roots for the provider's certificate")
	flags.StringSliceVar(&f.login.Scopes, "oidc-scopes", []string{"email", "profile"}, "The scopes to ask for, besides openid")
	flags.StringVar(&f.login.UserClaim, "oidc-user-claim", "email", "The claim that names a person")
	flags.StringVar(&f.login.GroupsClaim, "oidc-groups-claim", "groups", "The claim that lists their groups")
	flags.StringVar(&f.login.UserPrefix, "oidc-user-prefix", "oidc:", "What goes before a person's name in RBAC")
	flags.StringVar(&f.login.GroupsPrefix, "oidc-groups-prefix", "oidc:", "What goes before a group's name in RBAC")
	flags.StringVar(&f.keyFile, "session-key-file", "", "A `file` with the key that seals sessions, the same for all replicas")
	flags.DurationVar(&f.login.SessionLength, "session-length", time.Hour, "How long a login lasts")
	return command
}

func (s *session) serveSharedDashboard(ctx context.Context, f sharedDashboardFlags) error {
	var ca string
	for _, file := range []struct {
		flag, path string
		into       *string
	}{
		{"--oidc-client-secret-file", f.secretFile, &f.login.ClientSecret}, {"--oidc-ca-file", f.caFile, &ca}, {"--session-key-file", f.keyFile, &f.login.SessionKey},
	} {
		if file.path == "" {
			continue
		}
		content, err := os.ReadFile(file.path)
		if err != nil {
			return fmt.Errorf("%s: %w", file.flag, err)
		}
		*file.into = strings.TrimSpace(string(content))
	}
	f.login.CA, f.login.Log = []byte(ca), slog.New(slog.NewJSONHandler(s.stderr, nil))

	shared := &dashboard.Shared{Address: f.listen, Log: f.login.Log}
	var err error
	if shared.Login, err = login.New(ctx, f.login); err != nil {
		return err
	}
	c, err := s.connectAndCheck(ctx, *s.kubectlFlags.Namespace == "")
	if err != nil {
		return err
	}
	if shared.Rights, err = rights.New(c.dashboardConfig()); err != nil {
		return err
	}
	d, err := dashboard.Listen(ctx, dashboard.Options{API: c.API, Namespace: c.Namespace, Cluster: cmp.Or(f.clusterName, s.contextName()), Shared: shared})
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if _, err := fmt.Fprintln(s.stdout, d.URL()); err != nil {
		return err
	}
	return d.Serve(ctx)
}
