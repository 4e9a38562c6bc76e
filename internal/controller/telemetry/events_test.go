package telemetry_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	"serin.dev/serin/internal/controller/telemetry"
)

// busyServer takes an event only when the test does.
type busyServer struct {
	record.EventSink
	taken chan *corev1.Event
}

func (s busyServer) Create(event *corev1.Event) (*corev1.Event, error) {
	s.taken <- event
	return event, nil
}

func TestABurstOfEventsArrivesWholeAndInEachCanarysOrder(t *testing.T) {
	const canaries = 2000
	server := busyServer{taken: make(chan *corev1.Event)}
	events := telemetry.StartEvents(server, 16)
	defer events.Stop()

	for _, reason := range []string{"Progressing", "RolledBack"} {
		for i := range canaries {
			name := types.NamespacedName{Namespace: "shop", Name: fmt.Sprint("app-", i)}
			events.Of(name).Event(&corev1.ObjectReference{Namespace: name.Namespace, Name: name.Name}, corev1.EventTypeNormal, reason, "")
		}
	}

	told := map[string]string{}
	for arrived := range 2 * canaries {
		select {
		case event := <-server.taken:
			told[event.InvolvedObject.Name] += event.Reason + " "
		case <-time.After(time.Minute):
			t.Fatalf("only %d of %d events arrived", arrived, 2*canaries)
		}
	}
	for name, reasons := range told {
		if reasons != "Progressing RolledBack " {
			t.Fatalf("%s has the events %s", name, reasons)
		}
	}
}
