package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"serin.dev/serin/internal/workload"
)

// podsReplacedWithin stays under the five minutes for which Helm waits for a hook.
const podsReplacedWithin = 3 * time.Minute

// replaceCanaryPods gives a StatefulSet's canary pods back to its current revision, one at a time.
func (a abandoned) replaceCanaryPods(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, time.Second, podsReplacedWithin, true, a.replaceCanaryPod)
	if wait.Interrupted(err) {
		return fmt.Errorf("the canary's pods of StatefulSet %s/%s are not all replaced yet, so its Services stay pinned; run serin remove-finalizers once its pods are ready",
			a.namespace, a.spec.TargetRef.Name)
	}
	return err
}

func (a abandoned) replaceCanaryPod(ctx context.Context) (done bool, err error) {
	set, err := a.markedTarget(ctx)
	switch {
	case set == nil:
		return true, err
	case set.Set.Partition != workload.AboveAllPods:
		return false, a.writer.EditForOwners(ctx, set.Object, set.InState(workload.HoldState{Holder: a.name, Template: set.Template, Held: true}))
	case !set.Set.Observed:
		return false, nil
	}

	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	if err := a.client.List(ctx, &list, client.InNamespace(a.namespace), client.MatchingLabels(set.Selector)); err != nil {
		return false, err
	}
	var pods []workload.Pod
	for _, object := range list.Items {
		if metav1.IsControlledBy(&object, set.Object) {
			pods = append(pods, workload.ReadPod(&object))
		}
	}
	isCanary := func(pod workload.Pod) bool { return pod.Hash != set.Set.Current }
	next := slices.IndexFunc(pods, func(pod workload.Pod) bool { return isCanary(pod) && !pod.Ready })
	if next < 0 && len(pods) >= int(set.State.Replicas) && !slices.ContainsFunc(pods, func(pod workload.Pod) bool { return !pod.Ready }) {
		next = slices.IndexFunc(pods, isCanary)
	}
	if next >= 0 {
		return false, a.writer.Delete(ctx, pods[next].Object)
	}
	return !slices.ContainsFunc(pods, isCanary), nil
}
