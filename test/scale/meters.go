package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"serin.dev/serin/lab"
)

func anyRequest(lab.AuditEntry) bool { return true }

// reportRequests counts the controller's requests in the API server's audit log, but for watches.
func (b *bench) reportRequests(what string, since time.Time, per int, counts func(lab.AuditEntry) bool) error {
	entries, err := b.cluster.AuditLog()
	total, kinds, last := 0, map[string]int{}, since
	for _, e := range entries {
		if e.User == user && e.Verb != "watch" && e.Time.After(since) && counts(e) {
			total, last = total+1, e.Time
			kind := strings.TrimSuffix(e.Verb+" "+e.Resource+"/"+e.Subresource, "/")
			if e.Code >= http.StatusBadRequest {
				kind += fmt.Sprintf(" (%d)", e.Code)
			}
			kinds[kind]++
		}
	}
	report(what, "%.4g, over %.1f s", float64(total)/float64(per), last.Sub(since).Seconds())
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if each := float64(kinds[kind]) / float64(per); each >= 0.05 {
			report("    "+kind, "%.1f", each)
		}
	}
	return err
}

// awaitSilence waits until the controller has neither made a request nor run a pass for a few seconds.
func (b *bench) awaitSilence(ctx context.Context) error {
	before := -1.0
	return await(ctx, "the controller to fall silent", 4*time.Second, func() bool {
		now := b.sample(ctx, "rest_client_requests_total") + b.sample(ctx, "controller_runtime_reconcile_total")
		silent := now == before
		before = now
		return silent
	})
}

// scrape returns the controller's metrics page, or nothing while it has none.
func (b *bench) scrape(ctx context.Context) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+b.metrics.String()+"/metrics", nil)
	if err != nil {
		return ""
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

// sample adds up the series of a metric.
func (b *bench) sample(ctx context.Context, metric string) float64 {
	sum := 0.0
	for line := range strings.Lines(b.scrape(ctx)) {
		if strings.HasPrefix(line, metric+" ") || strings.HasPrefix(line, metric+"{") {
			value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			sum += value
		}
	}
	return sum
}

// peakMemory is the kernel's high-water mark of the controller's resident memory, in MiB.
func (b *bench) peakMemory() float64 {
	process, err := procfs.NewProc(b.controller.PID())
	if err != nil {
		return math.NaN()
	}
	status, err := process.NewStatus()
	if err != nil || status.VmHWM == 0 {
		return math.NaN()
	}
	return float64(status.VmHWM) / (1 << 20)
}
