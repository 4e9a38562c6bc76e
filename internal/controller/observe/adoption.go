package observe

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/review/adoption"
	"serin.dev/serin/internal/router/services"
)

// lookAtPoliciesEvery is how often an adoption that waits is reviewed again, as no watch tells of a mended policy.
const lookAtPoliciesEvery = 10 * time.Second

// reviewAdoption leaves an app alone that adoption would harm. One that is adopted already is only told.
func (o *observation) reviewAdoption(ctx context.Context, r desired.Routing) error {
	if o.Target == nil || o.Canary.DeletionTimestamp != nil || o.Canary.Spec.TargetsKnative() {
		return nil
	}
	app, err := o.appToAdopt(ctx, r)
	if err != nil {
		return err
	}
	status := &o.Canary.Status
	adopted := status.Stable != nil || release.LeftByFlagger(status) || o.Primary != nil && !o.Canary.Spec.InPlace() || app.Apex != nil && services.Adopted(app.Apex)
	if !adopted && app.PrimaryLabels != nil {
		if app.Policies, err = o.listPolicies(ctx); err != nil {
			return err
		}
	}
	findings, warning := adoption.Review(app), ""
	if !adopted && adoption.Blocks(findings, o.Target.State.Replicas > 0) {
		o.obstruct("AdoptionUnsafe", "%s", adoption.Describe(findings))
		o.retryIn = lookAtPoliciesEvery
	} else if len(findings) > 0 {
		warning = adoption.Describe(findings)
	}
	status.Flag(flagger.ConditionAdoptionWarning, "AdoptionUnsafe", warning, o.now)
	return nil
}

func (o *observation) appToAdopt(ctx context.Context, r desired.Routing) (app adoption.App, err error) {
	app = adoption.App{Canary: o.Canary}
	for _, object := range r.Provider.Managed {
		app.Routes = append(app.Routes, adoption.Route{Stored: object.Stored, Wanted: object.Wanted})
	}
	snapshot := o.PrimarySnapshot()
	if !o.RunsPods() || snapshot == nil || o.Canary.Spec.InPlace() {
		return app, nil
	}
	app.TargetLabels, app.PrimaryLabels = o.Target.Template.Labels(), snapshot.PrimaryTemplate(o.Canary.Spec.TargetRef.Name).Labels()
	if app.Pod, err = o.Target.Template.PodSpec(); err != nil {
		return app, err
	}
	for _, key := range app.Keys() {
		selecting, err := o.read.AllowStale().GetAll(ctx, serviceKind, key)
		if err != nil {
			return app, err
		}
		app.Services = append(app.Services, selecting...)
	}
	app.Apex, err = o.get(serviceKind, o.Canary.Spec.ServiceName())
	return app, err
}

// listPolicies asks the API server, since it is needed once in a Canary's life. A role that is older than this check cannot stop an adoption.
func (o *observation) listPolicies(ctx context.Context) (policies []*unstructured.Unstructured, err error) {
	for _, kind := range adoption.PolicyKinds {
		if _, missing := o.from.missingKinds.Get(kind); missing {
			continue
		}
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		if err := o.from.Live.List(ctx, list, client.InNamespace(o.Canary.Namespace)); meta.IsNoMatchError(err) {
			o.from.missingKinds.Set(kind, nil, lookForKindEvery)
		} else if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
			return nil, err
		}
		for i := range list.Items {
			policies = append(policies, &list.Items[i])
		}
	}
	return policies, nil
}
