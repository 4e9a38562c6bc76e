package metric

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// language says what is only a value in one provider's queries. Values are vetted and not
// escaped, since those written for Flagger come with their backslashes already doubled.
type language struct {
	// bare matches what may stand anywhere.
	bare *regexp.Regexp
	// quoted matches what may stand within a string. It is nil where strings can hold queries.
	quoted *regexp.Regexp
	// inert finds strings and line comments. Its first group is text to pass over that is not inert.
	inert *regexp.Regexp
}

const (
	doubleQuoted = `"(?:[^"\\]|\\.)*"`
	singleQuoted = `'(?:[^'\\]|\\.)*'`
	backQuoted   = "`[^`]*`"
	// mask stands in for each byte of a value, to show where the template puts it.
	mask = "\x01"
	// endsStrings are the characters that can end a string or a line comment.
	endsStrings = "\"'`" + `\p{Cc}\p{Zl}\p{Zp}`
)

var (
	nameOrNumber = regexp.MustCompile(`^[\w.:]*$|^-?[\d.]+(?:e-?\d+|[a-z]*)$`)
	objectName   = regexp.MustCompile(`^[\w.:-]*$`)

	promQL     = language{nameOrNumber, textWithout(""), stringOrComment}
	mql        = language{nameOrNumber, textWithout(""), anyOf(doubleQuoted, singleQuoted, `#.*`)}
	signalFlow = mql
	// Flux runs what stands between ${ and } in a string.
	flux = language{nameOrNumber, textWithout("{"), anyOf(doubleQuoted, `//.*`)}
	nrql = language{nameOrNumber, textWithout(""), anyOf(`((?s:/\*.*?\*/))`, doubleQuoted, singleQuoted, backQuoted, `--.*`, `//.*`)}
	// A string of Dynatrace's can be an entity selector, so it gets no bracket or comma.
	metricSelectors = language{regexp.MustCompile(`^[\w.-]*$`), regexp.MustCompile(`^[\pL\w.:/* -]*$`), anyOf(`"(?:[^"~]|~.)*"`)}
	tagFilters      = language{bare: regexp.MustCompile(`^[\pL\w.:/*-]*$`)}
	renderTargets   = language{bare: regexp.MustCompile(`^[\w.:/*-]*$`)}
	resourcePaths   = language{bare: objectName}
	// A dot in a JSONPath, or an empty value, would lead to another part of the reply or of the server.
	urlAndJSONPath = language{bare: regexp.MustCompile(`^[^.]+$`)}
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// textWithout matches text that cannot leave a string: it has no quote, and no backslash at its end to hide one.
func textWithout(more string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:[^\\` + endsStrings + more + `]|\\[^` + endsStrings + more + `])*$`)
}

// NotAValue names the first of the values that could be read as part of the query, or returns "".
func NotAValue(provider, source string, values TemplateValues) string {
	for _, name := range []string{values.Target, values.Service, values.Ingress, values.Route} {
		if !objectName.MatchString(name) {
			return "the name " + strconv.Quote(name)
		}
	}
	kind, known := providers[provider]
	if !known {
		return "" // nothing is sent
	}
	language, masked := kind.language, maps.Clone(values.Variables)
	var needQuotes []string
	for _, key := range slices.Sorted(maps.Keys(masked)) {
		switch value := masked[key]; {
		case !objectName.MatchString(key): // a template can range over the keys
			return "the variable " + strconv.Quote(key)
		case language.bare.MatchString(value):
		case language.quoted == nil || !language.quoted.MatchString(value):
			return "the variable " + key
		default:
			masked[key], needQuotes = strings.Repeat(mask, len(value)), append(needQuotes, key)
		}
	}
	if len(needQuotes) == 0 {
		return ""
	}
	if _, err := Render(source, values); err != nil {
		return "" // nothing is sent, and the error says more
	}
	values.Variables = masked
	if query, err := Render(source, values); err != nil || strings.Contains(language.inert.ReplaceAllString(query, "$1"), mask) {
		return "the variable " + strings.Join(needQuotes, " or ")
	}
	return ""
}
