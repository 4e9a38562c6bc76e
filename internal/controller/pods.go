package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

const podsTimeout = 10 * time.Second

// readPods asks for pods only when a release is judged. Watching them would cost memory for every pod of the cluster.
func (r *Reconciler) readPods(ctx context.Context, namespace string, q release.Question) release.PodReport {
	ctx, cancel := context.WithTimeout(ctx, podsTimeout)
	defer cancel()
	report, err := r.listPods(ctx, namespace, q)
	if err != nil {
		return release.PodReport{Problem: flagger.Clip(err.Error())}
	}
	return report
}

func (r *Reconciler) listPods(ctx context.Context, namespace string, q release.Question) (report release.PodReport, err error) {
	canary, canaryErr := labels.ConvertSelectorToLabelsMap(q.CanaryPods)
	primary, primaryErr := labels.ConvertSelectorToLabelsMap(q.PrimaryPods)
	either, err := eitherSide(canary, primary)
	if err := cmp.Or(canaryErr, primaryErr, err); err != nil {
		return report, err
	}
	var pods corev1.PodList
	// Version 0 lets the API server answer from its own cache.
	err = r.live.List(ctx, &pods, &client.ListOptions{Namespace: namespace, LabelSelector: either, Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	of := func(side labels.Set) release.SidePods {
		selector := side.AsSelectorPreValidated()
		return workload.Crashes(slices.DeleteFunc(slices.Clone(pods.Items), func(pod corev1.Pod) bool {
			return len(side) == 0 || !selector.Matches(labels.Set(pod.Labels))
		}))
	}
	return release.PodReport{Canary: of(canary), Primary: of(primary)}, err
}

// eitherSide selects the pods of both sides in one request, and maybe some more. The primary's labels may be unknown.
func eitherSide(canary, primary labels.Set) (labels.Selector, error) {
	if len(primary) == 0 {
		return labels.ValidatedSelectorFromSet(canary)
	}
	either := labels.NewSelector()
	for key, value := range canary {
		if primary.Has(key) {
			requirement, err := labels.NewRequirement(key, selection.In, slices.Compact([]string{value, primary[key]}))
			if err != nil {
				return nil, err
			}
			either = either.Add(*requirement)
		}
	}
	return either, nil
}
