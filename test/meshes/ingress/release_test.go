package ingress_test

import (
	"slices"
	"testing"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab/load"
)

const (
	successRate = "{name: request-success-rate, thresholdRange: {min: 99}, interval: 5s}"
	halfHang    = `{name: HANG_RATE, value: "0.5"}`
	halfFail    = `{name: ERROR_RATE, value: "0.5"}`
)

func TestABadRevisionIsRolledBackAndAGoodOnePromotedWithoutLosingARequest(t *testing.T) {
	behindEachProxy(t, func(t *testing.T, p proxy) {
		web := liveBehind(t, p, "")
		traffic := startLoad(t, load.Options{Target: web.visit})
		// A busy machine can slow either side, so only an answer that takes seconds is slow here.
		web.adopt(`threshold: 3, stepWeights: [20, 60], comparison: {errorRate: {}, latency: {fastEnough: 2s}},
		  metrics: [`+successRate+`, {name: request-duration, thresholdRange: {max: 3000}, interval: 5s}]`, "")
		web.expectNoLoss("the adoption", traffic)

		web.holdAt(20)
		web.push("v2", halfFail)
		web.awaitEnd(1, flagger.OutcomeRolledBack, "")
		web.expectNoLoss("the rollback", traffic)
		web.expectVersion("a request after the rollback", web.visit, "v1")

		web.push("v3", "")
		web.expectShare("v3", 20)
		web.holdAt(60)
		web.expectShare("v3", 60)
		web.openGate()
		web.awaitEnd(2, flagger.OutcomePromoted, "ChecksPassed")
		web.expectNoLoss("the promotion", traffic)
		results := web.status().Comparison.Results
		if len(results) != 2 || slices.ContainsFunc(results, func(r flagger.ComparisonResult) bool { return r.Canary.Total < 100 || r.Primary.Total < 100 }) {
			t.Errorf("both comparisons should have counted requests on both sides: %+v", results)
		}

		web.deleteCanary()
		web.expectVersion("a request after the deletion", web.visit, "v3")
		t.Log(traffic.Stop())
		// Behind Contour, the last write of a hand-back can cost a request, as docs/routers/ingress.md says.
		if p.name != "contour" {
			web.expectNoLoss("the deletion", traffic)
		}
	})
}

// fault is a bad revision, and the only judge that it has.
type fault struct {
	env string
	// refusing are addresses of the canary's Service at which nothing listens.
	refusing       []string
	judge, service string
	// verdict is part of the reason for its rollback.
	verdict string
}

const (
	bySuccessRate = "metrics: [" + successRate + "]"
	byErrorRate   = "comparison: {errorRate: {}}"
)

// expectRollback holds the revision at half of the traffic until its judge has rolled it back.
func (f fault) expectRollback(t *testing.T, p proxy) {
	t.Helper()
	web := liveBehind(t, p, "")
	web.adopt("threshold: 3, stepWeights: [50], "+f.judge, f.service)
	if f.refusing != nil {
		web.addEndpoints("web-canary", "http", f.refusing...)
	}
	impatient := web.visit
	impatient.Timeout = time.Second
	startLoad(t, load.Options{Target: impatient, Rate: 30})

	web.holdAt(50)
	web.push("v2", f.env)
	web.awaitEnd(1, flagger.OutcomeRolledBack, f.verdict)
	web.expectVersion("a request after the rollback", web.visit, "v1")
}

func TestEachFaultIsRolledBack(t *testing.T) {
	const slow = "{name: LATENCY, value: 400ms}"
	behindEachProxy(t, func(t *testing.T, p proxy) {
		// Skipper tries the next address once, so it takes three of four to fail half of the requests.
		refusing := map[string][]string{"contour": {"127.0.0.1"}, "skipper": {"127.0.0.1", "127.0.0.2", "127.0.0.3"}}[p.name]
		for name, f := range map[string]fault{
			"errors":             {env: halfFail, judge: bySuccessRate, verdict: "request-success-rate is"},
			"errors, compared":   {env: halfFail, judge: byErrorRate, verdict: "WorseThanPrimary"},
			"hangs":              {env: halfHang, judge: bySuccessRate, verdict: "request-success-rate is"},
			"hangs, compared":    {env: halfHang, judge: byErrorRate, verdict: "WorseThanPrimary"},
			"refusals":           {refusing: refusing, judge: bySuccessRate, verdict: "request-success-rate is"},
			"slowness":           {env: slow, judge: "metrics: [{name: request-duration, thresholdRange: {max: 300}, interval: 5s}]", verdict: "request-duration is"},
			"slowness, compared": {env: slow, judge: "comparison: {latency: {fastEnough: 100ms}}", verdict: "WorseThanPrimary"},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				f.expectRollback(t, p)
			})
		}
	})
}
