// Package kubelet stands in for the scheduler, the kubelet and the EndpointSlice controller.
// Each pod is an HTTP server in this process, on a loopback address of its own.
package kubelet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	discoverylisters "k8s.io/client-go/listers/discovery/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// NodeName is the cluster's only node.
const NodeName = "lab"

// Kubelet runs every pod of a cluster.
type Kubelet struct {
	client               kubernetes.Interface
	pods                 corelisters.PodLister
	services             corelisters.ServiceLister
	slices               discoverylisters.EndpointSliceLister
	podIndex, sliceIndex cache.Indexer

	podQueue, serviceQueue queue

	network       *network
	metrics       *metrics
	metricsServer *http.Server
	logServer     *httptest.Server
	neverStart    faults
	unready       faults
	failing       faults

	cancel  context.CancelFunc
	workers sync.WaitGroup

	// logs has the output of the Jobs that never end, by namespace and pod.
	logs sync.Map

	mu   sync.Mutex
	apps map[cache.ObjectName]*app
}

// Start registers the node and runs pods until Stop; ctx bounds only the start.
// Errors that persist are reported to logf.
func Start(ctx context.Context, config *rest.Config, logf func(format string, args ...any)) (*Kubelet, error) {
	config = rest.CopyConfig(config)
	config.WarningHandler = rest.NoWarnings{} // every write of an FQDN slice draws one
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	network, err := claimNetwork()
	if err != nil {
		return nil, err
	}

	lifetime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	k := &Kubelet{
		client:       client,
		podQueue:     newQueue(logf),
		serviceQueue: newQueue(logf),
		network:      network,
		metrics:      newMetrics(),
		cancel:       cancel,
		apps:         map[cache.ObjectName]*app{},
	}
	k.metricsServer = &http.Server{Handler: k.metrics.handler(), ReadHeaderTimeout: time.Minute}
	go func() { _ = k.metricsServer.Serve(network.claim) }()
	k.logServer = k.serveLogs()

	factory := informers.NewSharedInformerFactory(client, 0)
	if err := errors.Join(k.registerNode(ctx), k.watch(factory)); err != nil {
		k.Stop()
		return nil, err
	}
	factory.Start(lifetime.Done())
	k.workers.Go(func() {
		<-lifetime.Done()
		factory.Shutdown()
	})
	for _, synced := range factory.WaitForCacheSync(ctx.Done()) {
		if !synced {
			k.Stop()
			return nil, errors.New("the kubelet's caches did not fill")
		}
	}
	const workersPerQueue = 8
	for range workersPerQueue {
		k.workers.Go(func() { k.podQueue.work(lifetime, k.syncPod) })
		k.workers.Go(func() { k.serviceQueue.work(lifetime, k.syncService) })
	}
	return k, nil
}

// MetricsAddress is the host:port that serves the metrics of all pods.
func (k *Kubelet) MetricsAddress() string { return k.network.claim.Addr().String() }

// Stop closes every pod's server. It leaves the API objects as they are.
func (k *Kubelet) Stop() {
	k.cancel()
	k.podQueue.ShutDown()
	k.serviceQueue.ShutDown()
	k.workers.Wait()

	k.mu.Lock()
	defer k.mu.Unlock()
	for _, app := range k.apps {
		app.kill()
	}
	k.logServer.Close()
	// Last, because it frees the pods' addresses for another lab.
	_ = k.metricsServer.Close()
}

func (k *Kubelet) registerNode(ctx context.Context) error {
	address := netip.MustParseAddrPort(k.logServer.Listener.Addr().String())
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:   NodeName,
			Labels: map[string]string{corev1.LabelHostname: NodeName, corev1.LabelOSStable: "linux"},
		},
		Status: corev1.NodeStatus{
			Conditions:      []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address.Addr().String()}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(address.Port())}},
		},
	}
	if _, err := k.client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("registering the node: %w", err)
	}
	return nil
}
