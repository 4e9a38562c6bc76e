// Package dashboard serves a live view of Canaries to a browser on this machine, and passes the
// viewer's orders on. It can do what its client's kubeconfig allows, and no more.
package dashboard

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/dynamic"

	serin "serin.dev/serin/api/serin/v1alpha1"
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
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", options.Port))
	if err != nil {
		return nil, err
	}
	return &Dashboard{options: options, listener: listener, token: rand.Text(), catalog: &catalog{changed: make(chan struct{})}}, nil
}

// URL is the address to open. Its token is in the fragment, which browsers send to no server.
func (d *Dashboard) URL() string {
	return fmt.Sprintf("http://%s/#token=%s", d.listener.Addr(), d.token)
}

// Serve follows the cluster and answers browsers until ctx ends.
func (d *Dashboard) Serve(ctx context.Context) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	following.Go(func() { follow(ctx, d.client(d.options.Namespace).Canaries(), d.catalog) })
	following.Go(func() { d.followGroups(ctx, d.client(d.options.Namespace)) })

	server := &http.Server{Handler: d.routes(), ReadHeaderTimeout: 10 * time.Second}
	// Streams never fall idle, so there is nothing for a graceful shutdown to wait for.
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(d.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (d *Dashboard) client(namespace string) kube.Client {
	return kube.Client{API: d.options.API, Namespace: namespace}
}

func (d *Dashboard) routes() http.Handler {
	api := http.NewServeMux()
	api.HandleFunc("GET /api/updates", d.streamUpdates)
	api.HandleFunc("GET /api/changes", d.showChanges)
	api.HandleFunc("POST /api/orders", d.giveOrders)

	files, _ := fs.Sub(embedded, "web") // it fails only for a malformed name
	all := http.NewServeMux()
	all.Handle("/api/", requireToken(d.token, api))
	all.Handle("/", http.FileServerFS(files))
	return requireOwnPage(all)
}
