package steer

import (
	"errors"
	"fmt"
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// A group's release has no name, so its members' records are matched by their times.

// failureSpread is how far apart the members may be rolled back by one failure.
const failureSpread = time.Minute

// latestRelease returns, by member, those of the chosen records that belong with the one that ended last.
func latestRelease(group view.Group, choose func(*flagger.CanaryStatus) *flagger.ReleaseRecord) map[string]*flagger.ReleaseRecord {
	records := map[string]*flagger.ReleaseRecord{}
	var last *flagger.ReleaseRecord
	for _, member := range group.Members {
		if member.Canary == nil {
			continue
		}
		if record := choose(&member.Canary.Status); record != nil {
			if records[member.Name] = record; last == nil || record.EndedAt.After(last.EndedAt.Time) {
				last = record
			}
		}
	}
	for name, record := range records {
		// No member is promoted before all have started. But one that has yet to start can fail with another.
		overlaps := record == last || record.EndedAt.After(last.StartedAt.Time)
		failedTogether := record.Outcome == flagger.OutcomeRolledBack && last.Outcome == flagger.OutcomeRolledBack &&
			(last.FailedMember == name || last.EndedAt.Sub(record.EndedAt.Time) <= failureSpread)
		if !overlaps && !failedTogether {
			delete(records, name)
		}
	}
	return records
}

// retryLatest leaves a revision alone that an earlier release of the group has rejected.
func retryLatest(group view.Group) func(view.Member) (serin.CanaryCommandSpec, error) {
	records := latestRelease(group, func(status *flagger.CanaryStatus) *flagger.ReleaseRecord {
		if at := slices.IndexFunc(status.History, func(r flagger.ReleaseRecord) bool { return r.Group == group.Name }); at >= 0 {
			return &status.History[at]
		}
		return nil
	})
	return func(member view.Member) (serin.CanaryCommandSpec, error) {
		spec, err := Bind(member.Canary, serin.ActionRetry)
		if record := records[member.Name]; err == nil && (record == nil || record.Revision.ID != spec.Revision) {
			err = fmt.Errorf("revision %s was not rejected in the group's latest release; to release it too: serin retry %s", spec.Revision, member.Name)
		}
		return spec, err
	}
}

// undoLatest takes back the group's latest release that any member still stands on. So a second undo
// finishes one that reached only some members, and otherwise goes further back.
func undoLatest(group view.Group) func(view.Member) (serin.CanaryCommandSpec, error) {
	records := latestRelease(group, func(status *flagger.CanaryStatus) *flagger.ReleaseRecord {
		return standingPromotion(status, group.Name)
	})
	return func(member view.Member) (serin.CanaryCommandSpec, error) {
		spec, status := serin.CanaryCommandSpec{Canary: member.Name, Action: serin.ActionUndo}, &member.Canary.Status
		record, r := records[member.Name], release.UnderWay(status)
		switch {
		case r != nil && r.Undo != nil:
			return spec, errors.New("it is being undone already")
		case r != nil && group.Releasing(member):
			return spec, obstacle{cannot(spec, errors.New("a release of the group is under way; abort it first"))}
		case record == nil:
			return spec, errors.New("it was not promoted in the group's latest release")
		case record.Revision.ID != status.Stable.ID:
			return spec, obstacle{cannot(spec, fmt.Errorf("it has been promoted by itself since its release %d with the group; undo each member by name, with --to", record.Number))}
		}
		spec, err := BindUndo(member.Canary, record.Stable)
		if err != nil {
			return spec, obstacle{err}
		}
		return spec, nil
	}
}

// standingPromotion is a member's latest promotion with a group that led to its stable revision, or nil.
func standingPromotion(status *flagger.CanaryStatus, group string) *flagger.ReleaseRecord {
	if status.Stable == nil {
		return nil
	}
	revision := status.Stable.ID
	for i, record := range status.History {
		switch {
		case record.Outcome != flagger.OutcomePromoted || record.Revision.ID != revision:
		case record.Group == group:
			return &status.History[i]
		default:
			revision = record.Stable
		}
	}
	return nil
}
