package controller

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/controller/observe"
)

// Places in the work queue. A rollback must not wait behind a thousand adoptions.
// The first passes after a restart have handler.LowPriority, which is below both.
const (
	ordinary = iota
	urgent
)

type workQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// priority is that of the Canary's next pass, whether its timer brings that or an event does: the
// queue keeps the higher of the two. It is nil, and so unchanged, if this pass learned nothing.
func (p *pass) priority() *int {
	if p.canary == nil {
		return nil
	}
	if mayReachCanary(&p.canary.Status) {
		return new(urgent)
	}
	return new(ordinary)
}

// mayReachCanary holds until the route that takes traffic away has been seen in effect.
func mayReachCanary(status *flagger.CanaryStatus) bool {
	route := status.Route
	adopting := status.Phase == flagger.PhaseInitializing || status.Phase == flagger.PhaseInitialized && status.Release == nil
	return route != nil && !adopting && (route.ReachesCanary() || route.Since == nil)
}

// isUrgent goes by the stored status, for a Canary that has no timer to carry its priority.
func (r *Reconciler) isUrgent(cached client.Object) bool {
	whole, _ := caches.Unpacked(cached) // the pass reports what cannot be read
	canary, _ := whole.(*unstructured.Unstructured)
	var status flagger.CanaryStatus
	return canary != nil && r.options.handles(canary) && observe.DecodeField(canary, "status", &status) == nil && mayReachCanary(&status)
}

func enqueue(queue workQueue, name types.NamespacedName, isUrgent bool) {
	request := reconcile.Request{NamespacedName: name}
	if ranked, ok := queue.(priorityqueue.PriorityQueue[reconcile.Request]); ok && isUrgent {
		ranked.AddWithOpts(priorityqueue.AddOpts{Priority: new(urgent)}, request)
		return
	}
	queue.Add(request)
}

// wakeUps carries the names of Canaries from the background to the queue.
type wakeUps chan event.TypedGenericEvent[types.NamespacedName]

func (w wakeUps) sender(ctx context.Context) func(types.NamespacedName) {
	return func(name types.NamespacedName) {
		select {
		case w <- event.TypedGenericEvent[types.NamespacedName]{Object: name}:
		case <-ctx.Done():
		}
	}
}

func (w wakeUps) source(isUrgent func(context.Context, types.NamespacedName) bool) source.Source {
	return source.TypedChannel(w, handler.TypedFuncs[types.NamespacedName, reconcile.Request]{
		GenericFunc: func(ctx context.Context, e event.TypedGenericEvent[types.NamespacedName], queue workQueue) {
			enqueue(queue, e.Object, isUrgent(ctx, e.Object))
		},
	})
}

// canaryHandler makes a Canary urgent that comes to this controller in mid-release, after a restart or from another shard.
func (r *Reconciler) canaryHandler() handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, queue workQueue) {
			enqueue(queue, client.ObjectKeyFromObject(e.Object), r.isUrgent(e.Object))
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue workQueue) {
			enqueue(queue, client.ObjectKeyFromObject(e.ObjectNew), r.options.sharded() && r.isUrgent(e.ObjectNew))
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue workQueue) {
			enqueue(queue, client.ObjectKeyFromObject(e.Object), false)
		},
	}
}

// commandHandler makes the Canary of a new command urgent. A restart also finds the old ones.
func commandHandler() handler.EventHandler {
	return handler.Funcs{CreateFunc: func(_ context.Context, e event.CreateEvent, queue workQueue) {
		for _, canary := range observe.CommandKind.KeysOf(e.Object) {
			enqueue(queue, types.NamespacedName{Namespace: e.Object.GetNamespace(), Name: canary}, !isAnswered(e.Object))
		}
	}}
}

func isAnswered(cached client.Object) bool {
	whole, _ := caches.Unpacked(cached) // the pass reports what cannot be read
	command, _ := whole.(*unstructured.Unstructured)
	if command == nil {
		return false
	}
	phase, _, _ := unstructured.NestedString(command.Object, "status", "phase")
	return phase != ""
}
