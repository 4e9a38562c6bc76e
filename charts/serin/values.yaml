image:
  # A packaged chart names the image that was built with it. One under localhost must be loaded straight onto the nodes.
  repository: localhost/serin
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # The name of a Secret with the registry's credentials.
  pullSecret: ""

# The provider of Canaries that name none. The default is istio.
meshProvider: ""
# The prefix of the annotations that ingress-nginx reads. The default is nginx.ingress.kubernetes.io.
ingressAnnotationsPrefix: ""
# The ingressClassName of Contour's HTTPProxies.
ingressClass: ""
controlplane:
  # A Secret with the kubeconfig of the cluster that holds the mesh's routing objects, if that is another one.
  # Flagger's earlier istio.kubeconfig counts if this names no Secret.
  kubeconfig:
    secretName: ""
    key: kubeconfig
# The Prometheus of Canaries that name none.
metricsServer: http://prometheus:9090
prometheus:
  # Install a small Prometheus without storage, and use it in place of metricsServer. Every five seconds it scrapes the pods that have
  # the annotation prometheus.io/scrape, and App Mesh's sidecars. It may list the pods of all namespaces even when namespace is set,
  # because an ingress controller counts an app's requests from a namespace of its own.
  install: false
  # Prometheus 2 works too, if the tag shows its version.
  image: docker.io/prom/prometheus:v3.5.0
  # The name of a Secret with the registry's credentials. The default is image.pullSecret.
  pullSecret: ""
  # How long it keeps its series.
  retention: 2h
  resources:
    requests: {cpu: 10m, memory: 128Mi}
  # Its container has the controller's security context. When this is enabled, these fields are added.
  securityContext:
    enabled: false
    context: {}
linkerdAuthPolicy:
  # Let the controller query the Prometheus of Linkerd Viz. Its pods then get Linkerd's proxy, which proves who they are.
  create: false
  # The namespace of Linkerd Viz.
  namespace: linkerd-viz
# The one namespace to watch, which must exist. The controller then gets no rights anywhere else, apart from rbac.readPolicies.
namespace: ""
# A label selector for the Canaries that this release handles, such as shard=a. Empty means all.
# No Canary may match the selectors of two releases.
canarySelector: ""
# Labels, comma-separated, one of which a target must select its pods by.
# The default is app,name,app.kubernetes.io/name.
selectorLabels: ""
# Prefixes, comma-separated, of the labels and annotations that the primary inherits, or * for all.
includeLabelPrefix: ""
# Refuse Canaries that refer to another namespace.
noCrossNamespaceRefs: false
# The only hosts that checks, hooks and alerts may reach, each a name, name:port or *.domain. Empty allows all.
# The chart adds its own load tester and Prometheus.
allowedHosts: []
configTracking:
  # Make ConfigMaps and Secrets part of a revision. The controller may read and write them even when this is off.
  enabled: true

# How pushes are held for Canaries with mode: InPlace, and for StatefulSets. auto takes a MutatingAdmissionPolicy where the cluster
# serves one, and else the controller's webhook. Either is cluster-scoped. The others are policy, webhook and none.
hold: auto

# How long pods outlive the route that led to them. Allow for the slowest proxy and the longest request.
drainDelay: 15s
# The shortest that a step can be.
minAnalysisInterval: 10s

# Where alerts and events go for the Canaries that name no place. URLs and the token reach the pod in a Secret.
# To keep them out of the values too, set SLACK_URL, SLACK_TOKEN, MSTEAMS_URL or EVENT_WEBHOOK_URL in env.
slack:
  url: ""
  channel: ""
  user: flagger
  token: ""
  # Flagger's slack.proxy means the same.
  proxyUrl: ""
msteams:
  url: ""
  proxyUrl: ""
eventWebhook: ""
# The name of this cluster in alerts.
clusterName: ""

consul:
  # This datacenter's servers, such as https://consul-server.consul:8501.
  address: ""
  # How long this controller may be silent before another datacenter takes its turn away. The default is 2m.
  turnTimeout: ""
  # Secrets with a global ACL token, and with the CA of the servers' certificates.
  tokenSecret: {name: "", key: token}
  caSecret: {name: "", key: tls.crt}

# debug, info, warn or error.
logLevel: info
# How many Canaries are worked on at once, and the limits on requests to the API server.
# Empty leaves the controller's defaults: 16, 100 and 250.
threadiness: ""
kubeconfigQPS: ""
kubeconfigBurst: ""
# Further flags for the controller.
extraArgs: []

leaderElection:
  # One replica works, and the others stand by. Without it there is one pod, which is stopped before its successor starts.
  # The Lease is flagger-leader-election, in namespace if that is set and else in the release's. A shard has one of its own.
  enabled: true
  # The default is 2, or 1 without the election.
  replicaCount: ""
# Made only for two replicas or more: with one, it would block every drain.
podDisruptionBudget:
  enabled: true
  minAvailable: 1

# For the Prometheus Operator. Without honorLabels, the series' label namespace becomes exported_namespace.
serviceMonitor:
  enabled: false
  namespace: ""
  labels: {}
  honorLabels: true
