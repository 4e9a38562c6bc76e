package page

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// Section is a part of the list.
type Section string

// The sections, in the order of the list.
const (
	NeedsPerson Section = "person"
	UnderWay    Section = "releasing"
	RolledBack  Section = "rejected"
	Groups      Section = "groups"
	AtRest      Section = "resting"
)

// Row is a Canary or a group in the list. Nothing in it depends on the time, so it is sent once for each change.
type Row struct {
	// Key is its place in the page's address.
	Key       string  `json:"key"`
	Namespace string  `json:"namespace"`
	Name      string  `json:"name"`
	Section   Section `json:"section"`
	// Labels are the phase, the concerns and any hold. Where there is room for one, the last is shown.
	Labels   []Span `json:"labels"`
	Sentence string `json:"sentence"`
	// Stable and Candidate name revisions. There may be no candidate. A group has its members in Stable.
	Stable    string `json:"stable"`
	Candidate string `json:"candidate,omitempty"`
	// Terms find the row in a search, besides what it shows.
	Terms []string `json:"terms,omitempty"`
	// Weight is set while a release is under way.
	Weight  *int32       `json:"weight,omitempty"`
	Changed *metav1.Time `json:"changed,omitempty"`
}

// RowOf returns a Canary's row.
func RowOf(canary *flagger.Canary) Row {
	status := &canary.Status
	row := Row{
		Key: canary.Namespace + "/" + canary.Name, Namespace: canary.Namespace, Name: canary.Name, Section: sectionOf(canary),
		Labels: []Span{phaseLabel(release.ShownPhase(status))}, Terms: searchTerms(canary), Sentence: view.Escape(view.Sentence(status)),
		Stable: nameOf(status.Stable), Changed: status.LastTransitionTime,
	}
	if canary.Spec.Suspend {
		row.Labels = append(row.Labels, span(view.Warning, "Suspended"))
	}
	for _, concern := range view.ConcernsBesidesHold(canary) {
		row.Labels = append(row.Labels, label(concern.Tone, concern.Name))
	}
	if status.Hold != nil {
		row.Labels = append(row.Labels, holdLabel(status.Hold))
	}
	if r := release.UnderWay(status); r != nil {
		row.Candidate, row.Weight = nameOf(&r.Candidate), new(status.CanaryWeight)
	} else if status.Pending != nil {
		row.Candidate = nameOf(status.Pending)
	}
	return row
}

// searchTerms are what a person may paste from elsewhere: whole images, revisions' IDs and kubectl's words.
func searchTerms(canary *flagger.Canary) []string {
	status := &canary.Status
	revisions := []*flagger.Revision{status.Stable, status.Pending, revisionByID(status, status.Rejected)}
	if r := status.Release; r != nil {
		revisions = append(revisions, &r.Candidate)
	}
	for _, record := range status.History {
		if record.Outcome == flagger.OutcomeRolledBack {
			revisions = append(revisions, &record.Revision)
		}
	}
	terms := sets.New(string(status.Phase), GroupOf(status))
	for _, revision := range revisions {
		if revision != nil {
			terms.Insert(revision.Images...).Insert(revision.ID)
		}
	}
	for _, concern := range view.Concerns(canary) {
		terms.Insert(concern.Name)
	}
	return sets.List(terms.Delete(""))
}

// UnreadableRow is the row of a Canary that cannot be decoded.
func UnreadableRow(namespace, name string, cause error) Row {
	return Row{
		Key: namespace + "/" + name, Namespace: namespace, Name: name, Section: NeedsPerson,
		Labels: []Span{span(view.Bad, "Unreadable")}, Sentence: view.Escape("This Canary cannot be read: " + cause.Error()),
	}
}

// sectionOf does not put a Canary in NeedsPerson for a warning, since a warning can stay for months.
func sectionOf(canary *flagger.Canary) Section {
	status := &canary.Status
	broken := slices.ContainsFunc(view.Concerns(canary), func(c view.Concern) bool { return c.Tone == view.Bad })
	switch {
	case broken, status.Hold != nil && view.HoldTone(status.Hold) == view.Bad, view.NeedsAction(canary) != nil:
		return NeedsPerson
	case release.ShownPhase(status) == release.ShownRestored:
		return AtRest
	case status.Phase == flagger.PhaseFailed:
		return RolledBack
	case status.Release == nil && slices.Contains([]flagger.Phase{"", flagger.PhaseInitialized, flagger.PhaseSucceeded, flagger.PhaseTerminated}, status.Phase):
		return AtRest
	default:
		return UnderWay
	}
}
