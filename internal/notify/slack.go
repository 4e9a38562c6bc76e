package notify

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"serin.dev/serin/internal/outbound"
)

// slackMessage has an attachment and no blocks, as the services that imitate Slack's webhooks expect.
type slackMessage struct {
	// Channel is left out unless the user has named one. By default, Rocket.Chat refuses a message that has it.
	Channel     string            `json:"channel,omitempty"`
	Username    string            `json:"username"`
	IconEmoji   string            `json:"icon_emoji"`
	Attachments []slackAttachment `json:"attachments"`
}

type slackAttachment struct {
	Color      string `json:"color"`
	AuthorName string `json:"author_name"`
	Title      string `json:"title,omitempty"`
	TitleLink  string `json:"title_link,omitempty"`
	Text       string `json:"text"`
	// Fallback is what a phone's notification shows.
	Fallback string `json:"fallback"`
	// MarkdownIn names the parts in which * and _ are markup.
	MarkdownIn []string     `json:"mrkdwn_in"`
	Fields     []slackField `json:"fields,omitempty"`
}

type slackField struct {
	Title string `json:"title"`
	Value string `json:"value"`
	Short bool   `json:"short"`
}

func forSlack(to Channel, alert Alert) outbound.Request {
	if to.Name == "" && strings.Contains(to.Address, "/chat.postMessage") {
		to.Name = "general" // unlike a webhook, the Web API has no channel of its own
	}
	request := post(to.Address, inSlackForm(to, alert, styles[alert.Severity].slack, escapeAngles))
	if to.Token != "" {
		request.Header = http.Header{"Authorization": {"Bearer " + to.Token}}
	}
	return request
}

func inSlackForm(to Channel, alert Alert, color string, escape func(string) string) slackMessage {
	attachment := slackAttachment{
		Color: color, AuthorName: alert.Subject, Text: escape(alert.Text), Fallback: escape(alert.Subject + ": " + alert.Text), MarkdownIn: []string{},
	}
	if alert.Link != "" {
		attachment.Title, attachment.TitleLink = linkTitle, alert.Link
	}
	for _, field := range alert.Fields {
		attachment.Fields = append(attachment.Fields, slackField{Title: field.Name, Value: escape(field.Value)})
	}
	return slackMessage{Channel: to.Name, Username: to.Username, IconEmoji: ":rocket:", Attachments: []slackAttachment{attachment}}
}

// slackErrorCode matches codes such as channel_not_found, and nothing that could be a credential.
var slackErrorCode = regexp.MustCompile(`^[a-z_]{1,64}$`)

// slackRefusal reads a reply of Slack's Web API, which answers 200 to a message that it refuses.
func slackRefusal(body []byte) error {
	reply := struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
	}{OK: true}
	_ = json.Unmarshal(body, &reply) // an incoming webhook answers in plain text
	if reply.OK {
		return nil
	}
	return fmt.Errorf("the message was refused with the code %q", slackErrorCode.FindString(reply.Error))
}
