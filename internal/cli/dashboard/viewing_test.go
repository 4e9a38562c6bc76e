package dashboard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestTheListPutsThoseThatNeedAPersonFirstAndWorksByKeyboard(t *testing.T) {
	s := newScene(t)
	s.stage("accounts", resting)
	s.stage("billing", releasing("message: Under way."))
	s.stage("zebra", `{phase: Initialized, conditions: [{type: Accepted, status: "False", reason: Refused, message: "spec.provider is unknown"}]}`)
	address, _ := s.serve("-n", s.namespace)
	page := s.open(address)
	page.seesOnly(".row b", "zebra | billing | accounts")
	page.holds(`!location.href.includes('token')`)

	page.press("/app:2")
	page.seesOnly(".row b", "billing")
	page.press(kb.Enter)
	page.sees("h1", "billing")
	page.press(kb.Tab)
	page.seesOnly(":focus", "Promote")

	// An update takes neither the focus nor the search away.
	s.restage("billing", releasing("message: Still under way."))
	page.sees("#sentence", "Still under way.")
	page.seesOnly(":focus", "Promote")
	page.press(kb.Enter)
	page.sees("#confirm", "Holds only for app:2 (revision bbb), release 1, step 2.")
	page.press(kb.Escape)
	page.seesOnly("#confirm", "")
	page.seesOnly(":focus", "Promote")

	page.press("/" + kb.Backspace + kb.ArrowDown + "jj")
	page.seesOnly(":focus b", "accounts")
	s.restage("accounts", releasing(`gate: {kind: approval, revision: bbb, since: "2026-01-01T00:00:00.000000Z"}`))
	page.seesOnly(".row b", "accounts | zebra | billing")
	page.seesOnly(":focus b", "accounts")

	s.must(admin.Delete(t.Context(), s.reference("billing")))
	page.seesOnly(".row b", "accounts | zebra")
	page.sees("main", "There is no Canary")
}

const threeDatacenters = `datacenters: [
	{name: eu-west, local: true, turn: Held, phase: Progressing, canaryWeight: 25, images: ["app:1"], message: "Step 2 of 3."},
	{name: us-east, turn: Awaited, phase: Waiting, images: ["app:1"], message: "Waiting for eu-west."},
	{name: ap-south, phase: Succeeded, images: ["app:1"], failingOver: true}]`

const aComparison = `comparison: {release: 1, lookedAt: "2026-01-01T00:01:00.000000Z", results: [{
	name: errorRate, verdict: Worse, message: "canary fails 0.7% of requests, primary 0.1%", evidence: 100,
	canary: {total: 2000, bad: 14}, primary: {total: 6000, bad: 6},
	memory: {settings: a, cursor: {canary: "2026-01-01T00:01:00.000000Z", primary: "2026-01-01T00:01:00.000000Z"}},
	points: [
		{time: "2026-01-01T00:00:30Z", canary: {total: 1000, bad: 6}, primary: {total: 3000, bad: 2}},
		{time: "2026-01-01T00:01:00Z", canary: {total: 1000, bad: 8}, primary: {total: 3000, bad: 4}}]}]}`

func TestDatacentersAndComparisonsFitANarrowWindowInLightAndDark(t *testing.T) {
	s := newScene(t)
	s.stage("a-service-whose-name-is-much-longer-than-a-telephone-is-wide", releasing(threeDatacenters+", "+aComparison))
	address, _ := s.serve("-n", s.namespace)
	page := s.open(address)
	page.resize(360, 700)
	page.click(".row")
	page.sees("#datacenters [data-key=eu-west]", "(this one)", "has the turn", "25%")
	page.sees("#datacenters [data-key=us-east]", "waits for its turn")
	page.sees("#datacenters [data-key=ap-south]", "its callers go to other datacenters")
	page.sees("#checks", "Worse", "canary fails 0.7% of requests, primary 0.1%")
	page.holds(`document.querySelector('g.canary circle').getBoundingClientRect().y < document.querySelector('g.primary circle').getBoundingClientRect().y`)
	page.seesOnly("nav", "")
	page.holds(`[document.documentElement, document.querySelector('main')].every(e => e.scrollWidth <= e.clientWidth)`)

	const isDark = `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 64`
	page.preferScheme("dark")
	page.holds(isDark)
	page.click("#theme")
	page.holds("!(" + isDark + ")")
	page.click(".back")
	page.sees("nav", "a-service")
}

