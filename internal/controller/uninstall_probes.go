package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"serin.dev/serin/internal/desired"
)

const (
	// answerWithin is how long a running controller gets to put a finalizer back.
	answerWithin = 4 * time.Second
	// probes give a controller that was only just uninstalled the time to stop.
	probes = 4
)

// ErrStillRunning says that the finalizers are still somebody's business.
var ErrStillRunning = errors.New("a controller still looks after some of these Canaries, so the finalizers were left; " +
	"uninstall it first, or choose the others with --namespace and --selector")

// awaitNoController frees some Canaries and sees whether they stay so. No Lease would tell of a controller that elects no leader.
// It begins with one, so that the usual mistake of a controller that still runs touches no more than that.
func (u uninstaller) awaitNoController(ctx context.Context, canaries []unstructured.Unstructured) error {
	samples := oneOfEachShard(canaries)
	if len(samples) == 0 {
		return nil
	}
	err := ErrStillRunning
	for i := 0; i < probes && errors.Is(err, ErrStillRunning); i++ {
		err = u.probe(ctx, samples[:1])
	}
	if err != nil || len(samples) == 1 {
		return err
	}
	if err = u.probe(ctx, samples[1:]); errors.Is(err, ErrStillRunning) {
		for _, canary := range samples {
			if err := u.putFinalizerBack(ctx, canary); err != nil {
				return err
			}
		}
	}
	return err
}

// oneOfEachShard has a Canary for each namespace and set of labels, since controllers choose Canaries by nothing else.
// One that is being deleted cannot get a finalizer back.
func oneOfEachShard(canaries []unstructured.Unstructured) (samples []*unstructured.Unstructured) {
	seen := sets.New[string]()
	for i := range canaries {
		canary := &canaries[i]
		if shard := canary.GetNamespace() + "/" + labels.Set(canary.GetLabels()).String(); hasFinalizer(canary) && canary.GetDeletionTimestamp() == nil && !seen.Has(shard) {
			seen.Insert(shard)
			samples = append(samples, canary)
		}
	}
	return samples
}

func (u uninstaller) probe(ctx context.Context, samples []*unstructured.Unstructured) error {
	freed := sets.New[types.UID]()
	for _, canary := range samples {
		if err := u.free(ctx, canary); err != nil {
			return err
		}
		freed.Insert(canary.GetUID())
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(answerWithin):
	}
	canaries, err := u.list(ctx)
	if slices.ContainsFunc(canaries, func(canary unstructured.Unstructured) bool {
		return freed.Has(canary.GetUID()) && hasFinalizer(&canary)
	}) {
		return ErrStillRunning
	}
	return err
}

func (u uninstaller) putFinalizerBack(ctx context.Context, canary *unstructured.Unstructured) error {
	return retryIfStale(func() error {
		if err := u.client.Get(ctx, client.ObjectKeyFromObject(canary), canary); err != nil || hasFinalizer(canary) || canary.GetDeletionTimestamp() != nil {
			return client.IgnoreNotFound(err)
		}
		return u.writer.Edit(ctx, canary, func() { controllerutil.AddFinalizer(canary, desired.Finalizer) })
	})
}
