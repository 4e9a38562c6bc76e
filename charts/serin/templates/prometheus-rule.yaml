{{- if .Values.prometheusRule.enabled }}
{{- $rule := .Values.prometheusRule }}
{{- $name := include "serin.fullname" . }}
{{- /* Kubernetes cuts a pod's name short where that of its Deployment is long. */}}
{{- $pods := printf "pod=~%q" (ternary (printf "%s.+" (trunc 46 $name)) (printf "%s-[a-z0-9]+-[a-z0-9]+" $name) (gt (len $name) 46)) }}
{{- /* With honorLabels, the namespace of a release's series is its Canary's. */}}
{{- $ofReleases := $rule.selector | default $pods }}
{{- $ofController := $rule.selector | default (printf "namespace=%q, %s" .Release.Namespace $pods) }}
{{- $forPerson := "Approval|Gate|Paused|Suspended" }}
{{- $onPurpose := printf "%s|Step|Turn|Frozen|Group" $forPerson }}
{{- $namespace := "{{ or $labels.exported_namespace $labels.namespace }}" }}
{{- $canary := "{{ $labels.canary }}" }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name | quote }}
  namespace: {{ $rule.namespace | default .Release.Namespace | quote }}
  labels: {{- merge dict $rule.labels (include "serin.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  groups:
  - name: {{ $name | quote }}
    rules:
    - alert: SerinReleaseStuck
      expr: {{ printf "max by (namespace, exported_namespace, canary, step) (serin_release_waiting{%s, reason!~%q})" $ofReleases $onPurpose | quote }}
      for: {{ $rule.stuckFor | quote }}
      labels: {{- merge dict $rule.alertLabels (dict "severity" "warning") | toYaml | nindent 8 }}
      annotations:
        summary: "The release of {{ $namespace }}/{{ $canary }} has not moved for {{ $rule.stuckFor }}."
        description: "To see what it waits for: serin status {{ $canary }} -n {{ $namespace }}"
    {{- with $rule.awaitsPersonFor }}
    - alert: SerinReleaseAwaitsPerson
      expr: {{ printf "max by (namespace, exported_namespace, canary, step) (serin_release_waiting{%s, reason=~%q})" $ofReleases $forPerson | quote }}
      for: {{ . | quote }}
      labels: {{- merge (dict "severity" "info") $rule.alertLabels | toYaml | nindent 8 }}
      annotations:
        summary: "The release of {{ $namespace }}/{{ $canary }} has been paused or at a gate for {{ . }}."
        description: "To see how to let it go on: serin status {{ $canary }} -n {{ $namespace }}"
    {{- end }}
    # A pass over a Canary ends within 30 seconds, so one that lasts for minutes hangs.
    - alert: SerinControllerSilent
      expr: {{ printf "absent(serin_controller_active{%s} == 1) or max(workqueue_longest_running_processor_seconds{%s, name=\"canary\"}) > 120" $ofController $ofController | quote }}
      for: {{ $rule.silentFor | quote }}
      labels: {{- merge dict $rule.alertLabels (dict "severity" "critical" "namespace" .Release.Namespace) | toYaml | nindent 8 }}
      annotations:
        summary: "No controller of {{ .Release.Namespace }}/{{ $name }} is known to be at work, so releases are neither judged nor rolled back."
        description: "Look at its pods, and check that Prometheus scrapes them: kubectl -n {{ .Release.Namespace }} logs deployment/{{ $name }}"
{{- end }}
