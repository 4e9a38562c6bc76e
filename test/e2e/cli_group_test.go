package e2e_test

import (
	"testing"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

func TestAPersonSteersAWholeGroupByItsName(t *testing.T) {
	s := newScene(t)
	api, web, db := s.app("api").deploy(1), s.app("web").deploy(1), s.app("db").deploy(1)
	for _, member := range []*app{api, web, db} {
		member.adopt("{analysis: {steps: [{weight: 10, approval: true}]}}")
	}
	person := s.terminal()
	awaitApproval := func(member *app) {
		s.await("the approval", func() bool { return member.status().Gate != nil })
	}
	db.push("v2")
	awaitApproval(db)
	person.run("promote db").exits(0)
	db.awaitEnd(1, flagger.OutcomePromoted)

	s.apply(`{apiVersion: serin.dev/v1alpha1, kind: CanaryGroup, metadata: {name: shop},
	  spec: {gatherFor: 3s, members: [{name: api}, {name: web, after: [api]}, {name: db}]}}`)
	api.push("v2")
	web.push("v2")
	awaitApproval(api)
	person.run("status group/shop").exits(0, "1 api -", "2 web api", "Waiting for api of CanaryGroup shop to serve its new revision first")
	person.run("override group/shop --reason outage").exits(0, "api Obeyed Exempted", "web Obeyed Exempted", "db Skipped")
	person.run("abort group/shop").exits(0, "db Skipped")
	api.awaitEnd(1, flagger.OutcomeRolledBack)
	web.awaitEnd(1, flagger.OutcomeRolledBack)
	person.run("history web").exits(0, "override by", "outage", "Part of a release of group/shop")

	person.run("retry group/shop").exits(0, "db Skipped")
	awaitApproval(api)
	person.run("promote group/shop").exits(0, "api Obeyed", "web Skipped")
	awaitApproval(web)
	person.run("promote group/shop").exits(0, "api Skipped", "web Obeyed")
	api.awaitEnd(2, flagger.OutcomePromoted)
	web.awaitEnd(2, flagger.OutcomePromoted)

	person.run("undo group/shop").exits(0, "api Obeyed", "web Obeyed", "db Skipped")
	api.awaitEnd(3, flagger.OutcomeRestored)
	web.awaitEnd(3, flagger.OutcomeRestored)
	expect(s, "the primaries", runs(api.primary())+", "+runs(web.primary())+", "+runs(db.primary()), "app:v1 x1, app:v1 x1, app:v2 x1")
	person.run("undo group/shop").exits(1, "applies to no member")
}
