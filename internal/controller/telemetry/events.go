package telemetry

import (
	"hash/maphash"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/record"
)

// correlation keeps each step of a release as an event of its own. By default, similar
// events are merged after ten and dropped after 25, and the verdict comes last.
var correlation = record.CorrelatorOptions{BurstSize: 200, QPS: 0.2, MaxEvents: 100, LRUCacheSize: 32}

// Events sends Kubernetes events in the background. A broadcaster sends one at a time and drops what
// it cannot queue, so a single one would lose most events of a mass adoption, and a rollback's among them.
type Events struct {
	seed         maphash.Seed
	broadcasters []record.EventBroadcaster
	recorders    []record.EventRecorder
}

// StartEvents starts a broadcaster for each of the controller's workers.
func StartEvents(sink record.EventSink, workers int) *Events {
	e := &Events{seed: maphash.MakeSeed()}
	for range workers {
		broadcaster := record.NewBroadcaster(record.WithCorrelatorOptions(correlation))
		broadcaster.StartRecordingToSink(sink)
		e.broadcasters = append(e.broadcasters, broadcaster)
		e.recorders = append(e.recorders, broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "serin"}))
	}
	return e
}

// Of always gives a Canary the same recorder, which keeps its events in order.
func (e *Events) Of(canary types.NamespacedName) record.EventRecorder {
	return e.recorders[maphash.Comparable(e.seed, canary)%uint64(len(e.recorders))]
}

// Stop does not wait for the events that are still queued.
func (e *Events) Stop() {
	for _, broadcaster := range e.broadcasters {
		broadcaster.Shutdown()
	}
}
