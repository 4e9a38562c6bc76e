{{- /* The official chart's own Prometheus is fixed at 2.24. With metrics on, consul-k8s asks for each injected pod to be scraped. */}}
{{- $name := "serin-prometheus" }}
{{- if eq .Values.serin.metricsServer (print "http://" $name) }}
{{- if .Values.serin.prometheus.install }}
{{- fail "serin.prometheus.install: this chart installs a Prometheus already; remove the value, and set that one up under prometheus" }}
{{- end }}
{{- $user := dict "enabled" true "context" (dict "runAsUser" 65534) }}
{{- include "serin.prometheus" (dict
  "release" .Release
  "name" $name
  "port" 80
  "rbac" true
  "image" .Values.prometheus.image
  "interval" "15s"
  "retention" "2d"
  "resources" .Values.prometheus.resources
  "securityContext" (include "serin.securityContext" (dict "Values" (dict "securityContext" $user)) | fromYaml)
  "placement" (dict "imagePullSecrets" .Values.global.imagePullSecrets)
) }}
{{- end }}
