// Package kube reads Canaries and their workloads for the commands and the dashboard.
package kube

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/workload"
)

// Client reads one namespace, or all if Namespace is empty. It is untyped, so that -o also prints
// the fields that a newer controller has written.
type Client struct {
	API       dynamic.Interface
	Namespace string
}

// Canaries is the client for Canaries.
func (c Client) Canaries() dynamic.ResourceInterface {
	return c.Resource(flagger.GroupVersion.WithKind("Canary"))
}

// Groups is the client for CanaryGroups.
func (c Client) Groups() dynamic.ResourceInterface {
	return c.Resource(serin.GroupVersion.WithKind("CanaryGroup"))
}

// Resource is the client for a kind. It needs no discovery, as all kinds that we read have regular plurals.
func (c Client) Resource(kind schema.GroupVersionKind) dynamic.ResourceInterface {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return c.API.Resource(plural).Namespace(c.Namespace)
}

// Workload reads a Canary's target, or its primary.
func (c Client) Workload(ctx context.Context, spec *flagger.CanarySpec, name string) (*workload.Workload, error) {
	kind, known := workload.KindOf(spec)
	if !known {
		return nil, fmt.Errorf("a %s is not a kind that Serin can release", spec.TargetRef.Kind)
	}
	object, err := c.Resource(kind.GroupVersionKind).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return workload.Read(object)
}

// CountPods counts the pods of the primary and the canary, and leaves out a side that the user may not read.
// All pods of a StatefulSet count as the primary's.
func (c Client) CountPods(ctx context.Context, spec *flagger.CanarySpec) view.Sides {
	count := func(name string) *view.Pods {
		side, err := c.Workload(ctx, spec, name)
		if err != nil || !side.Kind.RunsPods {
			return nil
		}
		return &view.Pods{Ready: side.State.Ready, Wanted: side.State.Replicas}
	}
	return view.Sides{Primary: count(spec.PrimaryName()), Canary: count(spec.CanaryName())}
}
