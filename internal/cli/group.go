package cli

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/view"
)

const groupPrefix = "group/"

// groupName reads an argument of the form group/NAME.
func groupName(argument string) (name string, isGroup bool) {
	name = withoutKind(argument, "group", "groups", "canarygroup", "canarygroups", "canarygroup.serin.dev")
	return name, name != argument
}

// storedGroup is a group, with the objects that it was decoded from.
type storedGroup struct {
	view.Group
	object *unstructured.Unstructured
	// canaries has those of the members that exist, by name.
	canaries map[string]*unstructured.Unstructured
}

// group reads a CanaryGroup and its members, for which the get permission is enough.
// A member that is missing or cannot be decoded is no error, so that it keeps no other from being aborted.
func (c cluster) group(ctx context.Context, name string) (*storedGroup, error) {
	if name == "" {
		return nil, fmt.Errorf("name the group: %sNAME", groupPrefix)
	}
	object, err := c.Groups().Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) {
		return nil, fmt.Errorf("there is no CanaryGroup %s in the namespace %s", name, c.Namespace)
	}
	if err != nil {
		return nil, explainMissingCRD(err)
	}
	object.SetManagedFields(nil) // as kubectl does
	var typed serin.CanaryGroup
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed); err != nil {
		return nil, fmt.Errorf("cannot read the CanaryGroup %s/%s: %w", c.Namespace, name, err)
	}

	group := &storedGroup{
		Group:  view.Group{Namespace: c.Namespace, Name: name, Problem: typed.Spec.Validate().Explain()},
		object: object, canaries: map[string]*unstructured.Unstructured{},
	}
	for _, named := range typed.Spec.Members {
		member := view.Member{Member: named}
		object, err := c.Canaries().Get(ctx, named.Name, metav1.GetOptions{})
		switch {
		// No Canary has a name that cannot be part of a URL.
		case apierrors.IsNotFound(err), len(rest.IsValidPathSegmentName(named.Name)) > 0:
			member.Problem = "there is no such Canary; create it, or correct the group's spec.members"
		case err != nil:
			return nil, err
		default:
			group.canaries[named.Name] = object
			if canary, err := decode(object); err != nil {
				member.Problem = err.Error()
			} else {
				member.Canary = &canary.Canary
			}
		}
		group.Members = append(group.Members, member)
	}
	return group, nil
}
