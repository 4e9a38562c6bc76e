package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/apply"
	"serin.dev/serin/internal/controller/observe"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/workload"
)

// Uninstalled says what RemoveFinalizers did.
type Uninstalled struct {
	// Freed are the Canaries that lost their finalizer.
	Freed []types.NamespacedName
	Held  []HeldTarget
}

// HeldTarget is a workload that is left unable to roll, as its template was never promoted.
type HeldTarget struct {
	Kind string
	Name types.NamespacedName
}

// Advice tells the workload's owner how to let it roll again.
func (t HeldTarget) Advice() string {
	state, remedy := "paused", "run kubectl rollout resume"
	if t.Kind == workload.StatefulSetKind.Kind {
		state, remedy = "partitioned", "set spec.updateStrategy.rollingUpdate.partition to 0"
	}
	return fmt.Sprintf("%s %s stays %s, as its template was never promoted. Put a good one in, and %s.", t.Kind, t.Name, state, remedy)
}

// RemoveFinalizers lets the Canaries that a selector chooses in a namespace, or in all, be deleted while no controller runs.
// Their apps go on serving from the primaries, which the keepers hold.
func RemoveFinalizers(ctx context.Context, api *rest.Config, namespace string, selector labels.Selector) (done Uninstalled, err error) {
	c, err := client.New(api, client.Options{})
	if err != nil {
		return done, err
	}
	u := uninstaller{client: c, writer: apply.NewWriter(c), scope: &client.ListOptions{Namespace: namespace, LabelSelector: selector}}

	canaries, err := u.list(ctx)
	if meta.IsNoMatchError(err) {
		return done, nil // without the CRD there is no Canary
	} else if err != nil {
		return done, err
	}
	hadFinalizer := sets.New[types.UID]()
	for i := range canaries {
		if hasFinalizer(&canaries[i]) {
			hadFinalizer.Insert(canaries[i].GetUID())
		}
	}
	if err := u.awaitNoController(ctx, canaries); err != nil {
		return done, err
	}

	// One may have moved to another shard meanwhile.
	if canaries, err = u.list(ctx); err != nil {
		return done, err
	}
	if done.Held, err = u.endReleases(ctx, canaries); err != nil {
		return done, err
	}

	held := slices.DeleteFunc(canaries, func(canary unstructured.Unstructured) bool { return !hadFinalizer.Has(canary.GetUID()) })
	var errs []error
	for i := range held {
		if err := u.free(ctx, &held[i]); err != nil {
			errs = append(errs, err)
		} else {
			done.Freed = append(done.Freed, client.ObjectKeyFromObject(&held[i]))
		}
	}
	return done, errors.Join(errs...)
}

type uninstaller struct {
	client client.Client
	writer apply.Writer
	scope  *client.ListOptions
}

func (u uninstaller) list(ctx context.Context) ([]unstructured.Unstructured, error) {
	list := canaryList()
	err := u.client.List(ctx, list, u.scope)
	return list.Items, err
}

func retryIfStale(edit func() error) error {
	return retry.OnError(retry.DefaultBackoff, func(err error) bool { return errors.Is(err, apply.ErrStale) }, edit)
}

func (u uninstaller) free(ctx context.Context, canary *unstructured.Unstructured) error {
	return retryIfStale(func() error {
		if err := u.spareApp(ctx, canary); err != nil {
			return err
		}
		if err := u.client.Get(ctx, client.ObjectKeyFromObject(canary), canary); err != nil || !hasFinalizer(canary) {
			return client.IgnoreNotFound(err)
		}
		return u.writer.Edit(ctx, canary, func() { controllerutil.RemoveFinalizer(canary, desired.Finalizer) })
	})
}

// spareApp is for a Canary that waits to hand back and has no keeper, as one that was Flagger's.
// Deleting it again, as an orphaning, makes the garbage collector leave its primary.
func (u uninstaller) spareApp(ctx context.Context, canary *unstructured.Unstructured) error {
	var spec flagger.CanarySpec
	_ = observe.DecodeField(canary, "spec", &spec) // fields that do not fit are left out, and the others read
	kind, known := workload.KindOf(&spec)
	if canary.GetDeletionTimestamp() == nil || !spec.HandsBack() || !known || spec.TargetsKnative() {
		return nil
	}

	keeper, target := &metav1.PartialObjectMetadata{}, &metav1.PartialObjectMetadata{}
	keeper.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(workload.ConfigMap))
	target.SetGroupVersionKind(kind.GroupVersionKind)
	if err := u.client.Get(ctx, types.NamespacedName{Namespace: canary.GetNamespace(), Name: desired.KeeperName(spec.TargetRef)}, keeper); !apierrors.IsNotFound(err) {
		return err
	}
	if err := u.client.Get(ctx, types.NamespacedName{Namespace: canary.GetNamespace(), Name: spec.TargetRef.Name}, target); err != nil || target.DeletionTimestamp != nil {
		return client.IgnoreNotFound(err)
	}
	uid := canary.GetUID()
	return client.IgnoreNotFound(u.client.Delete(ctx, canary, client.PropagationPolicy(metav1.DeletePropagationOrphan), client.Preconditions{UID: &uid}))
}

func hasFinalizer(canary client.Object) bool {
	return controllerutil.ContainsFinalizer(canary, desired.Finalizer)
}
