package notify

import (
	"strings"

	"serin.dev/serin/internal/outbound"
)

// teamsMessage carries an Adaptive Card, which is what the webhooks of Teams Workflows take.
type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string    `json:"contentType"`
	Content     teamsCard `json:"content"`
}

type teamsCard struct {
	Schema  string           `json:"$schema"`
	Type    string           `json:"type"`
	Version string           `json:"version"`
	Body    []teamsParagraph `json:"body"`
	Actions []teamsAction    `json:"actions,omitempty"`
}

type teamsAction struct {
	Type  string `json:"type"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

// teamsParagraph is a RichTextBlock. A TextBlock or a FactSet would read its text as Markdown.
type teamsParagraph struct {
	Type    string     `json:"type"`
	Spacing string     `json:"spacing,omitempty"`
	Inlines []teamsRun `json:"inlines"`
}

type teamsRun struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Weight string `json:"weight,omitempty"`
	Color  string `json:"color,omitempty"`
}

func forTeams(to Channel, alert Alert) outbound.Request {
	body := []teamsParagraph{
		paragraph("", teamsRun{Text: alert.Subject, Weight: "bolder", Color: styles[alert.Severity].teams}),
		paragraph("", teamsRun{Text: alert.Text}),
	}
	for _, field := range alert.Fields {
		body = append(body, paragraph("small", teamsRun{Text: field.Name + ": ", Weight: "bolder"}, teamsRun{Text: field.Value}))
	}
	var actions []teamsAction
	if alert.Link != "" {
		actions = []teamsAction{{"Action.OpenUrl", linkTitle, alert.Link}}
	}
	return post(to.Address, teamsMessage{Type: "message", Attachments: []teamsAttachment{{
		ContentType: "application/vnd.microsoft.card.adaptive",
		Content:     teamsCard{Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Type: "AdaptiveCard", Version: "1.2", Body: body, Actions: actions},
	}}})
}

// escapeForTeams breaks up the two functions that a card evaluates even in plain text.
var escapeForTeams = strings.NewReplacer("{DATE(", "{"+zeroWidthSpace+"DATE(", "{TIME(", "{"+zeroWidthSpace+"TIME(").Replace

func paragraph(spacing string, runs ...teamsRun) teamsParagraph {
	for i := range runs {
		runs[i].Type, runs[i].Text = "TextRun", escapeForTeams(runs[i].Text)
	}
	return teamsParagraph{Type: "RichTextBlock", Spacing: spacing, Inlines: runs}
}
