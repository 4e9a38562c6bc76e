package controller

import (
	"context"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"serin.dev/serin/internal/controller/observe"
)

// forbiddenKinds asks once, at the start. A right that is lost later holds releases, where going on would ignore a freeze.
func forbiddenKinds(ctx context.Context, m manager.Manager, namespace string) (sets.Set[schema.GroupVersionKind], error) {
	reviews, err := authorization.NewForConfigAndClient(m.GetConfig(), m.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	forbidden := sets.New[schema.GroupVersionKind]()
	for _, kind := range observe.OptionalKinds {
		resource, _ := meta.UnsafeGuessKindToResource(kind.GroupVersionKind)
		access := &authorizationv1.ResourceAttributes{Verb: "list", Group: resource.Group, Resource: resource.Resource, Namespace: namespace}
		if kind.GroupVersionKind == observe.PolicyKind.GroupVersionKind {
			access.Namespace = metav1.NamespaceNone
		}
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: access}}
		if review, err = reviews.SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{}); err != nil {
			return nil, fmt.Errorf("asking whether the controller may list %s: %w", resource.Resource, err)
		}
		if !review.Status.Allowed {
			forbidden.Insert(kind.GroupVersionKind)
			log.Log.Info("The controller's role may not list this kind, so its objects have no effect; grant that and restart to change it", "kind", kind.Kind)
		}
	}
	return forbidden, nil
}
