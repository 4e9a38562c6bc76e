{{- /* Once the controller is gone, nothing else would take its finalizers off the Canaries. */}}
{{- if .Values.uninstallHook.enabled }}
{{- $name := printf "%s-uninstall" (include "serin.fullname" . | trunc 53 | trimSuffix "-") }}
{{- $account := ternary $name (include "serin.serviceAccountName" .) .Values.rbac.create }}
{{- $kind := ternary "ClusterRole" "Role" (empty .Values.namespace) }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- if or .Values.rbac.create .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
  annotations: {{- toYaml $hook | nindent 4 }}
{{- end }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name | quote }}
  {{- with .Values.namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- include "serin.labels" . | nindent 4 }}
  annotations: {{- toYaml $hook | nindent 4 }}
rules:
- apiGroups: [flagger.app]
  resources: [canaries]
  verbs: [get, list, patch, delete]
# A Canary that is already being deleted, and has a target but no keeper, is deleted again so as to orphan its primary.
- apiGroups: [""]
  resources: [configmaps, services]
  verbs: [get]
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets]
  verbs: [get]
# A release that has edited the user's Services and routes is ended, and the edits are taken back.
- apiGroups: [apps]
  resources: [deployments]
  verbs: [patch, delete]
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [patch]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, delete]
- apiGroups: [""]
  resources: [services]
  verbs: [list, patch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes, grpcroutes]
  verbs: [list, patch]
- apiGroups: [networking.istio.io]
  resources: [virtualservices]
  verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name | quote }}
  {{- with .Values.namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- include "serin.labels" . | nindent 4 }}
  annotations: {{- toYaml $hook | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name | quote }}
subjects:
- kind: ServiceAccount
  name: {{ $account | quote }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
  annotations: {{- merge (dict "helm.sh/hook-weight" "1") $hook | toYaml | nindent 4 }}
spec:
  backoffLimit: 3
  template:
    metadata:
      # A mesh's sidecar would keep the Job from ending.
      labels:
        sidecar.istio.io/inject: "false"
        kuma.io/sidecar-injection: disabled
      annotations:
        linkerd.io/inject: disabled
        consul.hashicorp.com/connect-inject: "false"
    spec:
      restartPolicy: Never
      serviceAccountName: {{ $account | quote }}
      containers:
      - name: remove-finalizers
        image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args:
        - -remove-finalizers
        {{- with .Values.namespace }}
        - {{ printf "-namespace=%s" . | quote }}
        {{- end }}
        {{- with .Values.canarySelector }}
        - {{ printf "-canary-selector=%s" . | quote }}
        {{- end }}
        securityContext: {{- include "serin.securityContext" . | nindent 10 }}
        {{- with .Values.resources }}
        resources: {{- toYaml . | nindent 10 }}
        {{- end }}
      {{- with include "serin.placement" . | trim }}
      {{- . | nindent 6 }}
      {{- end }}
{{- end }}
