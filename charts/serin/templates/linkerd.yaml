{{- /* Linkerd Viz lets only the identities that a policy names query its Prometheus. */}}
{{- if .Values.linkerdAuthPolicy.create }}
apiVersion: policy.linkerd.io/v1alpha1
kind: AuthorizationPolicy
metadata:
  # Every installation of Serin puts its policy in the same namespace.
  name: {{ printf "prometheus-admin-%s.%s" (include "serin.fullname" .) .Release.Namespace | quote }}
  namespace: {{ .Values.linkerdAuthPolicy.namespace | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
spec:
  targetRef: {group: policy.linkerd.io, kind: Server, name: prometheus-admin}
  requiredAuthenticationRefs:
  - kind: ServiceAccount
    name: {{ include "serin.serviceAccountName" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
