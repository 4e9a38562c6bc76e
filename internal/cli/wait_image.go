package cli

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// imageWatch holds a wait back until the target asks for some images, as it does only once GitOps has synced.
type imageWatch struct {
	images []string
	// shared is true if the images are for several Canaries. Each then needs those whose repository it uses.
	shared bool
	// usesNone is true while the target has none of those repositories.
	usesNone bool
	// found are the images that the revision which is waited for has.
	found []string

	// after is the last release that had ended at the first look. An earlier one of the images may be what is being pushed again.
	after *int64
	// lacking is status.target as it was when the target last lacked the images.
	lacking *flagger.TargetStatus
}

// splitImage takes a reference such as registry:5000/web:v2@sha256:ab apart.
func splitImage(image string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository, tag = repository[:colon], repository[colon+1:]
	}
	return repository, tag, digest
}

func checkImages(images []string) error {
	for _, image := range images {
		if repository, tag, digest := splitImage(image); repository == "" || tag+digest == "" || strings.ContainsAny(image, " \t\r\n,") {
			return fmt.Errorf("--image: %q is not one image with a tag or a digest; write it as the pod template does, such as example.com/web:v2", image)
		}
	}
	return nil
}

// lacks returns the images that a revision has yet to get. One may have a tag or a digest besides the one that was given.
func (iw *imageWatch) lacks(has []string) (missing []string) {
	iw.found = nil
	for _, image := range iw.images {
		repository, tag, digest := splitImage(image)
		used, matched := false, false
		for _, other := range has {
			r, t, d := splitImage(other)
			used = used || r == repository
			matched = matched || r == repository && (tag == "" || t == tag) && (digest == "" || d == digest)
		}
		if matched {
			iw.found = append(iw.found, image)
		} else if used || !iw.shared {
			missing = append(missing, image)
		}
	}
	if len(missing)+len(iw.found) == 0 {
		return iw.images
	}
	return missing
}

func (iw *imageWatch) hasRepositoryOf(image string) bool {
	repository, _, _ := splitImage(image)
	return slices.ContainsFunc(iw.images, func(given string) bool {
		other, _, _ := splitImage(given)
		return other == repository
	})
}

// awaitImages returns the target once it asks for the images. If their release came and went between two looks, it returns its end.
func (w *waiter) awaitImages(ctx context.Context, canary *flagger.Canary) (*targetState, *waitResult, error) {
	iw, status := w.images, &canary.Status
	if iw.after == nil {
		iw.after = new(release.LastEnded(status))
	}
	// The controller notes each push in status, so the target need not be read each time.
	if iw.lacking != nil && reflect.DeepEqual(iw.lacking, status.Target) && release.LastEnded(status) == *iw.after {
		return nil, nil, nil
	}
	iw.lacking = nil
	now, err := w.readTarget(ctx, canary, w.withConfigs)
	if apierrors.IsNotFound(err) {
		w.printProgress(fmt.Sprintf("Waiting for %s %s to be created.", canary.Spec.TargetRef.Kind, canary.Spec.TargetRef.Name))
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	has := now.imagesAskedFor(status)
	missing := iw.lacks(has)
	if len(missing) == 0 {
		return &now, nil, nil
	}
	iw.usesNone = iw.shared && len(has) > 0 && !slices.ContainsFunc(has, iw.hasRepositoryOf)
	for _, record := range status.History {
		// An undo goes back to its images without anybody's push.
		if record.Number > *iw.after && record.Outcome != flagger.OutcomeRestored && len(iw.lacks(record.Revision.Images)) == 0 {
			return nil, trackedRevision{id: record.Revision.ID}.recorded(record), nil
		}
	}
	if now.askedFor != "" && has == nil {
		w.printProgress("Waiting for the controller to take up the push that it has put aside.")
		return nil, nil, nil
	}
	if w.target != nil {
		return nil, overtaken(), nil
	}
	if now.unseen(status.Target) == "" {
		iw.lacking, *iw.after = status.Target, release.LastEnded(status)
	}
	if iw.usesNone {
		w.printProgress(fmt.Sprintf("%s uses none of these images' repositories. Waiting for the others to be given them.", now.target))
	} else {
		w.printProgress(fmt.Sprintf("Waiting for %s to be given %s. It has %s.", now.target, strings.Join(missing, ", "), cmp.Or(strings.Join(has, ", "), "no image")))
	}
	return nil, nil, nil
}

// imagesAskedFor are the user's, although a target that was rolled back in place has the stable ones.
func (state targetState) imagesAskedFor(status *flagger.CanaryStatus) []string {
	if state.askedFor == "" {
		return state.images
	}
	known := []*flagger.Revision{status.Pending, status.Stable}
	if status.Release != nil {
		known = append(known, &status.Release.Candidate)
	}
	for i := range status.History {
		known = append(known, &status.History[i].Revision)
	}
	if at := slices.IndexFunc(known, func(r *flagger.Revision) bool { return r != nil && r.ID == state.askedFor }); at >= 0 {
		return known[at].Images
	}
	return nil
}
