package main

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

const doomedNamespace = "doomed"

// roundEvery is the interval of the releases that are to fail. Their rounds are spread over it.
const roundEvery = 10 * time.Second

// doomed are releases that stay on their first step until their check fails.
type doomed struct {
	fleet
	server *httptest.Server

	mu      sync.Mutex
	failing bool
	// By app: the first check that failed, and the first write of the route after that.
	failed, rerouted map[string]time.Time
}

var checkedApp = regexp.MustCompile(`app-\d+`)

// ServeHTTP answers in Prometheus's place, and so knows the moment at which a check fails.
func (d *doomed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, value := checkedApp.FindString(r.FormValue("query")), 100
	d.mu.Lock()
	if d.failing && name != "" {
		if value = 0; d.failed[name].IsZero() {
			d.failed[name] = time.Now()
		}
	}
	d.mu.Unlock()
	_, _ = fmt.Fprintf(w, `{"status":"success","data":{"resultType":"vector","result":[{"metric":{},"value":[0,"%d"]}]}}`, value)
}

func (d *doomed) noteRoute(route *unstructured.Unstructured) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if name := route.GetName(); !d.failed[name].IsZero() && d.rerouted[name].IsZero() {
		d.rerouted[name] = time.Now()
	}
}

func (b *bench) adoptDoomed(ctx context.Context) error {
	if b.rollbacks == 0 {
		return nil
	}
	apps, err := b.newFleet(ctx, doomedNamespace, b.rollbacks)
	if err != nil {
		return err
	}
	d := &doomed{fleet: apps}
	d.reset()
	d.server, b.doomed = httptest.NewServer(d), d
	routes := schema.GroupVersionResource{Group: "networking.istio.io", Version: "v1beta1", Resource: "virtualservices"}
	if err := watch(ctx, b.cluster.Config, routes, d.namespace, d.noteRoute); err != nil {
		return err
	}
	if err := d.runApps(ctx); err != nil {
		return err
	}
	err = forEach(ctx, d.size, func(ctx context.Context, name string) error {
		return d.createCanary(ctx, name, fmt.Sprintf(`metricsServer: %q, analysis: {interval: %s, threshold: 1, steps: [{weight: 20, approval: true}],
		  metrics: [{name: health, query: 'health{app="%s"}', thresholdRange: {min: 99}}]}`, d.server.URL, roundEvery, name))
	})
	if err == nil {
		err = await(ctx, "the adoptions", 200*time.Millisecond, func() bool { return d.seen.count(flagger.PhaseInitialized) == d.size })
	}
	if err != nil {
		return err
	}
	return d.giveTraffic(ctx, "v2")
}

func (d *doomed) reset() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failing, d.failed, d.rerouted = false, map[string]time.Time{}, map[string]time.Time{}
}

// giveTraffic returns once each canary has its share.
func (d *doomed) giveTraffic(ctx context.Context, tag string) error {
	d.reset()
	for i := range d.size {
		if err := d.push(ctx, appName(i), tag); err != nil {
			return err
		}
		if err := pause(ctx, roundEvery/time.Duration(d.size)); err != nil {
			return err
		}
	}
	return await(ctx, "the canaries to get traffic", 200*time.Millisecond, func() bool { return d.seen.withTraffic() == d.size })
}

func (d *doomed) fail() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failing = true
}

// reportRollbacks waits for them all.
func (d *doomed) reportRollbacks(ctx context.Context, occasion string) error {
	err := await(ctx, "the rollbacks", 200*time.Millisecond, func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		return len(d.rerouted) == d.size
	})
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	took := durations(d.failed, d.rerouted)
	report(fmt.Sprintf("Failed check to route, %d %s", d.size, occasion), "median %.2f s, 99th percentile %.2f s",
		took[len(took)/2].Seconds(), took[int(math.Ceil(0.99*float64(len(took))))-1].Seconds())
	return nil
}

// failDuringAdoption has the checks fail once the controller has a backlog, and says how much of that was left afterwards.
func (b *bench) failDuringAdoption(ctx context.Context) error {
	if b.doomed == nil {
		return nil
	}
	err := await(ctx, "a backlog", 50*time.Millisecond, func() bool { return b.apps.seen.known() >= min(b.canaries, 200) })
	if err != nil {
		return err
	}
	b.doomed.fail()
	if err := b.doomed.reportRollbacks(ctx, "during the adoption"); err != nil {
		return err
	}
	report("    Canaries yet to be adopted after the last", "%d", b.canaries-b.apps.seen.count(flagger.PhaseInitialized))
	return nil
}

// failAfterRestart has every check fail that the new controller makes.
func (b *bench) failAfterRestart(ctx context.Context) error {
	d := b.doomed
	if d == nil {
		return nil
	}
	if err := d.giveTraffic(ctx, "v3"); err != nil {
		return err
	}
	b.controller.Kill()
	d.fail()
	began := time.Now()
	if err := b.controller.Start(); err != nil {
		return err
	}
	if err := d.reportRollbacks(ctx, "after a restart"); err != nil {
		return err
	}
	// A check that is asked late delays a rollback too.
	d.mu.Lock()
	defer d.mu.Unlock()
	start := map[string]time.Time{}
	for name := range d.rerouted {
		start[name] = began
	}
	took := durations(start, d.rerouted)
	report(fmt.Sprint("    From the start, with rounds spread over ", roundEvery), "the first after %.1f s, the last after %.1f s", took[0].Seconds(), slices.Max(took).Seconds())
	return nil
}
