package kubelet

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
)

// The reasons that a real kubelet gives for a container that does not start.
const (
	reasonImagePull   = "ImagePullBackOff"
	reasonConfigError = "CreateContainerConfigError"
	reasonCrash       = "CrashLoopBackOff"
)

// startError is shown in the pod's status, where other errors are simply retried.
type startError struct{ reason, message string }

func (f *startError) Error() string { return f.reason + ": " + f.message }

// syncPod takes a pod one step along: bound, started, ready, stopped, deleted.
func (k *Kubelet) syncPod(ctx context.Context, name cache.ObjectName) error {
	pod, err := k.pods.Pods(name.Namespace).Get(name.Name)
	gone := apierrors.IsNotFound(err)
	if err != nil && !gone {
		return err
	}
	running := k.appOf(name)
	if running != nil && (gone || running.pod.UID != pod.UID) {
		k.discard(name, running)
		running = nil
	}
	switch {
	case gone:
		return nil
	case pod.DeletionTimestamp != nil && belongsToJob(pod) && pod.Status.Phase == corev1.PodPending:
		// A kubelet ends a deleted pod before it removes it, and a Job may wait for that to replace the pod.
		return k.writeStatus(ctx, pod, podStatus(pod, corev1.PodFailed, corev1.ContainerState{}, false))
	case pod.DeletionTimestamp != nil:
		return k.terminate(ctx, pod, running)
	case pod.Spec.NodeName == "":
		return k.bind(ctx, pod)
	case belongsToJob(pod):
		return k.runToCompletion(ctx, pod)
	case running == nil:
		return k.start(ctx, pod)
	default:
		return k.reportRunning(ctx, pod, running)
	}
}

func (k *Kubelet) bind(ctx context.Context, pod *corev1.Pod) error {
	return k.client.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: NodeName},
	}, metav1.CreateOptions{})
}

func (k *Kubelet) start(ctx context.Context, pod *corev1.Pod) error {
	running, err := k.launch(ctx, pod)
	if failure, ok := errors.AsType[*startError](err); ok {
		return k.writeStatus(ctx, pod, pendingStatus(pod, failure))
	}
	if err != nil {
		return err
	}
	k.mu.Lock()
	k.apps[cache.MetaObjectToName(pod)] = running
	k.mu.Unlock()
	return k.reportRunning(ctx, pod, running)
}

func (k *Kubelet) launch(ctx context.Context, pod *corev1.Pod) (*app, error) {
	if k.neverStart.afflict(pod) {
		return nil, &startError{reasonImagePull, "the lab was told not to start this pod"}
	}
	config, err := configReader{k.client.CoreV1(), pod}.read(ctx)
	if err != nil {
		return nil, err
	}
	behaviour, err := parseBehaviour(pod.Spec.Containers[0].Image, config)
	if err != nil {
		return nil, &startError{reasonCrash, err.Error()}
	}
	running, err := startApp(pod, behaviour, k.network.nextAddress(), k.metrics, &k.failing)
	if err != nil {
		return nil, &startError{reasonCrash, err.Error()}
	}
	return running, nil
}

func (k *Kubelet) reportRunning(ctx context.Context, pod *corev1.Pod, running *app) error {
	ready, changesIn := running.behaviour.readiness(time.Since(running.startedAt))
	if changesIn > 0 {
		k.podQueue.AddAfter(cache.MetaObjectToName(pod), changesIn)
	}
	if every := running.behaviour.oom; every > 0 {
		k.podQueue.AddAfter(cache.MetaObjectToName(pod), every-time.Since(running.startedAt)%every)
	}
	return k.writeStatus(ctx, pod, runningStatus(pod, running, ready && !k.unready.afflict(pod)))
}

func (k *Kubelet) writeStatus(ctx context.Context, pod *corev1.Pod, status corev1.PodStatus) error {
	if equality.Semantic.DeepEqual(pod.Status, status) {
		return nil
	}
	updated := pod.DeepCopy()
	updated.Status = status
	_, err := k.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, updated, metav1.UpdateOptions{})
	return err
}

func (k *Kubelet) terminate(ctx context.Context, pod *corev1.Pod, running *app) error {
	grace := time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second
	if running != nil && !running.stopped.Load() {
		if !running.terminating {
			running.terminating = true
			k.workers.Go(func() {
				running.terminate(ctx, grace)
				k.podQueue.Add(cache.MetaObjectToName(pod))
			})
		}
		return nil
	}
	if grace == 0 {
		return nil // only finalizers keep it
	}
	return k.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      &metav1.Preconditions{UID: &pod.UID},
	})
}

func (k *Kubelet) appOf(name cache.ObjectName) *app {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.apps[name]
}

func (k *Kubelet) discard(name cache.ObjectName, running *app) {
	running.kill()
	k.metrics.forget(running.pod)
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.apps, name)
}
