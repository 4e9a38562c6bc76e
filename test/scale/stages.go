package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab"
)

// steps is how many each release has.
const steps = 3

func (b *bench) deploy(ctx context.Context) error {
	began := time.Now()
	err := b.apps.runApps(ctx)
	report(fmt.Sprintf("Setting up %d apps", b.canaries), "%.0f s", time.Since(began).Seconds())
	return err
}

func (b *bench) adopt(ctx context.Context) error {
	judging := fmt.Sprintf(`analysis: {interval: %s, stepWeight: 20, maxWeight: %d,
	  metrics: [{name: health, query: "vector(100)", thresholdRange: {min: 99}}]}`, b.interval, 20*steps)
	began, spent, passes := time.Now(), cpuByProgram(), b.sample(ctx, "controller_runtime_reconcile_total")
	group, during := errgroup.WithContext(ctx)
	group.Go(func() error { return b.failDuringAdoption(during) })
	group.Go(func() error {
		err := forEach(during, b.canaries, func(ctx context.Context, name string) error { return b.apps.createCanary(ctx, name, judging) })
		created := time.Since(began)
		if err == nil {
			err = await(during, "the adoptions", 200*time.Millisecond, func() bool { return b.apps.seen.count(flagger.PhaseInitialized) == b.canaries })
		}
		if err == nil {
			report(fmt.Sprintf("Adopting %d Canaries in the mode %s", b.canaries, b.mode), "%.1f s, of which %.1f s until all were created", time.Since(began).Seconds(), created.Seconds())
			reportCPU(spent)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	// Events are sent in the background, and may be behind.
	if err := b.awaitSilence(ctx); err != nil {
		return err
	}
	report("Passes an adoption", "%.1f", (b.sample(ctx, "controller_runtime_reconcile_total")-passes)/float64(b.canaries))
	return b.reportRequests("API requests an adoption", began, b.canaries, func(e lab.AuditEntry) bool { return e.Namespace != doomedNamespace })
}

func (b *bench) idle(ctx context.Context) error {
	began := time.Now()
	if err := pause(ctx, b.rest); err != nil {
		return err
	}
	b.idleGoroutines = b.sample(ctx, "go_goroutines")
	return b.reportRequests(fmt.Sprint("API requests in ", b.rest, " at rest"), began, 1, anyRequest)
}

func (b *bench) release(ctx context.Context) error {
	var mu sync.Mutex
	began, spent, pushed := time.Now(), cpuByProgram(), map[string]time.Time{}
	err := forEach(ctx, b.releases, func(ctx context.Context, name string) error {
		mu.Lock()
		pushed[name] = time.Now()
		mu.Unlock()
		return b.apps.push(ctx, name, "v2")
	})
	if err == nil {
		err = await(ctx, "the releases", 200*time.Millisecond, func() bool {
			return b.apps.seen.count(flagger.PhaseSucceeded)+b.apps.seen.count(flagger.PhaseFailed) == b.releases
		})
	}
	if failed := b.apps.seen.count(flagger.PhaseFailed); err == nil && failed > 0 {
		err = fmt.Errorf("%d good releases failed", failed)
	}
	if err == nil && b.releases > 0 {
		done := median(pushed, b.apps.seen.reached(flagger.PhaseSucceeded))
		report(fmt.Sprintf("Push to Progressing, median of %d at once", b.releases), "%.2f s", median(pushed, b.apps.seen.reached(flagger.PhaseProgressing)).Seconds())
		report("Push to Promoting, and to Finalising", "%.1f s, %.1f s",
			median(pushed, b.apps.seen.reached(flagger.PhasePromoting)).Seconds(), median(pushed, b.apps.seen.reached(flagger.PhaseFinalising)).Seconds())
		report("Push to done, median", "%.1f s, %.3fx the analysis", done.Seconds(), done.Seconds()/(steps*b.interval).Seconds())
		reportCPU(spent)
		if err = b.awaitSilence(ctx); err == nil {
			err = b.reportRequests("API requests a release", began, b.releases, anyRequest)
		}
	}
	report("Peak resident memory", "%.0f MiB", b.peakMemory())
	return err
}

func median(from, to map[string]time.Time) time.Duration {
	took := durations(from, to)
	return took[len(took)/2]
}

// durations are those of each app, the shortest first.
func durations(from, to map[string]time.Time) []time.Duration {
	var took []time.Duration
	for name, began := range from {
		took = append(took, to[name].Sub(began))
	}
	slices.Sort(took)
	return took
}

func (b *bench) restart(ctx context.Context) error {
	b.controller.Kill()
	began, spent := time.Now(), cpuByProgram()
	if err := b.startAgain(ctx); err != nil {
		return err
	}
	report("A restart, until each Canary has had a pass", "%.1f s, peak %.0f MiB", time.Since(began).Seconds(), b.peakMemory())
	reportCPU(spent)
	if err := b.awaitSilence(ctx); err != nil {
		return err
	}
	return b.reportRequests("Writes of that restart", began, 1, func(e lab.AuditEntry) bool { return e.Verb != "get" && e.Verb != "list" })
}

func (b *bench) startAgain(ctx context.Context) error {
	if err := b.controller.Start(); err != nil {
		return err
	}
	// A scrape costs the controller time for each Canary, so more Canaries are scraped less often.
	every := time.Duration(max(b.canaries, 1000)) * 500 * time.Microsecond
	return await(ctx, "a pass over each Canary", every, func() bool { return b.sample(ctx, "flagger_canary_total") == float64(b.canaries+b.rollbacks) })
}

// clutter compares two fresh controllers, so that both have listed everything.
func (b *bench) clutter(ctx context.Context) error {
	if b.unrelated == 0 {
		return nil
	}
	without, text := b.peakMemory(), strings.Repeat("x", 50_000)
	err := forEach(ctx, b.unrelated/2, func(ctx context.Context, name string) error {
		metadata := metav1.ObjectMeta{Namespace: b.apps.namespace, Name: "unrelated-" + name}
		if err := b.admin.Create(ctx, &corev1.ConfigMap{ObjectMeta: metadata, Data: map[string]string{"text": text}}); err != nil {
			return err
		}
		return b.admin.Create(ctx, &corev1.Secret{ObjectMeta: metadata, Data: map[string][]byte{"text": []byte(text)}})
	})
	if err == nil {
		b.controller.Kill()
		err = b.startAgain(ctx)
	}
	if err == nil {
		err = b.awaitSilence(ctx)
	}
	report(fmt.Sprintf("Peak memory added by %d unrelated configs", b.unrelated), "%.0f MiB", b.peakMemory()-without)
	return err
}

func (b *bench) remove(ctx context.Context) error {
	if !b.deletes {
		return nil
	}
	all := &unstructured.Unstructured{}
	all.SetGroupVersionKind(flagger.GroupVersion.WithKind("Canary"))
	err := forEach(ctx, b.canaries, func(ctx context.Context, name string) error {
		canary := all.DeepCopy()
		canary.SetNamespace(b.apps.namespace)
		canary.SetName(name)
		return client.IgnoreNotFound(b.admin.Delete(ctx, canary))
	})
	if err == nil {
		err = b.awaitSilence(ctx)
	}
	if err != nil {
		return err
	}
	passes := b.sample(ctx, "controller_runtime_reconcile_total")
	err = pause(ctx, 10*time.Second)
	report("After deleting all", "%d series, %.0f passes in 10 s, %.0f goroutines (%.0f at rest before)",
		strings.Count(b.scrape(ctx), "\nflagger_canary_"), b.sample(ctx, "controller_runtime_reconcile_total")-passes, b.sample(ctx, "go_goroutines"), b.idleGoroutines)
	return err
}
