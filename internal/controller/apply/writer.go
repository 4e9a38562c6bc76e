// Package apply writes Kubernetes objects under Serin's field manager. Package fields tells whether a write is needed.
package apply

import (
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
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"serin.dev/serin/config"
	"serin.dev/serin/internal/fields"
)

// ErrStale says that the object changed after it was read. Its watch event is on the way.
var ErrStale = errors.New("the object has changed since it was read")

// ErrOutdatedCRD says that the cluster's definition of a kind lacks fields of its status.
var ErrOutdatedCRD = errors.New("the CRDs in the cluster are Flagger's or an older Serin's, so nothing is changed; " +
	"with the CLI of this version, run: " + config.ApplyCRDs)

// Writer writes as fields.Manager. Except for Apply, every write is conditional on what was read.
type Writer struct{ client client.Client }

// NewWriter returns a Writer.
func NewWriter(c client.Client) Writer {
	return Writer{client: client.WithFieldOwner(c, fields.Manager)}
}

// Apply sets the wanted fields, drops those that Serin set before and no longer wants, and
// leaves all others. Co-owners are no part of the digest.
func (w Writer) Apply(ctx context.Context, wanted *unstructured.Unstructured, coOwners ...metav1.OwnerReference) error {
	return w.apply(ctx, wanted, coOwners)
}

func (w Writer) apply(ctx context.Context, wanted *unstructured.Unstructured, coOwners []metav1.OwnerReference, options ...client.ApplyOption) error {
	object, err := fields.WithDigest(wanted)
	if err != nil {
		return err
	}
	object.SetOwnerReferences(append(object.GetOwnerReferences(), coOwners...))
	err = w.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), append(options, client.ForceOwnership)...)
	return describe("writing", wanted, err)
}

// DryRun asks whether the API server and its webhooks would accept an Apply.
func (w Writer) DryRun(ctx context.Context, wanted *unstructured.Unstructured) error {
	return w.apply(ctx, wanted, nil, client.DryRunAll, client.DisableReadYourWritesConsistency)
}

// Claim makes Serin the only manager of everything under some paths, and of all that was Flagger's,
// so that the next Apply replaces what is there instead of merging with it.
func (w Writer) Claim(ctx context.Context, stored *unstructured.Unstructured, paths []fields.Path) error {
	entries := fields.Claimed(stored, paths)
	if entries == nil {
		return nil
	}
	return w.Edit(ctx, stored, func() { stored.SetManagedFields(entries) })
}

// GiveUpFields ends Serin's ownership of fields in somebody else's object without changing them,
// so that the owner's next server-side apply meets no conflict.
func (w Writer) GiveUpFields(ctx context.Context, stored *unstructured.Unstructured) error {
	entries := stored.GetManagedFields()
	others := slices.DeleteFunc(slices.Clone(entries), func(e metav1.ManagedFieldsEntry) bool { return fields.IsSerin(e.Manager) })
	if len(others) == len(entries) || len(others) == 0 {
		return nil
	}
	return w.Edit(ctx, stored, func() { stored.SetManagedFields(others) })
}

// Edit calls change, and sends the difference as a merge patch. The object then holds the server's answer.
func (w Writer) Edit(ctx context.Context, stored client.Object, change func()) error {
	before, _ := stored.DeepCopyObject().(client.Object)
	change()
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	return describe("changing", before, w.client.Patch(ctx, stored, patch))
}

// operation is an entry of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// PatchField sets one field to its value in wanted, if it still has the value that was read. Unlike Edit,
// it does not fail when something else in the object has changed, such as the status of a busy Deployment.
func (w Writer) PatchField(ctx context.Context, stored, wanted *unstructured.Unstructured, field fields.Path) error {
	old, _, _ := unstructured.NestedFieldNoCopy(stored.Object, field...)
	value, _, _ := unstructured.NestedFieldNoCopy(wanted.Object, field...)
	pointer := "/" + strings.Join(field, "/")
	patch, err := json.Marshal([]operation{{"test", pointer, old}, {"replace", pointer, value}})
	if err != nil {
		return err
	}

	err = w.client.Patch(ctx, stored.DeepCopy(), client.RawPatch(types.JSONPatchType, patch))
	if failedItsTest(err) {
		return ErrStale
	}
	return describe("changing", stored, err)
}

// failedItsTest tells a JSON patch's failed test from an invalid value. Both come back as Invalid, but only the value has causes.
func failedItsTest(err error) bool {
	var refusal *apierrors.StatusError
	return apierrors.IsInvalid(err) && errors.As(err, &refusal) && refusal.ErrStatus.Details != nil && len(refusal.ErrStatus.Details.Causes) == 0
}

