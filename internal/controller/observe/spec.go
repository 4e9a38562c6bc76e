package observe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/review"
	"serin.dev/serin/internal/router/providers"
	"serin.dev/serin/internal/workload"
)

// accept settles which spec is in force. A refused one leaves the last accepted routing in
// its place, so that the Canary keeps its routes and can still roll back and be deleted.
func (o *observation) accept(ctx context.Context, abandonedAt *metav1.Time) error {
	findings, err := o.decode(abandonedAt)
	if err != nil {
		return err
	}
	spec, status := &o.Canary.Spec, &o.Canary.Status
	previous, err := flagger.ReadRouting(status.AcceptedSpec)
	if err != nil {
		return err
	}
	findings.Add(o.applyPolicies(ctx))
	if err := o.completeService(ctx, previous, &findings); err != nil {
		o.refuseForNow(&findings, "service", err)
	}
	if err := o.completeAutoscaler(ctx, previous); err != nil {
		o.refuseForNow(&findings, "autoscalerRef", err)
	}
	if spec.Provider, err = o.chooseProvider(ctx, cmp.Or(spec.Provider, o.from.DefaultProvider)); err != nil {
		o.refuseForNow(&findings, "provider", err)
	}
	o.chooseSides()
	findings.Add(review.Canary(o.Canary, o.from.Judge))
	findings.Add(o.from.Notifier.Review(o.Canary))

	if keepsMode, err := o.reviewMode(ctx, previous, &findings); err != nil {
		o.refuseForNow(&findings, "mode", err)
	} else if keepsMode {
		o.noteFindings(findings)
		spec.UseRouting(previous)
		o.chooseSides()
		return nil
	}
	if !findings.Refused() {
		if err := o.reviewClaims(ctx, previous, &findings); err != nil {
			o.refuseForNow(&findings, "service", err)
		}
	}
	changed := previous == nil || !flagger.SameRouting(previous, spec)
	if changed && previous != nil && status.Stable != nil && !findings.Refused() {
		if err := o.reviewChange(ctx, previous, &findings); err != nil {
			o.refuseForNow(&findings, "service", err)
		}
	}

	o.noteFindings(findings)
	switch {
	case findings.Refused() && previous != nil:
		spec.UseRouting(previous)
		o.chooseSides()
	case changed && !findings.Refused():
		if previous != nil && status.Route != nil && movesRoute(previous, spec) {
			status.FormerRoutes = append(o.routesLeftBehind(), flagger.FormerRoute{Spec: *status.AcceptedSpec})
		}
		status.AcceptedSpec = spec.Routing()
	}
	return nil
}

func (o *observation) chooseSides() {
	switch spec := &o.Canary.Spec; {
	case spec.TargetsKnative():
		o.Sides = desired.Knative{}
	case spec.Partitioned():
		o.Sides = &o.partitioned
	case spec.InPlace():
		o.Sides = &o.inPlace
	default:
		o.Sides = &o.copied
	}
}

// refuseForNow keeps the accepted routing in force while an edit cannot be looked into.
func (o *observation) refuseForNow(findings *flagger.Findings, name string, err error) {
	findings.Refuse(field.NewPath("spec", name), "could not be checked with the cluster, and will be again: %v", err)
	o.failedReads = errors.Join(o.failedReads, err)
}

// judgingFields are what the checks are made of.
var judgingFields = []string{"spec.metricsServer", "spec.analysis.metrics", "spec.analysis.webhooks", "spec.analysis.comparison", "spec.analysis.series"}

func stopsChecks(refusal flagger.Finding) bool {
	return slices.ContainsFunc(judgingFields, func(name string) bool {
		return strings.HasPrefix(refusal.Field, name) || strings.HasPrefix(name, refusal.Field+".")
	})
}

// decode reads the stored Canary. A spec that does not fit the Go types, as one stored under
// Flagger's looser schema may not, is a refusal and not an error.
func (o *observation) decode(abandonedAt *metav1.Time) (flagger.Findings, error) {
	var findings flagger.Findings
	o.Canary = &flagger.Canary{}
	if err := DecodeField(o.Stored, "metadata", &o.Canary.ObjectMeta); err != nil {
		return findings, err
	}
	o.Canary.DeletionTimestamp = cmp.Or(o.Canary.DeletionTimestamp, abandonedAt)
	if err := DecodeField(o.Stored, "status", &o.recorded); err != nil {
		return findings, fmt.Errorf("the status cannot be read, so nothing is changed: %w", err)
	}
	if o.Canary.Status = *o.recorded.DeepCopy(); !release.LeftByFlagger(&o.recorded) {
		workload.DropGuessable(o.Canary.Status.TrackedConfigs)
	}

	var mismatch *json.UnmarshalTypeError
	switch err := DecodeField(o.Stored, "spec", &o.Canary.Spec); {
	case errors.As(err, &mismatch):
		findings.Refuse(field.NewPath("spec", mismatch.Field), "does not fit the type %s; correct it", mismatch.Type)
	case err != nil:
		findings.Refuse(field.NewPath("spec"), "cannot be read: %v", err)
	}
	o.Canary.Spec.Normalize()
	return findings, nil
}

