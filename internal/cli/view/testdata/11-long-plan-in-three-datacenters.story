metadata: {namespace: shop, name: web}
spec:
  analysis: {stepWeight: 5}
status:
  phase: Progressing
  message: "Step 6 of 20: the canary gets 30% of traffic. Waiting for the hook sign-off."
  canaryWeight: 30
  route: {weight: 30}
  stable: {id: 6f1c29ab04, images: [web:1.0]}
  gate: {kind: confirm-traffic-increase, hook: sign-off, revision: b83d70e5c2, since: "2026-03-02T11:58:00.000000Z", deadline: "2026-03-02T12:28:00.000000Z"}
  release: {number: 1, candidate: {id: b83d70e5c2, images: [web:2.0]}, startedAt: 2026-03-02T11:40:00Z, step: 6, steps: 20, wanted: {weight: 30}, served: true, dueAt: "2026-03-02T12:00:05.000000Z"}
  datacenters:
  - {name: dc1, phase: Succeeded, images: [web:2.0]}
  - {name: dc2, local: true, turn: Held, phase: Progressing, images: [web:1.0], canaryWeight: 30}
  - {name: dc3, turn: Awaited, phase: Waiting, images: [web:1.0], failingOver: true}

$ serin list
NAME  PHASE        STEP  WEIGHT  STABLE   CANDIDATE  CHANGED  ATTENTION
web   Progressing  6/20  30%     web:1.0  web:2.0    -        Gate

$ serin status
Canary       shop/web
Phase        Progressing
Stable       6f1c29ab04  web:1.0
Candidate    b83d70e5c2  web:2.0  release 1, started 20m ago
Step         6 of 20, passed, next check in 5s
             ✓ 3 more › ✓ 20% › ✓ 25% › ● 30% › ○ 35% › ○ 40% › ○ 45% › ○ 50% › ○ 10 more
Gate         confirm-traffic-increase hook sign-off, closed for 2m, rollback in 28m
Datacenters  dc1             web:2.0  Succeeded
             dc2 (this one)  web:1.0  Progressing  has the turn, canary 30%
             dc3             web:1.0  Waiting      waits for its turn, failing over: its callers go to other datacenters
Traffic      ░░░░░░░░░░░░░░██████  primary 70%, canary 30%

Step 6 of 20: the canary gets 30% of traffic. Waiting for the hook sign-off.

! Gate  To go on without the hook: serin promote web -n shop --revision b83d70e5c2
