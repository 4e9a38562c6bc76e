package charts_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"serin.dev/serin/lab"
)

// orphan is a Canary without a target: enough for a controller to show that it is at work.
const orphan = `
apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: %s}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: absent}
  service: {port: 80, gatewayRefs: [{name: web}]}
  analysis: {stepWeight: 50}
`

// cluster has the words that the chart's stories are told in.
type cluster struct {
	t   *testing.T
	lab *lab.Lab
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c cluster) await(what string, holds func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("waited a minute for %s", what)
		}
	}
}

func (c cluster) helm(args ...string) (string, error) {
	command := exec.CommandContext(c.t.Context(), c.lab.Helm, args...)
	command.Env = []string{"HOME=" + c.lab.Dir, "KUBECONFIG=" + c.lab.Kubeconfig}
	output, err := command.CombinedOutput()
	return string(output), err
}

func (c cluster) kubectl(input string, args ...string) string {
	c.t.Helper()
	output, err := c.tryKubectl(input, args...)
	if err != nil {
		c.t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return output
}

func (c cluster) tryKubectl(input string, args ...string) (string, error) {
	command := exec.CommandContext(c.t.Context(), c.lab.Kubectl, args...)
	command.Env = []string{"HOME=" + c.t.TempDir(), "KUBECONFIG=" + c.lab.Kubeconfig}
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (c cluster) removeSerinsCRDs() {
	c.t.Helper()
	c.kubectl("", "delete", "--timeout=1m", "-f", "../config/crd")
}

func (c cluster) install(release string, values ...string) {
	c.t.Helper()
	nowhere, err := c.lab.FreeAddress()
	must(c.t, err)
	values = append(values, "meshProvider=gatewayapi:v1", "metricsServer=http://"+nowhere.String())
	if output, err := c.helm("upgrade", "--install", release, "./serin", "-n", home, "--set", strings.Join(values, ",")); err != nil {
		c.t.Fatalf("helm: %v\n%s", err, output)
	}
}

func (c cluster) podOf(deployment string) corev1.PodSpec {
	c.t.Helper()
	installed, err := c.lab.Client.AppsV1().Deployments(home).Get(c.t.Context(), deployment, metav1.GetOptions{})
	must(c.t, err)
	return installed.Spec.Template.Spec
}

// runController does a kubelet's part: it starts the real binary with the pod's arguments and
// account, and waits for the pod's probes. It returns a client with that account's rights.
func (c cluster) runController(deployment string, flags ...string) kubernetes.Interface {
	c.t.Helper()
	pod := c.podOf(deployment)
	container := pod.Containers[0]
	kubeconfig, err := c.lab.ServiceAccountKubeconfig(c.t.Context(), home, pod.ServiceAccountName)
	must(c.t, err)
	listen, err := c.lab.FreeAddress()
	must(c.t, err)

	controller, err := c.lab.StartController(c.t.Context(), kubeconfig,
		slices.Concat(container.Args, flags, []string{"-bind-address=" + listen.Addr().String(), fmt.Sprint("-port=", listen.Port())})...)
	must(c.t, err)
	c.t.Cleanup(func() {
		if err := controller.Terminate(); err != nil || c.t.Failed() {
			log, _ := os.ReadFile(controller.LogFile)
			c.t.Errorf("the controller ended with %v, and logged:\n%s", err, log)
		}
	})
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		c.await(probe.HTTPGet.Path+" to pass", func() bool {
			if !controller.Running() {
				c.t.Fatalf("the controller does not run with %q", container.Args)
			}
			return c.answersOK("http://" + listen.String() + probe.HTTPGet.Path)
		})
	}

	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(c.t, err)
	return kubernetes.NewForConfigOrDie(config)
}

func (c cluster) answersOK(url string) bool {
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, url, nil)
	must(c.t, err)
	response, err := (&http.Client{Timeout: 5 * time.Second}).Do(request)
	if err != nil {
		return false
	}
	must(c.t, response.Body.Close())
	return response.StatusCode == http.StatusOK
}

func (c cluster) expectAnAnswer(namespace, canary string) {
	c.t.Helper()
	c.kubectl(fmt.Sprintf(orphan, canary), "create", "-n", namespace, "-f", "-")
	c.await("a condition and an event about the missing target", func() bool {
		conditions := c.kubectl("", "get", "canary", canary, "-n", namespace, "-o", "jsonpath={.status.conditions}")
		events, err := c.lab.Client.CoreV1().Events(namespace).List(c.t.Context(), metav1.ListOptions{FieldSelector: "involvedObject.name=" + canary})
		must(c.t, err)
		return strings.Contains(conditions, "absent") && len(events.Items) > 0
	})
}

func (c cluster) expectLease(namespace string) {
	c.t.Helper()
	lease, err := c.lab.Client.CoordinationV1().Leases(namespace).Get(c.t.Context(), "flagger-leader-election", metav1.GetOptions{})
	must(c.t, err)
	if holder := lease.Spec.HolderIdentity; holder == nil || *holder == "" {
		c.t.Errorf("nobody holds the Lease in %s", namespace)
	}
}

func (c cluster) expectNoRefusals(account string) {
	c.t.Helper()
	requests, err := c.lab.AuditLog()
	must(c.t, err)
	made := 0
	for _, request := range requests {
		if request.User != "system:serviceaccount:"+home+":"+account {
			continue
		}
		if made++; request.Code == http.StatusForbidden {
			c.t.Errorf("the role does not allow %s %s", request.Verb, request.URI)
		}
	}
	if made == 0 {
		c.t.Errorf("the audit log has no request by %s", account)
	}
}
