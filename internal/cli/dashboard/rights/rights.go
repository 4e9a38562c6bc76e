// Package rights asks the API server what a person may do, so that a shared dashboard does no more for them.
// The dashboard thus needs no right to impersonate anyone, and the API server need not know the identity provider.
package rights

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"serin.dev/serin/internal/cli/dashboard/login"
)

const (
	// allowedFor is how long a right to read outlasts its removal.
	allowedFor = 10 * time.Second
	// deniedFor is longer, as a person of one team is denied in every other team's namespace.
	deniedFor     = time.Minute
	mostVerdicts  = 100_000
	reviewsAtOnce = 16
	reviewTimeout = 10 * time.Second
)

var errNobody = errors.New("nobody is logged in")

// Right is some verbs on a kind of object.
type Right struct {
	Group, Resource string
	Verbs           []string
}

// Checker answers for the person in each call's context.
type Checker struct {
	// API makes a request with the dashboard's own account, but only if the person may make it too.
	API dynamic.Interface

	reviews  authorization.AuthorizationV1Interface
	verdicts *cache.LRUExpireCache
}

// New returns a Checker that asks and acts with the account of config.
func New(config *rest.Config) (*Checker, error) {
	reviews, err := authorization.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	c := &Checker{reviews: reviews, verdicts: cache.NewLRUExpireCache(mostVerdicts)}
	guarded := rest.CopyConfig(config)
	guarded.Wrap(c.guard)
	c.API, err = dynamic.NewForConfig(guarded)
	return c, err
}

// Where returns those of some namespaces in which the person has a right.
func (c *Checker) Where(ctx context.Context, right Right, namespaces ...string) (sets.Set[string], error) {
	if len(namespaces) > 1 {
		if everywhere, err := c.has(ctx, right, metav1.NamespaceAll); err != nil {
			return nil, err
		} else if everywhere {
			return sets.New(namespaces...), nil
		}
	}
	allowed := make([]bool, len(namespaces))
	asking, ctx := errgroup.WithContext(ctx)
	asking.SetLimit(reviewsAtOnce)
	for i, namespace := range namespaces {
		asking.Go(func() (err error) {
			allowed[i], err = c.has(ctx, right, namespace)
			return err
		})
	}
	if err := asking.Wait(); err != nil {
		return nil, err
	}
	found := sets.New[string]()
	for i, namespace := range namespaces {
		if allowed[i] {
			found.Insert(namespace)
		}
	}
	return found, nil
}

func (c *Checker) has(ctx context.Context, right Right, namespace string) (bool, error) {
	for _, verb := range right.Verbs {
		allowed, err := c.recall(ctx, authorizationv1.ResourceAttributes{Namespace: namespace, Verb: verb, Group: right.Group, Resource: right.Resource})
		if !allowed {
			return false, err
		}
	}
	return true, nil
}

// recall is review, with a recent verdict if there is one.
func (c *Checker) recall(ctx context.Context, what authorizationv1.ResourceAttributes) (bool, error) {
	person, _ := login.PersonOf(ctx) // review refuses nobody's request, so there is no verdict for one
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %#v", person.Name, person.Groups, what))
	if verdict, known := c.verdicts.Get(key); known {
		return verdict == true, nil
	}
	allowed, err := c.review(ctx, what)
	if allowed {
		c.verdicts.Add(key, true, allowedFor)
	} else if err == nil {
		c.verdicts.Add(key, false, deniedFor)
	}
	return allowed, err
}

func (c *Checker) review(ctx context.Context, what authorizationv1.ResourceAttributes) (bool, error) {
	person, found := login.PersonOf(ctx)
	if !found {
		return false, errNobody
	}
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	spec := authorizationv1.SubjectAccessReviewSpec{User: person.Name, Groups: person.Groups, ResourceAttributes: &what}
	if what.Namespace == metav1.NamespaceAll {
		answer, err := c.reviews.SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
		return err == nil && answer.Status.Allowed, err
	}
	// A Role is enough for this kind, so a dashboard for one namespace needs no right outside it.
	question := &authorizationv1.LocalSubjectAccessReview{ObjectMeta: metav1.ObjectMeta{Namespace: what.Namespace}, Spec: spec}
	answer, err := c.reviews.LocalSubjectAccessReviews(what.Namespace).Create(ctx, question, metav1.CreateOptions{})
	return err == nil && answer.Status.Allowed, err
}
