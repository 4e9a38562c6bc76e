package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab"
)

const patience = 3 * time.Minute

// world is a cluster with two replicas of the controller, which reach everything through saboteurs.
type world struct {
	*testing.T
	cluster  *lab.Lab
	admin    client.WithWatch
	replicas []*lab.Program

	api, prometheus, hooks *saboteur
	// The sheltered apps meet only faults that need cost no request. The exposed one meets all.
	sheltered []*app
	exposed   *app
	// doomed are apps whose namespaces are deleted, one after another.
	doomed []*app

	mu    sync.Mutex
	diary []string
	// apiRestarts are when the API server was killed. The gateway is then blind too.
	apiRestarts []time.Time
}

func newWorld(t *testing.T) *world {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	w := &world{T: t}
	var err error
	w.cluster, err = lab.Start(t.Context(), lab.Options{LogDir: os.Getenv("CHAOS_LOGS"), Logf: func(format string, args ...any) { w.note(format, args...) }})
	w.must(err)
	t.Cleanup(w.cluster.Stop)
	t.Cleanup(w.explainFailure)

	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientscheme.AddToScheme, flagger.AddToScheme)
	w.must(builder.AddToScheme(scheme))
	w.admin, err = client.NewWithWatch(w.cluster.Config, client.Options{Scheme: scheme})
	w.must(err)

	kubeconfig := w.sabotageAPIServer()
	w.prometheus = w.sabotage(proxyTo(w, w.cluster.PrometheusURL, http.DefaultTransport))
	w.hooks = w.sabotage(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for range 2 {
		replica, err := w.cluster.StartController(t.Context(), kubeconfig, "-enable-leader-election", "-mesh-provider=gatewayapi:v1",
			"-metrics-server="+w.prometheus.URL, "-min-analysis-interval=1s", "-drain-delay=6s")
		w.must(err)
		w.replicas = append(w.replicas, replica)
	}

	w.sheltered, w.exposed = []*app{w.deploy("plain", false), w.deploy("scaled", true)}, w.deploy("exposed", true)
	if err := w.cluster.InstallHold(t.Context()); errors.Is(err, lab.ErrUnavailable) {
		t.Logf("no app is released in place: %v", err)
	} else {
		w.must(err)
		w.sheltered = append(w.sheltered, w.deploy("in-place", true), w.deploy("stateful", false))
	}
	w.doomed = []*app{w.deploy("doomed-0", true)}
	for _, a := range w.apps() {
		a.await("the adoption", func(s *flagger.CanaryStatus) bool { return s.Phase == flagger.PhaseInitialized })
		a.startTraffic()
		a.watchPrimary()
	}
	return w
}

func (w *world) apps() []*app { return append([]*app{w.exposed}, w.sheltered...) }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) note(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.diary = append(w.diary, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

func (w *world) explainFailure() {
	if w.Failed() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.Logf("with -seed=%d -faults=%d (CHAOS_LOGS names a folder for the logs):\n%s", *seed, *faultCount, strings.Join(w.diary, "\n"))
	}
}

// eventually outlasts the faults that strike the test's own requests too.
func (w *world) eventually(what string, try func(context.Context) error) {
	w.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		err := try(w.Context())
		if err == nil {
			return
		}
		if time.Now().After(deadline) || apierrors.IsInvalid(err) {
			w.Fatalf("waited %s for %s: %v", patience, what, err)
		}
	}
}

func parse(namespace, manifest string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
		panic(err)
	}
	object.SetNamespace(namespace)
	return object
}

func (w *world) apply(ctx context.Context, namespace, format string, args ...any) error {
	object := parse(namespace, fmt.Sprintf(format, args...))
	return w.admin.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("kubectl"), client.ForceOwnership)
}

// mend ends all faults.
func (w *world) mend() {
	for _, s := range []*saboteur{w.api, w.prometheus, w.hooks} {
		s.misbehave(0, nil)
	}
	w.revive()
}

// revive starts the replicas that were killed, or that left on losing the Lease, as a kubelet would.
func (w *world) revive() {
	for _, replica := range w.replicas {
		if !replica.Running() {
			w.must(replica.Start())
		}
	}
}
