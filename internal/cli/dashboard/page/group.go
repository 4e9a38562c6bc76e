package page

import (
	"fmt"
	"slices"
	"strings"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
)

// Roster is a CanaryGroup with its members' Canaries.
type Roster struct {
	view.Group
	// Inferred members are known from their own status, as the CanaryGroup could not be read.
	Inferred bool
}

// Key is the group's place in the page's address. No Canary's has two slashes.
func (r Roster) Key() string { return r.Namespace + "/group/" + r.Name }

// GroupOf names the group that a Canary is releasing with, or else that of its latest release.
func GroupOf(status *flagger.CanaryStatus) string {
	switch {
	case status.Group != nil:
		return status.Group.Name
	case len(status.History) > 0:
		return status.History[0].Group
	default:
		return ""
	}
}

// Group is the page of a CanaryGroup.
type Group struct {
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	About     string   `json:"about"`
	Labels    []Span   `json:"labels"`
	Sentence  Span     `json:"sentence"`
	Offers    []Offer  `json:"offers,omitempty"`
	Members   []Member `json:"members"`
}

// Member is one Canary on its group's page. One that does not exist has no timeline.
type Member struct {
	Row
	After    string    `json:"after,omitempty"`
	Hold     *Hold     `json:"hold,omitempty"`
	Timeline *Timeline `json:"timeline,omitempty"`
}

var refused = span(view.Bad, "Refused")

// OfGroup returns a group's page as it is at a moment.
func OfGroup(roster Roster, now time.Time) *Group {
	members := roster.rows()
	state, sentence := stateOf(members)
	group := &Group{
		Namespace: roster.Namespace, Name: view.Escape(roster.Name), About: "A group of Canaries that are released together.",
		Labels: []Span{state}, Sentence: Span{sentence, state.Tone}, Offers: groupOffers(roster),
	}
	if roster.Problem != "" {
		group.Labels, group.Sentence = []Span{refused}, span(view.Bad, roster.Problem)
	}
	if roster.Inferred {
		group.About = "The CanaryGroup itself cannot be read, so these are the Canaries whose latest release is part of it."
	}
	for i, declared := range roster.Members {
		member := Member{Row: members[i], After: view.Escape(strings.Join(declared.After, ", "))}
		if canary := declared.Canary; canary != nil {
			member.Hold, member.Timeline = holdOf(canary, now), timeline(canary, now)
		}
		group.Members = append(group.Members, member)
	}
	return group
}

// RowOfGroup returns a group's row.
func RowOfGroup(roster Roster) Row {
	members := roster.rows()
	state, sentence := stateOf(members)
	if roster.Problem != "" {
		state, sentence = refused, view.Escape(roster.Problem)
	}
	return Row{
		Key: roster.Key(), Namespace: roster.Namespace, Name: view.Escape(roster.Name), Section: Groups,
		Labels: []Span{state}, Sentence: sentence, Stable: namesOf(members),
	}
}

func (r Roster) rows() []Row {
	rows := make([]Row, len(r.Members))
	for i, member := range r.Members {
		if canary := member.Canary; canary != nil {
			rows[i] = RowOf(canary)
			continue
		}
		rows[i] = Row{
			Namespace: r.Namespace, Name: view.Escape(member.Name), Section: NeedsPerson,
			Labels: []Span{span(view.Bad, "Missing")}, Sentence: view.Escape(member.Problem),
		}
	}
	return rows
}

// stateOf labels a group by its most pressing member, and says where each stands.
func stateOf(members []Row) (pressing Span, sentence string) {
	var clauses []string
	for _, state := range []struct {
		section Section
		label   Span
	}{
		{NeedsPerson, span(view.Warning, "Needs a person")}, {UnderWay, span(view.Busy, "Under way")},
		{RolledBack, span(view.Bad, "Rolled back")}, {AtRest, span(view.Good, "At rest")},
	} {
		these := slices.DeleteFunc(slices.Clone(members), func(row Row) bool { return row.Section != state.section })
		if len(these) == 0 {
			continue
		}
		if clauses == nil {
			pressing = state.label
		}
		clauses = append(clauses, fmt.Sprintf("%s: %s.", state.label.Text, namesOf(these)))
	}
	return pressing, strings.Join(clauses, " ")
}

func namesOf(rows []Row) string {
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row.Name
	}
	return strings.Join(names, ", ")
}
