package view

import (
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// History shows the releases, newest first, beginning with any that has yet to end. Under each
// are the commands that it obeyed, and why it was not promoted.
func History(status *flagger.CanaryStatus, now time.Time) []Line {
	rows := [][]Line{heading("RELEASE", "REVISION", "IMAGES", "OUTCOME", "REASON", "TOOK", "ENDED")}
	under := func(lines ...Line) {
		for _, line := range lines {
			rows = append(rows, []Line{nil, line})
		}
	}

	none := Faint.Text("-")
	if r := release.UnderWay(status); r != nil {
		rows = append(rows, []Line{Normal.Textf("%d", r.Number), Normal.Text(r.Candidate.ID), ShortImages(&r.Candidate), Busy.Text("UnderWay"), none, none, none})
	} else if pending := status.Pending; pending != nil {
		rows = append(rows, []Line{none, Normal.Text(pending.ID), ShortImages(pending), Warning.Text("Pending"), none, none, none})
	}
	under(Commands(openCommands(status), now)...)

	for _, r := range status.History {
		rows = append(rows, []Line{
			Normal.Textf("%d", r.Number), Normal.Text(r.Revision.ID), ShortImages(&r.Revision),
			OutcomeTone(r.Outcome).Text(string(r.Outcome)), Normal.Text(r.Reason),
			Normal.Text(Elapsed(r.StartedAt.Time, r.EndedAt.Time)), Normal.Text(Elapsed(r.EndedAt.Time, now) + " ago"),
		})
		if r.StartedBy != "" && len(r.Commands) == 0 {
			under(Faint.Textf("Started by command %s.", r.StartedBy))
		}
		under(Commands(WithOverride(r.Commands, r.Override), now)...)
		if r.Group != "" {
			under(groupPart(r))
		}
		if r.Outcome != flagger.OutcomePromoted && r.Message != "" {
			under(Faint.Text(r.Message))
		}
	}
	return Table(rows...)
}

func groupPart(r flagger.ReleaseRecord) Line {
	if r.FailedMember != "" {
		return Faint.Textf("Part of a release of group/%s, in which %s failed; serin history %[2]s says why.", r.Group, r.FailedMember)
	}
	return Faint.Textf("Part of a release of group/%s.", r.Group)
}
