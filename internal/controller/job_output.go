package controller

import (
	"bytes"
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"serin.dev/serin/internal/workload"
)

// A verdict waits for the end of a log, and the node that has it may be gone.
const (
	logTimeout         = 3 * time.Second
	logLines, logBytes = 20, 1 << 20
)

// readJobOutput says what went wrong in a Job.
func (r *Reconciler) readJobOutput(ctx context.Context, namespace, job string) string {
	ctx, cancel := context.WithTimeout(ctx, podsTimeout)
	defer cancel()
	var pods corev1.PodList
	if err := r.live.List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabels{batchv1.JobNameLabel: job}); err != nil {
		return "its pods could not be read: " + err.Error()
	}
	trouble := workload.TroubleOfJob(pods.Items)
	if trouble.Running != "" {
		var err error
		if trouble.Output, err = r.endOfLog(ctx, trouble.Pod, trouble.Running); err != nil {
			return trouble.What + ", and its log could not be read: " + err.Error()
		}
	}
	if trouble.Output == "" {
		return trouble.What
	}
	secrets, err := r.secretsOf(ctx, trouble.Pod)
	if err != nil {
		return trouble.What + ", and its output is left out because its Secrets could not be read"
	}
	return trouble.What + ": " + workload.LastLines(trouble.Output, secrets)
}

// endOfLog returns whole lines only, as half of a secret would not be recognised.
func (r *Reconciler) endOfLog(ctx context.Context, pod *corev1.Pod, container string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	options := &corev1.PodLogOptions{Container: container, TailLines: new(int64(logLines)), LimitBytes: new(int64(logBytes))}
	log, err := r.logs.Pods(pod.Namespace).GetLogs(pod.Name, options).Do(ctx).Raw()
	return string(log[:bytes.LastIndexByte(log, '\n')+1]), err
}

// secretsOf returns the values of the Secrets that a pod names.
func (r *Reconciler) secretsOf(ctx context.Context, pod *corev1.Pod) (values []string, err error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	if err != nil {
		return nil, err
	}
	for _, use := range workload.Template(fields).ConfigUses() {
		if use.Kind != workload.Secret {
			continue
		}
		data, err := checkSources{live: r.live}.Secret(ctx, types.NamespacedName{Namespace: pod.Namespace, Name: use.Name})
		if err != nil && (!use.Optional || client.IgnoreNotFound(err) != nil) {
			return nil, err
		}
		for _, value := range data {
			values = append(values, string(value))
		}
	}
	return values, nil
}
