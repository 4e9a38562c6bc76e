package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/dashboard/changes"
	"serin.dev/serin/internal/cli/dashboard/rights"
	"serin.dev/serin/internal/workload"
)

// showChanges compares two revisions of a Canary. It reads no Secret.
func (d *Dashboard) showChanges(w http.ResponseWriter, r *http.Request) {
	ctx, query := r.Context(), r.URL.Query()
	canary, err := d.visible(ctx, query.Get("canary"))
	if err != nil {
		http.Error(w, err.Error(), statusOf(err))
		return
	} else if canary == nil {
		http.Error(w, "There is no such Canary.", http.StatusNotFound)
		return
	}

	var revisions [2]*workload.Snapshot
	for i, id := range []string{query.Get("from"), query.Get("to")} {
		if revisions[i], err = d.revision(ctx, canary, id); err != nil {
			http.Error(w, fmt.Sprintf("cannot read revision %s: %v", id, err), statusOf(err))
			return
		}
	}
	found := changes.Between(revisions[0], revisions[1], func(name string) (map[string]string, error) {
		return d.readConfigMap(ctx, canary.Namespace, name)
	})
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(found) // the viewer may have left
}

func (d *Dashboard) revision(ctx context.Context, canary *flagger.Canary, id string) (*workload.Snapshot, error) {
	stored, err := d.read(ctx, workload.SnapshotKind, canary.Namespace, workload.SnapshotName(canary.Name, id))
	if target := canary.Status.Target; apierrors.IsNotFound(err) && target != nil && target.Revision == id {
		return d.revisionOnTarget(ctx, canary)
	}
	if err != nil {
		return nil, err
	}
	return workload.ReadSnapshot(stored)
}

// revisionOnTarget reads a revision whose release has not begun, so that it has no snapshot.
// Whoever is asked to approve it wants to see it first.
func (d *Dashboard) revisionOnTarget(ctx context.Context, canary *flagger.Canary) (*workload.Snapshot, error) {
	ref, seen := canary.Spec.TargetRef, canary.Status.Target
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	target, err := d.client(canary.Namespace).Workload(ctx, &canary.Spec, ref.Name)
	if err != nil {
		return nil, err
	}
	snapshot := &workload.Snapshot{ID: seen.Revision, Template: target.Template}
	if snapshot.Template.Digest() != seen.Template {
		return nil, fmt.Errorf("it has no snapshot, and is no longer on the %s", ref.Kind)
	}
	for _, use := range snapshot.Template.ConfigUses() {
		if checksum := seen.Configs[use.Key()]; checksum != "" {
			snapshot.Configs = append(snapshot.Configs, workload.Config{ConfigRef: use.ConfigRef, Checksum: checksum, Copy: use.Name})
		}
	}
	return snapshot, nil
}

func (d *Dashboard) readConfigMap(ctx context.Context, namespace, name string) (map[string]string, error) {
	object, err := d.read(ctx, corev1.SchemeGroupVersion.WithKind(workload.ConfigMap), namespace, name)
	if d.options.Shared != nil && rights.DashboardDenied(err) {
		return nil, errors.New("the dashboard itself may not read ConfigMaps; an administrator can allow that with the chart's value dashboard.readConfigMaps")
	}
	if err != nil {
		return nil, err
	}
	data, _, err := unstructured.NestedStringMap(object.Object, "data")
	return data, err
}

func (d *Dashboard) read(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return d.client(namespace).Resource(kind).Get(ctx, name, metav1.GetOptions{})
}
