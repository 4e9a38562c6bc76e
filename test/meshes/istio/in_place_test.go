package istio

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab"
)

var installHold = sync.OnceValue(func() error { return theLab.InstallHold(context.Background()) })

func requireHold(t *testing.T) {
	t.Helper()
	err := installHold()
	if errors.Is(err, lab.ErrUnavailable) {
		lab.SkipForMissingProgram(t, err.Error())
	}
	check(t, err)
}

func TestAReleaseAndARollbackInPlaceGoThroughTheAppsOwnVirtualService(t *testing.T) {
	t.Parallel()
	requireHold(t)
	kiosk := deploy(t, "in-place", read(t, examples+"in-place.yaml"))
	route := func() any {
		stored := istioObject(t, "VirtualService", "in-place", "front", "{}")
		check(t, cluster.Get(t.Context(), client.ObjectKeyFromObject(stored), stored))
		return stored.Object["spec"]
	}
	outside, inside := atIngress(t, "kiosk.example.com"), startSidecar(t, "in-place", "*").to("kiosk", 8080)
	traffic, written := startLoad(t, outside, inside), route()

	kiosk.adopt()
	kiosk.promote(outside, inside)
	kiosk.rollBack(failsHalfItsRequests, outside, inside)
	traffic.stop()
	if now := route(); !reflect.DeepEqual(now, written) {
		t.Errorf("the route was %v, and is %v", written, now)
	}
}

func TestAnAutoscaledChartGoesFromAdoptionToDeletionAsItWasWrittenAndLosesNoRequest(t *testing.T) {
	t.Parallel()
	requireHold(t)
	serin, err := theLab.Build(t.Context(), "./cmd/serin")
	check(t, err)
	cpu := startMetricsServer(t)
	for namespace, chooseTool := range map[string]func(*chart){"by-helm": (*chart).deliverByHelm, "by-flux": (*chart).deliverByFlux} {
		t.Run(namespace, func(t *testing.T) {
			t.Parallel()
			web := newChart(t, namespace)
			chooseTool(web)
			// A pod is to use 80m, so this is half a pod's work short of what some pods can do.
			web.liveALife(serin, func(pods int) { cpu.set(namespace, 80*pods-40) })
		})
	}
}

func (c *chart) liveALife(serin string, bringWorkFor func(pods int)) {
	const mark, held = "serin.dev/held-by", "serin.dev/held"
	type pods = map[string]int
	t := c.t

	bringWorkFor(2)
	c.upgrade("v1")
	before := c.awaitPods(pods{"v1": 2})
	outside, sidecar := atIngress(t, c.key.Namespace+".example.com"), startSidecar(t, c.key.Namespace, "*")
	inside, internal := sidecar.to("web", 8080), sidecar.to("internal", 8081)
	traffic := startLoad(t, outside, inside, internal)

	t.Log("The adoption replaces no pod.")
	c.adopt()
	c.awaitAsWritten(false, mark)
	if now := c.awaitPods(pods{"v1": 2}); !slices.Equal(now, before) {
		t.Errorf("the adoption turned the pods %v into %v", before, now)
	}

	t.Log("The work doubles during a good release, and the canary grows with the app.")
	c.hold.Store(&flagger.Traffic{Weight: 60})
	c.upgrade("v2", "startup=3s") // longer than from one sync to the next
	c.holdAt(flagger.Traffic{Weight: 60})
	c.awaitPods(pods{"v1": 2, "v2": 2})
	bringWorkFor(4)
	c.awaitPods(pods{"v1": 4, "v2": 3})
	c.holdAt(flagger.Traffic{Weight: 60})
	awaitShare(t, "v2", 0, internal)
	c.hold.Store(nil)
	c.awaitOutcome(1, flagger.OutcomePromoted)
	c.awaitPods(pods{"v2": 4})
	c.awaitAsWritten(false, mark)
	c.awaitHealth(status.CurrentStatus)

	t.Log("It halves again, and a bad release is rolled back.")
	bringWorkFor(2)
	c.awaitPods(pods{"v2": 2})
	c.hold.Store(&flagger.Traffic{Weight: 20})
	c.upgrade("v3", "errorRate=0.5")
	c.awaitOutcome(2, flagger.OutcomeRolledBack)
	c.awaitAsWritten(true, held, mark)
	c.awaitHealth(status.InProgressStatus)

	t.Log("The app grows by stable pods while the rejected template is held.")
	bringWorkFor(3)
	c.awaitPods(pods{"v2": 3})

	t.Log("It shrinks during the next release, which a fix supersedes.")
	c.upgrade("v4")
	bringWorkFor(2)
	c.awaitPods(pods{"v2": 2, "v4": 1})
	c.holdAt(flagger.Traffic{Weight: 20})
	c.upgrade("v5")
	c.awaitOutcome(3, flagger.OutcomeSuperseded)
	c.hold.Store(nil)
	c.awaitOutcome(4, flagger.OutcomePromoted)
	c.awaitPods(pods{"v5": 2})
	c.awaitAsWritten(false, mark)

	t.Log("An undo gets through, although the chart still says v5.")
	c.run(serin, "undo", "web")
	c.awaitOutcome(5, flagger.OutcomeRestored)
	c.deliver()
	c.awaitAsWritten(true, held, mark)
	before = c.awaitPods(pods{"v2": 2})

	t.Log("The deletion replaces no pod, and leaves nothing behind but the pause.")
	c.deleteCanary()
	c.upgrade("v2", "startup=3s")
	c.awaitAsWritten(true)
	if now := c.awaitPods(pods{"v2": 2}); !slices.Equal(now, before) {
		t.Errorf("the deletion turned the pods %v into %v", before, now)
	}

	traffic.stop()
	if tally := traffic.runs[internal.String()].Tally(); tally.OK["v3"]+tally.Errors.Total() > 0 {
		t.Errorf("the bad version was reached past the route: %s", tally)
	}
}
