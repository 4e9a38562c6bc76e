# The app as it runs before Serin: a Deployment, its Service, and a route from the lab's gateway.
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
      labels: {app: web}
    spec:
      containers:
      - name: web
        # The lab pulls no images. Each pod is a small HTTP server that answers with its image's
        # tag, and that takes its faults from ERROR_RATE and LATENCY.
        image: web:1.0
        env:
        - {name: ERROR_RATE, value: "0"}
        - {name: LATENCY, value: 20ms}
        ports:
        - {name: http, containerPort: 9898}
        lifecycle:
          # As in any cluster, a pod must serve on until the gateway has heard that it is going.
          preStop:
            sleep: {seconds: 2}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports:
  - {name: http, port: 80, targetPort: 9898}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: web
spec:
  parentRefs:
  - {name: public, namespace: gateway}
  hostnames: [web.test]
  rules:
  - backendRefs:
    - {name: web, port: 80}
---
# All that it takes to put the app in Serin's hands. The demo applies this once traffic flows.
apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: web
spec:
  # The three objects above stay as they are, and the traffic is shifted in that route.
  mode: InPlace
  provider: gatewayapi:v1
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  progressDeadlineSeconds: 60
  analysis:
    # Seconds, where production would have minutes.
    interval: 4s
    stepWeight: 10
    maxWeight: 50
    # Rounds of checks that may fail before the release is rolled back.
    threshold: 3
    metrics:
    - name: request-success-rate
      # Loose, as a few seconds of light traffic are too few requests for a tight one.
      thresholdRange: {min: 95}
      interval: 6s
    - name: request-duration
      thresholdRange: {max: 500}
      interval: 6s
