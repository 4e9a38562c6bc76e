package e2e_test

import (
	"fmt"
	"testing"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

func TestARollbackDoesNotWaitBehindABacklog(t *testing.T) {
	for cause, stop := range map[string]func(*app, *judge){
		"failed checks": func(_ *app, judge *judge) { judge.failAt(20) },
		"an abort":      func(web *app, _ *judge) { web.command("abort", web.status().Release.Candidate.ID) },
		"failed checks after a restart": func(web *app, judge *judge) {
			web.controller.Kill()
			judge.failAt(20)
			web.must(web.controller.Start())
		},
	} {
		t.Run(cause, func(t *testing.T) {
			// At two status writes a second, the backlog lasts 50 seconds.
			s := newScene(t, "-threadiness=1", "-kubeconfig-qps=2", "-kubeconfig-burst=1")
			web, judge := s.judgedApp(1)
			judge.holdAt(20)
			web.push("v2")
			web.awaitWeight(20)

			var last *app
			for i := range 100 {
				last = s.app(fmt.Sprint("newcomer-", i))
				last.addCanary()
			}
			stop(web, judge)

			web.awaitWeight(0)
			expect(s, "the phase of the last in line", last.status().Phase, flagger.Phase(""))
		})
	}
}
