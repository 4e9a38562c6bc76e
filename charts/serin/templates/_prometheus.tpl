{{- define "serin.prometheus.name" -}}
{{ include "serin.fullname" . | trunc 52 | trimSuffix "-" }}-prometheus
{{- end }}

{{/* The Prometheus of Canaries that name none. As in Flagger's chart, the installed one wins. */}}
{{- define "serin.metricsServer" -}}
{{ ternary (printf "http://%s:9090" (include "serin.prometheus.name" .)) .Values.metricsServer .Values.prometheus.install }}
{{- end }}

{{- define "serin.prometheus.podLabels" -}}
- {action: drop, source_labels: [__meta_kubernetes_pod_phase], regex: Pending|Succeeded|Failed}
- {action: labelmap, regex: __meta_kubernetes_pod_label_(.+)}
- {source_labels: [__meta_kubernetes_namespace], target_label: kubernetes_namespace}
- {source_labels: [__meta_kubernetes_pod_name], target_label: kubernetes_pod_name}
{{- end }}

{{- define "serin.prometheus.config" -}}
global:
  scrape_interval: {{ .interval }}
scrape_configs:
- job_name: kubernetes-pods
  {{- /* Prometheus 3 needs this for pods that name no content type. Prometheus 2, which Flagger's values name, does not start with it. */}}
  {{- if not (regexMatch ":v?2\\.[^/]*$" .image) }}
  fallback_scrape_protocol: PrometheusText0.0.4
  {{- end }}
  kubernetes_sd_configs:
  - role: pod
  relabel_configs:
  - {action: keep, source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_scrape], regex: "true"}
  - {source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_scheme], regex: "(https?)", target_label: __scheme__}
  - {source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_path], regex: "(.+)", target_label: __metrics_path__}
  - source_labels: [__meta_kubernetes_pod_ip, __meta_kubernetes_pod_annotation_prometheus_io_port]
    regex: '([0-9.]+);([0-9]+)'
    replacement: $1:$2
    target_label: __address__
  - source_labels: [__meta_kubernetes_pod_ip, __meta_kubernetes_pod_annotation_prometheus_io_port]
    regex: '(.*:.*);([0-9]+)'
    replacement: '[$1]:$2'
    target_label: __address__
  {{- include "serin.prometheus.podLabels" . | nindent 2 }}
{{- if .appMesh }}
# App Mesh gives its pods no annotation.
- job_name: appmesh-envoy
  metrics_path: /stats/prometheus
  kubernetes_sd_configs:
  - role: pod
  relabel_configs:
  - {action: keep, source_labels: [__meta_kubernetes_pod_container_name, __meta_kubernetes_pod_container_port_name], regex: envoy;stats}
  {{- include "serin.prometheus.podLabels" . | nindent 2 }}
{{- end }}
{{- end }}

{{/*
A small Prometheus without storage, for the pods that ask to be scraped. The chart serin-consul installs it too, so it
takes its settings and not the chart's values: release, name, port, rbac, image, interval, appMesh, retention,
resources, securityContext, and placement for further fields of the pod.
*/}}
{{- define "serin.prometheus" -}}
{{- $selector := dict "app.kubernetes.io/name" "serin-prometheus" "app.kubernetes.io/instance" .release.Name }}
{{- $metadata := dict "name" .name "namespace" .release.Namespace "labels" $selector }}
{{- $config := include "serin.prometheus.config" . -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $metadata | nindent 2 }}
{{- if .rbac }}
{{- $clusterMetadata := dict "name" (printf "%s.%s" .name .release.Namespace) "labels" $selector }}
---
# Ingress controllers count an app's requests from namespaces of their own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- toYaml $clusterMetadata | nindent 2 }}
rules:
- {apiGroups: [""], resources: [pods], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- toYaml $clusterMetadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $clusterMetadata.name | quote }} }
subjects:
- {kind: ServiceAccount, name: {{ .name | quote }}, namespace: {{ .release.Namespace | quote }} }
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- toYaml $metadata | nindent 2 }}
data:
  prometheus.yml: {{ $config | quote }}
---
apiVersion: v1
kind: Service
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  selector: {{- toYaml $selector | nindent 4 }}
  ports:
  - {name: http, port: {{ .port }}, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      # A mesh's sidecar would stand between Prometheus and the pods' own addresses.
      labels:
        sidecar.istio.io/inject: "false"
        {{- toYaml $selector | nindent 8 }}
      annotations:
        appmesh.k8s.aws/sidecarInjectorWebhook: disabled
        consul.hashicorp.com/connect-inject: "false"
        checksum/config: {{ sha256sum $config | quote }}
    spec:
      serviceAccountName: {{ .name | quote }}
      containers:
      - name: prometheus
        image: {{ .image | quote }}
        args: [--config.file=/config/prometheus.yml, --storage.tsdb.path=/data, --storage.tsdb.retention.time={{ .retention }}]
        ports:
        - {name: http, containerPort: 9090}
        readinessProbe:
          httpGet: {path: /-/ready, port: http}
        securityContext: {{- toYaml .securityContext | nindent 10 }}
        resources: {{- toYaml .resources | nindent 10 }}
        volumeMounts:
        - {name: config, mountPath: /config, readOnly: true}
        - {name: data, mountPath: /data}
      volumes:
      - {name: config, configMap: {name: {{ .name | quote }} }}
      - {name: data, emptyDir: {}}
      {{- range $field, $value := .placement }}
      {{- with $value }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
{{- end }}
