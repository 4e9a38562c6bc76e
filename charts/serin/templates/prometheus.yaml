{{- if .Values.prometheus.install }}
{{- $prometheus := .Values.prometheus }}
{{- $security := include "serin.securityContext" . | fromYaml }}
{{- if $prometheus.securityContext.enabled }}
{{- $security = mergeOverwrite $security ($prometheus.securityContext.context | default dict) }}
{{- end }}
{{- /* The image's user is "nobody", and a kubelet starts no user by name under runAsNonRoot. */}}
{{- if not $security.runAsUser }}
{{- $security = omit $security "runAsNonRoot" }}
{{- end }}
{{- $placement := include "serin.placement" . | fromYaml }}
{{- with $prometheus.pullSecret }}
{{- $placement = set $placement "imagePullSecrets" (list (dict "name" .)) }}
{{- end }}
{{- include "serin.prometheus" (dict
  "release" .Release
  "name" (include "serin.prometheus.name" .)
  "port" 9090
  "rbac" .Values.rbac.create
  "image" $prometheus.image
  "interval" "5s"
  "appMesh" true
  "retention" $prometheus.retention
  "resources" $prometheus.resources
  "securityContext" $security
  "placement" $placement
) }}
{{- end }}
