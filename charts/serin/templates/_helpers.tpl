{{- define "serin.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* The release's name, with the chart's added unless it is there already. */}}
{{- define "serin.fullname" -}}
{{- $name := include "serin.name" . }}
{{- $full := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) }}
{{- .Values.fullnameOverride | default $full | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "serin.serviceAccountName" -}}
{{- if .Values.serviceAccount.create }}
{{- .Values.serviceAccount.name | default (include "serin.fullname" .) }}
{{- else }}
{{- required "serviceAccount.name: the controller needs an account, and serviceAccount.create is false. Name an existing account, or set serviceAccount.create=true." .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "serin.selectorLabels" -}}
app.kubernetes.io/name: {{ include "serin.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "serin.labels" -}}
{{ include "serin.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "serin.replicas" -}}
{{- $election := .Values.leaderElection }}
{{- $count := toString $election.replicaCount | default (ternary "2" "1" $election.enabled) }}
{{- if and (not $election.enabled) (gt (int $count) 1) }}
{{- fail "leaderElection.replicaCount: without an election, the replicas would all write the same Canaries. Set leaderElection.enabled=true, or replicaCount=1." }}
{{- end }}
{{- $count }}
{{- end }}

{{/* This says what leaseOf does in internal/controller/daemon/lease.go. */}}
{{- define "serin.leaseName" -}}
{{- $terms := list }}
{{- range regexFindAll "[^,(]+(\\([^)]*\\))?" (.Values.canarySelector | default "" | trim) -1 }}
{{- $term := nospace . | replace "==" "=" }}
{{- if contains "(" . }}
{{- $values := splitList "(" $term | last | trimSuffix ")" | splitList "," | uniq | sortAlpha | join "," }}
{{- $term = printf "%s (%s)" (regexReplaceAll "\\s+" (splitList "(" . | first | trim) " ") $values }}
{{- end }}
{{- $terms = append $terms $term }}
{{- end }}
{{- if $terms }}
{{- print "serin-shard-" (uniq $terms | sortAlpha | join "," | sha256sum | trunc 16) }}
{{- else }}
{{- "flagger-leader-election" }}
{{- end }}
{{- end }}

{{- define "serin.securityContext" -}}
{{- $security := dict
  "runAsNonRoot" true
  "readOnlyRootFilesystem" true
  "allowPrivilegeEscalation" false
  "capabilities" (dict "drop" (list "ALL"))
  "seccompProfile" (dict "type" "RuntimeDefault")
}}
{{- if .Values.securityContext.enabled }}
{{- $security = mergeOverwrite $security (.Values.securityContext.context | default dict) }}
{{- end }}
{{- toYaml $security }}
{{- end }}

{{/* What the controller's pods and the load tester's have in common. */}}
{{- define "serin.placement" -}}
{{- with .Values.image.pullSecret }}
imagePullSecrets:
- name: {{ . | quote }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{- toYaml . | nindent 0 }}
{{- end }}
{{- end }}

{{- define "serin.loadtester.name" -}}
{{ include "serin.fullname" . | trunc 52 | trimSuffix "-" }}-loadtester
{{- end }}

{{- define "serin.loadtester.token" -}}
name: LOADTESTER_TOKEN
valueFrom:
  secretKeyRef:
    name: {{ .Values.loadtester.tokenSecret | default (include "serin.loadtester.name" .) | quote }}
    key: token
{{- end }}

{{/* How pushes are held: policy, webhook or none. */}}
{{- define "serin.hold" -}}
{{- $served := .Capabilities.APIVersions }}
{{- $policy := or ($served.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy") ($served.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy") }}
{{- $chosen := .Values.hold | default "auto" }}
{{- ternary (ternary "policy" "webhook" $policy) $chosen (eq $chosen "auto") }}
{{- end }}

{{/* The hold's objects have no namespace, so their name has it. */}}
{{- define "serin.hold.name" -}}
{{ include "serin.fullname" . }}-hold.{{ .Release.Namespace }}
{{- end }}

{{- define "serin.hold.serviceName" -}}
{{ include "serin.fullname" . | trunc 58 | trimSuffix "-" }}-hold
{{- end }}

{{- define "serin.hold.selectors" -}}
objectSelector:
  matchExpressions: [{key: serin.dev/held-by, operator: Exists}]
{{ include "serin.hold.namespaceSelector" . }}
{{- end }}

{{- define "serin.hold.namespaceSelector" -}}
namespaceSelector: {{ with .Values.namespace }}{matchLabels: {kubernetes.io/metadata.name: {{ . | quote }}}}{{ else }}{}{{ end }}
{{- end }}

{{- define "serin.hold.pinConditions" -}}
matchConditions:
- name: pinned-by-serin
  expression: "has(oldObject.metadata.annotations) && 'serin.dev/edits' in oldObject.metadata.annotations"
{{ include "serin.hold.notBySerin" . }}
{{- end }}

{{- define "serin.hold.notBySerin" -}}
- name: not-by-serin
  expression: "!has(request.options.fieldManager) || !(request.options.fieldManager in ['serin', 'serin-edit'])"
{{- end }}

{{/* The kinds of the user's objects that the controller edits during a release. */}}
{{- define "serin.hold.editedKinds" -}}
- {apiGroups: [""], apiVersions: ["*"], operations: [UPDATE], resources: [services]}
- {apiGroups: [apps], apiVersions: ["*"], operations: [UPDATE], resources: [deployments, statefulsets]}
- {apiGroups: [autoscaling], apiVersions: ["*"], operations: [UPDATE], resources: [horizontalpodautoscalers]}
- {apiGroups: [keda.sh], apiVersions: ["*"], operations: [UPDATE], resources: [scaledobjects]}
- {apiGroups: [gateway.networking.k8s.io], apiVersions: ["*"], operations: [UPDATE], resources: [httproutes, grpcroutes]}
- {apiGroups: [networking.istio.io], apiVersions: ["*"], operations: [UPDATE], resources: [virtualservices]}
{{- end }}

{{- define "serin.hold.editConditions" -}}
matchConditions:
- name: edit-by-serin
  expression: "has(request.options.fieldManager) && request.options.fieldManager == 'serin-edit'"
{{- end }}
