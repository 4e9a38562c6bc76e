package lint

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// node is one value of an object, with its schema. That is nil for an unknown field.
type node struct {
	// path has brackets around a key with dots, so that its line can be found.
	path, name string
	value      any
	schema     *schema.Structural
	parent     *node
}

// index finds a value by its path in an error of the API server, which says too little to suggest a fix.
type index map[string]*node

func (x index) add(serverPath string, n *node) {
	// An unknown key such as service.port has the same path as a real field.
	if x[serverPath] == nil || n.schema == nil {
		x[serverPath] = n
	}
	if n.schema == nil {
		return
	}
	switch value := n.value.(type) {
	case []any:
		for i, item := range value {
			step := fmt.Sprintf("[%d]", i)
			x.add(serverPath+step, &node{path: n.path + step, value: item, schema: n.schema.Items})
		}
	case map[string]any:
		for name, inner := range value {
			child := &node{path: join(n.path, name), name: name, value: inner, parent: n}
			if property, known := n.schema.Properties[name]; known {
				child.schema = &property
			} else if values := n.schema.AdditionalProperties; values != nil {
				child.schema = values.Structural
			}
			x.add(strings.TrimPrefix(serverPath+"."+name, "."), child)
		}
	}
}

// join brackets a key that would read as several steps.
func join(path, name string) string {
	if strings.ContainsAny(name, ".[") {
		return path + "[" + name + "]"
	}
	return strings.TrimPrefix(path+"."+name, ".")
}

// explainUnknown also returns the path of the field that was meant, if it is a sibling.
func (n *node) explainUnknown(root *schema.Structural) (message, meant string) {
	siblings, spec := slices.Sorted(maps.Keys(n.parent.schema.Properties)), root.Properties["spec"]
	if name := closest(n.name, siblings); name != "" {
		return "is not a field; did you mean " + name + "?", join(n.parent.path, name)
	}
	if parent := cmp.Or(parentOf(n.name, n.parent.path, *n.parent.schema), parentOf(n.name, "spec", spec)); parent != "" {
		return "is not a field here; it belongs under " + parent + ", so check its indentation", ""
	}
	return "is not a field; remove it, or use one of " + strings.Join(siblings, ", "), ""
}

// parentOf finds the shallowest place within a schema that has a field of some name, or returns "".
func parentOf(name, path string, within schema.Structural) string {
	for queue := []node{{path: path, schema: &within}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if _, found := at.schema.Properties[name]; found {
			return at.path
		}
		if at.schema.Items != nil {
			queue = append(queue, node{path: at.path + "[]", schema: at.schema.Items})
		}
		for _, key := range slices.Sorted(maps.Keys(at.schema.Properties)) {
			queue = append(queue, node{path: join(at.path, key), schema: new(at.schema.Properties[key])})
		}
	}
	return ""
}

// explainInvalid puts an OpenAPI error in words that name the fix.
func (n *node) explainInvalid(err *field.Error) string {
	limits := n.schema.ValueValidation
	switch says := func(words string) bool { return strings.Contains(err.Detail, words) }; {
	case err.Type == field.ErrorTypeTypeInvalid:
		return n.explainType()
	case err.Type == field.ErrorTypeNotSupported:
		var choices []string
		for _, choice := range limits.Enum {
			choices = append(choices, fmt.Sprint(choice.Object))
		}
		return "is not a known value; " + suggestValue(fmt.Sprint(n.value), choices)
	case err.Type == field.ErrorTypeTooLong:
		return fmt.Sprintf("has %d characters; keep %d at most", len([]rune(fmt.Sprint(n.value))), *limits.MaxLength)
	case err.Type == field.ErrorTypeTooMany:
		return fmt.Sprintf("has %v entries; keep %d at most", err.BadValue, *cmp.Or(limits.MaxItems, limits.MaxProperties))
	case err.Type == field.ErrorTypeDuplicate:
		return "repeats an earlier entry; remove one"
	case says("should have at least") && limits.MinItems != nil:
		return fmt.Sprintf("has too few entries; give it %d at least", *limits.MinItems)
	case says("should be at least"):
		return fmt.Sprintf("has %d characters; give it %d at least", len([]rune(fmt.Sprint(n.value))), *limits.MinLength)
	case says("should match"):
		return "does not have the form " + limits.Pattern
	case says("should be greater than or equal"):
		return fmt.Sprintf("is below %s; use that or more", number(*limits.Minimum))
	case says("should be less than or equal"):
		return fmt.Sprintf("is above %s; use that or less", number(*limits.Maximum))
	default:
		return strings.TrimPrefix(err.Detail, err.Field+" in body ")
	}
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// The types, in the words of someone who writes YAML.
const mapping, list, text, integer, float, boolean = "a mapping", "a list", "text", "a whole number", "a number", "true or false"

var (
	schemaTypes   = map[string]string{"object": mapping, "array": list, "string": text, "integer": integer, "number": float, "boolean": boolean}
	goTypes       = map[string]string{"map[string]interface {}": mapping, "[]interface {}": list, "string": text, "int64": integer, "float64": float, "bool": boolean}
	durationField = regexp.MustCompile(`(?i)(interval|timeout|duration|deadline)$`)
)

func (n *node) explainType() string {
	// A port, which is a number or a name, has no type in the schema.
	has, wants := goTypes[fmt.Sprintf("%T", n.value)], cmp.Or(schemaTypes[n.schema.Type], text)
	switch {
	case n.value == nil:
		return "is empty; fill it in, or remove it"
	case n.schema.ValueValidation != nil && n.schema.ValueValidation.Format == "date-time":
		return "is not a date with a time and a zone; write one such as 2026-12-20T00:00:00Z"
	case has == wants:
		return "has far too many digits; correct it"
	case has == text && strings.Contains(fmt.Sprint(n.value), "${"):
		return "takes " + wants + ", and has a variable; substitute it first, as with envsubst"
	case wants == text && has == integer && durationField.MatchString(n.path):
		return fmt.Sprintf("has no unit; write a duration such as %vs", n.value)
	case wants == text && has != mapping && has != list:
		return "takes text, which YAML reads here as " + has + "; put it in quotes"
	case wants == list && has == mapping:
		return "takes a list, not a mapping; begin each entry with a dash"
	case has == text && wants != mapping && wants != list:
		return "takes " + wants + ", not text; write it without quotes or a unit"
	default:
		return "takes " + wants + ", not " + has
	}
}
