# An app with three ports, to which each story adds routes of its own.
apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: till}
spec:
  mode: InPlace
  provider: PROVIDER
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: till}
  service: {port: 8080}
  analysis:
    iterations: 1
    match: [{headers: {x-group: {prefix: staff}}}]
---
apiVersion: v1
kind: Service
metadata: {name: till}
spec:
  selector: {app: till}
  ports:
  - {name: http, port: 8080}
  - {name: grpc, port: 9090}
  - {name: tcp, port: 7072}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: till}
spec:
  selector:
    matchLabels: {app: till}
  template:
    metadata:
      labels: {app: till}
    spec:
      containers:
      - name: till
        image: example/till:v1
        ports: [{containerPort: 8080}, {containerPort: 9090}, {containerPort: 7072}]
        readinessProbe:
          tcpSocket: {port: 8080}
        lifecycle:
          preStop: {sleep: {seconds: 5}}
