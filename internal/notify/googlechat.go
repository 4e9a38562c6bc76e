package notify

import (
	"fmt"
	"html"

	"serin.dev/serin/internal/outbound"
)

// googleMessage has no text of its own, as that is where Google Chat looks for mentions.
type googleMessage struct {
	FallbackText string        `json:"fallbackText"`
	Cards        []googleEntry `json:"cardsV2"`
}

type googleEntry struct {
	ID   string     `json:"cardId"`
	Card googleCard `json:"card"`
}

type googleCard struct {
	Header   googleHeader    `json:"header"`
	Sections []googleSection `json:"sections"`
}

type googleHeader struct {
	Title    string `json:"title"`
	Subtitle string `json:"subtitle"`
}

type googleSection struct {
	Widgets []googleWidget `json:"widgets"`
}

type googleWidget struct {
	Paragraph googleText `json:"textParagraph,omitzero"`
	Fact      googleText `json:"decoratedText,omitzero"`
}

// googleText holds HTML.
type googleText struct {
	Label string `json:"topLabel,omitempty"`
	Text  string `json:"text"`
	Wrap  bool   `json:"wrapText,omitempty"`
}

func forGoogleChat(to Channel, alert Alert) outbound.Request {
	text := fmt.Sprintf(`<font color="#%06X">●</font> %s`, styles[alert.Severity].rgb, escapeAngles(alert.Text))
	widgets := []googleWidget{{Paragraph: googleText{Text: text}}}
	for _, field := range alert.Fields {
		widgets = append(widgets, googleWidget{Fact: googleText{Label: field.Name, Text: escapeAngles(field.Value), Wrap: true}})
	}
	if alert.Link != "" {
		widgets = append(widgets, googleWidget{Paragraph: googleText{Text: fmt.Sprintf(`<a href="%s">%s</a>`, html.EscapeString(alert.Link), linkTitle)}})
	}
	return post(to.Address, googleMessage{
		FallbackText: escapeAngles(alert.Subject + ": " + alert.Text),
		Cards: []googleEntry{{ID: "serin", Card: googleCard{
			Header: googleHeader{Title: "Serin", Subtitle: alert.Subject}, Sections: []googleSection{{Widgets: widgets}},
		}}},
	})
}