func TestTextFromTheClusterIsShownAsText(t *testing.T) {
	s := newScene(t)
	const markup = `<img src=x class=made><i class=made>`
	s.stage("web", fmt.Sprintf(`{phase: Failed, message: "%[1]s\u202e", stable: {id: %[1]q, images: [%[1]q]},
		conditions: [{type: Accepted, status: "False", reason: %[1]q, message: %[1]q}],
		measurements: [{name: %[1]q, outcome: Error, message: %[1]q, time: "2026-01-01T00:00:00Z"}],
		datacenters: [{name: %[1]q, message: %[1]q}],
		history: [{number: 1, revision: {id: b, images: [%[1]q]}, outcome: RolledBack, reason: x, message: %[1]q,
			startedAt: "2026-01-01T00:00:00Z", endedAt: "2026-01-01T00:00:00Z"}]}`, markup))
	address, _ := s.serve("-n", s.namespace)
	page := s.open(address)
	page.openCanary("web")
	page.sees("#sentence", markup+`\u202e`)
	for _, place := range []string{".row", ".callout b", "#primary-side", "#checks", "#datacenters", "#history"} {
		page.sees(place, markup)
	}
	page.holds(`!document.querySelector('.made')`)

	origin, _, _ := strings.Cut(address, "#")
	page.holds(fmt.Sprintf(`performance.getEntriesByType('resource').every(r => r.name.startsWith(%q))`, origin))
}

func TestTheSearchFindsWhatAPersonPastesAndBackClosesTheDialog(t *testing.T) {
	s := newScene(t)
	s.stage("web", `{phase: Failed, rejected: bbb, stable: {id: aaa, images: ["registry.test/shop/web:1"]}, history: [{
		number: 1, revision: {id: bbb, images: ["registry.test/shop/web:2"]}, outcome: RolledBack, reason: ChecksFailed,
		startedAt: "2026-01-01T00:00:00Z", endedAt: "2026-01-01T00:00:00Z"}]}`)
	s.stage("web-ghost", `{phase: Initializing, conditions: [{type: ResolvedRefs, status: "False", reason: TargetNotFound, message: "It does not exist."}]}`)
	address, _ := s.serve("-n", s.namespace)
	page := s.open(address)
	for _, pasted := range []string{"registry.test/shop/web:1", "registry.test/shop/web:2", s.namespace + "/web"} {
		page.press("/" + kb.Backspace)
		page.seesOnly(".row b", "web-ghost | web")
		page.press(pasted)
		page.seesOnly(".row b", "web")
		page.click(".brand")
	}

	page.press("/" + kb.Backspace)
	page.openCanary("web-ghost")
	page.sees(".title", "Target not found")
	page.seesOnly("#traffic p", "no traffic, as the target does not exist")
	page.openCanary("web")
	page.sees("#failure", "Checks failed")
	page.click("[data-offer=retry]")
	page.sees("#confirm", "Retry")
	evaluate[bool](page, "history.back(); true")
	page.sees("h1", "web-ghost")
	page.seesOnly("#confirm", "")
}

func TestLongNamesAndLabelsKeepToTheirPlaces(t *testing.T) {
	s := newScene(t)
	long := strings.Repeat("overlong-", 6) + "name"
	s.stage(long, releasing(`conditions: [{type: ResolvedRefs, status: "False", reason: PrimaryDatacenterUnavailableForAVeryLongWhileIndeed, message: m}],
		measurements: [{name: `+long+long+`, outcome: NoData, time: "2026-01-01T00:00:00Z"}]`))
	address, _ := s.serve("-n", s.namespace)
	page := s.open(address)

	// Each of these has room to be read, lies within the window, and covers none of the others.
	const apart = `(selector => [...document.querySelectorAll(selector)].filter(e => e.checkVisibility()).map(e => e.getBoundingClientRect())
		.every((a, i, all) => a.width > 30 && a.right <= innerWidth && all.slice(i + 1).every(b =>
			a.right <= b.left + 1 || b.right <= a.left + 1 || a.bottom <= b.top + 1 || b.bottom <= a.top + 1)))
		('.row .name > *, .row .pill, .row .sentence, .title .pill, .title button, figcaption h3, figcaption .pill')`
	for _, route := range []string{"", s.namespace + "/" + long} {
		evaluate[string](page, "location.hash = '#/%s'", route)
		page.sees(map[bool]string{true: ".row", false: "figcaption"}[route == ""], long)
		for _, width := range []int64{360, 1000, 1400} {
			page.resize(width, 800)
			page.holds(apart)
		}
	}
}
