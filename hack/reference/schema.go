package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = apiextensions.JSONSchemaProps

// element looks into lists and maps. It returns what they hold, and how a path says so.
func element(field schema) (inner schema, suffix string) {
	switch {
	case field.Items != nil:
		inner, suffix = element(*field.Items.Schema)
		return inner, "[]" + suffix
	case field.AdditionalProperties != nil && field.AdditionalProperties.Schema != nil:
		inner, suffix = element(*field.AdditionalProperties.Schema)
		return inner, ".*" + suffix
	default:
		return field, ""
	}
}

func typeName(field schema) string {
	// Only its rule tells a duration from any other string.
	asksForDuration := func(rule apiextensions.ValidationRule) bool {
		return strings.HasPrefix(rule.Message, "is not a duration")
	}
	plural := func(of schema) string {
		first, rest, _ := strings.Cut(typeName(of), " ")
		return strings.TrimSpace(first + "s " + rest)
	}
	switch {
	case field.Items != nil:
		return "list of " + plural(*field.Items.Schema)
	case field.AdditionalProperties != nil && field.AdditionalProperties.Schema != nil:
		return "map of " + plural(*field.AdditionalProperties.Schema)
	case field.XIntOrString:
		return "integer or string"
	case field.Format == "date-time":
		return "time"
	case field.Type == "string" && slices.ContainsFunc(field.XValidations, asksForDuration):
		return "duration"
	case field.Type == "":
		return "value"
	default:
		return field.Type
	}
}

// limits says in sentences what the API server allows in a field, apart from its CEL rules.
func limits(field schema) []string {
	var said []string
	say := func(format string, args ...any) { said = append(said, fmt.Sprintf(format, args...)) }
	inner, suffix := element(field)
	subject := "It"
	if suffix != "" {
		subject = "Each"
	}

	var choices []string
	for _, choice := range inner.Enum {
		if word := strings.Trim(string(choice.Raw), `"`); word != "" {
			choices = append(choices, word)
		}
	}
	if last := len(choices) - 1; last > 0 {
		say("%s can be %s or %s.", subject, codes(choices[:last]), code(choices[last]))
	} else if last == 0 {
		say("%s must be %s.", subject, code(choices[0]))
	}

	// The bounds of an int32 tell the reader nothing.
	var bounds []string
	if least := inner.Minimum; least != nil && *least > math.MinInt32 {
		bounds = append(bounds, fmt.Sprint(map[bool]string{false: "at least ", true: "above "}[inner.ExclusiveMinimum], *least))
	}
	if most := inner.Maximum; most != nil && *most < math.MaxInt32 {
		bounds = append(bounds, fmt.Sprint(map[bool]string{false: "at most ", true: "below "}[inner.ExclusiveMaximum], *most))
	}
	if len(bounds) > 0 {
		say("%s must be %s.", subject, strings.Join(bounds, " and "))
	}

	if inner.MaxLength != nil && typeName(inner) == "string" && len(choices) == 0 {
		say("%s can have up to %d characters.", subject, *inner.MaxLength)
	}
	if field.MaxItems != nil {
		say("The list can have up to %d entries.", *field.MaxItems)
	}
	if field.Default != nil && string(field.Default.Raw) != `""` {
		say("The default is %s.", code(string(field.Default.Raw)))
	}
	return said
}