# A PodMonitor, to use in place of the ServiceMonitor.
podMonitor:
  enabled: false
  namespace: ""
  interval: 15s
  additionalLabels: {}
  honorLabels: true
# Alert rules for a stuck release and a silent controller. They need one of the monitors above, or a scrape of your own.
prometheusRule:
  enabled: false
  namespace: ""
  # The labels by which Prometheus finds the rules, and those that each alert gets.
  labels: {}
  alertLabels: {}
  # Label matchers for this controller's series, such as job="serin". By default they go by the names of its pods.
  selector: ""
  # SerinReleaseStuck, a warning, fires when a release has not moved for this long, for a reason that nobody chose.
  stuckFor: 1h
  # SerinControllerSilent, which is critical, fires when no leading replica has been scraped for this long, or its work on a Canary hangs.
  silentFor: 5m
  # SerinReleaseAwaitsPerson, a reminder, fires when a release has been paused, suspended or at a gate for this long. Empty leaves it out.
  awaitsPersonFor: 24h
# A dashboard of each release's state, weight and checks, as a ConfigMap that Grafana's sidecar finds by these labels.
# It needs honorLabels. You can also import the chart's file dashboards/serin.json.
grafanaDashboard:
  enabled: false
  namespace: ""
  labels: {grafana_dashboard: "1"}

# The web page for releases, shared by people who log in by OIDC. Route dashboard.url to its Service, with TLS.
dashboard:
  enabled: false
  # Where browsers reach it, such as https://serin.example.com. It needs a host of its own, and HTTPS unless that is localhost.
  # Alerts link there.
  url: ""
  oidc:
    # The identity provider, and the client there whose redirect URI is the url followed by /auth/callback.
    issuer: ""
    clientID: ""
    # Secrets with the client's secret, unless it is a public client, and with further roots for the provider's certificate.
    clientSecret: {name: "", key: secret}
    caSecret: {name: "", key: ca.crt}
    # The scopes besides openid. Some providers send groups only for the scope groups.
    scopes: [email, profile]
    # The claims that name a person and their groups, and what goes before each name in RBAC. The prefixes keep a claim from
    # matching a binding that was meant for someone else. An email address that the provider marks as unverified is refused.
    userClaim: email
    userPrefix: "oidc:"
    groupsClaim: groups
    groupsPrefix: "oidc:"
  # How long a login lasts, and so how long a change at the provider can take to count.
  sessionLength: 1h
  # A Secret with a key of 32 characters or more, which seals sessions. By default the chart makes one, and keeps it across upgrades.
  # Name your own if the chart is rendered without a cluster, as Argo CD does.
  sessionSecret: {name: "", key: key}
  # Let the dashboard read ConfigMaps, to show their changes to the people who may read them too.
  readConfigMaps: false
  # The default is image.repository followed by -cli, with image.tag.
  image: {repository: "", tag: ""}
  replicas: 2
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 512Mi}
  podAnnotations: {}
  env: []

# A server for hooks that sends load and runs tests. Its ServiceAccount has no rights until you bind a role to it.
loadtester:
  enabled: false
  image:
    # This image has no shell, so tasks other than http need one with tools.
    repository: localhost/serin-loadtester
    tag: ""
  # A Secret whose key token has 16 characters or more. By default the chart makes one, and keeps it across upgrades.
  # Name your own if the chart is rendered without a cluster, as Argo CD does.
  tokenSecret: ""
  # Serve only the Canaries whose namespace matches.
  namespaceRegexp: ""
  # The longest that a task can run.
  timeout: 1h
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 512Mi}
  podAnnotations: {}
  env: []

serviceAccount:
  create: true
  # Defaults to the release's full name.
  name: ""
  annotations: {}
rbac:
  create: true
  # Add the roles for viewers and approvers to the cluster's own view and edit. Leave it off if Canaries have credentials in their hooks' URLs.
  aggregate: false
  # With namespace, add a ClusterRole to read CanaryPolicies and Namespaces. Without it, no policy or freeze applies.
  readPolicies: true
uninstallHook:
  # After helm uninstall, run a Job that takes Serin's finalizer off the Canaries, so that they can still be deleted.
  enabled: true

securityContext:
  # Turn off where the platform assigns user IDs. The pod still meets the restricted Pod Security Standard, and its root file system is read-only.
  enabled: true
  context:
    runAsUser: 65532
    runAsGroup: 65532

# The memory limit is also passed on as the controller's -memory-limit.
resources:
  requests:
    cpu: 10m
    memory: 64Mi
  limits:
    memory: 512Mi

# The controller serves /metrics, /healthz and /readyz on port 8080.
podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "8080"
podLabels: {}
deploymentLabels: {}
# Annotations of the controller's Deployment.
annotations: {}
podPriorityClassName: ""
env: []
additionalVolumes: []
additionalVolumeMounts: []
nodeSelector: {}
tolerations: []
# By default the replicas prefer different nodes. It is a template, as in Flagger's chart.
affinity: {}
# A constraint without a labelSelector gets that of the controller's pods.
topologySpreadConstraints: []

nameOverride: ""
fullnameOverride: ""
