package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/kube"
	"serin.dev/serin/internal/version"
)

// cluster is the connection that the kubeconfig and kubectl's flags describe.
type cluster struct {
	kube.Client
	// config is for code that makes its own clients.
	config *rest.Config
}

func (s *session) connect(allNamespaces bool) (cluster, error) {
	config, err := s.kubectlFlags.ToRESTConfig()
	if err != nil {
		return cluster{}, err
	}
	named := rest.CopyConfig(config)
	named.UserAgent = "serin-cli/" + version.String()
	named.QPS, named.Burst = 50, 300 // at client-go's default of 5, a wait for many Canaries takes minutes to begin
	api, err := dynamic.NewForConfig(named)
	if err != nil {
		return cluster{}, err
	}
	namespace := metav1.NamespaceAll
	if !allNamespaces {
		if namespace, _, err = s.kubectlFlags.ToRawKubeConfigLoader().Namespace(); err != nil {
			return cluster{}, err
		}
	}
	return cluster{kube.Client{API: api, Namespace: namespace}, config}, nil
}

// withoutKind strips the kind from kubectl's KIND/NAME form.
func withoutKind(name string, kinds ...string) string {
	if kind, bare, found := strings.Cut(name, "/"); found && slices.Contains(kinds, kind) {
		return bare
	}
	return name
}

// storedCanary is a Canary with its spec in force, and the object that it was decoded from.
type storedCanary struct {
	flagger.Canary
	object *unstructured.Unstructured
}

// canary connects, and reads one Canary.
func (s *session) canary(ctx context.Context, name string) (cluster, *storedCanary, error) {
	if _, isGroup := groupName(name); isGroup {
		return cluster{}, nil, fmt.Errorf("this command takes one Canary; serin status %s lists the group's members", name)
	}
	c, err := s.connect(false)
	if err != nil {
		return c, nil, err
	}
	canary, err := c.canary(ctx, name)
	return c, canary, err
}

var errNoCanary = errors.New("there is no Canary")

func (c cluster) canary(ctx context.Context, name string) (*storedCanary, error) {
	name = withoutKind(name, "canary", "canaries", "canary.flagger.app")
	object, err := c.Canaries().Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) {
		return nil, fmt.Errorf("%w %s in the namespace %s", errNoCanary, name, c.Namespace)
	}
	if err != nil {
		return nil, explainMissingCRD(err)
	}
	return decode(object)
}

func decode(object *unstructured.Unstructured) (*storedCanary, error) {
	object.SetManagedFields(nil) // as kubectl does
	canary := &storedCanary{object: object}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &canary.Canary); err != nil {
		return nil, fmt.Errorf("cannot read the Canary %s/%s: %w", object.GetNamespace(), object.GetName(), err)
	}
	canary.Canary = *canary.InForce()
	return canary, nil
}

// explainMissingCRD tells a missing CRD from a missing object: an unknown path gets a bare 404, not a Status.
func explainMissingCRD(err error) error {
	if apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err) {
		return errors.New("this cluster lacks Serin's CRDs; check the context, or install Serin")
	}
	return err
}
