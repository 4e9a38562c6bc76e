package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimecontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/consul"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/controller/observe"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
)

// DryRunResult is what the controller's first pass over a Canary would do.
type DryRunResult struct {
	Name          types.NamespacedName
	Before, After flagger.CanaryStatus
	Notices       []release.Notice
	Changes       []desired.Change
	// Failure is why the pass could not be finished.
	Failure error
}

// DryRun observes and decides for each Canary as the controller would, and lists the writes in place of making them.
// It needs no CRD of Serin's own, and no permission but to read.
func DryRun(ctx context.Context, api *rest.Config, options Options) ([]DryRunResult, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r, err := startReading(ctx, api, options)
	if err != nil {
		return nil, err
	}
	canaries := canaryList()
	if err := r.live.List(ctx, canaries, client.InNamespace(options.Namespace)); err != nil {
		return nil, err
	}

	var all []DryRunResult
	for i := range canaries.Items {
		all = append(all, r.dryRun(ctx, &canaries.Items[i]))
	}
	return all, nil
}

func (r *Reconciler) dryRun(ctx context.Context, stored *unstructured.Unstructured) DryRunResult {
	name := client.ObjectKeyFromObject(stored)
	seen, err := r.observer.Canary(ctx, r.cluster.ReaderFor(name), stored, nil)
	if err != nil {
		return DryRunResult{Name: name, Failure: err}
	}
	decision := release.Decide(release.Input{Canary: seen.World.Canary, Observed: seen.Observed, Settings: r.options.Release, Now: time.Now()})
	changes, err := desired.Changes(desired.Writes(seen.World, decision))
	return DryRunResult{
		Name: name, Before: seen.Recorded, After: decision.Status, Notices: decision.Notices, Changes: changes, Failure: errors.Join(seen.FailedReads, err),
	}
}

// startReading fills the caches for a controller that is never started.
func startReading(ctx context.Context, api *rest.Config, options Options) (*Reconciler, error) {
	settings, err := ManagerOptions(options.Namespace)
	if err != nil {
		return nil, err
	}
	settings.Metrics = metricsserver.Options{BindAddress: "0"}
	m, err := manager.New(api, settings)
	if err != nil {
		return nil, err
	}
	r := newReconciler(ctx, m, options)
	r.consul = consul.New(ctx, options.Consul, func(types.NamespacedName) {})
	idle, err := runtimecontroller.NewUnmanaged("rehearsal", runtimecontroller.Options{Reconciler: r, SkipNameValidation: new(true)})
	if err != nil {
		return nil, err
	}
	go func() { _ = m.GetCache().Start(ctx) }() // it fails only if started twice
	if !m.GetCache().WaitForCacheSync(ctx) {
		return nil, errors.New("the caches did not start")
	}
	r.cluster = caches.New(m, idle, options.Namespace)
	r.observer = r.newObserver(m)
	r.observer.WithoutCommands = true
	if r.observer.Forbidden, err = forbiddenKinds(ctx, m, options.Namespace); err != nil {
		return nil, err
	}
	kinds := slices.DeleteFunc(slices.Clone(observe.WatchedKinds), func(kind caches.Kind) bool { return kind.Kind == observe.CommandKind.Kind })
	return r, r.cluster.Require(ctx, kinds...)
}
