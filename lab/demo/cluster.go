package main

import (
	"context"
	_ "embed" // for app.yaml
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/lab"
	"serin.dev/serin/lab/load"
)

//go:embed app.yaml
var manifests string

// These repeat app.yaml. The namespace is the kubeconfig's, so that commands to try need no -n.
const (
	appName   = "web"
	host      = "web.test"
	namespace = metav1.NamespaceDefault
)

// cluster is the lab with the controller in it, and what a team would do to it.
type cluster struct {
	lab        *lab.Lab
	api        client.Client
	controller *lab.Program
	// mode is that of app.yaml, unless the lab cannot install the hold.
	mode flagger.Mode
	// dashboardURL has the token in it.
	dashboardURL string
}

func startCluster(ctx context.Context, s *screen) (*cluster, error) {
	s.event(view.Normal.Text("Starting etcd, Kubernetes, a gateway and Prometheus on loopback."),
		view.Faint.Text("A stand-in kubelet runs the pods, as small HTTP servers."))
	l, err := lab.Start(ctx, lab.Options{Logf: func(format string, args ...any) { s.event(view.Faint.Textf(format, args...)) }})
	if err != nil {
		return nil, err
	}
	gateway := "Traefik"
	if l.Gateway.StandIn {
		gateway = "the lab's minimal proxy, as Traefik is not to be had without conda"
	}
	s.event(view.Normal.Textf("The gateway is %s. Building and starting serin-controller.", gateway))

	c := &cluster{lab: l, mode: flagger.ModeInPlace}
	if err = l.InstallHold(ctx); errors.Is(err, lab.ErrUnavailable) {
		s.event(view.Warning.Text("Releases in place need Helm and kubectl to install the hold, so this app is released as a copy."))
		c.mode, err = flagger.ModeCopy, nil
	}
	if err == nil {
		err = c.connect(ctx)
	}
	if err != nil {
		l.Stop()
		return nil, err
	}
	return c, nil
}

func (c *cluster) connect(ctx context.Context) (err error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(appsv1.AddToScheme(scheme), flagger.AddToScheme(scheme)); err != nil {
		return err
	}
	if c.api, err = client.New(c.lab.Config, client.Options{Scheme: scheme, FieldOwner: "demo"}); err != nil {
		return err
	}
	c.controller, err = c.lab.StartController(ctx, c.lab.Kubeconfig,
		"-min-analysis-interval=2s", "-drain-delay=3s", "-log-level=info", "-zap-encoding=console")
	return err
}

// apply creates the objects of app.yaml that are of these kinds.
func (c *cluster) apply(ctx context.Context, kinds ...string) error {
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			return fmt.Errorf("app.yaml: %w", err)
		}
		if !slices.Contains(kinds, object.GetKind()) {
			continue
		}
		object.SetNamespace(namespace)
		if object.GetKind() == "Canary" {
			_ = unstructured.SetNestedField(object.Object, string(c.mode), "spec", "mode") // spec is a map
		}
		if err := c.api.Create(ctx, &object, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
			return fmt.Errorf("creating the %s: %w", object.GetKind(), err)
		}
	}
	return nil
}

// deployApp returns once the app answers through the gateway.
func (c *cluster) deployApp(ctx context.Context) error {
	if err := c.apply(ctx, "Deployment", "Service", "HTTPRoute"); err != nil {
		return err
	}
	var unanswered error
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		_, unanswered = c.entrance().Get(ctx)
		return unanswered == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the app to answer: %w", errors.Join(err, unanswered))
	}
	return nil
}

func (c *cluster) entrance() load.Target {
	return load.Target{Address: c.lab.Gateway.Address, Host: host}
}

// push changes the Deployment as a pipeline would.
func (c *cluster) push(ctx context.Context, v version) error {
	patch := fmt.Appendf(nil, `{"spec": {"template": {"spec": {"containers": [
		{"name": %q, "image": %q, "env": [{"name": "ERROR_RATE", "value": %q}]}]}}}}`, appName, v.image(), v.errorRate)
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: appName}}
	return c.api.Patch(ctx, deployment, client.RawPatch(types.StrategicMergePatchType, patch))
}

const comparison = `{"errorRate": {}, "latency": {}}`

// addComparison has the Canary judged against the primary from now on.
func (c *cluster) addComparison(ctx context.Context) error {
	canary := &flagger.Canary{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: appName}}
	return c.api.Patch(ctx, canary, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"analysis": {"comparison": `+comparison+`}}}`)))
}

// canary returns the Canary, which is empty while there is none.
func (c *cluster) canary(ctx context.Context) (flagger.Canary, error) {
	var canary flagger.Canary
	err := c.api.Get(ctx, types.NamespacedName{Namespace: namespace, Name: appName}, &canary)
	return canary, client.IgnoreNotFound(err)
}

// controllerLog is the end of the log, which goes with the lab.
func (c *cluster) controllerLog() []view.Line {
	log, err := os.ReadFile(c.controller.LogFile)
	if err != nil {
		return []view.Line{view.Normal.Text(err.Error())}
	}
	var lines []view.Line
	for line := range strings.Lines(string(log)) {
		lines = append(lines, view.Faint.Text(strings.Join(strings.Fields(line), " ")))
	}
	return lines[max(len(lines)-15, 0):]
}
