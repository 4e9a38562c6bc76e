package steer

import (
	"errors"
	"fmt"
	"slices"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/view"
	"serin.dev/serin/internal/release"
)

// MemberOrder is one member's part of an order to a group.
type MemberOrder struct {
	view.Member
	Spec serin.CanaryCommandSpec
	// Skipped says why the member gets no order.
	Skipped error
}

// obstacle is why a member cannot get an order that it should. The others then get none either.
type obstacle struct{ error }

// BindGroup returns an entry for each member. It fails if the order is for a member that cannot take it,
// as the members would otherwise drift apart.
func BindGroup(group view.Group, action serin.Action) ([]MemberOrder, error) {
	bind := func(m view.Member) (serin.CanaryCommandSpec, error) { return bindReleasing(group, m, action) }
	switch action {
	case serin.ActionUndo:
		bind = undoLatest(group)
	case serin.ActionRetry:
		bind = retryLatest(group)
	default:
	}

	orders := make([]MemberOrder, len(group.Members))
	var obstacles error
	for i, member := range group.Members {
		order := MemberOrder{Member: member, Skipped: errors.New(member.Problem)}
		if member.Canary != nil {
			order.Spec, order.Skipped = bind(member)
		}
		if _, stops := errors.AsType[obstacle](order.Skipped); stops {
			obstacles = errors.Join(obstacles, order.Skipped)
		}
		orders[i] = order
	}
	return orders, obstacles
}

// bindReleasing leaves an undo and a renewal alone, which are no part of the group's release.
func bindReleasing(group view.Group, member view.Member, action serin.Action) (serin.CanaryCommandSpec, error) {
	spec, status := serin.CanaryCommandSpec{Canary: member.Name, Action: action}, &member.Canary.Status
	if !group.Releasing(member) {
		return spec, errors.New("it has nothing to release with the group")
	}
	atGate := func(m view.Member) bool { return group.Releasing(m) && m.Canary.Status.Gate != nil }
	if action == serin.ActionPromote && status.Gate == nil && slices.ContainsFunc(group.Members, atGate) {
		// Whoever approves one member must not cut another's checks short.
		return spec, errors.New("it is at no gate, while another member is")
	}
	return Bind(member.Canary, action)
}

// Followed says how a member came to do what a refused order asked for, or is empty. The controller rolls a
// group back when one member is aborted, and retries it when one is retried, which can overtake the others' orders.
func (o MemberOrder) Followed(now *flagger.CanaryStatus) string {
	known := release.LastEnded(&o.Canary.Status)
	ended := slices.IndexFunc(now.History, func(r flagger.ReleaseRecord) bool { return r.Number > known && r.Revision.ID == o.Spec.Revision })
	switch {
	case o.Spec.Action == serin.ActionAbort && ended >= 0 && now.History[ended].Outcome == flagger.OutcomeRolledBack:
		return now.History[ended].Message
	case o.Spec.Action == serin.ActionRetry && (ended >= 0 || now.Group != nil && now.Group.Revision == o.Spec.Revision):
		return fmt.Sprintf("Retrying revision %s, together with the other members.", o.Spec.Revision)
	default:
		return ""
	}
}
