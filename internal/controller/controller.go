// Package controller runs the loop around the state machine. Each pass over a Canary observes,
// decides, records the status, announces, and executes the writes that package desired lists.
package controller

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimecontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"serin.dev/serin/config"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/analysis/webhook"
	"serin.dev/serin/internal/consul"
	"serin.dev/serin/internal/controller/apply"
	"serin.dev/serin/internal/controller/background"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/controller/observe"
	"serin.dev/serin/internal/controller/telemetry"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/isolation/pace"
	"serin.dev/serin/internal/notify"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/workload"
)

// passTimeout keeps a slow API server from holding a worker.
const passTimeout = 30 * time.Second

// Options are the controller's settings.
type Options struct {
	// Namespace is the one namespace that is watched, or empty for all.
	Namespace string
	// Selector chooses the Canaries that this controller handles. Without one, it handles all.
	Selector labels.Selector
	// OwnNamespace is the one without which the controller cannot work, if that is known.
	OwnNamespace    string
	DefaultProvider string
	TrackConfigs    bool
	Workers         int
	// Mesh is the cluster of the routing objects, if that is not the Canaries' own.
	Mesh *rest.Config

	Release  release.Settings
	Workload workload.Options
	Router   router.Options
	Analysis analysis.Options
	Webhooks webhook.Options
	Alerts   notify.Options
	Consul   consul.Options
}

// Reconciler holds what the passes share. None of it is state that a restart could lose.
type Reconciler struct {
	options  Options
	cluster  *caches.Cluster
	observer *observe.Observer
	// live reads past the cache, for the data of ConfigMaps and Secrets.
	live      client.Reader
	logs      corev1client.PodsGetter
	writer    apply.Writer
	judge     *analysis.Judge
	inquiries *background.Runner
	hooks     *webhook.Caller
	notifier  *notify.Notifier
	consul    *consul.Mesh
	events    *telemetry.Events
	metrics   *telemetry.Metrics

	// Checks and hooks have a share of their own, so that they cannot hold up a rollback.
	passShares, questionShares pace.Shares

	// outcomes has an outcome by Canary, from one pass until the next.
	outcomes sync.Map
	home     ownNamespace
	replaced replacedVersions
	made     madeWrites
	repairs  *repairBudget
	backoff  workqueue.TypedRateLimiter[types.NamespacedName]
	// lifetime bounds the checks, which outlive the pass that asks for them.
	lifetime context.Context
	started  time.Time
}

// Setup adds the controller to a manager that was built with ManagerOptions.
func Setup(ctx context.Context, m manager.Manager, options Options, events *telemetry.Events, metrics *telemetry.Metrics) error {
	r := newReconciler(ctx, m, options)
	r.events, r.metrics = events, metrics
	r.notifier = notify.New(options.Alerts, alertSources{sourcesOf(m)}, r.hooks)
	if err := m.Add(r.notifier); err != nil {
		return err
	}

	answers, news := make(wakeUps), make(wakeUps)
	wake := answers.sender(ctx)
	r.inquiries = background.NewRunner(r.answer, wake)
	r.consul = consul.New(ctx, options.Consul, news.sender(ctx))
	r.home.name = options.OwnNamespace
	if err := r.home.follow(m, wake); err != nil {
		return err
	}

	c, err := runtimecontroller.New("canary", m, runtimecontroller.Options{
		Reconciler: r, MaxConcurrentReconciles: options.Workers, ReconciliationTimeout: passTimeout,
	})
	if err != nil {
		return err
	}
	if r.logs, err = corev1client.NewForConfigAndClient(m.GetConfig(), m.GetHTTPClient()); err != nil {
		return err
	}
	r.cluster = caches.New(m, c, options.Namespace)
	if err := r.joinMesh(); err != nil {
		return err
	}
	r.writer = apply.NewWriter(r.cluster.Client())
	r.observer = r.newObserver(m)
	r.observer.DryRun, r.observer.TryAsAnother = r.writer.DryRun, r.writer.TryAsAnother
	if r.observer.Forbidden, err = forbiddenKinds(ctx, m, options.Namespace); err != nil {
		return err
	}
	if err := r.cluster.Watch(ctx, observe.WatchedKinds...); err != nil {
		return fmt.Errorf("%w (if Serin's CRDs are missing, run: %s)", err, config.ApplyCRDs)
	}

	for _, s := range []source.Source{
		source.Kind[client.Object](m.GetCache(), observe.CanaryKind.New(), r.canaryHandler()),
		source.Kind(m.GetCache(), observe.CommandKind.New(), commandHandler()),
		answers.source(func(context.Context, types.NamespacedName) bool { return true }),
		// Consul has news for every Canary after a restart.
		news.source(func(ctx context.Context, name types.NamespacedName) bool {
			canary := observe.CanaryKind.New()
			return m.GetCache().Get(ctx, name, canary) == nil && r.isUrgent(canary)
		}),
	} {
		if err := c.Watch(s); err != nil {
			return err
		}
	}
	return nil
}

func newReconciler(ctx context.Context, m manager.Manager, options Options) *Reconciler {
	sources := sourcesOf(m)
	return &Reconciler{
		options:  options,
		live:     m.GetAPIReader(),
		judge:    analysis.NewJudge(sources, options.Analysis),
		hooks:    webhook.NewCaller(options.Webhooks, sources),
		repairs:  newRepairBudget(),
		backoff:  workqueue.NewTypedItemExponentialFailureRateLimiter[types.NamespacedName](100*time.Millisecond, 30*time.Second),
		lifetime: ctx,
		started:  time.Now(),

		passShares: pace.NewShares(), questionShares: pace.NewShares(),
	}
}

func (r *Reconciler) newObserver(m manager.Manager) *observe.Observer {
	o := r.options
	return observe.New(observe.Observer{
		Namespace: o.Namespace, DefaultProvider: o.DefaultProvider, TrackConfigs: o.TrackConfigs, NoCrossNamespaceRefs: o.Analysis.NoCrossNamespaceRefs,
		Objects: desired.Options{Workload: o.Workload, Router: o.Router, RemoteMesh: o.Mesh != nil && o.Mesh.Host != m.GetConfig().Host},
		Timeout: passTimeout / 2, Cache: r.cluster, Live: r.live, Judge: r.judge, Notifier: r.notifier, Consul: r.consul,
	})
}

func sourcesOf(m manager.Manager) checkSources {
	return checkSources{cached: caches.Unpacking{Client: m.GetClient()}, live: m.GetAPIReader()}
}
