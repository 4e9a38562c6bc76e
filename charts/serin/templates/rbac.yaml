{{- if .Values.rbac.create }}
{{- $name := include "serin.fullname" . }}
{{- $kind := ternary "ClusterRole" "Role" (empty .Values.namespace) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name | quote }}
  {{- with .Values.namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- include "serin.labels" . | nindent 4 }}
rules:
# patch sets the finalizer.
- apiGroups: [flagger.app]
  resources: [canaries]
  verbs: [list, watch, patch]
# canaries/finalizers allows owner references that block the Canary's deletion.
- apiGroups: [flagger.app]
  resources: [canaries/status, canaries/finalizers]
  verbs: [update]
- apiGroups: [flagger.app]
  resources: [metrictemplates, alertproviders]
  verbs: [list, watch]
# The controller lets go of the Canaries in its own namespace while it still can, when that is deleted.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [watch]
# Commands are answered and marked, and the oldest removed.
- apiGroups: [serin.dev]
  resources: [canarycommands, canaryoverrides]
  verbs: [list, watch, patch, delete]
- apiGroups: [serin.dev]
  resources: [canarycommands/status, canaryoverrides/status]
  verbs: [update]
- apiGroups: [serin.dev]
  resources: [canarygroups{{ if not .Values.namespace }}, canarypolicies{{ end }}]
  verbs: [list, watch]

# The primary is created and replaced whole; both sides are scaled by patch. Serin deletes only its
# own workloads and no Service, but a cluster that enforces owner-reference permissions lets only
# those who may delete an object change its owner.
- apiGroups: [apps]
  resources: [deployments, daemonsets]
  verbs: [list, watch, create, update, patch, delete]
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [list, watch, patch]
# Restarts and evictions count against a canary. Only the pods of StatefulSets are watched,
# and deleted: a rollback replaces the canary's so.
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch, delete]
# A hook's Job is made from a CronJob that is labelled for it. Neither is watched until a hook has a job.
- apiGroups: [batch]
  resources: [cronjobs]
  verbs: [list, watch]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [list, watch, create, delete]
# The last lines of a hook's Job that does not finish in time. No other log is read.
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
# These tell what a paused Deployment runs, whose pods are whose when two apps share labels, and what Flagger had seen.
# An empty one is deleted if a held Deployment would scale it up in place of the stable one.
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [list, watch, delete]
# Snapshots of revisions. patch gives those of a restored Canary their new owner, and get tells what a StatefulSet's pods run.
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [get, list, watch, create, patch, delete]
# Only metadata is watched. Data is read for a revision's copies, and for a check's credentials.
- apiGroups: [""]
  resources: [configmaps, secrets]
  verbs: [get, list, watch, create, patch, delete]

# These are written by server-side apply, which takes create and patch.
# update is for the primary of a Service target, whose readiness its endpoints tell.
- apiGroups: [""]
  resources: [services]
  verbs: [list, watch, create, update, patch, delete]
# A Namespace's annotation can let other namespaces' Canaries in.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
# Serin tells of what selects an app, and would miss its copy.
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list, watch]
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [list, watch]
- apiGroups: [monitoring.coreos.com]
  resources: [podmonitors, servicemonitors]
  verbs: [list, watch]
- apiGroups: [security.istio.io]
  resources: [authorizationpolicies, peerauthentications, requestauthentications]
  verbs: [list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list, watch]
- apiGroups: [keda.sh]
  resources: [scaledobjects]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes, grpcroutes]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [networking.istio.io]
  resources: [virtualservices, destinationrules]
  verbs: [list, watch, create, patch, delete]
# A route may not take the hosts of another namespace's ServiceEntry.
- apiGroups: [networking.istio.io]
  resources: [serviceentries]
  verbs: [list, watch]
- apiGroups: [appmesh.k8s.aws]
  resources: [virtualnodes, virtualrouters, virtualservices]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [traefik.io]
  resources: [traefikservices]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [projectcontour.io]
  resources: [httpproxies]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [gloo.solo.io]
  resources: [upstreams]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [gateway.solo.io]
  resources: [routetables]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [apisix.apache.org]
  resources: [apisixroutes]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [split.smi-spec.io]
  resources: [trafficsplits]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [kuma.io]
  resources: [meshhttproutes, meshtcproutes, trafficroutes]
  verbs: [list, watch, create, patch, delete]
# A route names its backends in another way where Kuma makes these.
- apiGroups: [kuma.io]
  resources: [meshservices]
  verbs: [list, watch]
# Only a Knative Service's traffic is written.
- apiGroups: [serving.knative.dev]
  resources: [services]
  verbs: [list, watch, patch]
- apiGroups: [serving.knative.dev]
  resources: [revisions]
  verbs: [list, watch]

# For the metric providers keptn and externalmetrics.
- apiGroups: [metrics.keptn.sh]
  resources: [keptnmetrics]
  verbs: [get]
- apiGroups: [metrics.keptn.sh]
  resources: [analyses]
  verbs: [get, create, delete]
- apiGroups: [external.metrics.k8s.io]
  resources: ["*"]
  verbs: [list]
# An annotation on a Namespace lets other namespaces read those metrics.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]

- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name | quote }}
  {{- with .Values.namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- include "serin.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name | quote }}
subjects:
- kind: ServiceAccount
  name: {{ include "serin.serviceAccountName" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
{{- if and .Values.namespace .Values.rbac.readPolicies }}
{{- $clusterName := printf "%s-policies.%s" $name .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $clusterName | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
rules:
- apiGroups: [serin.dev]
  resources: [canarypolicies]
  verbs: [list, watch]
# A policy selects by the labels of a namespace.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $clusterName | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $clusterName | quote }}
subjects:
- kind: ServiceAccount
  name: {{ include "serin.serviceAccountName" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- if .Values.leaderElection.enabled }}
{{- $leaseNamespace := .Values.namespace | default .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-leader-election
  namespace: {{ $leaseNamespace | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
rules:
# RBAC cannot limit create to a name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
# The Lease is Flagger's, so that the two never work at the same time. A shard has one of its own.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "serin.leaseName" . }}]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-leader-election
  namespace: {{ $leaseNamespace | quote }}
  labels: {{- include "serin.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}-leader-election
subjects:
- kind: ServiceAccount
  name: {{ include "serin.serviceAccountName" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- end }}
