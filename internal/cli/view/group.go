package view

import (
	"slices"
	"strings"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

// Group is a CanaryGroup with its members' Canaries, in the order of its spec.
type Group struct {
	Namespace, Name string
	Members         []Member
	// Problem says why the controller refuses the group.
	Problem string
}

// Member has a Canary, or else a Problem that says why it has none.
type Member struct {
	serin.Member
	Canary  *flagger.Canary
	Problem string
}

// Releasing reports whether a member has a revision in the group's present release.
func (g Group) Releasing(m Member) bool {
	return m.Canary != nil && m.Canary.Status.Group != nil && m.Canary.Status.Group.Name == g.Name
}

// Waves numbers, from 1, the members that have something to release. At rest it numbers all, as if all were pushed.
// The members of a refused group have no waves.
func (g Group) Waves() map[string]int {
	if g.Problem != "" {
		return nil
	}
	atRest := !slices.ContainsFunc(g.Members, g.Releasing)
	// A member with nothing to release adds no wave, but still orders those before and after it.
	reached, waves := map[string]int{}, map[string]int{}
	for range g.Members { // no chain is longer
		for _, m := range g.Members {
			before := 0
			for _, earlier := range m.After {
				before = max(before, reached[earlier])
			}
			if reached[m.Name] = before; m.Canary != nil && (atRest || g.Releasing(m)) {
				reached[m.Name], waves[m.Name] = before+1, before+1
			}
		}
	}
	return waves
}

// GroupStatus shows where each member stands, and then what each is doing or waiting for.
func GroupStatus(g Group, now time.Time) []Line {
	none, waves := Faint.Text("-"), g.Waves()
	rows := [][]Line{slices.Concat(heading("WAVE", "NAME", "AFTER"), heading(listColumns[2:]...))}
	var sentences [][]Line
	for _, m := range g.Members {
		row := []Line{none, Normal.Text(m.Name), none}
		if wave := waves[m.Name]; wave > 0 {
			row[0] = Normal.Textf("%d", wave)
		}
		if len(m.After) > 0 {
			row[2] = Normal.Text(strings.Join(m.After, ","))
		}
		if m.Canary == nil {
			rows = append(rows, append(row, Bad.Text("Unknown"), none, none, none, none, none, none))
			sentences = append(sentences, []Line{Strong.Text(m.Name), Bad.Text(m.Problem)})
			continue
		}
		rows = append(rows, append(row, listRow(m.Canary, now)[2:]...))
		sentences = append(sentences, []Line{Strong.Text(m.Name), Normal.Text(Sentence(&m.Canary.Status))})
		for _, concern := range Concerns(m.Canary) {
			sentences = append(sentences, []Line{nil, concern.line()})
		}
	}
	title := append(Fields(Field{"Group", Strong.Text(g.Namespace + "/" + g.Name)}), nil)
	if g.Problem != "" {
		title = append(title, Concern{"Refused", g.Problem, Bad}.line(), nil)
	}
	return slices.Concat(title, Table(rows...), []Line{nil}, Table(sentences...))
}

// GroupLog tells the changes of a group's members, each under its name.
type GroupLog map[string]*Log

// News returns what has changed since the last call, and all of a member that is new.
func (l GroupLog) News(g Group, now time.Time) []Line {
	var news []Line
	for _, m := range g.Members {
		if l[m.Name] == nil {
			l[m.Name] = &Log{subject: m.Name}
		}
		if m.Canary == nil {
			news = append(news, l[m.Name].tell(nil, []Line{Bad.Text(m.Problem)}, now)...)
		} else {
			news = append(news, l[m.Name].News(m.Canary, now)...)
		}
	}
	return news
}
