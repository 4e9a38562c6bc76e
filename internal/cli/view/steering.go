package view

import (
	"fmt"
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// Gate says which gate is closed, since when, and what happens if it stays so.
func Gate(gate *flagger.Gate, now time.Time) Line {
	name := string(gate.Kind)
	if gate.Hook != "" {
		name += " hook " + gate.Hook
	}
	line := Join(", ", Warning.Text(name), Normal.Text("closed for "+Elapsed(gate.Since.Time, now)))
	if gate.Deadline != nil {
		line = Join(", ", line, Normal.Text("rollback in "+countdown(now, gate.Deadline.Time)))
	}
	return line
}

// Commands tells who ordered what, and why, in the order given.
func Commands(records []flagger.CommandRecord, now time.Time) []Line {
	lines := make([]Line, len(records))
	for i, record := range records {
		text := record.Action
		if record.Step > 0 {
			text += fmt.Sprint(" at step ", record.Step)
		}
		if record.By != "" {
			text += " by " + record.By
		}
		text += ", " + Elapsed(record.Time.Time, now) + " ago"
		if record.Reason != "" {
			text += ": " + record.Reason
		}
		lines[i] = Normal.Text(text)
	}
	return lines
}

// openCommands are those of the release that has no record in the history yet.
func openCommands(status *flagger.CanaryStatus) []flagger.CommandRecord {
	switch r := release.UnderWay(status); {
	case r != nil:
		return WithOverride(r.Commands, r.Override)
	case status.Clearance != nil:
		return WithOverride(status.Clearance.Commands, status.Clearance.Override)
	default:
		return nil
	}
}

// WithOverride puts an override back that later commands have pushed off the record.
func WithOverride(commands []flagger.CommandRecord, override *flagger.CommandRecord) []flagger.CommandRecord {
	if override == nil || slices.ContainsFunc(commands, func(c flagger.CommandRecord) bool { return c.Action == override.Action }) {
		return commands
	}
	return append([]flagger.CommandRecord{*override}, commands...)
}

// OpenOverride is the one that exempts the release under way or the pending revision, or nil.
func OpenOverride(status *flagger.CanaryStatus) *flagger.CommandRecord {
	switch r := release.UnderWay(status); {
	case r != nil:
		return r.Override
	case status.Clearance != nil:
		return status.Clearance.Override
	default:
		return nil
	}
}

// RequiringGate names the policy that keeps promote from opening the closed gate, or is empty.
func RequiringGate(status *flagger.CanaryStatus) string {
	if status.Gate == nil || OpenOverride(status) != nil {
		return ""
	}
	return status.Policy.RequiringHook(flagger.HookType(status.Gate.Kind))
}

// NeedsAction returns one concern if the release is paused or waits at a gate, and otherwise nil.
func NeedsAction(canary *flagger.Canary) []Concern {
	status := &canary.Status
	switch r := release.UnderWay(status); {
	case r != nil && r.Paused:
		return []Concern{{"Paused", fmt.Sprintf("To let it go on: serin resume %s -n %s", canary.Name, canary.Namespace), Warning}}
	case release.HeldByPolicy(status):
		return nil // no gate can be opened meanwhile
	case RequiringGate(status) != "":
		return []Concern{{"Gate", fmt.Sprintf("CanaryPolicy %s requires the hook. To go on without it: serin override, and then serin promote", RequiringGate(status)), Warning}}
	case status.Gate != nil:
		name, advice := "Approval", "To let it go on"
		if status.Gate.Hook != "" {
			name, advice = "Gate", "To go on without the hook"
		}
		return []Concern{{name, fmt.Sprintf("%s: serin promote %s -n %s --revision %s", advice, canary.Name, canary.Namespace, status.Gate.Revision), Warning}}
	default:
		return nil
	}
}
