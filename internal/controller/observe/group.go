package observe

import (
	"context"
	"errors"
	"fmt"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/release"
)

// observeGroup holds a member's release if its group cannot be read or honoured. It can still roll back.
func (o *observation) observeGroup(ctx context.Context) {
	group, err := o.readGroup(ctx)
	if err != nil {
		if o.failedReads = errors.Join(o.failedReads, err); group == nil {
			group = &release.Group{}
		}
		if last := o.Canary.Status.Group; last != nil {
			group.Name = last.Name
		}
		group.Problem = flagger.Clip("its CanaryGroup cannot be read: " + err.Error())
	}
	if o.seen.Group = group; group != nil && group.Problem != "" {
		o.warnings = append(o.warnings, flagger.Findingf(string(flagger.HoldGroupUnusable), "%s", group.Problem))
	}
}

func (o *observation) readGroup(ctx context.Context) (*release.Group, error) {
	objects, err := o.from.getOptional(ctx, o.read, groupKind, o.Canary.Name)
	if len(objects) == 0 {
		return nil, err
	}
	var spec serin.CanaryGroupSpec
	if err := DecodeField(objects[0], "spec", &spec); err != nil {
		return nil, err
	}
	group := &release.Group{Name: objects[0].GetName(), GatherFor: spec.GatherFor.Or(serin.DefaultGatherTime)}
	if findings := spec.Validate(); findings.Refused() {
		group.Problem = fmt.Sprintf("CanaryGroup %s is refused: %s", group.Name, findings.Explain())
	}
	if len(objects) > 1 {
		group.Problem = fmt.Sprintf("this Canary is a member of both CanaryGroup %s and %s; remove it from spec.members of one", group.Name, objects[1].GetName())
	}
	for _, member := range spec.Members {
		status, err := o.statusOfMember(ctx, group.Name, member.Name)
		if err != nil {
			return group, err
		}
		group.Members = append(group.Members, release.Member{Name: member.Name, After: member.After, Status: status})
	}
	return group, nil
}

func (o *observation) statusOfMember(ctx context.Context, group, name string) (*flagger.CanaryStatus, error) {
	if name == o.Canary.Name {
		return nil, nil
	}
	other, err := o.read.Get(ctx, CanaryKind, name)
	if other == nil {
		if err == nil {
			o.warnings = append(o.warnings, flagger.Findingf("MemberNotFound", "CanaryGroup %s names the Canary %s, which does not exist; create it, or correct spec.members", group, name))
		}
		return nil, err
	}
	var status flagger.CanaryStatus
	return &status, DecodeField(other, "status", &status)
}
