package v1beta1

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// longestMessage bounds text that comes from outside, in conditions and events.
const longestMessage = 1024

// Finding is something that a user has to know of or put right.
// +kubebuilder:object:generate=false
type Finding struct {
	// Reason is for a condition, such as TargetNotFound. Field is the path in the spec, if the finding is about one.
	Reason, Field, Message string
}

// Findingf returns a finding that is about no one field.
func Findingf(reason, format string, args ...any) Finding {
	return Finding{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) String() string {
	if f.Field == "" {
		return f.Message
	}
	return f.Field + ": " + f.Message
}

// Summary puts findings on one line that fits a condition, each once.
func Summary(findings []Finding) string {
	var texts []string
	for _, finding := range findings {
		if text := finding.String(); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return Clip(strings.Join(texts, ". "))
}

// Clip shortens a text until it fits a condition or an event.
func Clip(text string) string {
	if len(text) <= longestMessage {
		return text
	}
	return strings.ToValidUTF8(text[:longestMessage-len("...")], "") + "..."
}

// Findings is what a review of a spec turned up. Each entry names a field and continues the
// sentence: "is above 100; use 100 or less". Entries end up in conditions and events, so they
// must not quote a value that can hold a secret, such as a URL.
// +kubebuilder:object:generate=false
type Findings struct {
	// Refusals keep the spec from being used.
	Refusals []Finding
	// Warnings tell of settings that do not do what they seem to.
	Warnings []Finding
}

// Refuse records why a field cannot be honoured, and the way out.
func (f *Findings) Refuse(path *field.Path, format string, args ...any) {
	f.Refusals = append(f.Refusals, Finding{Reason: "Refused", Field: path.String(), Message: fmt.Sprintf(format, args...)})
}

// Warn records that a field is ignored or adjusted.
func (f *Findings) Warn(path *field.Path, format string, args ...any) {
	f.Warnings = append(f.Warnings, Finding{Reason: "AcceptedWithWarnings", Field: path.String(), Message: fmt.Sprintf(format, args...)})
}

// WarnWhileSkipped records the refusal of a step or a check that never runs. Its owner should know before it does run.
func (f *Findings) WarnWhileSkipped(refusal Finding) {
	refusal.Reason, refusal.Message = "AcceptedWithWarnings", refusal.Message+" (accepted only while skipAnalysis is set)"
	f.Warnings = append(f.Warnings, refusal)
}

// Add appends another review's findings.
func (f *Findings) Add(other Findings) {
	f.Refusals = append(f.Refusals, other.Refusals...)
	f.Warnings = append(f.Warnings, other.Warnings...)
}

// Refused reports whether there is any refusal.
func (f Findings) Refused() bool { return len(f.Refusals) > 0 }

// Explain returns all refusals on one line, or "" when there is none.
func (f Findings) Explain() string { return Summary(f.Refusals) }

// FieldWithin reports whether a field's path is another's, or lies below it.
func FieldWithin(path, outer string) bool {
	rest, found := strings.CutPrefix(path, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
