package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

// fleet is the apps of one namespace.
type fleet struct {
	*bench
	namespace string
	size      int
	seen      *progress
}

func (b *bench) newFleet(ctx context.Context, namespace string, size int) (f fleet, err error) {
	f = fleet{bench: b, namespace: namespace, size: size}
	if err := f.create(ctx, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, namespace); err != nil {
		return f, err
	}
	f.seen, err = watchProgress(ctx, b.cluster.Config, namespace)
	return f, err
}

func (f fleet) create(ctx context.Context, format string, args ...any) error {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, format, args...), object); err != nil {
		return err
	}
	object.SetNamespace(f.namespace)
	return f.admin.Create(ctx, object)
}

// runApps returns once each app has its pod.
func (f fleet) runApps(ctx context.Context) error {
	if err := forEach(ctx, f.size, f.createApp); err != nil {
		return err
	}
	return await(ctx, "the apps' pods", time.Second+time.Duration(f.size)*time.Millisecond, func() bool {
		all, err := f.cluster.Client.AppsV1().Deployments(f.namespace).List(ctx, metav1.ListOptions{ResourceVersion: "0"})
		ready := 0
		for i := 0; err == nil && i < len(all.Items); i++ {
			ready += int(all.Items[i].Status.AvailableReplicas)
		}
		return ready == f.size
	})
}

func (f fleet) createApp(ctx context.Context, name string) error {
	err := f.create(ctx, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {selector: {matchLabels: {app: %[1]s}},
	  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: "app:v1", ports: [{containerPort: 9898}]}]}}}}`, name)
	if err != nil || !f.ownRoutes {
		return err
	}
	address := ""
	if f.headless {
		address = "None"
	}
	return errors.Join(
		f.create(ctx, `{apiVersion: v1, kind: Service, metadata: {name: %[1]s}, spec: {clusterIP: %[2]q, selector: {app: %[1]s}, ports: [{name: http, port: 9898}]}}`, name, address),
		f.create(ctx, `{apiVersion: networking.istio.io/v1beta1, kind: VirtualService, metadata: {name: %[1]s},
		  spec: {hosts: [%[1]s], http: [{route: [{destination: {host: %[1]s}}]}]}}`, name),
	)
}

// createCanary takes the fields of the spec that say how a release is judged.
func (f fleet) createCanary(ctx context.Context, name, judging string) error {
	return f.create(ctx, `{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: %[1]s}, spec: {provider: istio, mode: %[2]s,
	  targetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, service: {port: 9898, headless: %[3]t}, %[4]s}}`, name, f.mode, f.headless, judging)
}

func (f fleet) push(ctx context.Context, name, tag string) error {
	_, err := f.cluster.Client.AppsV1().Deployments(f.namespace).Patch(ctx, name, types.JSONPatchType,
		fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "app:%s"}]`, tag), metav1.PatchOptions{})
	return err
}

func appName(i int) string { return fmt.Sprintf("app-%05d", i) }

// forEach does something for so many apps, a few at a time.
func forEach(ctx context.Context, count int, do func(context.Context, string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return do(ctx, appName(i)) })
	}
	return group.Wait()
}
