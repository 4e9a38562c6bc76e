package lint

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/userfiles"
)

// isOurs also takes an object whose group is misspelt or missing, which would otherwise
// pass unchecked. Other projects have a kind Canary too.
func isOurs(object *userfiles.Object) bool {
	group, _, _ := strings.Cut(object.APIVersion, "/")
	return groupMeant(object) != "" || !strings.Contains(group, ".") && crds()[object.Kind] != nil
}

func groupMeant(object *userfiles.Object) string {
	group, _, _ := strings.Cut(object.APIVersion, "/")
	return closest(group, []string{flagger.GroupVersion.Group, serin.GroupVersion.Group})
}

func apiVersionOf(kind string) schema.GroupVersion {
	if crds()[kind][serin.GroupVersion.String()] != nil {
		return serin.GroupVersion
	}
	return flagger.GroupVersion
}

// checkSchema finds what the API server would refuse, and reports whether the spec fits its Go type.
func (l *linter) checkSchema() bool {
	versions := crds()[l.object.Kind]
	version := versions[l.object.APIVersion]
	switch {
	case versions == nil:
		group := groupMeant(l.object)
		kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(crds())), func(kind string) bool { return apiVersionOf(kind).Group != group })
		l.refuse("kind", "is not a kind of %s; %s", group, suggestValue(l.object.Kind, kinds))
		return false
	case version == nil:
		l.refuse("apiVersion", "is not one that a %s has; use %s", l.object.Kind, apiVersionOf(l.object.Kind))
		return false
	}

	var fields map[string]any
	err := l.object.RefuseTemplate()
	if err == nil {
		_, err = l.object.Decode(&fields)
	}
	if err != nil {
		l.fail(err)
		return false
	}
	delete(fields, "status") // an export's, which kubectl apply drops
	return l.checkFields(version, fields) && l.checkMetadata()
}

// maxValues bounds the time that the validator takes, which grows with the square of the number of errors.
const maxValues = 10_000

// pathInDetail finds the field in the errors that the validator gives no path, such as an int32 that overflows.
var pathInDetail = regexp.MustCompile(`^"(\S+)" must validate|must be of type .* in (\S+)$`)

func (l *linter) checkFields(version *crdVersion, fields map[string]any) (decodable bool) {
	nodes := index{}
	nodes.add("", &node{value: fields, schema: version.schema})
	if len(nodes) > maxValues {
		l.refuse("spec", "has more than %d values, which is too many to check; shorten its lists", maxValues)
		return false
	}
	unknown, invalid := version.validate(fields)
	if len(invalid) == 0 {
		l.brokenRules = version.validateRules(fields)
	}

	var misspelt []string
	for _, path := range unknown {
		// Within a value of the wrong type, every field is unknown.
		if n := nodes[path]; n != nil && n.parent != nil && n.parent.schema.Type == "object" && !l.tooManyProblems() {
			message, meant := n.explainUnknown(version.schema)
			l.refuse(n.path, "%s", message)
			misspelt = append(misspelt, meant)
		}
	}

	decodable = true
	for _, err := range invalid {
		if found := pathInDetail.FindStringSubmatch(err.Detail); found != nil && nodes[err.Field] == nil {
			err.Type, err.Field = field.ErrorTypeTypeInvalid, found[1]+found[2]
		}
		decodable = decodable && err.Type != field.ErrorTypeTypeInvalid
	}
	// The validator's order is random. Only a field's first error is shown, and a wrong type explains the others.
	slices.SortFunc(invalid, func(a, b *field.Error) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(rank(a), rank(b)))
	})
	for _, err := range invalid {
		switch n := nodes[err.Field]; {
		case err.Type == field.ErrorTypeRequired && slices.Contains(misspelt, err.Field):
			l.refused = append(l.refused, err.Field)
		case err.Type == field.ErrorTypeRequired:
			l.refuse(err.Field, "is missing; add it")
		case n == nil || n.schema == nil:
			l.refuse("", "is invalid: %s", err.ErrorBody())
		default:
			l.refuse(n.path, "%s", n.explainInvalid(err))
		}
	}
	return decodable && !l.tooManyProblems()
}

func rank(err *field.Error) string {
	if err.Type == field.ErrorTypeTypeInvalid {
		return ""
	}
	return err.Error()
}

// checkRules reports the broken CEL rules. The controller repeats some of them, often for a more exact field.
func (l *linter) checkRules() {
	earlier := l.problems
	for _, err := range l.brokenRules {
		if !slices.ContainsFunc(earlier, func(p Problem) bool { return p.Severity == Error && flagger.FieldWithin(p.Field, err.Field) }) {
			l.refuse(err.Field, "%s", err.Detail)
		}
	}
}

func (l *linter) checkMetadata() bool {
	var written struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	unknown, err := l.object.Decode(&written)
	if err != nil {
		l.fail(err)
		return false
	}
	for _, path := range unknown {
		if name, found := strings.CutPrefix(path, "metadata."); found {
			l.refuse(path, "is not a field; %s", suggestValue(name, []string{"name", "namespace", "labels", "annotations"}))
		}
	}
	metadata := &written.Metadata
	if len(validation.IsDNS1123Subdomain(metadata.Name)) > 0 && (metadata.Name != "" || metadata.GenerateName == "") {
		l.refuse("metadata.name", "is missing, or not a name; use up to 253 small letters, digits, hyphens and dots")
	}
	if metadata.Namespace != "" && len(validation.IsDNS1123Label(metadata.Namespace)) > 0 {
		l.refuse("metadata.namespace", "is not a namespace's name; use up to 63 small letters, digits and hyphens")
	}
	for _, key := range slices.Sorted(maps.Keys(metadata.Labels)) {
		if wrong := metavalidation.ValidateLabels(map[string]string{key: metadata.Labels[key]}, field.NewPath("")); len(wrong) > 0 {
			l.refuse(join("metadata.labels", key), "is not a label: %s", wrong[0].Detail)
		}
	}
	return true
}
