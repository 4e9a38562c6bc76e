package observe

import (
	"context"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/review/adoption"
	"serin.dev/serin/internal/router/services"
)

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
	if err := o.findPolicies(ctx, &app, adopted); err != nil {
		if !adopted {
			return err
		}
		o.retryIn = lookForKindEvery // a warning is not worth holding a release up
		return nil
	}
	findings, warning := adoption.Review(app), ""
	if !adopted && adoption.Blocks(findings, o.Target.State.Replicas > 0) {
		o.obstruct("AdoptionUnsafe", "%s", adoption.Describe(findings))
	} else if len(findings) > 0 {
		warning = adoption.Describe(findings)
	}
	status.Flag(flagger.ConditionAdoptionWarning, "AdoptionUnsafe", warning, o.now)
	return nil
}

func (o *observation) appToAdopt(ctx context.Context, r desired.Routing) (app adoption.App, err error) {
	app = adoption.App{Canary: o.Canary}
	if snapshot := o.PrimarySnapshot(); o.RunsPods() && snapshot != nil && !o.Canary.Spec.InPlace() {
		app.TargetLabels, app.PrimaryLabels = o.Target.Template.Labels(), snapshot.PrimaryTemplate(o.Canary.Spec.TargetRef.Name).Labels()
		if app.Pod, err = o.Target.Template.PodSpec(); err != nil {
			return app, err
		}
		if app.Services, err = filedUnder(ctx, o.read, serviceKind, app.ServiceKeys()); err != nil {
			return app, err
		}
		app.Apex, err = o.get(serviceKind, o.Canary.Spec.ServiceName())
	}
	app.AddRouting(r)
	return app, err
}

// findPolicies reads the kinds that the cluster has and the controller's role allows, and so is woken when one is mended.
func (o *observation) findPolicies(ctx context.Context, app *adoption.App, adopted bool) (err error) {
	if app.PrimaryLabels == nil {
		return nil
	}
	// No event tells of a new CRD or a wider role, and at rest nothing is asked.
	askAgainAfter := time.Duration(math.MaxInt64)
	if !adopted {
		askAgainAfter = lookForKindEvery
	} else if o.Canary.Status.Release != nil {
		askAgainAfter = time.Hour
	}
	find := func(kind caches.Kind, keys []string) ([]*unstructured.Unstructured, error) {
		if offered, err := o.from.Cache.Offers(ctx, kind, askAgainAfter); !offered {
			return nil, err
		}
		return filedUnder(ctx, o.read.In(metav1.NamespaceAll), kind, keys)
	}
	keys := app.PolicyKeys()
	for _, kind := range adoption.PolicyKinds {
		found, err := find(caches.Kind{GroupVersionKind: kind, Keys: whole(adoption.KeysOfPolicy)}, keys)
		if err != nil {
			return err
		}
		app.Policies = append(app.Policies, found...)
	}
	if len(app.Policies) > 0 {
		namespace, err := o.namespace(ctx, o.Canary.Namespace)
		if err != nil {
			return err
		}
		if namespace != nil {
			app.NamespaceLabels = namespace.Labels
		}
	}
	app.Monitors, err = find(caches.Kind{GroupVersionKind: adoption.MonitorKind, Keys: whole(adoption.KeysOfMonitor)}, app.MonitorKeys())
	return err
}

// filedUnder returns other people's objects that have any of some keys, each once.
func filedUnder(ctx context.Context, read caches.Reader, kind caches.Kind, keys []string) (all []*unstructured.Unstructured, err error) {
	for _, key := range keys {
		found, err := read.AllowStale().GetAll(ctx, kind, key)
		if err != nil {
			return nil, err
		}
		for _, object := range found {
			if !containsObject(all, object) {
				all = append(all, object)
			}
		}
	}
	return all, nil
}

func containsObject(objects []*unstructured.Unstructured, object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(objects, func(other *unstructured.Unstructured) bool { return other.GetUID() == object.GetUID() })
}
