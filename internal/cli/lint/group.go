package lint

import (
	"fmt"
	"path/filepath"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/userfiles"
)

func (l *linter) checkGroup() {
	var group serin.CanaryGroup
	if err := userfiles.DecodeSpec(l.object, &group.ObjectMeta, &group.Spec); err != nil {
		l.fail(err)
		return
	}
	for i, member := range group.Spec.Members {
		l.checkMember(fmt.Sprintf("spec.members[%d].name", i), member.Name)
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
