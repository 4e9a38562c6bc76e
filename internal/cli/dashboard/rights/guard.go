package rights

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"

	"serin.dev/serin/internal/cli/dashboard/login"
)

// paths is the API server's own reading of a request.
var paths = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// personDenied marks the guard's own refusals.
const personDenied metav1.CauseType = "PersonDenied"

// DashboardDenied reports whether the person had the right to a request of Checker.API, and the dashboard's account did not.
func DashboardDenied(err error) bool {
	return apierrors.IsForbidden(err) && !apierrors.HasStatusCause(err, personDenied)
}

// guard reviews each request on its way out, so that no code can forget to ask.
type guard struct {
	checker *Checker
	next    http.RoundTripper
}

func (c *Checker) guard(next http.RoundTripper) http.RoundTripper { return guard{c, next} }

func (g guard) RoundTrip(r *http.Request) (*http.Response, error) {
	info, allowed, err := g.allows(r)
	if allowed {
		return g.next.RoundTrip(r)
	}
	if r.Body != nil {
		_ = r.Body.Close() // nothing was read from it
	}
	if err != nil {
		return nil, err
	}
	person, _ := login.PersonOf(r.Context())
	body, err := json.Marshal(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden,
		Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: personDenied}}},
		Message: fmt.Sprintf("%q may not %s %s in the namespace %s", person.Name, info.Verb, info.Resource, info.Namespace),
	})
	return &http.Response{
		Request: r, StatusCode: http.StatusForbidden, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body)),
	}, err
}

func (g guard) allows(r *http.Request) (info *request.RequestInfo, allowed bool, err error) {
	if info, err = paths.NewRequestInfo(r); err != nil || !info.IsResourceRequest {
		return info, false, err
	}
	what := authorizationv1.ResourceAttributes{
		Namespace: info.Namespace, Verb: info.Verb, Group: info.APIGroup, Version: info.APIVersion,
		Resource: info.Resource, Subresource: info.Subresource, Name: info.Name,
	}
	if r.Method == http.MethodGet {
		allowed, err = g.checker.recall(r.Context(), what)
	} else {
		allowed, err = g.checker.review(r.Context(), what) // an order needs the right at this very moment
	}
	return info, allowed, err
}
