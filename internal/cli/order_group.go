package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/steer"
	"serin.dev/serin/internal/cli/view"
)

// memberOutcome is what became of one member's order.
type memberOutcome string

const (
	memberObeyed     = memberOutcome(serin.CommandObeyed)
	memberRefused    = memberOutcome(serin.CommandRefused)
	memberSkipped    = memberOutcome("Skipped")
	memberFollowed   = memberOutcome("Followed") // it did the same because another member obeyed
	memberUnanswered = memberOutcome("Unanswered")
	memberFailed     = memberOutcome("Failed") // the order could not be stored
)

var memberTones = map[memberOutcome]view.Tone{
	memberObeyed: view.Good, memberFollowed: view.Good, memberSkipped: view.Faint, memberUnanswered: view.Warning, memberRefused: view.Bad, memberFailed: view.Bad,
}

type memberResult struct {
	Name    string        `json:"name"`
	Outcome memberOutcome `json:"outcome"`
	Message string        `json:"message"`
	// Order is the answered CanaryCommand or CanaryOverride.
	Order any `json:"order,omitempty"`
}

// giveToGroup binds all orders to one reading of the group, and gives them at once, so that no abort waits for another's answer.
func (s *session) giveToGroup(ctx context.Context, c cluster, name string, o order) error {
	switch {
	case o.revision != "":
		return errors.New("--revision: each member of a group has a revision of its own; leave it out, or name one Canary")
	case o.to != "":
		return errors.New("--to: each member of a group has a history of its own; leave it out, or name one Canary")
	}
	group, err := c.group(ctx, name)
	if err != nil {
		return err
	}
	orders, err := steer.BindGroup(group.Group, o.action)
	for _, member := range orders {
		if member.Skipped == nil {
			err = errors.Join(err, o.checkStep(member.Spec))
		}
	}
	if err != nil {
		return fmt.Errorf("nothing was ordered: %w", err)
	}

	results := make([]memberResult, len(orders))
	var giving sync.WaitGroup
	for i, member := range orders {
		giving.Go(func() { results[i] = c.giveToMember(ctx, member, o) })
	}
	giving.Wait()

	rows := make([][]view.Line, len(results))
	for i, result := range results {
		rows[i] = []view.Line{view.Strong.Text(result.Name), memberTones[result.Outcome].Text(string(result.Outcome)), view.Normal.Text(result.Message)}
	}
	return errors.Join(s.print(results, view.Table(rows...)), groupOutcome(results))
}

func (c cluster) giveToMember(ctx context.Context, member steer.MemberOrder, o order) memberResult {
	if member.Skipped != nil {
		return memberResult{Name: member.Name, Outcome: memberSkipped, Message: member.Skipped.Error()}
	}
	answered, answer, err := c.give(ctx, member.Canary, member.Spec, o)
	if err != nil {
		result := memberResult{Name: member.Name, Outcome: memberFailed, Message: strings.ReplaceAll(err.Error(), "\n", ". ")}
		if _, stands := errors.AsType[undecided](err); stands {
			result.Outcome = memberUnanswered
		}
		return result
	}
	result := memberResult{Name: member.Name, Outcome: memberOutcome(answer.Phase), Message: answer.Message, Order: answered}
	if result.Outcome == memberRefused {
		// If the Canary cannot be read, the refusal stands.
		if now, err := c.canary(ctx, member.Name); err == nil && member.Followed(&now.Status) != "" {
			result.Outcome, result.Message = memberFollowed, member.Followed(&now.Status)
		}
	}
	return result
}

// groupOutcome gives the exit code. A refusal counts before a missing answer, as waiting will not mend it.
func groupOutcome(results []memberResult) error {
	with := func(outcomes ...memberOutcome) string {
		var names []string
		for _, result := range results {
			if slices.Contains(outcomes, result.Outcome) {
				names = append(names, result.Name)
			}
		}
		return strings.Join(names, ", ")
	}
	switch failed, unanswered := with(memberRefused, memberFailed), with(memberUnanswered); {
	case failed != "":
		return errors.New("the order was not carried out for " + failed)
	case unanswered != "":
		return undecided{errors.New("the order stands, with no answer yet, for " + unanswered)}
	case with(memberObeyed, memberFollowed) == "":
		return errors.New("nothing was ordered, as the order applies to no member")
	default:
		return nil
	}
}
