package dashboard_test

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"serin.dev/serin/lab"
)

// tab is a page in the browser, with the words that stories are told in.
type tab struct {
	*scene
	ctx context.Context
}

// open loads an address. The story fails if a script throws, or breaks the content security policy.
func (s *scene) open(address string) *tab {
	s.Helper()
	if browser == nil {
		lab.SkipForMissingProgram(s, errNoBrowser.Error())
	}
	ctx, cancel := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	t := &tab{scene: s, ctx: ctx}
	t.resize(1280, 800)
	// Tabs side by side must each count as the one in front.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	s.must(err)

	var listening sync.WaitGroup
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err == nil && message.Source != "network" && (message.Type == chromedp.ConsoleException || message.Type == chromedp.ConsoleError) {
				s.Errorf("the console says: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	})
	s.Cleanup(func() {
		cancel()
		listening.Wait()
	})
	t.do(chromedp.Navigate(address))
	return t
}

func (t *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	t.must(chromedp.Do(t.ctx, steps...))
}

func evaluate[T any](t *tab, format string, args ...any) T {
	t.Helper()
	value, err := chromedp.Run(t.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	t.must(err)
	return value
}

func (t *tab) resize(width, height int64, options ...chromedp.EmulateViewportOption) {
	t.Helper()
	t.do(chromedp.EmulateViewport(width, height, options...))
}

func (t *tab) preferScheme(scheme string) {
	t.Helper()
	_, err := chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	t.must(err)
}

// text is that of all visible elements that a selector finds.
func (t *tab) text(selector string) string {
	t.Helper()
	return evaluate[string](t, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join(' | ')`, selector)
}

// sees waits until the elements of a selector show all of these.
func (t *tab) sees(selector string, parts ...string) {
	t.Helper()
	t.await(fmt.Sprintf("%q in %s", parts, selector), func() (string, bool) {
		text := t.text(selector)
		for _, part := range parts {
			if !strings.Contains(text, part) {
				return text + "\nunder the sentence: " + t.text("#sentence"), false
			}
		}
		return "", true
	})
}

// seesOnly waits until they show exactly this.
func (t *tab) seesOnly(selector, want string) {
	t.Helper()
	t.await(fmt.Sprintf("%s to be %q", selector, want), func() (string, bool) {
		text := t.text(selector)
		return text, text == want
	})
}

func (t *tab) holds(condition string) {
	t.Helper()
	t.await(condition, func() (string, bool) { return t.text("main"), evaluate[bool](t, "Boolean(%s)", condition) })
}

// watchFor notes whether a condition holds after any change of the page, however briefly.
func (t *tab) watchFor(condition string) {
	t.Helper()
	evaluate[string](t, `new MutationObserver(() => { if (%s) window.sighted ||= document.body.innerText })
		.observe(document.body, {subtree: true, childList: true, characterData: true}); window.sighted = ''`, condition)
}

func (t *tab) neverSawIt() {
	t.Helper()
	if sighted := evaluate[string](t, "window.sighted"); sighted != "" {
		t.Errorf("for a moment, the page showed:\n%s", sighted)
	}
}

// aimAt gives the middle of a selector's element, or nothing. It notes whether the next click hits, and swallows a miss.
const aimAt = `(selector => {
	const element = document.querySelector(selector)
	if (!element?.checkVisibility()) return []
	element.scrollIntoView({block: 'center'})
	window.hit = false
	addEventListener('click', event => {
		window.hit = Boolean(event.target.closest(selector))
		if (!window.hit) { event.preventDefault(); event.stopPropagation() }
	}, {capture: true, once: true})
	const box = element.getClientRects()[0]
	return [box.x + box.width / 2, box.y + box.height / 2]
})`

// click uses the mouse, so the element must be uncovered. Like a person, it aims again if an update has moved the element.
func (t *tab) click(selector string) {
	t.Helper()
	t.await("a click on "+selector, func() (string, bool) {
		if at := evaluate[[]float64](t, "%s(%q)", aimAt, selector+":not(:disabled)"); len(at) > 0 {
			t.do(chromedp.MouseClickXY(at[0], at[1]))
			if evaluate[bool](t, "window.hit") {
				return "", true
			}
		}
		return t.text("main"), false
	})
}

// press sends each character with its keydown, as a keyboard does. chromedp.KeyEvent would type it
// even where the page cancels the keydown.
func (t *tab) press(keys string) {
	t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, event)
			t.must(err)
		}
	}
}

// order presses a command's button, and confirms it.
func (t *tab) order(action string) {
	t.Helper()
	t.click("[data-offer=" + action + "]")
	t.click("#confirm-send")
	t.seesOnly("#confirm", "")
}

func (t *tab) openCanary(name string) {
	t.Helper()
	t.click(fmt.Sprintf(`.row[href="#/%s/%s"]`, t.namespace, name))
	t.sees("h1", name)
}
