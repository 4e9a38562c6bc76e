{{- if .Values.dashboard.enabled }}
{{- $dashboard := .Values.dashboard }}
{{- $oidc := $dashboard.oidc }}
{{- $name := printf "%s-dashboard" (include "serin.fullname" . | trunc 53 | trimSuffix "-") }}
{{- $selector := dict "app.kubernetes.io/name" "serin-dashboard" "app.kubernetes.io/instance" .Release.Name }}
{{- $labels := merge dict $selector (include "serin.labels" . | fromYaml) }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "labels" $labels }}
{{- $args := list "dashboard" "serve" "--listen=:8080"
  (print "--url=" (required "dashboard.url: say where browsers reach the dashboard, such as https://serin.example.com" $dashboard.url))
  (print "--oidc-issuer=" (required "dashboard.oidc.issuer: name the identity provider that people log in at" $oidc.issuer))
  (print "--oidc-client-id=" (required "dashboard.oidc.clientID: name the client that the provider knows the dashboard as" $oidc.clientID))
  (print "--oidc-scopes=" (join "," $oidc.scopes))
  (print "--oidc-user-claim=" $oidc.userClaim)
  (print "--oidc-user-prefix=" $oidc.userPrefix)
  (print "--oidc-groups-claim=" $oidc.groupsClaim)
  (print "--oidc-groups-prefix=" $oidc.groupsPrefix)
  (print "--session-length=" $dashboard.sessionLength)
}}
{{- range $flag, $value := dict "namespace" .Values.namespace "cluster-name" .Values.clusterName }}
{{- if $value }}
{{- $args = append $args (printf "--%s=%s" $flag $value) }}
{{- end }}
{{- end }}
{{- $sessionSecret := dict "name" ($dashboard.sessionSecret.name | default $name) "key" $dashboard.sessionSecret.key }}
{{- $files := list }}
{{- range $file, $secret := dict "session-key" $sessionSecret "oidc-client-secret" $oidc.clientSecret "oidc-ca" $oidc.caSecret }}
{{- if $secret.name }}
{{- $files = append $files (dict "secret" (dict "name" $secret.name "items" (list (dict "key" $secret.key "path" $file)))) }}
{{- $args = append $args (printf "--%s-file=/etc/serin/%s" $file $file) }}
{{- end }}
{{- end }}
{{- if not $dashboard.sessionSecret.name }}
apiVersion: v1
kind: Secret
metadata: {{- toYaml $metadata | nindent 2 }}
data:
  {{ $sessionSecret.key | quote }}: {{ lookup "v1" "Secret" .Release.Namespace $name | dig "data" $sessionSecret.key (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $metadata | nindent 2 }}
{{- if .Values.rbac.create }}
{{- $role := ternary "ClusterRole" "Role" (empty .Values.namespace) }}
{{- $roleMetadata := dict "name" $name "labels" $labels }}
{{- with .Values.namespace }}
{{- $_ := set $roleMetadata "namespace" . }}
{{- end }}
---
# It can impersonate nobody, read no Secret, change no object and break no freeze.
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}
metadata: {{- toYaml $roleMetadata | nindent 2 }}
rules:
- apiGroups: [authorization.k8s.io]
  resources: [localsubjectaccessreviews{{ if not .Values.namespace }}, subjectaccessreviews{{ end }}]
  verbs: [create]
- apiGroups: [flagger.app]
  resources: [canaries]
  verbs: [list, watch]
- apiGroups: [serin.dev]
  resources: [canarygroups]
  verbs: [list]
- apiGroups: [serin.dev]
  resources: [canarycommands]
  verbs: [create, get]
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets, controllerrevisions]
  verbs: [get]
- apiGroups: ["", serving.knative.dev]
  resources: [services]
  verbs: [get]
{{- if $dashboard.readConfigMaps }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}Binding
metadata: {{- toYaml $roleMetadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role }}, name: {{ $name | quote }}}
subjects:
- {kind: ServiceAccount, name: {{ $name | quote }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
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
  replicas: {{ $dashboard.replicas }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml $selector | nindent 8 }}
      {{- with $dashboard.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name | quote }}
      containers:
      - name: dashboard
        {{- $repository := $dashboard.image.repository | default (print .Values.image.repository "-cli") }}
        {{- /* A digest after the controller's tag is not this image's. */}}
        {{- $inheritedTag := .Values.image.tag | default .Chart.AppVersion | toString | splitList "@" | first }}
        image: {{ printf "%s:%s" $repository ($dashboard.image.tag | default $inheritedTag) | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args: {{- toYaml $args | nindent 8 }}
        {{- with $dashboard.env }}
        env: {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - {name: http, containerPort: 8080}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
        securityContext: {{- include "serin.securityContext" . | nindent 10 }}
        {{- with $dashboard.resources }}
        resources: {{- toYaml . | nindent 10 }}
        {{- end }}
        volumeMounts:
        - {name: credentials, mountPath: /etc/serin, readOnly: true}
      volumes:
      - name: credentials
        projected:
          sources: {{- toYaml $files | nindent 10 }}
      {{- with include "serin.placement" . | trim }}
      {{- . | nindent 6 }}
      {{- end }}
{{- end }}
