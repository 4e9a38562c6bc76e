package dashboard_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"serin.dev/serin/internal/cli"
	"serin.dev/serin/internal/cli/dashboard/login/logintest"
	"serin.dev/serin/lab"
)

// bind gives a user or a group one of the chart's roles for people, which are ClusterRoles unless it serves one namespace.
func (s *scene) bind(bindingKind, roleKind, role, subjectKind, subject string) {
	s.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]s, metadata: {name: %[3]s},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[2]s, name: %[3]s}, subjects: [{kind: %[4]s, name: %[5]q}]}`,
		bindingKind, roleKind, s.namespace+"-serin-"+role, subjectKind, subject))
}

// install runs two replicas of the chart's dashboard, with its arguments, Secrets and ServiceAccount,
// and returns the URL of a gateway that takes them in turn. The lab's API server knows nothing of the provider.
func (s *scene) install(people map[string]logintest.Claims, values ...string) (url string) {
	s.Helper()
	var replicas [2]netip.AddrPort
	var turn atomic.Uint32
	gateway := httptest.NewUnstartedServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", replicas[turn.Add(1)%2].String()
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	url = "https://" + gateway.Listener.Addr().String()
	s.Cleanup(gateway.Close)

	provider := logintest.Start(s, url, people)
	_, err := cluster.Client.CoreV1().Secrets(s.namespace).Create(s.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "provider"}, Data: map[string][]byte{"secret": []byte(logintest.ClientSecret + "\n"), "ca.crt": provider.CA()},
	}, metav1.CreateOptions{})
	s.must(err)
	pod := s.applyChart(append(values, "dashboard.enabled=true", "dashboard.url="+url, "dashboard.oidc.issuer="+provider.URL,
		"dashboard.oidc.clientID="+logintest.ClientID, "dashboard.oidc.clientSecret.name=provider", "dashboard.oidc.caSecret.name=provider"))

	kubeconfig, err := cluster.ServiceAccountKubeconfig(s.Context(), s.namespace, pod.ServiceAccountName)
	s.must(err)
	s.await("the dashboard's role to hold", func() (string, bool) {
		return "", cli.Main(s.Context(), []string{"serin", "list", "--kubeconfig", kubeconfig}, io.Discard, io.Discard) == 0
	})
	apiServer, err := cluster.FreeAddress()
	s.must(err)
	s.relay(apiServer.String(), cluster.Config.Host, &s.apiValve)
	args := s.mount(pod)
	for i := range replicas {
		replicas[i], err = cluster.FreeAddress()
		s.must(err)
		s.serve(slices.Concat(args[1:], []string{"--kubeconfig", kubeconfig, "--server", "https://" + apiServer.String(), "--listen", replicas[i].String()})...)
	}
	gateway.StartTLS()
	return url
}

// applyChart stores the roles for people and the dashboard's objects, and returns its pod in place of running it.
func (s *scene) applyChart(values []string) corev1.PodSpec {
	s.Helper()
	if cluster.Helm == "" {
		lab.SkipForMissingProgram(s, "the lab has no helm")
	}
	helm := exec.CommandContext(s.Context(), cluster.Helm, "template", s.namespace, filepath.Join(cluster.Root, "charts", "serin"),
		"-n", s.namespace, "--show-only", "templates/roles-for-people.yaml", "--show-only", "templates/dashboard.yaml", "--set", strings.Join(values, ","))
	helm.Env = []string{"HOME=" + s.TempDir()}
	rendered, err := helm.CombinedOutput()
	if err != nil {
		s.Fatalf("helm: %v\n%s", err, rendered)
	}
	var deployment appsv1.Deployment
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(string(rendered))); ; {
		var object unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return deployment.Spec.Template.Spec
		}
		s.must(err)
		options := []client.CreateOption{client.FieldValidation(metav1.FieldValidationStrict)}
		if object.GetKind() == "Deployment" {
			s.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment))
			options = append(options, client.DryRunAll)
		}
		s.must(admin.Create(s.Context(), &object, options...))
	}
}

// mount does a kubelet's part with the pod's Secrets, and returns its arguments with the paths that they got.
func (s *scene) mount(pod corev1.PodSpec) []string {
	s.Helper()
	dir, container := s.TempDir(), pod.Containers[0]
	for _, source := range pod.Volumes[0].Projected.Sources {
		secret, err := cluster.Client.CoreV1().Secrets(s.namespace).Get(s.Context(), source.Secret.Name, metav1.GetOptions{})
		s.must(err)
		item := source.Secret.Items[0]
		s.must(os.WriteFile(filepath.Join(dir, item.Path), secret.Data[item.Key], 0o600))
	}
	for i, arg := range container.Args {
		container.Args[i] = strings.Replace(arg, "="+container.VolumeMounts[0].MountPath+"/", "="+dir+"/", 1)
	}
	return container.Args
}

// denyTheDashboardConfigMaps leaves its role as it is without dashboard.readConfigMaps.
func (s *scene) denyTheDashboardConfigMaps() {
	s.Helper()
	roles := cluster.Client.RbacV1().ClusterRoles()
	role, err := roles.Get(s.Context(), s.namespace+"-serin-dashboard", metav1.GetOptions{})
	s.must(err)
	role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "configmaps") })
	_, err = roles.Update(s.Context(), role, metav1.UpdateOptions{})
	s.must(err)
}
