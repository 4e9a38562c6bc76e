# The weights were 5, 20 and 40 when the release began. Only those that it had are ticked.
metadata: {namespace: shop, name: web}
spec:
  analysis: {stepWeights: [10, 30, 60]}
status:
  phase: Progressing
  message: "Step 2 of 3: the canary gets 20% of traffic. Waiting to check again."
  canaryWeight: 20
  route: {weight: 20}
  stable: {id: 6f1c29ab04, images: [web:1.0]}
  release: {number: 1, candidate: {id: b83d70e5c2, images: [web:2.0]}, startedAt: 2026-03-02T11:40:00Z, step: 2, steps: 3, wanted: {weight: 20}, dueAt: "2026-03-02T12:00:05.000000Z"}
  steps: [{number: 1, weight: 5}, {number: 2, weight: 20}]

$ serin list
NAME  PHASE        STEP  WEIGHT  STABLE   CANDIDATE  CHANGED  ATTENTION
web   Progressing  2/3   20%     web:1.0  web:2.0    -        -

$ serin status
Canary     shop/web
Phase      Progressing
Stable     6f1c29ab04  web:1.0
Candidate  b83d70e5c2  web:2.0  release 1, started 20m ago
Step       2 of 3, next check in 5s
           ✓ 5% › ● 20% › ○ 30% › ○ 60%
Traffic    ░░░░░░░░░░░░░░░░████  primary 80%, canary 20%

Step 2 of 3: the canary gets 20% of traffic. Waiting to check again.
