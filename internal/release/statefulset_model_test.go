package release_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/workload"
)

// statefulSet models Kubernetes' controller. A revision's hash is its image.
type statefulSet struct {
	app      *heldApp
	parallel bool
	current  string
	status   workload.StatefulSet
}

func newStatefulSet(a *heldApp) *statefulSet {
	for i, p := range a.primary.pods {
		p.ordinal = int32(i)
	}
	return &statefulSet{app: a, current: "v1"}
}

func (s *statefulSet) partition() int32 {
	partition, _, _ := unstructured.NestedInt64(s.app.object.Object, "spec", "updateStrategy", "rollingUpdate", "partition")
	return int32(partition)
}

// run stops one pod at most. With the policy OrderedReady, it does nothing past the first that is not ready.
func (s *statefulSet) run() {
	a, d := s.app, &s.app.primary
	d.pods = slices.DeleteFunc(d.pods, func(p *pod) bool { return p.stopping })
	for ordinal := range d.replicas {
		at, exists := slices.BinarySearchFunc(d.pods, ordinal, func(p *pod, ordinal int32) int { return cmp.Compare(p.ordinal, ordinal) })
		if !exists {
			template := d.template
			if ordinal < s.partition() {
				template = s.current
			}
			d.pods = slices.Insert(d.pods, at, &pod{template: template, revision: template, ordinal: ordinal, createdAt: a.now, readyAt: a.now.Add(a.startup)})
		}
		if !s.parallel && !d.isReady(d.pods[at], a.now) {
			return
		}
	}
	for _, p := range slices.Backward(d.pods) {
		if p.stopping = p.ordinal >= d.replicas || p.ordinal >= s.partition() && p.template != d.template; p.stopping {
			a.laws.ofStepsPod(p)
			return
		}
		if p.ordinal >= s.partition() && !d.isReady(p, a.now) {
			return
		}
	}
	if d.count(func(p *pod) bool { return p.template != d.template || !d.isReady(p, a.now) }) == 0 {
		s.current = d.template
	}
}

func (s *statefulSet) report() {
	d := &s.app.primary
	s.status = workload.StatefulSet{Current: s.current, Update: d.template, Updated: d.count(func(p *pod) bool { return p.template == d.template && !p.stopping })}
}

func (s *statefulSet) shown() workload.StatefulSet {
	if s == nil {
		return workload.StatefulSet{}
	}
	return s.status
}

func (s *statefulSet) show(target *workload.Workload, sides *desired.Partitioned) {
	target.Set, target.State.Sizing = s.status, 0
	target.Set.Partition, target.Set.Observed = s.partition(), !s.app.primary.edited
	sides.Revisions = map[string]*workload.Snapshot{s.status.Current: snapshotOf(s.status.Current), s.status.Update: snapshotOf(s.status.Update)}
	for _, p := range s.app.shown {
		o := object(workload.PodKind, fmt.Sprint("web-", p.ordinal), nil)
		o.SetUID(p.uid())
		sides.Pods = append(sides.Pods, workload.Pod{Object: o, Ordinal: p.ordinal, Hash: p.template, Ready: p.ready, Stopping: p.stopping, CreatedAt: p.createdAt, Since: p.changedAt})
		sides.Revisions[p.template] = snapshotOf(p.template)
	}
}

func (p *pod) uid() types.UID { return types.UID(fmt.Sprint(p.ordinal, p.createdAt.Unix())) }

// delete shows in the cache at once, as the controller reads its own writes.
func (s *statefulSet) delete(stored *unstructured.Unstructured) {
	a := s.app
	for _, p := range a.primary.pods {
		if p.uid() == stored.GetUID() {
			a.laws.ofPodDeletion(p)
			p.stopping = true
		}
	}
	for i := range a.shown {
		if p := &a.shown[i]; p.uid() == stored.GetUID() {
			p.stopping, p.ready = true, false
		}
	}
}

// String lists the pods by ordinal. Those in brackets are not ready.
func (s *statefulSet) String() string {
	var pods []string
	for _, p := range s.app.primary.pods {
		if s.app.primary.isReady(p, s.app.now) {
			pods = append(pods, p.template)
		} else {
			pods = append(pods, "("+p.template+")")
		}
	}
	return strings.Join(pods, " ")
}
