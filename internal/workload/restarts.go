package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// restartAnnotations begin the annotations that tools change in a pod template only to have its pods replaced.
var restartAnnotations = []string{
	"kubectl.kubernetes.io/restartedAt", // kubectl, Argo CD and most dashboards
	"cattle.io/timestamp",               // Rancher
	"reloader.stakater.com/last-reloaded-from",
	"wave.pusher.com/config-hash",
	"vso.secrets.hashicorp.com/restartedAt",
	"secrets-reloader.security.bank-vaults.io/secret-reload-count",
	"alpha.vault.security.banzaicloud.io/secret-reload-count",
	"secrets.doppler.com/secretsupdate.",
	"secrets.infisical.com/managed-secret.",
	"operator.1password.io/last-restarted",
}

// restartVariables begins the environment variables that Stakater's Reloader changes to the same end.
const restartVariables = "STAKATER_"

func isRestartAnnotation(key string) bool {
	return slices.ContainsFunc(restartAnnotations, func(start string) bool { return strings.HasPrefix(key, start) })
}

func isRestartVariable(variable any) bool {
	return strings.HasPrefix(nameOf(variable), restartVariables)
}

// WithoutRestarts is the template less the marks that `kubectl rollout restart` and reloaders leave.
// Two templates that differ by no more than a restart are then equal.
func (t Template) WithoutRestarts() Template {
	bare := t.clone()
	annotations := bare.metadata("annotations")
	maps.DeleteFunc(annotations, func(key, _ string) bool { return isRestartAnnotation(key) })
	bare.setMetadata("annotations", annotations)
	bare.eachContainer(func(container map[string]any) {
		setVariables(container, slices.DeleteFunc(variablesOf(container), isRestartVariable))
	})
	return bare
}

// secretMarks are those that stand for a new version of a Secret. Wave's is not, as it also covers ConfigMaps.
func (t Template) secretMarks() map[string]string {
	marks := t.metadata("annotations")
	maps.DeleteFunc(marks, func(key, value string) bool {
		ofSecret := strings.Contains(key, "secret") || strings.Contains(key, "1password") || strings.Contains(value, `"type":"SECRET"`)
		return !isRestartAnnotation(key) || !ofSecret
	})
	t.eachContainer(func(container map[string]any) {
		for _, variable := range variablesOf(container) {
			if isRestartVariable(variable) && strings.HasSuffix(nameOf(variable), "_SECRET") {
				marks[nameOf(variable)] = fmt.Sprint(variable)
			}
		}
	})
	return marks
}

// takeRestarts gives the template another's marks in place of its own, so that its pods count as the same.
func (t Template) takeRestarts(from Template) {
	annotations, marks := t.metadata("annotations"), from.metadata("annotations")
	maps.DeleteFunc(annotations, func(key, _ string) bool { return isRestartAnnotation(key) })
	maps.DeleteFunc(marks, func(key, _ string) bool { return !isRestartAnnotation(key) })
	t.setMetadata("annotations", union(annotations, marks))

	theirs := map[string][]any{}
	from.eachContainer(func(container map[string]any) { theirs[nameOf(container)] = variablesOf(container) })
	t.eachContainer(func(container map[string]any) {
		variables := slices.DeleteFunc(variablesOf(container), isRestartVariable)
		for at, variable := range theirs[nameOf(container)] {
			if isRestartVariable(variable) {
				variables = slices.Insert(variables, min(at, len(variables)), variable)
			}
		}
		setVariables(container, variables)
	})
}

func (t Template) eachContainer(found func(container map[string]any)) {
	visit(t, []string{"spec", "initContainers"}, found)
	visit(t, []string{"spec", "containers"}, found)
}

func variablesOf(container map[string]any) []any {
	variables, _ := container["env"].([]any)
	return variables
}

func setVariables(container map[string]any, variables []any) {
	if container["env"] = variables; len(variables) == 0 {
		delete(container, "env")
	}
}

// nameOf is the name of an item in a list of containers, variables or the like, or "".
func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}
