package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"serin.dev/serin/lab"
)

const (
	patience = 90 * time.Second
	// drainDelay covers the gateway's delay, with room for a busy machine.
	drainDelay = 6 * time.Second
)

// scene is one story's namespace, with the words that stories are told in.
type scene struct {
	*testing.T
	namespace string
	// user is who the story's controller is in the audit log.
	user       string
	controller *lab.Program
	gateway    *lab.Gateway
}

// newScene begins a parallel story with a controller of its own.
func newScene(t *testing.T, flags ...string) *scene {
	t.Helper()
	t.Parallel()
	s := newNamespace(t)
	s.startController(s.kubeconfig(), flags...)
	return s
}

func newNamespace(t *testing.T) *scene {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "story-"}}
	s := &scene{T: t}
	s.must(admin.Create(t.Context(), namespace))
	s.namespace, s.user = namespace.Name, "controller-of-"+namespace.Name
	// Kubernetes would go on looking at each of them every second, which slows the later stories down.
	t.Cleanup(func() {
		s.must(admin.DeleteAllOf(context.WithoutCancel(t.Context()), &autoscalingv2.HorizontalPodAutoscaler{}, client.InNamespace(namespace.Name)))
	})
	return s
}

// kubeconfig is that of a controller with the chart's role in this namespace alone.
func (s *scene) kubeconfig() string {
	s.Helper()
	s.must(admin.Create(s.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "serin"},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: s.user}},
	}))
	path, err := cluster.UserKubeconfig(s.user)
	s.must(err)
	return path
}

func (s *scene) startController(kubeconfig string, flags ...string) {
	s.Helper()
	defaults := []string{"-namespace=" + s.namespace, "-min-analysis-interval=1s", "-drain-delay=1s"}
	controller, err := cluster.StartController(s.Context(), kubeconfig, append(defaults, flags...)...)
	s.must(err)
	s.controller = controller
	s.Cleanup(func() {
		controller.Kill()
		for _, request := range s.requests() {
			if request.Code == 403 {
				s.Errorf("the chart's role does not allow %s %s", request.Verb, request.URI)
			}
		}
		if s.Failed() {
			output, _ := os.ReadFile(controller.LogFile)
			lines := slices.DeleteFunc(strings.Split(string(output), "\n"), func(line string) bool {
				return !strings.Contains(line, `"canary":"`) && !strings.Contains(line, `"error"`)
			})
			s.Logf("the controller said:\n%s", strings.Join(lines[max(len(lines)-30, 0):], "\n"))
		}
	})
}

// requests are the controller's, but for watches, its Lease, and what it asks about its rights at the start.
func (s *scene) requests() []lab.AuditEntry {
	s.Helper()
	entries, err := cluster.AuditLog()
	s.must(err)
	return slices.DeleteFunc(entries, func(e lab.AuditEntry) bool {
		return e.User != s.user || e.Verb == "watch" || e.Resource == "leases" || e.Resource == "selfsubjectaccessreviews"
	})
}

func (s *scene) requestsSince(moment time.Time, chosen func(lab.AuditEntry) bool) []string {
	s.Helper()
	var described []string
	for _, e := range s.requests() {
		if e.Time.After(moment) && chosen(e) {
			described = append(described, fmt.Sprint(e.Verb, " ", e.URI, " ", e.Code))
		}
	}
	return described
}

func anyRequest(lab.AuditEntry) bool { return true }

func writes(e lab.AuditEntry) bool { return e.Verb != "get" && e.Verb != "list" }

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) await(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited %s for %s\n%s", patience, what, s.canaries())
		}
	}
}

// stays checks that something remains true for a while.
func (s *scene) stays(what string, duration time.Duration, holds func() bool) {
	s.Helper()
	for end := time.Now().Add(duration); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		if !holds() {
			s.Fatalf("expected that %s\n%s", what, s.canaries())
		}
	}
}

func (s *scene) canaries() string {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion("flagger.app/v1beta1")
	list.SetKind("CanaryList")
	if err := admin.List(context.WithoutCancel(s.Context()), list, client.InNamespace(s.namespace)); err != nil {
		return err.Error()
	}
	var described strings.Builder
	for _, canary := range list.Items {
		status, _ := yaml.Marshal(canary.Object["status"])
		fmt.Fprintf(&described, "Canary %s:\n%s", canary.GetName(), status)
	}
	return described.String()
}

func expect[T comparable](s *scene, what string, got, want T) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (s *scene) expectText(what, text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%s does not mention %q:\n%s", what, part, text)
		}
	}
}

func (s *scene) parse(manifest string) *unstructured.Unstructured {
	s.Helper()
	object := &unstructured.Unstructured{}
	s.must(yaml.Unmarshal([]byte(manifest), object))
	object.SetNamespace(s.namespace)
	return object
}

// apply is `kubectl apply --server-side` of one object.
func (s *scene) apply(format string, args ...any) {
	s.Helper()
	s.applyAs("kubectl", fmt.Sprintf(format, args...))
}

func (s *scene) applyAs(manager, manifest string) {
	s.Helper()
	s.must(admin.Apply(s.Context(), client.ApplyConfigurationFromUnstructured(s.parse(manifest)), client.FieldOwner(manager), client.ForceOwnership))
}

var apiVersions = map[string]string{
	"Canary": "flagger.app/v1beta1", "MetricTemplate": "flagger.app/v1beta1", "Deployment": "apps/v1", "StatefulSet": "apps/v1",
	"Service": "v1", "ConfigMap": "v1", "Secret": "v1", "HorizontalPodAutoscaler": "autoscaling/v2",
	"VirtualService": "networking.istio.io/v1beta1", "DestinationRule": "networking.istio.io/v1beta1",
	"HTTPRoute": "gateway.networking.k8s.io/v1",
}

func (s *scene) reference(kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersions[kind])
	if apiVersion, bare, qualified := strings.Cut(kind, " "); qualified {
		object.SetAPIVersion(apiVersion)
		kind = bare
	}
	object.SetKind(kind)
	object.SetNamespace(s.namespace)
	object.SetName(name)
	return object
}

// patch is `kubectl patch --type=merge`, in YAML.
func (s *scene) patch(kind, name, format string, args ...any) {
	s.Helper()
	patch, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	s.must(err)
	s.must(admin.Patch(s.Context(), s.reference(kind, name), client.RawPatch(types.MergePatchType, patch), client.FieldOwner("kubectl-patch")))
}

func (s *scene) delete(kind, name string, options ...client.DeleteOption) {
	s.Helper()
	s.must(admin.Delete(s.Context(), s.reference(kind, name), options...))
}

// get returns an object, or nil.
func (s *scene) get(kind, name string) *unstructured.Unstructured {
	s.Helper()
	object := s.reference(kind, name)
	err := admin.Get(s.Context(), client.ObjectKeyFromObject(object), object)
	if apierrors.IsNotFound(err) {
		return nil
	}
	s.must(err)
	return object
}

// field prints a field of an object as compact JSON, or "" if either is missing.
func (s *scene) field(kind, name string, path ...string) string {
	s.Helper()
	object := s.get(kind, name)
	if object == nil {
		return ""
	}
	value, found, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	if !found {
		return ""
	}
	text, err := json.Marshal(value)
	s.must(err)
	return string(text)
}

func (s *scene) awaitGone(kind, name string) {
	s.Helper()
	s.await(kind+" "+name+" to go", func() bool { return s.get(kind, name) == nil })
}
