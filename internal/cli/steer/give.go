package steer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/kube"
)

const pollInterval = 250 * time.Millisecond

var selfReviews = schema.GroupVersionResource{Group: "authentication.k8s.io", Version: "v1", Resource: "selfsubjectreviews"}

// UnansweredError is an order that was stored, and whose answer was not seen.
type UnansweredError struct {
	Kind, Namespace, Name string
	Cause                 error
}

func (e *UnansweredError) Error() string {
	return fmt.Sprintf("no answer from the controller (%v)\nThe order stands, and may still be obeyed. To withdraw it: kubectl -n %s delete %s %s",
		e.Cause, e.Namespace, strings.ToLower(e.Kind), e.Name)
}

func (e *UnansweredError) Unwrap() error { return e.Cause }

// Give stores an order as a CanaryCommand, signed with the caller's user name unless it has one, and returns it once
// the controller has obeyed or refused it. Only after an *UnansweredError does the order stand.
func Give(ctx context.Context, api dynamic.Interface, canary *flagger.Canary, spec serin.CanaryCommandSpec, timeout time.Duration) (*serin.CanaryCommand, error) {
	if spec.By == "" {
		spec.By = userName(ctx, api)
	}
	return submit(ctx, api, canary, "CanaryCommand", &serin.CanaryCommand{ObjectMeta: metadataOf(canary, spec.Action), Spec: spec}, timeout)
}

// Override is Give for an override, which is stored as a CanaryOverride.
func Override(ctx context.Context, api dynamic.Interface, canary *flagger.Canary, spec serin.CanaryCommandSpec, timeout time.Duration) (*serin.CanaryOverride, error) {
	answered, err := submit(ctx, api, canary, "CanaryOverride", &serin.CanaryOverride{
		ObjectMeta: metadataOf(canary, serin.ActionOverride),
		Spec:       serin.CanaryOverrideSpec{Canary: spec.Canary, Revision: spec.Revision, Release: spec.Release, By: userName(ctx, api), Reason: spec.Reason},
	}, timeout)
	if _, stands := errors.AsType[*UnansweredError](err); apierrors.IsForbidden(err) && !stands {
		err = fmt.Errorf("%w\nAn override takes a right of its own. Ask for the chart's role whose name ends in -overrider, such as serin-overrider", err)
	}
	return answered, err
}

func submit[Order any](ctx context.Context, api dynamic.Interface, canary *flagger.Canary, kind string, order *Order, timeout time.Duration) (*Order, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(order)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{Object: fields}
	object.SetGroupVersionKind(serin.GroupVersion.WithKind(kind))
	orders := kube.Client{API: api, Namespace: canary.Namespace}.Resource(object.GroupVersionKind())
	// An older CRD would silently drop the fields that bind the order.
	created, err := orders.Create(ctx, object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	if err != nil {
		return nil, err
	}
	object, err = awaitAnswer(ctx, orders, created.GetName(), timeout)
	switch {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the %s %s was deleted before its answer was seen", kind, created.GetName())
	case err != nil:
		return nil, &UnansweredError{Kind: kind, Namespace: canary.Namespace, Name: created.GetName(), Cause: err}
	}
	answered := new(Order)
	return answered, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, answered)
}

func metadataOf(canary *flagger.Canary, action serin.Action) metav1.ObjectMeta {
	// The API server cuts a longer prefix short, and with it the action.
	const maxNameLength = 44
	prefix := strings.TrimRight(canary.Name[:min(len(canary.Name), maxNameLength)], ".-")
	return metav1.ObjectMeta{
		GenerateName:    fmt.Sprintf("%s-%s-", prefix, action),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: flagger.GroupVersion.String(), Kind: "Canary", Name: canary.Name, UID: canary.UID}},
	}
}

// userName is empty if the API server does not answer in time, so that an abort is never held up.
func userName(ctx context.Context, api dynamic.Interface) string {
	const timeout, maxLength = 5 * time.Second, 253
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	question := &unstructured.Unstructured{}
	question.SetGroupVersionKind(selfReviews.GroupVersion().WithKind("SelfSubjectReview"))
	answer, err := api.Resource(selfReviews).Create(ctx, question, metav1.CreateOptions{})
	if err != nil {
		return ""
	}
	name, _, _ := unstructured.NestedString(answer.Object, "status", "userInfo", "username")
	return strings.ToValidUTF8(name[:min(len(name), maxLength)], "")
}

// awaitAnswer polls, so that giving an order takes no right to list or watch those of others.
func awaitAnswer(ctx context.Context, orders dynamic.ResourceInterface, name string, timeout time.Duration) (*unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("waited %s", timeout))
	defer cancel()

	var object *unstructured.Unstructured
	err := wait.PollUntilContextCancel(ctx, pollInterval, false, func(ctx context.Context) (done bool, err error) {
		object, err = orders.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
				return false, err
			}
			return false, nil // the API server may be back in time
		}
		object.SetManagedFields(nil)
		phase, _, err := unstructured.NestedString(object.Object, "status", "phase")
		return phase != "", err
	})
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return object, err
}
