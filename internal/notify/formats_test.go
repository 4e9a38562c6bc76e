package notify_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/notify"
)

var update = flag.Bool("update", false, "rewrite the payloads in testdata")

// markup is what a failing test's output might hold, and some service might act on.
const markup = "<!channel> <users/all> @everyone *a* _b_ \\`c` [d](https://example.com) <a href=\"x\">&amp; {{DATE(2017-02-14T06:00:00Z)}}\n# e"

func (s *scene) posted(kind, path string, alert notify.Alert) post {
	chat := s.service()
	s.providers["shop/chat"] = flagger.AlertProviderSpec{Type: kind, Address: chat.url + path}
	s.start(notify.Options{ClusterName: "eu_west", DashboardURL: "https://serin.example.com/"})
	s.notifier.Alert(canary("chat"), alert, s.lost)
	return next(s, chat.posts)
}

func TestEachServiceGetsItsOwnFormInWhichTextStaysText(t *testing.T) {
	for _, kind := range []string{notify.Slack, notify.Teams, notify.Discord, notify.RocketChat, notify.GoogleChat} {
		t.Run(kind, func(t *testing.T) {
			s := newScene(t)
			got := s.posted(kind, "", notify.Alert{
				Severity: flagger.SeverityError, Text: "Rolled back: " + markup,
				Fields: []notify.Field{{Name: "Candidate", Value: "5f2c (<web>:v2_rc)"}, {Name: "Empty", Value: " "}},
			})
			readable, err := yaml.JSONToYAML([]byte(got.body))
			expect(s, "decoding", err, nil)
			// What is invisible would not be reviewed.
			readable = []byte(strings.ReplaceAll(string(readable), "\u200b", "<ZWSP>"))

			file := filepath.Join("testdata", kind+".txt")
			if *update {
				expect(s, "writing", os.WriteFile(file, readable, 0o644), nil)
			}
			want, _ := os.ReadFile(file)
			expect(s, "the payload", string(readable), string(want))
		})
	}
}

func TestDiscordGetsItsOwnRouteAndNothingBeyondItsLimits(t *testing.T) {
	s := newScene(t)
	long := strings.Repeat("*", 5000)
	got := s.posted(notify.Discord, "/api/webhooks/1/abc/slack?thread_id=7", notify.Alert{
		Severity: flagger.SeverityError, Text: long,
		Fields: []notify.Field{{Name: "Target", Value: long}, {Name: "Candidate", Value: long}, {Name: "Stable", Value: long}, {Name: "Traffic routing", Value: long}},
	})
	expect(s, "the route", got.RequestURI, "/api/webhooks/1/abc?thread_id=7&wait=true")

	var message struct {
		Embeds []struct {
			Description string
			Fields      []struct{ Name, Value string }
		}
	}
	expect(s, "decoding", json.Unmarshal([]byte(got.body), &message), nil)
	total := utf8.RuneCountInString(message.Embeds[0].Description)
	expect(s, "the description fits", total <= 4096, true)
	for _, field := range message.Embeds[0].Fields {
		expect(s, field.Name+" fits", utf8.RuneCountInString(field.Value) <= 1024, true)
		total += utf8.RuneCountInString(field.Name + field.Value)
	}
	expect(s, "the whole fits", total <= 6000, true)
}

func TestAnAlertGoesToTheWebhooksOwnChannelUnlessAnotherIsNamed(t *testing.T) {
	for _, test := range []struct{ kind, path, named, want string }{
		{notify.RocketChat, "/hooks/1/abc", "", ""},
		{notify.RocketChat, "/hooks/1/abc", "#deploys", `"#deploys"`},
		{notify.Slack, "/services/T1/B1/abc", "", ""},
		{notify.Slack, "/services/T1/B1/abc", "deploys", `"deploys"`},
		{notify.Slack, "/api/chat.postMessage", "", `"general"`},
		{notify.Slack, "/api/chat.postMessage", "deploys", `"deploys"`},
		{notify.Discord, "/api/webhooks/1/abc", "deploys", ""},
		{notify.Teams, "/workflows/1", "deploys", ""},
		{notify.GoogleChat, "/v1/spaces/1/messages", "deploys", ""},
	} {
		t.Run(test.kind+test.path+" "+test.named, func(t *testing.T) {
			s := newScene(t)
			chat := s.service()
			s.providers["shop/chat"] = flagger.AlertProviderSpec{Type: test.kind, Address: chat.url + test.path, Channel: test.named}
			s.start(notify.Options{})
			s.alert(canary("chat"), flagger.SeverityError, "Rolled back")

			var message struct{ Channel json.RawMessage }
			expect(s, "decoding", json.Unmarshal([]byte(next(s, chat.posts).body), &message), nil)
			expect(s, "the channel", string(message.Channel), test.want)
		})
	}
}
