{{- $election := .Values.leaderElection }}
{{- $mesh := include "serin.meshKubeconfig" . | fromYaml }}
{{- $consul := .Values.consul }}
{{- $env := .Values.env | default list }}
{{- $files := list }}
{{- if $mesh.secretName }}
{{- $files = append $files (dict "name" $mesh.secretName "key" $mesh.key "path" "kubeconfig") }}
{{- end }}
{{- range $variable, $secret := dict "CONSUL_HTTP_TOKEN_FILE" $consul.tokenSecret "CONSUL_CACERT" $consul.caSecret }}
{{- if $secret.name }}
{{- $path := lower $variable }}
{{- $files = append $files (dict "name" $secret.name "key" $secret.key "path" $path) }}
{{- $env = append $env (dict "name" $variable "value" (print "/etc/serin/" $path)) }}
{{- end }}
{{- end }}
{{- $volumes := .Values.additionalVolumes | default list }}
{{- $mounts := .Values.additionalVolumeMounts | default list }}
{{- if $files }}
{{- $sources := list }}
{{- range $files }}
{{- $sources = append $sources (dict "secret" (dict "name" .name "items" (list (dict "key" .key "path" .path)))) }}
{{- end }}
{{- $volumes = append $volumes (dict "name" "credentials" "projected" (dict "sources" $sources)) }}
{{- $mounts = append $mounts (dict "name" "credentials" "mountPath" "/etc/serin" "readOnly" true) }}
{{- end }}
{{- $servesHold := eq (include "serin.hold" .) "webhook" }}
{{- if $servesHold }}
{{- $volumes = append $volumes (dict "name" "hold" "secret" (dict "secretName" (include "serin.hold.serviceName" .))) }}
{{- $mounts = append $mounts (dict "name" "hold" "mountPath" "/etc/serin-hold" "readOnly" true) }}
{{- end }}
{{- if .Values.loadtester.enabled }}
{{- $env = append $env (include "serin.loadtester.token" . | fromYaml) }}
{{- end }}
{{- $alerts := include "serin.alertVariables" . | fromYaml }}
{{- $annotations := .Values.podAnnotations | default dict }}
{{- if .Values.linkerdAuthPolicy.create }}
{{- $annotations = merge dict $annotations (dict "linkerd.io/inject" "enabled") }}
{{- end }}
{{- if $alerts }}
{{- $annotations = merge (dict "checksum/alerts" (toJson $alerts | sha256sum)) $annotations }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "serin.fullname" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "serin.labels" . | fromYaml) (.Values.deploymentLabels | default dict) | toYaml | nindent 4 }}
  {{- with .Values.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  replicas: {{ include "serin.replicas" . }}
  strategy:
    {{- if $election.enabled }}
    type: RollingUpdate
    # Spelt out, so that Helm owns these fields and can drop them when the type changes.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    type: Recreate
    {{- end }}
  selector:
    matchLabels: {{- include "serin.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "serin.selectorLabels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "serin.serviceAccountName" . | quote }}
      containers:
      - name: controller
        image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args: {{- include "serin.args" . | trim | nindent 8 }}
        {{- with $env }}
        env: {{- toYaml . | nindent 8 }}
        {{- end }}
        {{- if $alerts }}
        envFrom:
        - secretRef: {name: {{ include "serin.fullname" . }}-alerts}
        {{- end }}
        ports:
        - {name: http, containerPort: 8080}
        {{- if $servesHold }}
        - {name: hold, containerPort: 9443}
        {{- end }}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          timeoutSeconds: 5
          periodSeconds: 5
        securityContext: {{- include "serin.securityContext" . | nindent 10 }}
        {{- with .Values.resources }}
        resources: {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- with $mounts }}
        volumeMounts: {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with $volumes }}
      volumes: {{- toYaml . | nindent 6 }}
      {{- end }}
      {{- with .Values.podPriorityClassName }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      {{- with include "serin.placement" . | trim }}
      {{- . | nindent 6 }}
      {{- end }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
      {{- $own := dict "labelSelector" (dict "matchLabels" (include "serin.selectorLabels" $ | fromYaml)) }}
      {{- range . }}
      - {{ merge dict . (ternary dict $own (hasKey . "labelSelector")) | toJson }}
      {{- end }}
      {{- end }}
      affinity:
        {{- with .Values.affinity }}
        {{- /* Flagger's default, which many values files repeat, calls that chart's helpers. */}}
        {{- tpl (toYaml . | replace "\"flagger.name\"" "\"serin.name\"" | replace "\"flagger.fullname\"" "\"serin.fullname\"") $ | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{- include "serin.selectorLabels" . | nindent 18 }}
        {{- end }}
