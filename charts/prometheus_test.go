package charts_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func installsPrometheus(c cluster) {
	c.kubectl("", "create", "namespace", "scraped")
	c.kubectl("", "create", "serviceaccount", "default", "-n", "scraped")
	annotated := c.servePod("annotated", "app", "/own", true)
	c.servePod("appmesh", "envoy", "/stats/prometheus", false)
	c.servePod("private", "app", "/metrics", false)

	// Values files for Flagger's chart name a Prometheus 2.
	c.install("watched", "prometheus.install=true", "prometheus.image=docker.io/prom/prometheus:v2.41.0")
	kubeconfig, err := c.lab.ServiceAccountKubeconfig(c.t.Context(), home, c.podOf("watched-serin-prometheus").ServiceAccountName)
	must(c.t, err)
	second := c.runPrometheus(2, "kubernetes_sd_configs: [{role: pod, kubeconfig_file: "+kubeconfig+"}]")
	// The lab's Prometheus 3 is built without discovery, so it is told what that would find.
	c.install("watched", "prometheus.install=true", "allowedHosts={hooks.test}")
	third := c.runPrometheus(3, fmt.Sprintf(`static_configs: [{targets: ["%s"], labels: {__meta_kubernetes_pod_name: annotated,
    __meta_kubernetes_pod_annotation_prometheus_io_scrape: "true", __meta_kubernetes_pod_annotation_prometheus_io_path: /own}}]`, annotated))

	c.await("Prometheus 2 to scrape the two pods that want it", func() bool {
		answer := c.query(second, `requests_total{kubernetes_namespace="scraped",app="web"}`)
		return strings.Contains(answer, `"kubernetes_pod_name":"annotated"`) && strings.Contains(answer, `"kubernetes_pod_name":"appmesh"`)
	})
	if targets := c.get(second, "/api/v1/targets?state=active"); strings.Contains(targets, "private") {
		c.t.Errorf("Prometheus scrapes a pod that did not ask: %s", targets)
	}
	c.await("Prometheus 3 to scrape its pod", func() bool {
		return strings.Contains(c.query(third, "requests_total"), `"kubernetes_pod_name":"annotated"`)
	})
	c.expectNoRefusals("watched-serin-prometheus")

	args := c.podOf("watched-serin").Containers[0].Args
	port := c.kubectl("", "get", "-n", home, "service/watched-serin-prometheus", "-o", "jsonpath={.spec.ports[0].port}")
	if !slices.Contains(args, "-metrics-server=http://watched-serin-prometheus:"+port) || !slices.Contains(args, "-allowed-hosts=hooks.test,watched-serin-prometheus") {
		c.t.Errorf("the controller would not reach that Prometheus with %q", args)
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "prometheus"}, Spec: c.podOf("watched-serin-prometheus")}
	_, err = c.lab.Client.CoreV1().Pods(home).Create(c.t.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	must(c.t, err)
}

// servePod creates a running pod whose metrics are at a path on loopback, without a content type.
func (c cluster) servePod(name, container, path string, annotated bool) netip.AddrPort {
	mux := http.NewServeMux()
	mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = nil
		_, _ = io.WriteString(w, "requests_total 1\n")
	})
	server := httptest.NewServer(mux)
	c.t.Cleanup(server.Close)
	address := netip.MustParseAddrPort(server.Listener.Addr().String())

	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": "web"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: container, Image: "app"}}},
	}
	if annotated {
		pod.Annotations = map[string]string{"prometheus.io/scrape": "true", "prometheus.io/port": strconv.Itoa(int(address.Port())), "prometheus.io/path": path}
	} else {
		pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "stats", ContainerPort: int32(address.Port())}}
	}
	pods := c.lab.Client.CoreV1().Pods("scraped")
	pod, err := pods.Create(c.t.Context(), pod, metav1.CreateOptions{})
	must(c.t, err)
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: address.Addr().String()}
	_, err = pods.UpdateStatus(c.t.Context(), pod, metav1.UpdateOptions{})
	must(c.t, err)
	return address
}

// runPrometheus starts the real program with the pod's arguments and configuration, and returns its address.
// Outside a pod, it needs another way to discover its targets.
func (c cluster) runPrometheus(major int, discovery string) string {
	const name = "watched-serin-prometheus"
	pod, folder := c.podOf(name), c.t.TempDir()
	config := c.kubectl("", "get", "-n", home, "configmap/"+name, "-o", `jsonpath={.data.prometheus\.yml}`)
	config = strings.ReplaceAll(config, "kubernetes_sd_configs:\n  - role: pod", discovery)
	must(c.t, os.WriteFile(filepath.Join(folder, "prometheus.yml"), []byte(config), 0o600))

	listen, err := c.lab.FreeAddress()
	must(c.t, err)
	args := []string{"--web.listen-address=" + listen.String()}
	for _, arg := range pod.Containers[0].Args {
		args = append(args, strings.NewReplacer("=/config", "="+folder, "=/data", "="+folder).Replace(arg))
	}
	binary, err := c.lab.FindPrometheus(c.t.Context(), major)
	must(c.t, err)
	prometheus, err := c.lab.StartProgram(binary, args...)
	must(c.t, err)
	c.t.Cleanup(prometheus.Kill)
	c.await("Prometheus to be ready", func() bool {
		if !prometheus.Running() {
			c.t.Fatalf("Prometheus %d ended:\n%s", major, read(c.t, prometheus.LogFile))
		}
		return c.answersOK("http://" + listen.String() + pod.Containers[0].ReadinessProbe.HTTPGet.Path)
	})
	return listen.String()
}

func (c cluster) query(prometheus, expression string) string {
	return c.get(prometheus, "/api/v1/query?query="+url.QueryEscape(expression))
}

func (c cluster) get(address, path string) string {
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, "http://"+address+path, nil)
	must(c.t, err)
	response, err := http.DefaultClient.Do(request)
	must(c.t, err)
	answer, err := io.ReadAll(response.Body)
	must(c.t, err)
	must(c.t, response.Body.Close())
	return string(answer)
}
