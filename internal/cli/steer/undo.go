package steer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/release"
)

// Earlier is a revision that was once stable, and that an undo can return to.
type Earlier struct {
	Revision flagger.Revision
	// Release is the latest that made it stable, or 0 if that is not in the history.
	Release int64
}

// EarlierRevisions lists what an undo can return to, the most recently stable first.
func EarlierRevisions(status *flagger.CanaryStatus) []Earlier {
	var earlier []Earlier
	for _, record := range status.History {
		known := func(e Earlier) bool { return e.Revision.ID == record.Stable }
		if record.Stable == "" || status.Stable == nil || record.Stable == status.Stable.ID || slices.ContainsFunc(earlier, known) {
			continue
		}
		found := Earlier{Revision: flagger.Revision{ID: record.Stable, Images: record.StableImages}}
		if i := slices.IndexFunc(status.History, func(r flagger.ReleaseRecord) bool { return madeStable(r) && r.Revision.ID == record.Stable }); i >= 0 {
			found = Earlier{Revision: status.History[i].Revision, Release: status.History[i].Number}
		}
		earlier = append(earlier, found)
	}
	return earlier
}

// BindUndo returns the order to return to an earlier stable revision, named by its ID or by the
// number of a release that promoted it. With no name, that is the one which the stable revision
// was promoted over: a second undo goes further back, and never to what the first one left.
func BindUndo(canary *flagger.Canary, to string) (serin.CanaryCommandSpec, error) {
	spec := serin.CanaryCommandSpec{Canary: canary.Name, Action: serin.ActionUndo}
	status := &canary.Status
	if status.Stable == nil {
		return spec, cannot(spec, errors.New("it has no stable revision yet"))
	}
	if release.UnderWay(status) != nil {
		return spec, cannot(spec, errors.New("a release is under way; abort it first"))
	}
	spec.Revision = status.Stable.ID

	var err error
	if to == "" {
		spec.To, err = previous(status)
	} else {
		spec.To, err = named(status, to)
	}
	if err != nil {
		err = fmt.Errorf("%w%s", err, choices(status))
	}
	return spec, cannot(spec, err)
}

func previous(status *flagger.CanaryStatus) (string, error) {
	for _, record := range status.History {
		if record.Outcome == flagger.OutcomePromoted && record.Revision.ID == status.Stable.ID && record.Stable != "" {
			return record.Stable, nil
		}
	}
	return "", errors.New("its history has no revision before the stable one")
}

func named(status *flagger.CanaryStatus, name string) (string, error) {
	// An ID goes first, since it can be all digits.
	if slices.ContainsFunc(EarlierRevisions(status), func(e Earlier) bool { return e.Revision.ID == name }) {
		return name, nil
	}
	at := slices.IndexFunc(status.History, func(r flagger.ReleaseRecord) bool { return strconv.FormatInt(r.Number, 10) == name })
	switch {
	case name == status.Stable.ID, at >= 0 && status.History[at].Revision.ID == status.Stable.ID:
		return "", fmt.Errorf("revision %s is the stable one already", status.Stable.ID)
	case at < 0:
		return "", fmt.Errorf("its history has no release or earlier stable revision %s", name)
	case !madeStable(status.History[at]):
		return "", fmt.Errorf("release %s ended as %s, and never became stable", name, status.History[at].Outcome)
	}
	return status.History[at].Revision.ID, nil
}

func choices(status *flagger.CanaryStatus) string {
	var names []string
	for _, e := range EarlierRevisions(status) {
		name := e.Revision.ID
		if e.Release != 0 {
			name = fmt.Sprintf("%d (%s)", e.Release, e.Revision.ID)
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return ""
	}
	return "; it can return to " + strings.Join(names, ", ")
}

func madeStable(record flagger.ReleaseRecord) bool {
	return record.Outcome == flagger.OutcomePromoted || record.Outcome == flagger.OutcomeRestored
}
