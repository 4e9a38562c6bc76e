// Package dashboard serves a live view of Canaries to browsers, and passes the viewers' orders on. On a person's
// own machine it can do what their kubeconfig allows. Shared, it does for each person what their own RBAC allows.
package dashboard

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/dynamic"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/dashboard/login"
	"serin.dev/serin/internal/cli/dashboard/rights"
	"serin.dev/serin/internal/cli/kube"
)

// readTimeout keeps a cluster that does not answer from stalling the page.
const readTimeout = 20 * time.Second

//go:embed web
var embedded embed.FS

// Options configures a dashboard.
type Options struct {
	API dynamic.Interface
	// Namespace is the one to show, or empty for all.
	Namespace string
	// Cluster is what the page calls the cluster, such as the name of the kubeconfig's context.
	Cluster string
	// Port is on 127.0.0.1. With 0, any free one is taken.
	Port uint16
	// Shared is nil on a person's own machine.
	Shared *Shared
}

// Shared is what a dashboard for many people has in place of a port and a token.
type Shared struct {
	// Address is the host and port to listen on.
	Address string
	Login   *login.Login
	Rights  *rights.Checker
	// Log gets a line for each order.
	Log *slog.Logger
}

// Dashboard is listening, and answers once it is told to Serve.
type Dashboard struct {
	options  Options
	listener net.Listener
	token    string
	catalog  *catalog
	// groups is nil while they cannot be read.
	groups atomic.Pointer[serin.CanaryGroupList]
}

// Listen opens the dashboard's port.
func Listen(ctx context.Context, options Options) (*Dashboard, error) {
	address := fmt.Sprint("127.0.0.1:", options.Port)
	if options.Shared != nil {
		address = options.Shared.Address
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &Dashboard{options: options, listener: listener, token: rand.Text(), catalog: &catalog{id: rand.Text(), changed: make(chan struct{})}}, nil
}

// URL is the address to open. Its token is in the fragment, which browsers send to no server.
func (d *Dashboard) URL() string {
	if shared := d.options.Shared; shared != nil {
		return shared.Login.Origin()
	}
	return fmt.Sprintf("http://%s/#token=%s", d.listener.Addr(), d.token)
}

// Serve follows the cluster and answers browsers until ctx ends.
func (d *Dashboard) Serve(ctx context.Context) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	own := kube.Client{API: d.options.API, Namespace: d.options.Namespace}
	following.Go(func() { follow(ctx, own.Canaries(), d.catalog) })
	following.Go(func() { d.followGroups(ctx, own) })

	server := &http.Server{Handler: d.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 15 * time.Minute}
	// Streams never fall idle, so there is nothing for a graceful shutdown to wait for.
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(d.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// client reads for a viewer.
func (d *Dashboard) client(namespace string) kube.Client {
	return kube.Client{API: d.viewersAPI(), Namespace: namespace}
}

func (d *Dashboard) routes() http.Handler {
	api := http.NewServeMux()
	api.HandleFunc("GET /api/updates", d.streamUpdates)
	api.HandleFunc("GET /api/changes", d.showChanges)
	api.HandleFunc("POST /api/orders", d.giveOrders)

	files, _ := fs.Sub(embedded, "web") // it fails only for a malformed name
	all := http.NewServeMux()
	all.Handle("/", http.FileServerFS(files))
	shared := d.options.Shared
	if shared == nil {
		all.Handle("/api/", requireToken(d.token, api))
		return withPolicies(requireLoopback(all))
	}
	all.Handle("/api/", shared.Login.Require(api))
	all.Handle("/auth/", shared.Login.Routes())
	all.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	return withPolicies(requireOrigin(shared.Login.Origin(), all))
}
