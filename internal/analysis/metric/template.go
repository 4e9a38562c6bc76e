package metric

import (
	"maps"
	"slices"
	"strings"
	"text/template"
)

// TemplateValues are what a query template's functions return.
type TemplateValues struct {
	Name, Namespace, Target, Service, Ingress, Route, Interval string

	Variables map[string]string
	// Workload is the side whose pods the function pods matches.
	Workload Workload
	// Provider is the type that the query is for. The values in one for HTTP are percent-encoded.
	Provider string
}

func (v TemplateValues) functions() template.FuncMap {
	escape, variables := func(value string) string { return value }, v.Variables
	if v.Provider == HTTP {
		escape, variables = percentEncode, map[string]string{}
		for key, value := range v.Variables {
			variables[key] = escape(value)
		}
	}
	return template.FuncMap{
		"name":      func() string { return escape(v.Name) },
		"namespace": func() string { return escape(v.Namespace) },
		"target":    func() string { return escape(v.Target) },
		"pods": func() (string, error) {
			pattern, err := podPattern(v.Workload)
			return escape(pattern), err
		},
		"service":   func() string { return escape(v.Service) },
		"ingress":   func() string { return escape(v.Ingress) },
		"route":     func() string { return escape(v.Route) },
		"interval":  func() string { return escape(v.Interval) },
		"variables": func() map[string]string { return variables },
	}
}

// TemplateFunctions names what a query template can call, besides Go's own functions.
func TemplateFunctions() []string { return slices.Sorted(maps.Keys(TemplateValues{}.functions())) }

// ValidateTemplate returns an *Error if a query template cannot be parsed.
func ValidateTemplate(source string) error {
	_, err := parseTemplate(source, TemplateValues{})
	return err
}

// Render fills in a query template. Whatever the template does, it ends soon and in little memory.
func Render(source string, values TemplateValues) (string, error) {
	parsed, err := parseTemplate(source, values)
	if err != nil {
		return "", err
	}
	query, err := executeWithinBudget(parsed, len(source))
	if err != nil {
		return "", invalidTemplate(err)
	}
	if strings.TrimSpace(query) == "" {
		return "", Errorf(ReasonInvalidQuery, "the query template gives an empty query")
	}
	return query, nil
}

func parseTemplate(source string, values TemplateValues) (*template.Template, error) {
	if strings.TrimSpace(source) == "" {
		return nil, Errorf(ReasonInvalidQuery, "the query is empty")
	}
	if len(source) > maxQueryBytes {
		return nil, invalidTemplate(errQueryTooLong)
	}
	parsed, err := template.New("query").Option("missingkey=error").Funcs(values.functions()).Parse(source)
	if err != nil {
		return nil, invalidTemplate(err)
	}
	return parsed, nil
}

var templateErrorPrefixes = strings.NewReplacer("template: query:", "line ", `executing "query" `, "")

func invalidTemplate(err error) error {
	return Errorf(ReasonInvalidQuery, "the query template is broken: %s", templateErrorPrefixes.Replace(err.Error()))
}
