package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// gatewayBlindness is how long Kubernetes' clients can take to list everything again after the API server is back.
const gatewayBlindness = time.Minute

var leftByARelease = regexp.MustCompile(`serin\.dev/|web-canary|pod-template-hash|controller-revision-hash|paused|partition:[1-9]`)

func (w *world) expectAGoodRevisionToGetThrough() {
	for _, a := range w.apps() {
		a.pushes++ // past a push whose reply was lost
		w.eventually("the last push", func(ctx context.Context) error { return a.push(ctx, "good") })
	}
	for _, a := range w.apps() {
		a.await("the last release", func(s *flagger.CanaryStatus) bool {
			return s.Release == nil && s.Stable.Images[0] == fmt.Sprint("app:good-", a.pushes) && len(s.Autoscalers) == 0
		})
		a.awaitAnswers()
	}
	for _, replica := range w.replicas {
		if output, err := os.ReadFile(replica.LogFile); err != nil || strings.Contains(string(output), "panic") {
			w.Errorf("%s has a panic, or cannot be read (%v)", replica.LogFile, err)
		}
	}
}

func (w *world) expectNoBadRevisionInAPrimary() {
	ends, bad := map[string]int{}, 0
	for _, a := range w.apps() {
		a.book.Lock()
		for image := range a.promoted {
			if strings.Contains(image, "bad") {
				w.Errorf("the primary of %s ran %s", a.namespace, image)
			}
		}
		for _, record := range a.outcomes {
			quality, _, _ := strings.Cut(strings.TrimPrefix(record.Revision.Images[0], "app:"), "-")
			ends[fmt.Sprint(quality, " ", record.Outcome, " (", record.Reason, ")")]++
			bad += strings.Count(quality, "bad")
		}
		a.book.Unlock()
	}
	w.Logf("releases: %v", ends)
	if bad == 0 {
		w.Error("no bad revision was released")
	}
}

func (w *world) expectNoRequestLost() {
	for _, a := range w.apps() {
		tally := a.traffic.Stop()
		unexplained := slices.DeleteFunc(a.losses, func(at time.Time) bool {
			return slices.ContainsFunc(w.apiRestarts, func(restart time.Time) bool { return at.After(restart) && at.Sub(restart) < gatewayBlindness })
		})
		w.Logf("%s: sent %d, lost %d, of which %d soon after a restart of the API server", a.namespace, tally.Sent, tally.Lost, tally.Lost-len(unexplained))
		if a != w.exposed && len(unexplained) > 0 {
			w.Errorf("%s lost %d requests, from %s to %s: %s", a.namespace, len(unexplained),
				unexplained[0].Format(time.StampMilli), unexplained[len(unexplained)-1].Format(time.StampMilli), tally)
		}
	}
}

// expectNothingLeftBehind deletes the Canaries. What stays is the users' own, and what was handed back.
func (w *world) expectNothingLeftBehind() {
	for _, a := range w.apps() {
		if snapshots, err := a.list(w.Context(), snapshot); err != nil || len(snapshots) > 12 {
			w.Errorf("%s has %d snapshots for a history of ten (%v)", a.namespace, len(snapshots), err)
		}
		a.remove("flagger.app/v1beta1 Canary", "web")
	}
	for _, a := range w.apps() {
		w.eventually("all of Serin's to leave "+a.namespace, a.onlyTheUsersObjectsRemain)
	}
	for _, a := range w.doomed[:len(w.doomed)-1] {
		w.eventually("the namespace "+a.namespace+" to go", func(ctx context.Context) error {
			var namespace corev1.Namespace
			if err := w.admin.Get(ctx, types.NamespacedName{Name: a.namespace}, &namespace); !apierrors.IsNotFound(err) {
				return errors.Join(err, fmt.Errorf("it has %+v", namespace.Status.Conditions))
			}
			return nil
		})
	}
}

func (a *app) onlyTheUsersObjectsRemain(ctx context.Context) error {
	a.revive()
	for kind, allowed := range map[string]string{
		"flagger.app/v1beta1 Canary": "", snapshot: "", "v1 ConfigMap": "settings",
		deployment: "web", "apps/v1 StatefulSet": "web", "v1 Service": "web", httpRoute: "web", autoscaler: "web",
	} {
		objects, err := a.list(ctx, kind)
		if err != nil {
			return err
		}
		for _, object := range objects {
			if least, _, _ := unstructured.NestedInt64(object.Object, "spec", "minReplicas"); object.GetName() != allowed || least > 1 {
				return fmt.Errorf("%s %s is left, or left raised", kind, object.GetName())
			}
			if text := fmt.Sprint(object.Object["spec"], object.GetLabels(), object.GetAnnotations()); a.inPlace && leftByARelease.MatchString(text) {
				return fmt.Errorf("%s %s is not as the user wrote it: %s", kind, object.GetName(), text)
			}
		}
	}
	return nil
}
