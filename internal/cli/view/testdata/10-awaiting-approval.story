metadata: {namespace: shop, name: web}
spec:
  analysis:
    steps: [{mirror: 100}, {match: [{headers: {x-beta: {exact: "1"}}}]}, {weight: 10, approval: true}, {weight: 50}]
status:
  phase: Progressing
  message: "Step 3 of 4: the canary gets 10% of traffic. Waiting for a person to promote."
  canaryWeight: 10
  route: {weight: 10}
  stable: {id: 6f1c29ab04, images: [web:1.0]}
  gate: {kind: approval, revision: b83d70e5c2, since: "2026-03-02T11:55:00.000000Z"}
  release:
    number: 2
    candidate: {id: b83d70e5c2, images: [web:2.0]}
    startedAt: 2026-03-02T11:40:00Z
    step: 3
    steps: 4
    wanted: {weight: 10}
    served: true
    dueAt: "2026-03-02T12:00:42.000000Z"
    commands:
    - {name: a, action: pause, by: on-call, reason: the sale begins, step: 2, time: 2026-03-02T11:45:00Z}
    - {name: b, action: resume, by: on-call, step: 2, time: 2026-03-02T11:50:00Z}
  history:
  - {number: 1, revision: {id: 6f1c29ab04, images: [web:1.0]}, outcome: Promoted, reason: ChecksPassed, startedAt: 2026-03-01T11:00:00Z, endedAt: 2026-03-01T11:09:00Z}

$ serin list
NAME  PHASE        STEP  WEIGHT  STABLE   CANDIDATE  CHANGED  ATTENTION
web   Progressing  3/4   10%     web:1.0  web:2.0    -        Approval

$ serin status
Canary     shop/web
Phase      Progressing
Stable     6f1c29ab04  web:1.0
Candidate  b83d70e5c2  web:2.0  release 2, started 20m ago
Step       3 of 4, passed, next check in 42s
           ✓ mirror › ✓ matches › ● 10%, approval › ○ 50%
Gate       approval, closed for 5m
Commands   pause at step 2 by on-call, 15m ago: the sale begins
           resume at step 2 by on-call, 10m ago
Traffic    ░░░░░░░░░░░░░░░░░░██  primary 90%, canary 10%

Step 3 of 4: the canary gets 10% of traffic. Waiting for a person to promote.

! Approval  To let it go on: serin promote web -n shop --revision b83d70e5c2

$ serin history
RELEASE  REVISION    IMAGES   OUTCOME   REASON        TOOK  ENDED
2        b83d70e5c2  web:2.0  UnderWay  -             -     -
         pause at step 2 by on-call, 15m ago: the sale begins
         resume at step 2 by on-call, 10m ago
1        6f1c29ab04  web:1.0  Promoted  ChecksPassed  9m    24h ago
