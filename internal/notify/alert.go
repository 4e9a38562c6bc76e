package notify

import (
	"slices"
	"strings"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/outbound"
)

// Even with every character escaped, an alert of these lengths is within each service's limits.
const (
	longestText  = 1200
	longestValue = 250
)

const linkTitle = "Open in the dashboard"

// Alert is something for people to read. All of its text is plain; each format escapes it.
type Alert struct {
	// Subject is the Canary, as name.namespace.
	Subject  string
	Severity flagger.Severity
	Text     string
	Fields   []Field
	// Link opens the Canary in the dashboard, if there is one.
	Link string
}

// Field is a fact below an alert's text.
type Field struct{ Name, Value string }

// reaches reports whether the alert is for those who asked for a severity and above.
func (a Alert) reaches(least flagger.Severity) bool {
	order := []flagger.Severity{flagger.SeverityWarn, flagger.SeverityError}
	return slices.Index(order, a.Severity) >= slices.Index(order, least)
}

// truncated puts each text on one bounded line, and drops empty fields, which Discord would refuse.
func (a Alert) truncated() Alert {
	fit := Alert{Subject: clip(a.Subject, longestValue), Severity: a.Severity, Text: clip(a.Text, longestText), Link: a.Link}
	for _, field := range a.Fields {
		if value := clip(field.Value, longestValue); value != "" {
			fit.Fields = append(fit.Fields, Field{field.Name, value})
		}
	}
	return fit
}

func clip(text string, most int) string {
	line := []rune(outbound.OneLine(text))
	if len(line) > most {
		return string(line[:most-1]) + "…"
	}
	return string(line)
}

// style is how a severity is shown, in each service's own terms.
type style struct {
	rgb          int
	slack, teams string
}

var styles = map[flagger.Severity]style{
	flagger.SeverityInfo:  {0x0076D7, "good", "good"},
	flagger.SeverityWarn:  {0xDAA038, "warning", "warning"},
	flagger.SeverityError: {0xFF0000, "danger", "attention"},
}

// zeroWidthSpace breaks up markup that a service has no way to escape.
const zeroWidthSpace = "\u200b"

// escapeAngles is enough for Slack and for HTML, where links, mentions and tags all begin with <.
var escapeAngles = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
