{{- /* Nothing is bound to these. A RoleBinding grants one for its namespace. */}}
{{- if .Values.rbac.create }}
{{- range $role, $joins := dict "viewer" "view" "approver" "edit" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ ternary "ClusterRole" "Role" (empty $.Values.namespace) }}
metadata:
  name: {{ include "serin.fullname" $ }}-{{ $role }}
  {{- with $.Values.namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "serin.labels" $ | nindent 4 }}
    {{- if $.Values.rbac.aggregate }}
    rbac.authorization.k8s.io/aggregate-to-{{ $joins }}: "true"
    {{- end }}
rules:
- apiGroups: [flagger.app]
  resources: [canaries]
  verbs: [get, list, watch]
- apiGroups: [serin.dev]
  resources: [canarycommands]
  verbs: [get, list, watch{{ if eq $role "approver" }}, create{{ end }}]
- apiGroups: [serin.dev]
  resources: [canarygroups, canaryoverrides]
  verbs: [get, list, watch]
# The dashboard counts pods, and shows what a release changes.
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets, controllerrevisions]
  verbs: [get]
- apiGroups: ["", serving.knative.dev]
  resources: [services]
  verbs: [get]
{{- end }}
---
# The right to break a freeze joins none of the cluster's own roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ ternary "ClusterRole" "Role" (empty .Values.namespace) }}
metadata:
  name: {{ include "serin.fullname" . }}-overrider
  {{- with .Values.namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- include "serin.labels" . | nindent 4 }}
rules:
- apiGroups: [flagger.app]
  resources: [canaries]
  verbs: [get, list, watch]
- apiGroups: [serin.dev]
  resources: [canaryoverrides]
  verbs: [get, list, watch, create]
- apiGroups: [serin.dev]
  resources: [canarygroups]
  verbs: [get]
{{- end }}
