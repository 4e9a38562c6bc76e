package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// Screen redraws its output in place. The last frame stays in the terminal.
type Screen struct {
	Terminal
	Rows  int
	drawn int
}

// Redraw returns the text that replaces the previous frame. One that is taller than the window
// loses its middle, since rows that have scrolled away cannot be replaced.
func (s *Screen) Redraw(lines []Line) string {
	rows := slices.Collect(strings.Lines(s.Render(lines...)))
	if room := max(s.Rows-2, 2); len(rows) > room+1 {
		rows = slices.Concat(rows[:room-room/3], []string{"…\n"}, rows[len(rows)-room/3:])
	}
	const eraseRow, eraseBelow = "\x1b[2K", "\x1b[J"
	var text strings.Builder
	if s.drawn > 0 {
		fmt.Fprintf(&text, "\r\x1b[%dA", s.drawn)
	}
	for _, row := range rows {
		text.WriteString(eraseRow + row)
	}
	s.drawn = len(rows)
	return text.String() + eraseBelow
}

// Log tells a Canary's changes as lines with the time of day, for a file or a pipe.
type Log struct {
	// subject begins each line, where several Canaries share the output.
	subject  string
	told     []string
	measured time.Time
}

// News returns what has changed since the last call: checks, the sentence, and concerns.
func (l *Log) News(canary *flagger.Canary, now time.Time) []Line {
	var news []Line
	status := &canary.Status
	if len(status.Measurements) > 0 && !status.Measurements[0].Time.Time.Equal(l.measured) {
		news, l.measured = Checks(status.Measurements), status.Measurements[0].Time.Time
	}

	state := []Line{Join("  ", Phase(canary), Normal.Text(Sentence(status)))}
	for _, concern := range Concerns(canary) {
		state = append(state, concern.line())
	}
	return l.tell(news, state, now)
}

// tell adds to some news those lines of a state that the last one lacked.
func (l *Log) tell(news, state []Line, now time.Time) []Line {
	told := make([]string, len(state))
	for i, line := range state {
		if told[i] = (Terminal{}).Render(line); !slices.Contains(l.told, told[i]) {
			news = append(news, line)
		}
	}
	l.told = told

	for i, line := range news {
		news[i] = Join("  ", Faint.Text(now.Format(time.TimeOnly)), Strong.Text(l.subject), line)
	}
	return news
}
