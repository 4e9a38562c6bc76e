package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab/load"
)

// app is a Deployment or a StatefulSet, and a Canary named web, in a namespace of their own.
type app struct {
	*world
	namespace string
	// inPlace is set if the app has a Service and a route of its own, and is its own primary.
	inPlace bool
	kind    string
	traffic *load.Run

	book sync.Mutex
	// promoted are the images that the primary has ever had, and outcomes how each release ended.
	promoted map[string]bool
	outcomes map[int64]flagger.ReleaseRecord
	// losses are when requests went unanswered.
	losses           []time.Time
	pushes, renewals int
	// pushing is held by whoever changes the target or needs it to stay as it is.
	pushing sync.Mutex
}

func (w *world) deploy(namespace string, autoscaled bool) *app {
	a := &app{world: w, namespace: namespace, kind: "Deployment", promoted: map[string]bool{}, outcomes: map[int64]flagger.ReleaseRecord{}}
	if a.inPlace = namespace == "in-place" || namespace == "stateful"; namespace == "stateful" {
		a.kind = "StatefulSet"
	}
	w.eventually("the app "+namespace, func(ctx context.Context) error {
		err := errors.Join(
			w.apply(ctx, "", `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, namespace),
			w.apply(ctx, namespace, `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MESSAGE: hello}}`),
			a.renew(ctx),
			a.push(ctx, "good"),
		)
		scaler := ""
		if autoscaled {
			scaler = "autoscalerRef: {kind: HorizontalPodAutoscaler, name: web, primaryScalerReplicas: {minReplicas: 3}},"
			err = errors.Join(err, w.apply(ctx, namespace, `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
			  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 1, maxReplicas: 4}}`))
		}
		gateway := fmt.Sprintf("[{name: %s, namespace: %s}]", w.cluster.Gateway.Name, w.cluster.Gateway.Namespace)
		routing := fmt.Sprintf("%s service: {port: 9898, hosts: [%s.test], gatewayRefs: %s}", scaler, namespace, gateway)
		if a.inPlace {
			routing = "mode: InPlace"
			err = errors.Join(err,
				w.apply(ctx, namespace, `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 9898}]}}`),
				w.apply(ctx, namespace, `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web},
				  spec: {parentRefs: %s, hostnames: [%s.test], rules: [{backendRefs: [{name: web, port: 9898}]}]}}`, gateway, namespace))
		}
		return errors.Join(err, w.apply(ctx, namespace, `{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}, spec: {
		  targetRef: {apiVersion: apps/v1, kind: %[3]s, name: web}, %[1]s, progressDeadlineSeconds: 60,
		  analysis: {interval: 2s, threshold: 2, stepWeights: [30, 60],
		    metrics: [{name: request-success-rate, interval: 5s, thresholdRange: {min: 99}, minSamples: 5, onNoData: hold, onError: hold}],
		    webhooks: [{name: load, url: %[2]q, timeout: 1s}, {name: ship, type: confirm-promotion, url: %[2]q, timeout: 1s}]}}}`,
			routing, w.hooks.URL, a.kind))
	})
	return a
}

// push applies a new revision. A bad one fails every second request, or answers them all and keeps running out of memory.
func (a *app) push(ctx context.Context, quality string) error {
	a.pushes++
	flaw := `{name: ERROR_RATE, value: "0"}`
	if quality == "bad" {
		flaw = []string{`{name: ERROR_RATE, value: "0.5"}`, `{name: OOM_EVERY, value: 1s}`}[a.pushes/2%2]
	}
	size := ""
	if a.kind == "StatefulSet" {
		size = "replicas: 3,"
	}
	return a.apply(ctx, a.namespace, `{apiVersion: apps/v1, kind: %s, metadata: {name: web}, spec: {%s selector: {matchLabels: {app: web}},
	  template: {metadata: {labels: {app: web}}, spec: {volumes: [{name: tls, secret: {secretName: tls}}],
	    containers: [{name: app, image: "app:%s-%d", ports: [{containerPort: 9898}], volumeMounts: [{name: tls, mountPath: /tls}],
	      env: [%s], envFrom: [{configMapRef: {name: settings}}], lifecycle: {preStop: {sleep: {seconds: 5}}}}]}}}}`,
		a.kind, size, quality, a.pushes, flaw)
}

func (a *app) renew(ctx context.Context) error {
	a.renewals++
	return a.apply(ctx, a.namespace, `{apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: tls},
	  stringData: {tls.crt: number-%d, tls.key: key}}`, a.renewals)
}

func (a *app) status(ctx context.Context) (*flagger.CanaryStatus, error) {
	var canary flagger.Canary
	err := a.admin.Get(ctx, types.NamespacedName{Namespace: a.namespace, Name: "web"}, &canary)
	a.book.Lock()
	defer a.book.Unlock()
	for _, record := range canary.Status.History {
		a.outcomes[record.Number] = record
	}
	return &canary.Status, err
}

func (a *app) await(what string, holds func(*flagger.CanaryStatus) bool) {
	a.Helper()
	a.eventually(what+" of "+a.namespace, func(ctx context.Context) error {
		a.revive()
		status, err := a.status(ctx)
		if err == nil && !holds(status) {
			err = fmt.Errorf("%s: %s %+v", status.Phase, status.Message, status.Conditions)
		}
		return err
	})
}

// keepReleasing pushes whenever a release is decided, and now and then before it is.
func (w *world) keepReleasing() (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	var pushers sync.WaitGroup
	for offset, a := range w.apps() {
		pushers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(time.Second) {
				a.pushIfDecided(ctx, offset)
			}
		})
	}
	return func() { cancel(); pushers.Wait() }
}

func (a *app) pushIfDecided(ctx context.Context, offset int) {
	a.pushing.Lock()
	defer a.pushing.Unlock()
	status, err := a.status(ctx)
	if err != nil || status.Target == nil || !strings.HasSuffix(latestImage(status), fmt.Sprint("-", a.pushes)) {
		return
	}
	if r := status.Release; r == nil || r.Outcome != "" || a.pushes%5 == 0 && r.Step == 2 {
		quality := []string{"good", "bad"}[(a.pushes+offset)%2]
		if err := a.push(ctx, quality); err != nil {
			a.pushes--
		}
		a.note("%s: pushed %s-%d", a.namespace, quality, a.pushes)
	}
}

// latestImage is that of the last revision that the controller took up.
func latestImage(status *flagger.CanaryStatus) string {
	switch {
	case status.Release != nil:
		return status.Release.Candidate.Images[0]
	case len(status.History) > 0:
		return status.History[0].Revision.Images[0]
	default:
		return status.Stable.Images[0]
	}
}

func (a *app) target() load.Target {
	return load.Target{Address: a.cluster.Gateway.Address, Host: a.namespace + ".test"}
}

func (a *app) awaitAnswers() {
	a.eventually("the gateway to reach "+a.namespace, func(ctx context.Context) error {
		_, err := a.target().Get(ctx)
		return err
	})
}

func (a *app) startTraffic() {
	a.awaitAnswers()
	var err error
	a.traffic, err = load.Start(a.Context(), load.Options{Target: a.target(), Rate: 25, MaxDuration: time.Hour, OnLoss: func(loss load.Loss) {
		a.book.Lock()
		defer a.book.Unlock()
		a.losses = append(a.losses, loss.Time)
	}})
	a.must(err)
}

// watchPrimary notes the images of the primary's ReplicaSets, or of a StatefulSet's first pod, which is never the canary's.
func (a *app) watchPrimary() {
	primary := "web-primary"
	if a.inPlace {
		primary = "web"
	}
	factory := informers.NewSharedInformerFactoryWithOptions(a.cluster.Client, 0, informers.WithNamespace(a.namespace))
	informer := factory.Apps().V1().ReplicaSets().Informer()
	if a.kind == "StatefulSet" {
		informer = factory.Core().V1().Pods().Informer()
	}
	note := func(object any) {
		a.book.Lock()
		defer a.book.Unlock()
		if set, ok := object.(*appsv1.ReplicaSet); ok && set.Name == primary+"-"+set.Labels[appsv1.DefaultDeploymentUniqueLabelKey] {
			a.promoted[set.Spec.Template.Spec.Containers[0].Image] = true
		}
		if pod, ok := object.(*corev1.Pod); ok && pod.Name == "web-0" {
			a.promoted[pod.Spec.Containers[0].Image] = true
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: note, UpdateFunc: func(_, object any) { note(object) }})
	a.must(err)
	go informer.RunWithContext(a.Context())
}
