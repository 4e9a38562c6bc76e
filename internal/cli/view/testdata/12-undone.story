metadata: {namespace: shop, name: web}
status:
  phase: Failed
  message: Went back to revision 6f1c29ab04 (web:1.0). Waiting for a new revision, or a retry.
  route: {weight: 0}
  stable: {id: 6f1c29ab04, images: [web:1.0]}
  rejected: b83d70e5c2
  history:
  - number: 2
    revision: {id: 6f1c29ab04, images: [web:1.0]}
    stable: b83d70e5c2
    outcome: Restored
    reason: Undone
    message: Went back to revision 6f1c29ab04 (web:1.0).
    startedAt: 2026-03-02T11:50:00Z
    startedBy: web-undo-x7k2p
    endedAt: 2026-03-02T11:50:40Z
    commands: [{name: web-undo-x7k2p, action: undo, by: on-call, reason: it leaks memory, time: 2026-03-02T11:50:00Z}]
  - {number: 1, revision: {id: b83d70e5c2, images: [web:2.0]}, stable: 6f1c29ab04, outcome: Promoted, reason: ChecksPassed, startedAt: 2026-03-01T11:00:00Z, endedAt: 2026-03-01T11:09:00Z}

$ serin list
NAME  PHASE     STEP  WEIGHT  STABLE   CANDIDATE  CHANGED  ATTENTION
web   Restored  -     0%      web:1.0  -          -        -

$ serin status
Canary    shop/web
Phase     Restored
Stable    6f1c29ab04  web:1.0
Rejected  b83d70e5c2  web:2.0  undone by release 2, 9m20s ago
Traffic   ░░░░░░░░░░░░░░░░░░░░  primary 100%, canary 0%

Went back to revision 6f1c29ab04 (web:1.0). Waiting for a new revision, or a retry.

$ serin history
RELEASE  REVISION    IMAGES   OUTCOME   REASON        TOOK  ENDED
2        6f1c29ab04  web:1.0  Restored  Undone        40s   9m20s ago
         undo by on-call, 10m ago: it leaks memory
         Went back to revision 6f1c29ab04 (web:1.0).
1        b83d70e5c2  web:2.0  Promoted  ChecksPassed  9m    24h ago
