package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

	var list corev1.PodList
	if err := a.client.List(ctx, &list, client.InNamespace(a.namespace), client.MatchingLabels(set.Selector)); err != nil {
		return false, err
	}
	pods := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !metav1.IsControlledBy(&pod, set.Object) })
	isCanary := func(pod corev1.Pod) bool { return pod.Labels[workload.RevisionHashLabel] != set.Set.Current }
	next := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return isCanary(pod) && !isReady(pod) })
	if next < 0 && len(pods) >= int(set.State.Replicas) && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return !isReady(pod) }) {
		next = slices.IndexFunc(pods, isCanary)
	}
	if next >= 0 {
		return false, a.writer.Delete(ctx, &pods[next])
	}
	return !slices.ContainsFunc(pods, isCanary), nil
}

func isReady(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
