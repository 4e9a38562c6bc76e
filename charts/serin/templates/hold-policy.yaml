{{- /* This says in CEL what internal/controller/hold does as a webhook.
Kubernetes 1.37 cannot put an object's own list or map into a patch, so those are copied with map and transformMap. */}}
{{- if eq (include "serin.hold" .) "policy" }}
{{- $name := include "serin.hold.name" . }}
{{- $version := ternary "v1beta1" "v1" (and (.Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy") (not (.Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy"))) }}
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicy
metadata:
  name: {{ $name | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  # A later webhook may change the template too.
  reinvocationPolicy: IfNeeded
  matchConstraints:
    {{- include "serin.hold.selectors" . | nindent 4 }}
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments, statefulsets]}
  matchConditions: {{- include "serin.hold.notBySerin" . | nindent 2 }}
  variables:
  - name: before
    expression: oldObject.metadata.?annotations.orValue({})
  - name: holder
    expression: oldObject.metadata.?labels[?'serin.dev/held-by'].orValue(object.metadata.?labels[?'serin.dev/held-by'].orValue(''))
  - name: pushed
    expression: object.spec.template != oldObject.spec.template
  - name: isSet
    expression: request.kind.kind == 'StatefulSet'
  # A person's resume, and the strategy OnDelete, are left as they are, for the next policy to refuse.
  - name: holds
    expression: >-
      variables.isSet
      ? (variables.pushed || 'serin.dev/held' in variables.before) && object.spec.updateStrategy.type != 'OnDelete'
      : variables.pushed || 'serin.dev/held' in variables.before && request.options.?fieldManager.orValue('') != 'kubectl-rollout'
  # Without a push, a step may be under way.
  - name: partition
    expression: "variables.pushed ? 2147483647 : oldObject.spec.updateStrategy.?rollingUpdate.?partition.orValue(2147483647)"
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        (has(object.metadata.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {}}]) +
        (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) +
        [JSONPatch{op: 'add', path: '/metadata/labels/serin.dev~1held-by', value: variables.holder}] +
        ('serin.dev/asked-for' in object.metadata.?annotations.orValue({})
          ? [JSONPatch{op: 'remove', path: '/metadata/annotations/serin.dev~1asked-for'}] : []) +
        (variables.holds ? [JSONPatch{op: 'add', path: '/metadata/annotations/serin.dev~1held', value: 'true'}] : []) +
        (variables.holds && !variables.isSet ? [JSONPatch{op: 'add', path: '/spec/paused', value: true}] : []) +
        (variables.holds && variables.isSet && !has(object.spec.updateStrategy.rollingUpdate)
          ? [JSONPatch{op: 'add', path: '/spec/updateStrategy/rollingUpdate', value: {}}] : []) +
        (variables.holds && variables.isSet
          ? [JSONPatch{op: 'add', path: '/spec/updateStrategy/rollingUpdate/partition', value: variables.partition}] : [])
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: {{ $name | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  policyName: {{ $name | quote }}
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicy
metadata:
  name: {{ printf "pins.%s" $name | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  # The controller pins the Service again, so no write of one need fail for this.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    {{- include "serin.hold.namespaceSelector" . | nindent 4 }}
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [services]}
  {{- include "serin.hold.pinConditions" . | nindent 2 }}
  variables:
  - name: before
    expression: oldObject.spec.?selector.orValue({})
  - name: after
    expression: object.spec.?selector.orValue({})
  - name: written
    expression: variables.before.filter(key, !(key in ['pod-template-hash', 'controller-revision-hash']))
  - name: setBack
    expression: >-
      size(variables.after) > 0 && size(variables.after) == size(variables.written) &&
      variables.written.all(key, key in variables.after && variables.after[key] == variables.before[key])
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        (variables.setBack && !has(object.metadata.annotations) ? [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}] : []) +
        (variables.setBack ? [
          JSONPatch{op: 'add', path: '/metadata/annotations/serin.dev~1edits', value: oldObject.metadata.annotations['serin.dev/edits']},
          JSONPatch{op: 'replace', path: '/spec/selector', value: variables.before.transformMap(key, value, value)}] : [])
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: {{ printf "pins.%s" $name | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  policyName: {{ printf "pins.%s" $name | quote }}
---
# The controller's edits take no field from its manager, whose next server-side apply would fail on a conflict.
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicy
metadata:
  name: {{ printf "owners.%s" $name | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  # The controller then gives the fields back itself, so no rollback need fail for this.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    {{- include "serin.hold.namespaceSelector" . | nindent 4 }}
    resourceRules: {{- include "serin.hold.editedKinds" . | nindent 4 }}
  {{- include "serin.hold.editConditions" . | nindent 2 }}
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        [JSONPatch{op: 'add', path: '/metadata/managedFields',
          value: oldObject.metadata.?managedFields.orValue([]).map(entry, entry.transformMap(key, value, value))}]
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: {{ printf "owners.%s" $name | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  policyName: {{ printf "owners.%s" $name | quote }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    {{- include "serin.hold.selectors" . | nindent 4 }}
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments, statefulsets]}
  validations:
  - expression: >-
      request.kind.kind != 'Deployment' || dyn(object.spec).?paused.orValue(false) || !('serin.dev/held' in oldObject.metadata.?annotations.orValue({})) ||
      request.options.?fieldManager.orValue('') in ['serin', 'serin-edit']
    message: this Deployment is held, as its template has not been promoted; apply the stable one to go back, or see serin status, serin retry and serin promote --full
  - expression: request.kind.kind != 'StatefulSet' || dyn(object.spec).updateStrategy.type != 'OnDelete'
    message: this StatefulSet is released by a Canary, which needs the update strategy RollingUpdate; keep that, or delete the Canary first
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  policyName: {{ $name | quote }}
  validationActions: [Deny]
{{- end }}
