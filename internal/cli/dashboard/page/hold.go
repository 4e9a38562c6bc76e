package page

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// Hold is a freeze, a closed window or a group that keeps a revision from going further.
type Hold struct {
	Label Span   `json:"label"`
	Why   string `json:"why"`
	// Until is nil if the hold does not end by itself. The browser tells it in the viewer's time zone.
	Until  *metav1.Time `json:"until,omitempty"`
	Left   string       `json:"left,omitempty"`
	Advice string       `json:"advice,omitempty"`
}

func holdOf(canary *flagger.Canary, now time.Time) *Hold {
	held := canary.Status.Hold
	if held == nil {
		return nil
	}
	hold := &Hold{Label: holdLabel(held), Why: view.Escape(asSentence(held.Message)), Until: held.Until}
	if held.Until != nil {
		hold.Left = view.Elapsed(now, held.Until.Time)
	}
	if release.HeldByPolicy(&canary.Status) {
		hold.Advice = fmt.Sprintf("Checks, abort and undo still work. If the release cannot wait: serin override %s -n %s --reason TEXT", canary.Name, canary.Namespace)
	}
	return hold
}

func holdLabel(hold *flagger.Hold) Span {
	if hold.Reason == flagger.HoldGroup {
		return span(view.HoldTone(hold), "Waiting for its group")
	}
	return label(view.HoldTone(hold), string(hold.Reason))
}

// asSentence makes a sentence of a clause.
func asSentence(clause string) string {
	letters := []rune(strings.TrimSuffix(clause, ".") + ".")
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}