// DecodeField reads the metadata, the spec or the status of an object.
func DecodeField[T any](object *unstructured.Unstructured, name string, into *T) error {
	text, err := json.Marshal(object.Object[name])
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// reviewChange finds what is wrong with an edit to a Canary that is already at work.
func (o *observation) reviewChange(ctx context.Context, previous *flagger.CanarySpec, findings *flagger.Findings) error {
	was, is := previous.TargetRef, o.Canary.Spec.TargetRef
	if was.Kind != is.Kind || was.Name != is.Name {
		findings.Refuse(field.NewPath("spec", "targetRef"),
			"cannot change once %s %s is adopted; change it back, and create another Canary for %s", was.Kind, was.Name, is.Name)
		return nil
	}
	o.reviewMove(previous, findings)
	if err := o.reviewChangeOfRoutes(ctx, previous, findings); err != nil || findings.Refused() {
		return err
	}
	if movesRoute(previous, &o.Canary.Spec) && len(o.routesLeftBehind()) >= maxFormerRoutes {
		findings.Refuse(field.NewPath("spec"), "moves the route while %d earlier ones are yet to be removed; wait for that, or go back to one of them", maxFormerRoutes)
	}
	// Were a route that the cluster refuses accepted, no rollback could be written either.
	objection, err := o.tryRoute(ctx)
	if objection != "" {
		findings.Refuse(field.NewPath("spec", "service"), "gives a route that the cluster refuses: %s", objection)
	}
	return err
}

// maxFormerRoutes bounds status, and the objects that each step writes, however often a route is moved.
const maxFormerRoutes = 4

// routesLeftBehind are the former routes, but for those that the spec goes back to.
func (o *observation) routesLeftBehind() []flagger.FormerRoute {
	return slices.DeleteFunc(slices.Clone(o.Canary.Status.FormerRoutes), func(former flagger.FormerRoute) bool {
		then, err := flagger.ReadRouting(&former.Spec)
		return err == nil && !movesRoute(then, &o.Canary.Spec)
	})
}

func (o *observation) noteFindings(findings flagger.Findings) {
	if policies := o.Canary.Status.Policy; policies != nil {
		findings.Attribute(policies.Origins)
	}
	condition := flagger.Condition{Type: flagger.ConditionAccepted, Status: metav1.ConditionTrue, Reason: "Accepted"}
	switch {
	case findings.Refused():
		o.refusal, o.seen.Unfit = findings.Explain(), slices.ContainsFunc(findings.Refusals, stopsChecks)
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "Refused", o.refusal
	case len(findings.Warnings) > 0:
		condition.Reason, condition.Message = "AcceptedWithWarnings", flagger.Summary(findings.Warnings)
	}
	o.Canary.Status.SetCondition(condition, o.now)
}

func movesRoute(from, to *flagger.CanarySpec) bool {
	return from.Provider != to.Provider || from.ServiceName() != to.ServiceName() ||
		!reflect.DeepEqual(from.IngressRef, to.IngressRef) || !reflect.DeepEqual(from.RouteRef, to.RouteRef)
}

// chooseProvider turns a name that stands for several versions into the best that the cluster serves.
func (o *observation) chooseProvider(ctx context.Context, name string) (string, error) {
	candidates := providers.Candidates(name)
	if len(candidates) < 2 {
		return name, nil
	}
	for _, candidate := range candidates {
		var unavailable *caches.UnavailableError
		if err := o.from.Cache.Require(ctx, routeKinds(candidate)...); !errors.As(err, &unavailable) {
			return candidate.Describe().Name, err
		}
	}
	return name, nil
}

// tryRoute asks the API server and its webhooks whether they would take the spec's route, at
// rest and with the traffic of the step that is under way.
func (o *observation) tryRoute(ctx context.Context) (objection string, err error) {
	ctx, cancel := context.WithTimeout(ctx, o.from.Timeout*2/3)
	defer cancel()
	if _, ready, err := o.routerOf(ctx, &o.Canary.Spec); !ready || o.from.DryRun == nil {
		return "", err
	}
	objection, err = o.tryTraffic(ctx, flagger.Traffic{})
	if r := release.UnderWay(&o.Canary.Status); objection == "" && err == nil && r != nil && r.Wanted.ReachesCanary() {
		return o.tryTraffic(ctx, r.Wanted)
	}
	return objection, err
}

func (o *observation) tryTraffic(ctx context.Context, traffic flagger.Traffic) (objection string, err error) {
	rendered, err := o.Render(o.Canary, flagger.RouteStatus{Traffic: traffic})
	if unrenderable, is := errors.AsType[desired.RenderError](err); is {
		return flagger.Clip(unrenderable.Cause.Error()), nil
	}
	if source := rendered.Source; source != nil && source.Reason == desired.ReasonSourceNotFound {
		return source.Message, nil
	}
	for _, object := range rendered.Objects {
		if err != nil || object.Borrowed || object.Wanted.Object["spec"] == nil {
			continue
		}
		err = o.from.DryRun(ctx, object.Wanted)
		if refusal, is := errors.AsType[*apierrors.StatusError](err); is && (apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err)) {
			return flagger.Clip(refusal.Error()), nil
		}
	}
	return "", o.explained(err)
}
