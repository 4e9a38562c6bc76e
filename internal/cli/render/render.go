// Package render shows what the controller would write for a Canary. It builds a desired.World from
// files in place of a cluster.
package render

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/workload"
)

// Options are the controller's flags, and the moment to render.
type Options struct {
	Workload workload.Options
	Router   router.Options
	// Datacenter is the name that Consul would give.
	Datacenter string
	// Weight is the canary's share, unless Step, from 1, names a step whose traffic to take.
	Weight int32
	Step   int
}

// Result is the objects, without their owner references, and what is missing from them.
type Result struct {
	Objects []*unstructured.Unstructured
	Notes   []string
}

// preview is the work on one Canary.
type preview struct {
	Result
	desired.World
	sides   desired.Copied
	files   Files
	options Options
	// sources are the configs with their data.
	sources map[workload.ConfigRef]*unstructured.Unstructured
}

func newPreview(canary *flagger.Canary, files Files, options Options) *preview {
	p := &preview{files: files, options: options, sources: map[workload.ConfigRef]*unstructured.Unstructured{}}
	p.World = desired.World{
		Options: desired.Options{Workload: options.Workload, Router: options.Router}, Canary: canary.DeepCopy(), Stored: &unstructured.Unstructured{},
		Sides: &p.sides, Snapshots: map[string]desired.Snapshot{}, Configs: map[workload.ConfigRef]desired.Config{},
	}
	return p
}

// Of renders for a Canary that the review accepts, as if its target had just been adopted.
func Of(canary *flagger.Canary, files Files, options Options) (Result, error) {
	p := newPreview(canary, files, options)
	traffic, err := p.traffic()
	if err != nil {
		return Result{}, err
	}
	if canary.Spec.TargetsKnative() {
		p.note("Serin creates nothing for a Knative Service, and writes only its spec.traffic, with names that Knative has yet to give")
		return p.Result, nil
	}
	if isWorker, err := p.completeSpec(); isWorker || err != nil {
		return p.Result, err
	}
	p.Canary.Status = flagger.CanaryStatus{Phase: flagger.PhaseInitialized, AcceptedSpec: p.Canary.Spec.Routing(), Route: &flagger.RouteStatus{Traffic: traffic}}
	release.SetCookies(p.Canary, traffic)
	steps := []func() error{p.findTarget, p.findAutoscaler, p.findRouteInputs, p.findUserRoutes}
	if canary.Spec.InPlace() {
		steps = []func() error{p.findTargetInPlace, p.findRouteInputs, p.findUserRoutes}
	}
	for _, find := range steps {
		if err := find(); err != nil {
			return Result{}, err
		}
	}

	want := release.Want{Scope: release.WriteEverything}
	if stable := p.Canary.Status.Stable; stable != nil {
		want.Primary = release.Side{Revision: stable.ID, Replicas: max(p.Target.State.Replicas, 1)}
		want.Target.Replicas = p.Target.State.Replicas
	}
	if err := p.show(desired.Writes(&p.World, release.Decision{Status: p.Canary.Status, Want: want})); err != nil || p.Mesh == nil {
		return p.Result, err
	}
	err = p.consulEntries(traffic)
	return p.Result, err
}

// show keeps the objects that serve the app, pods first, and without Serin's bookkeeping.
func (p *preview) show(writes []desired.Write) error {
	var copies, workloads, autoscalers, routes []*unstructured.Unstructured
	for _, write := range writes {
		object, _ := write.Wanted.(*unstructured.Unstructured)
		switch {
		case write.Err != nil:
			return write.Err
		case object == nil:
		case write.Verb == desired.Copy:
			workload.CopyData(object, p.sources[write.Source.ConfigRef])
			copies = append(copies, withoutSecrets(object))
		case write.Verb == desired.Create && object.GroupVersionKind() != workload.SnapshotKind:
			workloads = append(workloads, object)
		case write.Verb == desired.Edit && object.GetKind() != p.Canary.Spec.TargetRef.Kind:
			routes = append(routes, object)
		case write.Verb != desired.Apply:
		case p.Canary.Spec.AutoscalerRef != nil && object.GetKind() == p.Canary.Spec.AutoscalerRef.Kind:
			autoscalers = append(autoscalers, object)
		default:
			routes = append(routes, object)
		}
	}
	p.Objects = slices.Concat(copies, workloads, autoscalers, routes)
	for _, object := range p.Objects {
		object.SetOwnerReferences(nil)
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", fields.OriginalAnnotation)
	}
	return nil
}

func (p *preview) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *preview) traffic() (flagger.Traffic, error) {
	spec, moment := &p.Canary.Spec, p.options
	steps := release.Compile(spec, release.Settings{}).Steps
	switch {
	case moment.Step > len(steps):
		return flagger.Traffic{}, fmt.Errorf("has no step %d; its last is %d", moment.Step, len(steps))
	case moment.Step > 0:
		return steps[moment.Step-1].Traffic, nil
	case moment.Weight == 0:
		return flagger.Traffic{}, nil
	case !spec.ShiftsTraffic():
		return flagger.Traffic{}, errors.New("has a provider that shifts no traffic; leave --weight out")
	case len(spec.Analysis.Steps) > 0:
		return flagger.Traffic{Weight: moment.Weight}, nil
	default:
		return flagger.Traffic{Weight: moment.Weight, Match: spec.Analysis.Match}, nil
	}
}
