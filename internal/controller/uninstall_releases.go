package controller

import (
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/observe"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/router/userroutes"
	"serin.dev/serin/internal/workload"
)

const (
	// lastDrain is the default of -drain-delay. The uninstalled controller's own is not known.
	lastDrain = 15 * time.Second
	// podsStopWithin bounds the wait for a canary's pods. A pod that is stopping gets no new requests anyway.
	podsStopWithin = time.Minute
)

// abandoned is a Canary that no controller looks after, with the routing that was in force.
type abandoned struct {
	uninstaller
	namespace, name string
	spec            *flagger.CanarySpec
	userRoutes      bool
	// partitioned is true if some of a StatefulSet's pods are the canary.
	partitioned bool
}

// endReleases takes back what running releases have done to the user's own objects. A Service that
// stayed pinned to one ReplicaSet would lose all its pods at the next rollout.
func (u uninstaller) endReleases(ctx context.Context, canaries []unstructured.Unstructured) (held []HeldTarget, err error) {
	var inPlace []abandoned
	var errs []error
	drains := false
	for i := range canaries {
		var status flagger.CanaryStatus
		_ = observe.DecodeField(&canaries[i], "status", &status) // fields that do not fit are left out, and the others read
		spec, err := flagger.ReadRouting(status.AcceptedSpec)
		if errs = append(errs, err); spec == nil {
			continue
		}
		a := abandoned{u, canaries[i].GetNamespace(), canaries[i].GetName(), spec, status.UserRoutes, status.Partition != nil}
		if errs = append(errs, a.restoreRoutes(ctx)); spec.InPlace() {
			running, err := a.divertCanaryService(ctx)
			inPlace, errs, drains = append(inPlace, a), append(errs, err), drains || running
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if drains {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lastDrain):
		}
	}
	for _, a := range inPlace {
		// The mark stays until the canary is gone, as the next attempt goes by it.
		if err := a.removeCanary(ctx); err != nil {
			errs = append(errs, err)
			continue
		}
		stays, err := a.unmarkTarget(ctx)
		if errs = append(errs, err); stays {
			held = append(held, HeldTarget{a.spec.TargetRef.Kind, types.NamespacedName{Namespace: a.namespace, Name: a.spec.TargetRef.Name}})
		}
	}
	return held, errors.Join(errs...)
}

func (a abandoned) unmarkTarget(ctx context.Context) (held bool, err error) {
	target, err := a.markedTarget(ctx)
	if target == nil {
		return false, err
	}
	held = workload.IsHeld(target.Object)
	return held, a.writer.EditForOwners(ctx, target.Object, desired.InState(target, a.name, workload.HoldState{Template: target.Template, Held: held}))
}

// markedTarget is nil unless the target has this Canary's mark.
func (a abandoned) markedTarget(ctx context.Context) (*workload.Workload, error) {
	kind, _ := workload.KindOf(a.spec)
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(kind.GroupVersionKind)
	err := a.client.Get(ctx, types.NamespacedName{Namespace: a.namespace, Name: a.spec.TargetRef.Name}, stored)
	if err != nil || stored.GetLabels()[workload.HeldByLabel] != workload.LabelValue(a.name) {
		return nil, client.IgnoreNotFound(err)
	}
	return workload.Read(stored)
}

func (a abandoned) restoreRoutes(ctx context.Context) (err error) {
	if !a.userRoutes {
		return nil
	}
	for _, kind := range userroutes.KindsOf(a.spec.Provider) {
		err = errors.Join(err, a.takeBackEdits(ctx, kind))
	}
	return err
}

func (a abandoned) takeBackEdits(ctx context.Context, kind schema.GroupVersionKind) error {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	err := a.client.List(ctx, list, client.InNamespace(a.namespace))
	if meta.IsNoMatchError(err) {
		return nil
	}
	for i := range list.Items {
		stored := &list.Items[i]
		if edit := (desired.Borrowed{Stored: stored, Wanted: desired.WithoutEdits(stored, a.name, a.spec)}); !edit.InSync() {
			err = errors.Join(err, a.writer.EditForOwners(ctx, edit.Stored, edit.Wanted))
		}
	}
	return err
}

// canary returns Serin's Deployment, or nil.
func (a abandoned) canary(ctx context.Context) (*appsv1.Deployment, error) {
	var canary appsv1.Deployment
	err := a.client.Get(ctx, types.NamespacedName{Namespace: a.namespace, Name: a.spec.CanaryName()}, &canary)
	if err != nil || canary.Spec.Selector.MatchLabels[workload.CanaryPodLabel] == "" {
		return nil, client.IgnoreNotFound(err)
	}
	return &canary, nil
}

// divertCanaryService leads it to the stable pods, which empties the canary whatever kind of route names it.
func (a abandoned) divertCanaryService(ctx context.Context) (running bool, err error) {
	canary, err := a.canary(ctx)
	if canary == nil && !a.partitioned || a.spec.IsWorker() {
		return false, err
	}
	var primary, diverted corev1.Service
	if err := a.client.Get(ctx, types.NamespacedName{Namespace: a.namespace, Name: a.spec.PrimaryServiceName()}, &primary); err != nil {
		return true, client.IgnoreNotFound(err)
	}
	if err := a.client.Get(ctx, types.NamespacedName{Namespace: a.namespace, Name: a.spec.CanaryServiceName()}, &diverted); err != nil {
		return true, client.IgnoreNotFound(err)
	}
	return true, a.writer.Edit(ctx, &diverted, func() { diverted.Spec.Selector = primary.Spec.Selector })
}

// removeCanary unpins the Services only once no pod of the canary could come behind them.
func (a abandoned) removeCanary(ctx context.Context) error {
	canary, err := a.canary(ctx)
	if a.partitioned {
		err = a.replaceCanaryPods(ctx)
	}
	if err != nil {
		return err
	}
	if canary != nil {
		if err := a.client.Delete(ctx, canary, client.PropagationPolicy(metav1.DeletePropagationForeground)); client.IgnoreNotFound(err) != nil {
			return err
		}
		_ = wait.PollUntilContextTimeout(ctx, time.Second, podsStopWithin, false, func(ctx context.Context) (bool, error) {
			return apierrors.IsNotFound(a.client.Get(ctx, client.ObjectKeyFromObject(canary), canary)), nil
		})
	}

	var services corev1.ServiceList
	err = errors.Join(a.takeBackEdits(ctx, workload.ServiceKind), a.client.List(ctx, &services, client.InNamespace(a.namespace)))
	for _, service := range services.Items {
		owner := metav1.GetControllerOf(&service)
		if owner != nil && owner.Kind == observe.CanaryKind.Kind && owner.Name == a.name {
			err = errors.Join(err, a.writer.Edit(ctx, &service, func() {
				for _, label := range desired.PinLabels {
					delete(service.Spec.Selector, label)
				}
			}))
		}
	}
	return err
}