// Create creates an object that was read as missing, and returns the UID that it gets.
func (w Writer) Create(ctx context.Context, wanted client.Object, coOwners ...metav1.OwnerReference) (types.UID, error) {
	var options []client.CreateOption
	// Only the metadata of these is cached. Waiting to see the write would start a second watch, on the data of them all.
	if kind := wanted.GetObjectKind().GroupVersionKind().Kind; kind == "ConfigMap" || kind == "Secret" {
		options = append(options, client.DisableReadYourWritesConsistency)
	}
	object, _ := wanted.DeepCopyObject().(client.Object)
	object.SetOwnerReferences(append(object.GetOwnerReferences(), coOwners...))
	err := w.client.Create(ctx, object, options...)
	return object.GetUID(), describe("creating", wanted, err)
}

// Patch sends the difference between two states of an object, if that still has some version, and returns the server's answer.
func (w Writer) Patch(ctx context.Context, from, to client.Object, version string) (client.Object, error) {
	before, _ := from.DeepCopyObject().(client.Object)
	after, _ := to.DeepCopyObject().(client.Object)
	before.SetResourceVersion(version)
	after.SetResourceVersion(version)
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	return after, describe("changing", before, w.client.Patch(ctx, after, patch))
}

// EditForOwners is Patch, after which each field belongs to whom it did before. Kubernetes gives a changed field to whoever
// changed it, and the owner's apply then fails. The hold gives it back in the same write. Without the hold, that takes a second one.
func (w Writer) EditForOwners(ctx context.Context, stored, wanted *unstructured.Unstructured) error {
	answer := wanted.DeepCopy()
	patch := client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{})
	err := w.client.Patch(ctx, answer, patch, client.FieldOwner(fields.EditManager))
	// Until an API server has loaded a CRD's schema, it refuses what a policy would change, whatever the failurePolicy.
	// A rollback must not wait for that.
	if apierrors.IsServiceUnavailable(err) {
		err = w.client.Patch(ctx, answer, patch)
	}
	if err != nil || len(stored.GetManagedFields()) == 0 || reflect.DeepEqual(answer.GetManagedFields(), stored.GetManagedFields()) {
		return describe("changing", stored, err)
	}
	restore, err := json.Marshal([]operation{{"test", "/spec", answer.Object["spec"]}, {"replace", "/metadata/managedFields", stored.GetManagedFields()}})
	if err != nil {
		return err
	}
	if err = w.client.Patch(ctx, answer, client.RawPatch(types.JSONPatchType, restore)); failedItsTest(err) {
		return nil // somebody else has written since, and the next pass gives up what is left
	}
	return describe("changing", stored, err)
}

// TryAsAnother returns what the cluster would make of somebody else's patch.
func (w Writer) TryAsAnother(ctx context.Context, stored, wanted *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	answer := wanted.DeepCopy()
	err := w.client.Patch(ctx, answer, client.MergeFrom(stored), client.DryRunAll, client.FieldOwner(fields.Manager+"-trial"), client.DisableReadYourWritesConsistency)
	return answer, describe("trying a push to", stored, err)
}

// Replace writes a whole object that carries the version that was read.
func (w Writer) Replace(ctx context.Context, wanted *unstructured.Unstructured) error {
	return describe("writing", wanted, w.client.Update(ctx, wanted.DeepCopy()))
}

// ReplaceStatus writes an object's status. The object then holds the server's answer.
func (w Writer) ReplaceStatus(ctx context.Context, object *unstructured.Unstructured, status any) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(status)
	if err != nil {
		return err
	}
	object.Object["status"] = content
	object.SetManagedFields(nil) // the server would decode them, and then use its own
	// Without strict validation, an outdated CRD would silently drop part of the release's state.
	err = client.WithFieldValidation(w.client, metav1.FieldValidationStrict).Status().Update(ctx, object)
	if err != nil && strings.Contains(err.Error(), "unknown field") {
		return ErrOutdatedCRD
	}
	return describe("writing the status of", object, err)
}

// Delete removes the object that was read, and not a newer one of the same name.
func (w Writer) Delete(ctx context.Context, stored client.Object) error {
	object, _ := stored.DeepCopyObject().(client.Object)
	uid := stored.GetUID()
	// Of the kinds that Serin deletes, only a Job would by default leave its pods running.
	err := w.client.Delete(ctx, object, client.Preconditions{UID: &uid}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	return describe("deleting", stored, client.IgnoreNotFound(err))
}

func describe(doing string, object client.Object, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err) && object.GetUID() != "":
		return ErrStale
	default:
		return fmt.Errorf("%s %s %s: %w", doing, object.GetObjectKind().GroupVersionKind().Kind, object.GetName(), err)
	}
}
