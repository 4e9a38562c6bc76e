{{- if eq (include "serin.hold" .) "webhook" }}
{{- $name := include "serin.hold.serviceName" . }}
{{- $secret := (lookup "v1" "Secret" .Release.Namespace $name).data }}
{{- if not $secret }}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
{{- $certificate := genSelfSignedCert $name nil (list $host) 36500 }}
{{- $secret = dict "tls.crt" (b64enc $certificate.Cert) "tls.key" (b64enc $certificate.Key) }}
{{- end }}
{{- $client := dict "caBundle" (index $secret "tls.crt") "service" (dict "name" $name "namespace" .Release.Namespace "path" "/hold") }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
data: {{- toYaml $secret | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  selector: {{- include "serin.selectorLabels" . | nindent 4 }}
  ports:
  - {name: hold, port: 443, targetPort: hold}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ include "serin.hold.name" . | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
webhooks:
- name: hold.serin.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  # A push that cannot be held is refused.
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  {{- include "serin.hold.selectors" . | nindent 2 }}
  rules:
  - {apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments, statefulsets]}
  matchConditions: {{- include "serin.hold.notBySerin" . | nindent 2 }}
  clientConfig: {{- toYaml $client | nindent 4 }}
- name: pins.hold.serin.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  # The controller pins the Service again, so no write of one need fail for this.
  failurePolicy: Ignore
  {{- include "serin.hold.namespaceSelector" . | nindent 2 }}
  rules:
  - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [services]}
  {{- include "serin.hold.pinConditions" . | nindent 2 }}
  clientConfig: {{- toYaml $client | nindent 4 }}
# The controller's edits take no field from its manager, whose next server-side apply would fail on a conflict.
- name: owners.hold.serin.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  # The controller then gives the fields back itself, so no rollback need fail or wait long for this.
  failurePolicy: Ignore
  timeoutSeconds: 1
  {{- include "serin.hold.namespaceSelector" . | nindent 2 }}
  rules: {{- include "serin.hold.editedKinds" . | nindent 2 }}
  {{- include "serin.hold.editConditions" . | nindent 2 }}
  clientConfig: {{- toYaml $client | nindent 4 }}
{{- end }}
