package istio

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	"github.com/fluxcd/pkg/ssa/utils"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	fluxManager = "kustomize-controller"
	fluxGroup   = "kustomize.toolkit.fluxcd.io"
	syncEvery   = 2 * time.Second
)

// deliverByFlux has Flux's own library apply the rendered chart, over and over until the test ends.
func (c *chart) deliverByFlux() {
	var inGit atomic.Pointer[string]
	c.deliver = func() { inGit.Store(new(c.render())) }

	var syncing sync.WaitGroup
	c.t.Cleanup(syncing.Wait)
	syncing.Go(func() {
		for ctx := c.t.Context(); ctx.Err() == nil; time.Sleep(syncEvery) {
			if manifests := inGit.Load(); manifests != nil {
				if err := syncAsFlux(ctx, c.key.Namespace, *manifests); err != nil && ctx.Err() == nil {
					c.t.Errorf("a sync failed: %v", err)
				}
			}
		}
	})
}

// syncAsFlux uses the options that kustomize-controller does. The library always forces ownership.
func syncAsFlux(ctx context.Context, namespace, manifests string) error {
	objects, err := utils.ReadObjects(strings.NewReader(manifests))
	if err != nil {
		return err
	}
	for _, object := range objects {
		object.SetNamespace(namespace)
	}
	if err := normalize.UnstructuredList(objects); err != nil {
		return err
	}
	options := ssa.DefaultApplyOptions()
	options.ExclusionSelector = map[string]string{fluxGroup + "/reconcile": "disabled", fluxGroup + "/ssa": "Ignore"}
	options.Cleanup.Annotations = []string{corev1.LastAppliedConfigAnnotation}
	options.Cleanup.FieldManagers = []ssa.FieldManager{{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationApply}}
	for _, name := range []string{"kubectl", "before-first-apply", fluxManager} {
		options.Cleanup.FieldManagers = append(options.Cleanup.FieldManagers, ssa.FieldManager{Name: name, OperationType: metav1.ManagedFieldsOperationUpdate})
	}
	manager := ssa.NewResourceManager(cluster, nil, ssa.Owner{Field: fluxManager, Group: fluxGroup})
	manager.SetOwnerLabels(objects, "web", namespace)
	_, err = manager.ApplyAllStaged(ctx, objects, options)
	return err
}

// awaitHealth waits for what a Kustomization's health check would say of the Deployment.
func (c *chart) awaitHealth(want status.Status) {
	c.t.Helper()
	target := decode(c.t, c.key.Namespace, `{apiVersion: apps/v1, kind: Deployment}`)[0]
	eventually(c.t, func() error {
		check(c.t, cluster.Get(c.t.Context(), c.key, target))
		health, err := status.Compute(target)
		if err == nil && health.Status != want {
			return fmt.Errorf("to Flux the Deployment is %s, want %s: %s", health.Status, want, health.Message)
		}
		return err
	})
}
