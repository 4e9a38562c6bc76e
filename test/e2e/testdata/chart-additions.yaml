apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: front}
spec:
  parentRefs: [{name: own}]
  hostnames: [web.test]
  rules:
  - matches: [{path: {type: PathPrefix, value: /static}}]
    backendRefs: [{name: files, port: 9898}]
  - matches: [{path: {type: PathPrefix, value: /admin}}]
    filters: [{type: RequestRedirect, requestRedirect: {hostname: login.test}}]
  - filters: [{type: ResponseHeaderModifier, responseHeaderModifier: {set: [{name: X-Frame-Options, value: DENY}]}}]
    backendRefs: [{name: web, port: 9898}]
---
apiVersion: v1
kind: Service
metadata: {name: internal}
spec:
  selector: {{- include "web.selectorLabels" . | nindent 4 }}
  ports: [{name: http, port: 80, targetPort: http}]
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
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: web}
spec:
  selector:
    matchLabels: {{- include "web.selectorLabels" . | nindent 6 }}
  endpoints: [{port: http}]
