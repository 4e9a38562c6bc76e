apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: web}
spec:
  mode: InPlace
  provider: istio
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  analysis:
    threshold: 2
    stepWeights: [20, 60]
    metrics:
    - {name: request-success-rate, thresholdRange: {min: 99}}
---
apiVersion: networking.istio.io/v1beta1
kind: Gateway
metadata: {name: web}
spec:
  selector: {istio: ingressgateway}
  servers:
  - port: {number: 80, name: http, protocol: HTTP}
    hosts: [NAMESPACE.example.com]
