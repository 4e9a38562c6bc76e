package notify

import (
	"net/url"
	"regexp"
	"strings"

	"serin.dev/serin/internal/outbound"
)

// discordMessage is Discord's own form, since only that can forbid mentions.
type discordMessage struct {
	Username        string          `json:"username"`
	Embeds          []discordEmbed  `json:"embeds"`
	AllowedMentions discordMentions `json:"allowed_mentions"`
}

type discordMentions struct {
	Parse []string `json:"parse"`
}

type discordEmbed struct {
	Author      discordAuthor  `json:"author"`
	Title       string         `json:"title,omitempty"`
	URL         string         `json:"url,omitempty"`
	Description string         `json:"description"`
	Color       int            `json:"color"`
	Fields      []discordField `json:"fields,omitempty"`
}

type discordAuthor struct {
	Name string `json:"name"`
}

type discordField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

var discordMarkup = regexp.MustCompile("[\\\\*_~`|<>\\[\\]#@]")

func escapeForDiscord(text string) string { return discordMarkup.ReplaceAllString(text, `\$0`) }

func forDiscord(to Channel, alert Alert) outbound.Request {
	embed := discordEmbed{Author: discordAuthor{alert.Subject}, Description: escapeForDiscord(alert.Text), Color: styles[alert.Severity].rgb}
	if alert.Link != "" {
		embed.Title, embed.URL = linkTitle, alert.Link
	}
	for _, field := range alert.Fields {
		embed.Fields = append(embed.Fields, discordField{field.Name, escapeForDiscord(field.Value)})
	}
	return post(discordAddress(to.Address), discordMessage{
		Username: to.Username, Embeds: []discordEmbed{embed}, AllowedMentions: discordMentions{Parse: []string{}},
	})
}

// discordAddress drops the /slack that Flagger's users may have added, and asks to be told
// whether the message was kept.
func discordAddress(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	parsed.Path = strings.TrimSuffix(strings.TrimSuffix(parsed.Path, "/"), "/slack")
	query := parsed.Query()
	query.Set("wait", "true")
	parsed.RawQuery = query.Encode()
	return parsed.String()
}
