# Apply this same file in every datacenter. See docs/routers/consul.md.
apiVersion: v1
kind: ServiceAccount
metadata:
  # With ACLs, a pod may register only the service that has its account's name.
  name: web
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        app: web
        # The one Service that registers pods selects the canary's and the primary's by this label.
        serin.dev/service: web
      annotations:
        consul.hashicorp.com/connect-inject: "true"
    spec:
      serviceAccountName: web
      containers:
      - name: app
        image: ghcr.io/stefanprodan/podinfo:6.9.0
        ports:
        - {name: http, containerPort: 9898}
        # Consul's health check is the pod's readiness, so failover depends on this probe.
        readinessProbe:
          httpGet: {path: /readyz, port: http}
        lifecycle:
          preStop:
            sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    serin.dev/service: web
  ports:
  - {name: http, port: 9898}
---
apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: web
spec:
  provider: consul
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  service:
    port: 9898
    consul:
      failover:
        datacenters: [dc1, dc2]
  analysis:
    interval: 1m
    threshold: 3
    stepWeights: [10, 25, 50]
    metrics:
    - name: request-success-rate
      thresholdRange: {min: 99}
      interval: 1m
    - name: request-duration
      thresholdRange: {max: 500}
      interval: 1m
