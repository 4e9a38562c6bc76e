{{/* The controller's arguments. An empty value leaves the flag's default. */}}
{{- define "serin.args" -}}
{{- $testers := list }}
{{- if .Values.loadtester.enabled }}
{{- $host := printf "%s.%s" (include "serin.loadtester.name" .) .Release.Namespace }}
{{- $testers = list $host (print $host ".svc") (print $host ".svc.cluster.local") }}
{{- end }}
{{- $prometheus := ternary (list (include "serin.prometheus.name" .)) list .Values.prometheus.install }}
{{- $flags := dict
  "mesh-provider" .Values.meshProvider
  "ingress-annotations-prefix" .Values.ingressAnnotationsPrefix
  "ingress-class" .Values.ingressClass
  "kubeconfig-service-mesh" (and (include "serin.meshKubeconfig" . | fromYaml).secretName "/etc/serin/kubeconfig")
  "metrics-server" (include "serin.metricsServer" .)
  "namespace" .Values.namespace
  "canary-selector" .Values.canarySelector
  "selector-labels" .Values.selectorLabels
  "include-label-prefix" .Values.includeLabelPrefix
  "no-cross-namespace-refs" .Values.noCrossNamespaceRefs
  "allowed-hosts" (and .Values.allowedHosts (concat .Values.allowedHosts $testers $prometheus | join ","))
  "loadtester-hosts" (join "," $testers)
  "hold-cert-dir" (and (eq (include "serin.hold" .) "webhook") "/etc/serin-hold")
  "drain-delay" .Values.drainDelay
  "min-analysis-interval" .Values.minAnalysisInterval
  "slack-channel" .Values.slack.channel
  "slack-user" (and .Values.slack.channel .Values.slack.user)
  "cluster-name" .Values.clusterName
  "dashboard-url" .Values.dashboard.url
  "consul-address" .Values.consul.address
  "consul-turn-timeout" .Values.consul.turnTimeout
  "log-level" (include "serin.logLevel" .)
  "memory-limit" ((.Values.resources).limits).memory
  "threadiness" .Values.threadiness
  "kubeconfig-qps" .Values.kubeconfigQPS
  "kubeconfig-burst" .Values.kubeconfigBurst
  "enable-config-tracking" (toString .Values.configTracking.enabled)
  "enable-leader-election" .Values.leaderElection.enabled
  "leader-election-namespace" (and .Values.leaderElection.enabled .Release.Namespace)
}}
{{- range $flag, $value := $flags }}
{{- if $value }}
- {{ printf "-%s=%v" $flag $value | quote }}
{{- end }}
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{/* Flagger's chart once had this value under istio. */}}
{{- define "serin.meshKubeconfig" -}}
{{- $earlier := (.Values.istio).kubeconfig | default dict }}
{{- if and $earlier.secretName (not .Values.controlplane.kubeconfig.secretName) }}
{{- dict "secretName" $earlier.secretName "key" ($earlier.key | default "kubeconfig") | toYaml }}
{{- else }}
{{- toYaml .Values.controlplane.kubeconfig }}
{{- end }}
{{- end }}

{{/* Flagger's values say "warning". */}}
{{- define "serin.logLevel" -}}
{{ .Values.logLevel | replace "warning" "warn" }}
{{- end }}

{{/* The settings that may be secret, by the variable that carries each. */}}
{{- define "serin.alertVariables" -}}
{{- range $variable, $value := dict
  "SLACK_URL" .Values.slack.url
  "SLACK_TOKEN" .Values.slack.token
  "SLACK_PROXY_URL" (.Values.slack.proxyUrl | default .Values.slack.proxy)
  "MSTEAMS_URL" .Values.msteams.url
  "MSTEAMS_PROXY_URL" .Values.msteams.proxyUrl
  "EVENT_WEBHOOK_URL" .Values.eventWebhook
}}
{{- if $value }}
{{ $variable }}: {{ b64enc $value | quote }}
{{- end }}
{{- end }}
{{- end }}
