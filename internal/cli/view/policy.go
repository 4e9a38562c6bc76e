package view

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// Setting is a field of the spec in force that a CanaryPolicy has set.
type Setting struct {
	flagger.Origin
	// Value is short, and leaves out the parts of URLs that can hold a secret.
	Value string `json:"value"`
}

// Settings looks each origin up in the spec in force.
func Settings(spec *flagger.CanarySpec, origins []flagger.Origin) []Setting {
	settings := make([]Setting, len(origins))
	for i, origin := range origins {
		settings[i] = Setting{origin, valueAt(spec, origin.Field)}
	}
	return settings
}

// SettingLines has one line for each setting, with the policy that it came from.
func SettingLines(settings []Setting) []Line {
	rows := make([][]Line, len(settings))
	for i, setting := range settings {
		source := "default of "
		if setting.Required {
			source = "required by "
		}
		rows[i] = []Line{Normal.Text(strings.TrimPrefix(setting.Field, "spec.")), Faint.Text(source + setting.Policy), Normal.Text(setting.Value)}
	}
	return Table(rows...)
}

// valueAt takes the path of a field of the spec or of its analysis, or of an entry in one.
func valueAt(spec *flagger.CanarySpec, path string) string {
	name, index, _ := strings.Cut(strings.TrimSuffix(path[strings.LastIndex(path, ".")+1:], "]"), "[")
	switch a := &spec.Analysis; name {
	case "metrics":
		return entries(a.Metrics, index, func(m flagger.Metric) string {
			bounds, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&m) // an API type always converts
			return strings.TrimSpace(m.Name + " " + flow(bounds["thresholdRange"]))
		})
	case "webhooks":
		return entries(a.Webhooks, index, func(hook flagger.Webhook) string { return hook.Name })
	case "metricsServer":
		address, err := url.Parse(spec.MetricsServer)
		if err != nil {
			return ""
		}
		return fmt.Sprintf("%s://%s", address.Scheme, address.Host)
	}
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(spec) // an API type always converts
	if analysis, _ := fields["analysis"].(map[string]any); strings.Count(path, ".") > 1 {
		fields = analysis
	}
	return flow(fields[name])
}

// entries names the one at an index, or all if that is empty.
func entries[T any](list []T, index string, name func(T) string) string {
	var names []string
	for i, entry := range list {
		if index == "" || index == strconv.Itoa(i) {
			names = append(names, name(entry))
		}
	}
	return strings.Join(names, ", ")
}

// flow writes a value as YAML on one line.
func flow(value any) string {
	var node yaml.Node
	if value == nil || node.Encode(value) != nil {
		return ""
	}
	node.Style = yaml.FlowStyle
	text, _ := yaml.Marshal(&node) // it has just been encoded
	return strings.TrimSpace(string(text))
}
