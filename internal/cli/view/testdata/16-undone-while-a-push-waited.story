metadata: {namespace: shop, name: web}
status:
  phase: Failed
  message: Restored revision 6f1c29ab04 (web:1.0) in place of revision b83d70e5c2 (web:2.0). That also rejects revision 4eb0691ea7 (web:3.0), which had yet to start. Waiting for a new revision, or a retry.
  route: {weight: 0}
  stable: {id: 6f1c29ab04, images: [web:1.0]}
  rejected: 4eb0691ea7
  history:
  - {number: 2, revision: {id: 6f1c29ab04, images: [web:1.0]}, stable: b83d70e5c2, outcome: Restored, reason: Undone, startedAt: 2026-03-02T11:50:00Z, endedAt: 2026-03-02T11:50:40Z}

$ serin list
NAME  PHASE     STEP  WEIGHT  STABLE   CANDIDATE  CHANGED  ATTENTION
web   Restored  -     0%      web:1.0  -          -        -

$ serin status
Canary    shop/web
Phase     Restored
Stable    6f1c29ab04  web:1.0
Rejected  4eb0691ea7  had yet to start at the undo in release 2
Traffic   ░░░░░░░░░░░░░░░░░░░░  primary 100%, canary 0%

Restored revision 6f1c29ab04 (web:1.0) in place of revision b83d70e5c2 (web:2.0). That also rejects revision 4eb0691ea7 (web:3.0), which had yet to start. Waiting for a new revision, or a retry.

$ serin history
RELEASE  REVISION    IMAGES   OUTCOME   REASON  TOOK  ENDED
2        6f1c29ab04  web:1.0  Restored  Undone  40s   9m20s ago
