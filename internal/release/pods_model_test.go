package release_test

import (
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// deployment models a Deployment and the Kubernetes controller behind it.
type deployment struct {
	exists bool
	// template is an image, and for the primary also the config that its copy holds: "v2+green".
	template  string
	replicas  int32
	requested bool
	recreates bool
	paused    bool
	pods      []*pod

	// quota caps its pods, if set. broken are the images that it cannot start.
	quota  int32
	broken map[string]bool

	// status lags behind, as the real one does; edited is set until it has seen the spec.
	status struct{ pods, updated, ready int32 }
	edited bool

	autoscaler *autoscaler
}

type pod struct {
	template string
	// revision includes the config that the pod read when it started.
	revision string
	readyAt  time.Time
	sick     bool
	// crash is its container's latest.
	crash *release.Crash

	// These are a StatefulSet's.
	ordinal   int32
	createdAt time.Time
	stopping  bool
	// changedAt is when it last became ready or unready.
	changedAt time.Time
	wasReady  bool
}

// autoscaler asks for demand pods, within its bounds.
type autoscaler struct {
	own, min, demand int32
	annotations      map[string]string
}

func image(revision string) string { return contentsOf(revision).image }

func (d *deployment) setTemplate(template string) {
	d.edited = d.edited || d.template != template
	d.template = template
}

func (d *deployment) scale(replicas int32, byUser bool) {
	if d.replicas != replicas {
		d.replicas, d.requested, d.edited = replicas, byUser, true
	}
}

func (d *deployment) isReady(p *pod, now time.Time) bool {
	return !p.sick && !p.stopping && !d.broken[image(p.template)] && !now.Before(p.readyAt)
}

func (d *deployment) count(chosen func(*pod) bool) int32 {
	var n int32
	for _, p := range d.pods {
		if chosen(p) {
			n++
		}
	}
	return n
}

func (d *deployment) ready(now time.Time) int32 {
	return d.count(func(p *pod) bool { return d.isReady(p, now) })
}

func (d *deployment) remove(n int32, chosen func(*pod) bool) {
	d.pods = slices.DeleteFunc(d.pods, func(p *pod) bool {
		if n <= 0 || !chosen(p) {
			return false
		}
		n--
		return true
	})
}

// crash kills the containers of some pods, which are ready again after a start-up.
func (d *deployment) crash(n int32, crash release.Crash, startup time.Duration) {
	for _, p := range d.pods[:min(int(n), len(d.pods))] {
		p.crash, p.readyAt = &crash, crash.At.Add(startup)
	}
}

// sicken leaves so many pods unready, and the others well.
func (d *deployment) sicken(n int32) {
	for i, p := range d.pods {
		p.sick = i < int(n)
	}
}

func (d *deployment) crashes() release.SidePods {
	side := release.SidePods{Count: int32(len(d.pods))}
	for _, p := range d.pods {
		if p.crash != nil {
			side.Crashes = append(side.Crashes, *p.crash)
		}
	}
	return side
}

// run is one second's work: autoscale, start new pods, and stop old ones as the new get ready.
func (d *deployment) run(now time.Time, startup time.Duration, revision string) {
	if !d.exists {
		return
	}
	if a := d.autoscaler; a != nil && d.replicas > 0 {
		d.scale(max(a.min, a.demand), false)
	}
	isNew := func(p *pod) bool { return p.template == d.template }
	if d.paused && d.count(isNew) == 0 {
		d.remove(int32(len(d.pods))-d.replicas, func(*pod) bool { return true })
		return // it is still scaled down, but begins no rollout
	}
	isOld := func(p *pod) bool { return !isNew(p) }

	if d.recreates {
		d.pods = slices.DeleteFunc(d.pods, isOld)
	}
	for d.count(isNew) < d.replicas && (d.quota == 0 || d.count(isNew) < d.quota) {
		d.pods = append(d.pods, &pod{template: d.template, revision: revision, readyAt: now.Add(startup)})
	}
	d.remove(d.count(isNew)-d.replicas, func(p *pod) bool { return isNew(p) && !d.isReady(p, now) })
	d.remove(d.count(isNew)-d.replicas, isNew)
	d.pods = slices.DeleteFunc(d.pods, func(p *pod) bool { return isOld(p) && !d.isReady(p, now) })
	d.remove(d.ready(now)-d.replicas, isOld)
}

func (d *deployment) report(now time.Time) {
	d.status.pods, d.status.ready = int32(len(d.pods)), d.ready(now)
	d.status.updated = d.count(func(p *pod) bool { return p.template == d.template })
	d.edited = false
}

func (d *deployment) observed(revision string) release.Workload {
	if !d.exists {
		return release.Workload{}
	}
	old := d.status.pods - d.status.updated
	w := release.Workload{
		Exists: true, Revision: flagger.Revision{ID: revision}, Replicas: d.replicas, Recreates: d.recreates, Paused: d.paused, PodSelector: "app=web",
		Pods: d.status.pods, Ready: min(d.status.ready, d.replicas), Rolled: !d.edited && old == 0,
	}
	if !d.edited {
		w.ReadyNew = max(d.status.ready-old, 0)
	}
	if d.quota > 0 && d.replicas > d.quota {
		w.Trouble = "exceeded quota"
	}
	switch {
	case d.autoscaler != nil:
		w.AutoscalerMin = d.autoscaler.own
	case d.requested:
		w.Requested = d.replicas
	}
	return w
}
