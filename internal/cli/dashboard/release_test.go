package dashboard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

func adopted(s *flagger.CanaryStatus) bool { return s.Phase == flagger.PhaseInitialized }

func held(s *flagger.CanaryStatus) bool { return s.Hold != nil && s.Pending != nil }

// deployAndOpen deploys an app, starts a controller for its namespace, and opens the app's page.
func (s *scene) deployAndOpen(a app) *tab {
	s.Helper()
	s.deploy(a)
	s.startController("-namespace=" + s.namespace)
	address, _ := s.serve("-n", s.namespace)
	page := s.open(address)
	page.openCanary(a.name)
	return page
}

func TestAViewerWatchesTheWeightMovePressesAbortAndSeesTheRollback(t *testing.T) {
	s := newScene(t)
	web := app{name: "web", tag: "1.0", errorRate: "0", pool: "16", password: "first-password", analysis: `{
		interval: 1s, threshold: 100, steps: [{weight: 10, approval: true}, {weight: 40, approval: true}],
		metrics: [{name: request-success-rate, interval: 5s, thresholdRange: {min: 99}}]}`}
	page := s.deployAndOpen(web)
	page.sees(".title", "Initialized")
	page.sees("#primary-side", "100%", "web:1.0")
	traffic := s.sendTraffic(web, 50)

	web.tag, web.pool, web.password = "2.0", "32", "second-password"
	s.deployAtOnce(web)
	page.sees("#canary-side", "10%", "web:2.0")
	page.sees("#changes del", "web:1.0", "size = 16")
	page.sees("#changes ins", "web:2.0", "size = 32")
	page.sees("#changes", "Secret web", "Its data changed")
	if strings.Contains(page.text("body"), "-password") {
		t.Error("the page shows a Secret's value")
	}

	page.sees("nav .person", "web")
	page.sees("#checks", "request-success-rate", "Pass", "100%", "needs at least 99%")
	page.holds("document.querySelector('#checks circle') && document.querySelector('#checks .bound')")
	page.order("promote")
	page.sees("#canary-side", "40%")
	page.sees("#primary-side", "60%", "1 ready")
	page.sees("#steps .current", "40%")

	page.click("[data-offer=abort]")
	page.sees("#confirm", "Abort", "Gives all traffic to web:1.0", "Holds only for web:2.0")
	page.press("seen <b>enough</b>" + kb.Enter)
	page.sees(".title", "Failed")
	page.sees("#primary-side", "100%", "web:1.0")
	page.sees("#history", "web:2.0", "Rolled back", "seen <b>enough</b>")
	page.sees("#steps .stopped", "40%")
	s.patch("flagger.app/v1beta1", "Canary", "web", `{"spec": {"analysis": {"steps": [{"weight": 7}]}}}`)
	s.patch("flagger.app/v1beta1", "Canary", "web", `{"spec": {"suspend": true}}`)
	page.sees(".title", "Suspended")
	page.seesOnly("#steps .bar", "10% | 40% | 100%")
	page.sees("#steps", "got as far as step 2")
	s.patch("flagger.app/v1beta1", "Canary", "web", `{"spec": {"suspend": false}}`)
	page.sees("nav .rejected", "web")
	page.sees(".title .buttons", "Retry")

	s.awaitStatus(web, "wound down", func(s *flagger.CanaryStatus) bool { return s.Release == nil })
	before := traffic.Tally()
	s.await("clients to reach only the stable revision", func() (string, bool) {
		since := traffic.Tally().Since(before)
		return since.String(), since.OK["1.0"] >= 20 && since.OK["2.0"] == 0
	})
	if before.OK["2.0"] == 0 {
		t.Errorf("no client reached the canary that the page showed: %s", before)
	}
}

func TestEachButtonSteersTheReleaseThatTheViewerSaw(t *testing.T) {
	s := newScene(t)
	api := app{name: "api", tag: "1.0", errorRate: "0", pool: "1", password: "p",
		analysis: "{interval: 1s, steps: [{weight: 10, duration: 1h}, {weight: 20, duration: 1h}, {weight: 30, duration: 1h}]}"}
	page := s.deployAndOpen(api)
	s.awaitStatus(api, "adopted", adopted)

	api.tag = "2.0"
	s.deploy(api)
	page.sees("#canary-side", "10%")
	page.order("pause")
	page.sees("nav .person", "api")
	page.order("resume")

	// A colleague promotes the step while this viewer thinks it over.
	page.click("[data-offer=promote]")
	s.command("api", "promote")
	page.sees("#canary-side", "20%")
	page.sees("#confirm", "step 1")
	page.press("in a hurry" + kb.Enter)
	page.sees("#confirm-answer", "Cannot promote")
	page.click("#confirm-cancel")
	page.sees("#steps .current", "20%")

	// The reason that was typed for the refused order is there for the next one.
	page.sees(".bad[data-offer]", "Promote fully")
	page.order("promote-full")
	page.sees("#history", "Promoted fully at step 2 by", "in a hurry")
	page.sees("#history li:last-child", "api:1.0", "Stable before", "Undo to this")
	page.click("[data-offer=undo]")
	page.sees("#confirm", "Puts api:1.0")
	page.click("#confirm-send")
	page.seesOnly(".title .pill.good", "Restored")
	page.sees("nav .resting", "api")
	page.sees("#primary-side", "api:1.0")
	page.click(`[data-release="1"]`)
	page.sees("#changes ins", "api:2.0")
}

func TestARevisionThatWaitsToStartCanBeReadBeforeItIsApproved(t *testing.T) {
	s := newScene(t)
	closed, err := cluster.FreeAddress()
	s.must(err)
	mail := app{name: "mail", tag: "1.0", errorRate: "0", pool: "1", password: "p", analysis: fmt.Sprintf(
		`{interval: 1s, steps: [{weight: 10, duration: 1h}], webhooks: [{name: sign-off, type: confirm-rollout, url: "http://%s"}]}`, closed)}
	page := s.deployAndOpen(mail)
	s.awaitStatus(mail, "adopted", adopted)

	mail.pool = "2"
	s.deploy(mail)
	page.sees("#canary-side", "pending")
	page.seesOnly("#changes :is(del, ins)", "size = 1 | size = 2")
	page.click(".lead[data-offer=promote]")
	page.sees("#confirm", "Opens the confirm-rollout gate")
	page.click("#confirm-send")
	page.sees("#canary-side", "10%")

	page.order("abort")
	page.order("retry")
	page.sees(".title .buttons", "Abort")

	// The viewer is reading an old release when the next revision asks for approval.
	page.order("abort")
	page.sees(".title .buttons", "Retry")
	page.click("[data-release='1']")
	page.sees("#changes", "release 1")
	mail.pool = "3"
	s.deploy(mail)
	page.sees(".lead[data-offer]", "Promote")
	page.seesOnly("#changes :is(del, ins)", "size = 1 | size = 3")
}
