{{- if .Values.loadtester.enabled }}
{{- $tester := .Values.loadtester }}
{{- $name := include "serin.loadtester.name" . }}
{{- $selector := dict "app.kubernetes.io/name" "serin-loadtester" "app.kubernetes.io/instance" .Release.Name }}
{{- $labels := merge dict $selector (include "serin.labels" . | fromYaml) }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "labels" $labels }}
{{- if not $tester.tokenSecret }}
apiVersion: v1
kind: Secret
metadata: {{- toYaml $metadata | nindent 2 }}
data:
  token: {{ lookup "v1" "Secret" .Release.Namespace $name | dig "data" "token" (randAlphaNum 32 | b64enc) | quote }}
{{- end }}
---
# It has no rights. Bind a role to it for the helm and kubectl tasks.
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $metadata | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  selector: {{- toYaml $selector | nindent 4 }}
  ports:
  - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  # Gates live in memory, so two pods would disagree.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml $selector | nindent 8 }}
      {{- with $tester.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name | quote }}
      containers:
      - name: loadtester
        image: {{ printf "%s:%s" $tester.image.repository ($tester.image.tag | default .Chart.AppVersion) | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args:
        - -port=8080
        - -log-level={{ include "serin.logLevel" . }}
        - -timeout={{ $tester.timeout }}
        {{- with $tester.namespaceRegexp }}
        - {{ print "-namespace-regexp=" . | quote }}
        {{- end }}
        env: {{- append ($tester.env | default list) (include "serin.loadtester.token" . | fromYaml) | toYaml | nindent 8 }}
        ports:
        - {name: http, containerPort: 8080}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
        securityContext: {{- include "serin.securityContext" . | nindent 10 }}
        {{- with $tester.resources }}
        resources: {{- toYaml . | nindent 10 }}
        {{- end }}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
      volumes:
      - {name: tmp, emptyDir: {}}
      {{- with include "serin.placement" . | trim }}
      {{- . | nindent 6 }}
      {{- end }}
{{- end }}
