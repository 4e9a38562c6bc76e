package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"serin.dev/serin/internal/cli/view"
)

// watch redraws a terminal. Elsewhere it adds a line for each change, or with -o all the data.
func (s *session) watch(ctx context.Context, look func() (snapshot, error)) error {
	terminal, rows := view.TerminalOf(s.stdout)
	show := s.logChanges()
	var told time.Time
	outage := func(err error) {
		if time.Since(told) > time.Minute {
			s.printStderr("The cluster does not answer; trying again: " + err.Error())
			told = time.Now()
		}
	}
	if s.format != "" {
		show = s.printChanges()
	} else if rows > 0 {
		screen := &view.Screen{Terminal: terminal, Rows: rows}
		var shown []view.Line
		draw := func(lines ...view.Line) error {
			screen.Terminal, screen.Rows = view.TerminalOf(s.stdout) // the window may have been resized
			_, err := io.WriteString(s.stdout, screen.Redraw(lines))
			return err
		}
		show = func(seen snapshot) error { shown = seen.text(); return draw(shown...) }
		outage = func(err error) {
			_ = draw(append([]view.Line{view.Bad.Textf("Out of date, as the cluster does not answer: %v", err)}, shown...)...) // the next draw tells
		}
	}

	err := poll(ctx, func() (bool, error) {
		seen, err := look()
		if err != nil {
			return false, err
		}
		return false, show(seen)
	}, outage)
	if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return nil
	}
	return err
}

func (s *session) logChanges() func(snapshot) error {
	begun := false
	return func(seen snapshot) error {
		lines := seen.news()
		if !begun {
			lines, begun = append(seen.text(), nil), true
		}
		return s.print(nil, lines)
	}
}

func (s *session) printChanges() func(snapshot) error {
	var printed string
	return func(seen snapshot) error {
		if seen.version == printed {
			return nil
		}
		if printed != "" && s.format == formatYAML {
			if _, err := io.WriteString(s.stdout, "---\n"); err != nil {
				return err
			}
		}
		printed = seen.version
		return s.print(seen.data, nil)
	}
}
