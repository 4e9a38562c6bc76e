apiVersion: networking.istio.io/v1beta1
kind: VirtualService
metadata: {name: front}
spec:
  hosts: [{{ .Release.Namespace }}.example.com, web]
  gateways: [web, mesh]
  http:
  - match: [{uri: {prefix: /admin}}]
    redirect: {authority: login.example.com}
  - match: [{port: 50051}]
    route: [{destination: {host: web, port: {number: 50051}}}]
  - headers: {response: {set: {X-Frame-Options: DENY}}}
    route: [{destination: {host: web, port: {number: 8080}}}]
---
apiVersion: v1
kind: Service
metadata: {name: internal}
spec:
  selector: {{- include "web.selectorLabels" . | nindent 4 }}
  ports: [{name: http, port: 8081, targetPort: 8080}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  minAvailable: 1
  selector:
    matchLabels: {{- include "web.selectorLabels" . | nindent 6 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector:
    matchLabels: {{- include "web.selectorLabels" . | nindent 6 }}
  ingress: [{ports: [{port: http}, {port: grpc}]}]
