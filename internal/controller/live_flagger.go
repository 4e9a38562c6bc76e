package controller

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/log"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/observe"
	"serin.dev/serin/internal/fields"
)

// Flagger looks at a Canary once an interval, within these bounds of its own.
const (
	flaggersDefaultInterval  = time.Minute
	flaggersShortestInterval = 10 * time.Second
)

// yieldToFlagger reports whether the Canary is left to a Flagger that may still run. That is told in
// an event and not in status, where the two controllers would overwrite each other.
func (p *pass) yieldToFlagger(ctx context.Context) bool {
	until := flaggersUntil(p.stored, p.started)
	if !p.now.Before(until) {
		return false
	}
	p.inquiries.Forget(p.name)
	p.wake(until)
	const message = "Flagger has just written this Canary's status, so Serin keeps off it. " +
		"Stop Flagger, and Serin takes over two analysis intervals after Flagger's last write."
	p.events.Of(p.name).Event(p.stored, corev1.EventTypeWarning, "FlaggerIsRunning", message)
	log.FromContext(ctx).Info(message, "reason", "FlaggerIsRunning", "until", until)
	return true
}

// flaggersUntil is when Flagger will have been silent for long enough to count as stopped. It is
// zero where no wait would tell: at rest, a running Flagger is as silent as a stopped one.
func flaggersUntil(canary *unstructured.Unstructured, started time.Time) time.Time {
	var last time.Time
	for _, write := range flaggersStatusWrites(canary) {
		if write.Time.After(last) {
			last = write.Time.Time
		}
	}
	if last.IsZero() || !last.After(started) && !flaggerIsReleasing(canary) {
		return time.Time{}
	}
	var spec flagger.CanarySpec
	_ = observe.DecodeField(canary, "spec", &spec) // the review reports what does not fit
	spec.Normalize()
	return last.Add(2 * max(spec.Analysis.Interval.Or(flaggersDefaultInterval), flaggersShortestInterval))
}

func flaggerIsReleasing(canary *unstructured.Unstructured) bool {
	_, serins, _ := unstructured.NestedFieldNoCopy(canary.Object, "status", "stable")
	phase, _, _ := unstructured.NestedString(canary.Object, "status", "phase")
	return !serins && slices.Contains([]flagger.Phase{
		flagger.PhaseProgressing, flagger.PhaseWaitingPromotion, flagger.PhasePromoting, flagger.PhaseFinalising,
	}, flagger.Phase(phase))
}

// flaggersStatusWrites is all that is worth caching of a Canary's managed fields.
func flaggersStatusWrites(canary *unstructured.Unstructured) []metav1.ManagedFieldsEntry {
	var writes []metav1.ManagedFieldsEntry
	for _, entry := range canary.GetManagedFields() {
		if entry.Manager == fields.FlaggerManager && entry.Subresource == "status" && entry.Time != nil {
			writes = append(writes, metav1.ManagedFieldsEntry{Manager: entry.Manager, Subresource: entry.Subresource, Time: entry.Time})
		}
	}
	return writes
}
