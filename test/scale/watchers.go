package main

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// progress holds when each Canary was first seen in each phase.
type progress struct {
	mu    sync.Mutex
	since map[flagger.Phase]map[string]time.Time
	// traffic says of each whether its canary has any, by a route that is in effect.
	traffic map[string]bool
}

func watchProgress(ctx context.Context, config *rest.Config, namespace string) (*progress, error) {
	p := &progress{since: map[flagger.Phase]map[string]time.Time{}, traffic: map[string]bool{}}
	return p, watch(ctx, config, flagger.GroupVersion.WithResource("canaries"), namespace, p.note)
}

func watch(ctx context.Context, config *rest.Config, resource schema.GroupVersionResource, namespace string, note func(*unstructured.Unstructured)) error {
	api, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(api, resource, namespace, 0, nil, nil).Informer()
	_, err = informer.AddEventHandler(onEachVersion(note))
	go informer.RunWithContext(ctx)
	return err
}

func onEachVersion[Object any](handle func(Object)) cache.ResourceEventHandler {
	typed := func(object any) {
		if object, ok := object.(Object); ok {
			handle(object)
		}
	}
	return cache.ResourceEventHandlerFuncs{AddFunc: typed, UpdateFunc: func(_, object any) { typed(object) }}
}

func (p *progress) note(canary *unstructured.Unstructured) {
	name, _, _ := unstructured.NestedString(canary.Object, "status", "phase")
	phase := flagger.Phase(name)
	weight, _, _ := unstructured.NestedInt64(canary.Object, "status", "route", "weight")
	since, _, _ := unstructured.NestedString(canary.Object, "status", "route", "since")
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traffic[canary.GetName()] = weight > 0 && since != ""
	if p.since[phase] == nil {
		p.since[phase] = map[string]time.Time{}
	}
	if _, seen := p.since[phase][canary.GetName()]; !seen {
		p.since[phase][canary.GetName()] = time.Now()
	}
}

func (p *progress) reached(phase flagger.Phase) map[string]time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.since[phase])
}

func (p *progress) count(phase flagger.Phase) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.since[phase])
}

func (p *progress) known() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.traffic)
}

func (p *progress) withTraffic() (count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, has := range p.traffic {
		if has {
			count++
		}
	}
	return count
}
