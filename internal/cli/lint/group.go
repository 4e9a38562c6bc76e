package lint

import (
	"fmt"
	"path/filepath"
	"slices"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/userfiles"
)

func (l *linter) checkGroup() {
	var group serin.CanaryGroup
	if err := userfiles.DecodeSpec(l.object, &group.ObjectMeta, &group.Spec); err != nil {
		l.fail(err)
		return
	}
	members := group.Spec.Members
	var names []string
	for _, member := range members {
		names = append(names, member.Name)
	}
	for i, member := range members {
		path := fmt.Sprintf("spec.members[%d]", i)
		l.checkMember(path+".name", member.Name)
		// The CRD's rule says the same, but not of which entry.
		for n, earlier := range member.After {
			switch entry := fmt.Sprintf("%s.after[%d]", path, n); {
			case earlier == member.Name:
				l.report(Error, entry, "names the member itself; remove it")
			case !slices.Contains(names, earlier):
				l.report(Error, entry, "names no member; %s", suggestValue(earlier, slices.Delete(slices.Clone(names), i, i+1)))
			}
		}
		members[i].After = slices.DeleteFunc(member.After, func(earlier string) bool { return earlier == member.Name })
	}
	l.checkRules()
	l.reportFindings(group.Spec.Validate())
}

func (l *linter) checkMember(field, name string) {
	namespace, said := l.set.Namespace(l.object), len(l.problems)
	// Files with no Canary at all are only a part of what is applied.
	if l.findReferenced(field, "Canary", namespace, name) == nil && len(l.problems) == said && l.hasCanaries {
		l.report(Warning, field, "names no Canary of the namespace %s in these files; include it, or correct the name", namespace)
	}

	other := l.claim(claim{namespace: namespace, what: "member " + name})
	if other == nil || other.Name() == l.object.Name() {
		return
	}
	// Another directory may be for another environment.
	severity := Warning
	if filepath.Dir(other.FileName()) == filepath.Dir(l.object.FileName()) {
		severity = Error
	}
	l.report(severity, field, "is also a member of the CanaryGroup %s (%s:%d), and a Canary can be in one group only; remove it from one",
		other.Name(), other.FileName(), other.Line(""))
}
