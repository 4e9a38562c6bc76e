package istio

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const metricsAPI = "metrics.k8s.io/v1beta1"

// metricsServer stands in for Kubernetes' own, so that the real autoscaler has something to go by.
// A namespace uses the CPU that a test sets, and the ready pods that are asked for share it evenly.
type metricsServer struct {
	mu         sync.Mutex
	millicores map[string]int
}

// startMetricsServer serves the API through the aggregation layer, until the test ends.
func startMetricsServer(t *testing.T) *metricsServer {
	t.Helper()
	m, mux := &metricsServer{millicores: map[string]int{}}, http.NewServeMux()
	mux.HandleFunc("GET /apis/"+metricsAPI+"/namespaces/{namespace}/pods", m.listPods)
	mux.HandleFunc("GET /apis/"+metricsAPI, func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, metav1.APIResourceList{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: metricsAPI,
			APIResources: []metav1.APIResource{{Name: "pods", Kind: "PodMetrics", Namespaced: true, Verbs: []string{"list"}}},
		})
	})
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)

	address := netip.MustParseAddrPort(server.Listener.Addr().String())
	// Cluster IPs lead nowhere in the lab, but the API server follows an external name.
	service := coreObject(t, "Service", "kube-system", "metrics-server", fmt.Sprintf(`{type: ExternalName, externalName: %q}`, address.Addr()))
	registration := decode(t, "", fmt.Sprintf(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.metrics.k8s.io},
  spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true,
    service: {namespace: kube-system, name: metrics-server, port: %d}}}`, address.Port()))[0]
	create(t, service, registration)
	t.Cleanup(func() { check(t, cluster.Delete(context.WithoutCancel(t.Context()), registration)) })
	eventually(t, func() error {
		_, err := theLab.Client.Discovery().ServerResourcesForGroupVersion(metricsAPI)
		return err
	})
	return m
}

func (m *metricsServer) set(namespace string, millicores int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.millicores[namespace] = millicores
}

func (m *metricsServer) listPods(w http.ResponseWriter, r *http.Request) {
	namespace := r.PathValue("namespace")
	list, err := theLab.Client.CoreV1().Pods(namespace).List(r.Context(), metav1.ListOptions{LabelSelector: r.FormValue("labelSelector")})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	m.mu.Lock()
	total := m.millicores[namespace]
	m.mu.Unlock()

	type fields = map[string]any
	pods, items := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !isServing(pod) }), []fields{}
	for _, pod := range pods {
		items = append(items, fields{
			"metadata": fields{"namespace": namespace, "name": pod.Name, "labels": pod.Labels}, "timestamp": time.Now(), "window": "1s",
			"containers": []fields{{"name": pod.Spec.Containers[0].Name, "usage": fields{"cpu": fmt.Sprintf("%dm", total/len(pods))}}},
		})
	}
	writeJSON(w, fields{"apiVersion": metricsAPI, "kind": "PodMetricsList", "items": items})
}

func isServing(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func writeJSON(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // the caller asks again
}
