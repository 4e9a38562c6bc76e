package desired_test

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/router/routertest"
	"serin.dev/serin/internal/workload"
)

func TestFluxIsKeptOffATargetOnlyWhileItsRolloutToAnotherTemplateMakesProgress(t *testing.T) {
	target, err := workload.Read(routertest.Parse[unstructured.Unstructured](t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
	  spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, moment := range []struct {
		name, askedFor string
		gaveUpAt       time.Time
		reconcile      string
	}{
		{name: "at rest"},
		{name: "an undo begins", askedFor: "v2", reconcile: "disabled"},
		{name: "it goes on", askedFor: "v2", reconcile: "disabled"},
		{name: "its pods never come", askedFor: "v2", gaveUpAt: time.Now()},
		{name: "the Deployment's status has yet to catch up with that write", askedFor: "v2"},
		{name: "another push is put aside", askedFor: "v3", reconcile: "disabled"},
		{name: "the rollout is over"},
	} {
		target.State.GaveUpAt = moment.gaveUpAt
		target.Object = desired.InState(target, "web", workload.HoldState{Holder: "web", Template: target.Template, AskedFor: moment.askedFor})
		if got := target.Object.GetAnnotations()["kustomize.toolkit.fluxcd.io/reconcile"]; got != moment.reconcile {
			t.Errorf("%s: reconcile is %q, want %q", moment.name, got, moment.reconcile)
		}
	}
	if left := target.Object.GetAnnotations(); len(left) > 0 {
		t.Errorf("the target is left with %v", left)
	}
}
