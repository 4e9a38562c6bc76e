metadata: {namespace: shop, name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
status:
  phase: Progressing
  message: Held until 2026-03-05T00:00:00Z, as CanaryPolicy holidays freezes releases ("spring sale").
  canaryWeight: 25
  route: {weight: 25}
  stable: {id: 6f1c29ab04, images: [web:1.0]}
  release: {number: 4, candidate: {id: b83d70e5c2, images: [web:2.0]}, startedAt: 2026-03-02T11:55:00Z, step: 2, steps: 3, wanted: {weight: 25}, served: true, endsAt: 2026-03-02T11:59:00.000000Z, dueAt: 2026-03-02T12:00:30.000000Z}
  gate: {kind: approval, revision: b83d70e5c2, since: 2026-03-02T11:59:00.000000Z}
  hold: {reason: Frozen, message: CanaryPolicy holidays freezes releases ("spring sale"), until: 2026-03-05T00:00:00Z}
  policy:
    terms:
    - name: production
      defaults:
        metricsServer: http://reader:hunter2@prometheus:9090/?token=hunter2
        analysis: {interval: 1m, stepWeights: [5, 25, 50], comparison: {errorRate: {}}}
      required:
        metrics: [{name: request-success-rate, thresholdRange: {min: 99}}]
        webhooks: [{name: audit, url: "http://audit/hunter2"}]
    origins:
    - {field: spec.metricsServer, policy: production}
    - {field: spec.analysis.interval, policy: production}
    - {field: spec.analysis.stepWeights, policy: production}
    - {field: spec.analysis.comparison, policy: production}
    - {field: "spec.analysis.metrics[0]", policy: production, required: true}
    - {field: "spec.analysis.webhooks[0]", policy: production, required: true}

$ serin list
NAME  PHASE        STEP  WEIGHT  STABLE   CANDIDATE  CHANGED  ATTENTION
web   Progressing  2/3   25%     web:1.0  web:2.0    -        Frozen-until-2026-03-05T00:00:00Z

$ serin status
Canary     shop/web
Phase      Progressing
Stable     6f1c29ab04  web:1.0
Candidate  b83d70e5c2  web:2.0  release 4, started 5m ago
Step       2 of 3, passed, next check in 30s
           ✓ 5% › ● 25% › ○ 50%
Gate       approval, closed for 60s
Held       Frozen, as CanaryPolicy holidays freezes releases ("spring sale")
           until 2026-03-05T00:00:00Z, in 2d12h
           If it cannot wait: serin override web -n shop --reason TEXT
Traffic    ░░░░░░░░░░░░░░░█████  primary 75%, canary 25%
Policies   metricsServer         default of production   http://prometheus:9090
           analysis.interval     default of production   1m
           analysis.stepWeights  default of production   [5, 25, 50]
           analysis.comparison   default of production   {errorRate: {}}
           analysis.metrics[0]   required by production  request-success-rate {min: 99}
           analysis.webhooks[0]  required by production  audit

Held until 2026-03-05T00:00:00Z, as CanaryPolicy holidays freezes releases ("spring sale").
