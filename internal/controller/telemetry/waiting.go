package telemetry

import (
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// Start says that this replica is at work, until it stops. A manager calls it once it leads and its caches are full.
func (m *Metrics) Start(ctx context.Context) error {
	m.active.Set(1)
	defer m.active.Set(0)
	<-ctx.Done()
	return nil
}

// Waiting keeps the one series that says what a Canary's release waits for. The step is a
// label so that each step starts an alert's clock again.
func (m *Metrics) Waiting(canary *flagger.Canary, reason release.WaitingReason) {
	var labels []string
	if reason != "" {
		step := 0
		if r := canary.Status.Release; r != nil {
			step = int(r.Step)
		}
		labels = []string{canary.Name, canary.Namespace, strconv.Itoa(step), string(reason)}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.setWaiting(types.NamespacedName{Namespace: canary.Namespace, Name: canary.Name}, labels)
}

// setWaiting adds the new series first, so that no scrape finds a release without one.
func (m *Metrics) setWaiting(canary types.NamespacedName, labels []string) {
	before := m.waits[canary]
	if slices.Equal(before, labels) {
		return
	}
	if delete(m.waits, canary); labels != nil {
		m.waits[canary] = labels
		m.waiting.WithLabelValues(labels...).Set(1)
	}
	m.waiting.DeleteLabelValues(before...)
}
