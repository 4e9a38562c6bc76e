# At rest after a retry that failed too.
metadata: {name: web, namespace: shop, generation: 3}
status:
  phase: Failed
  message: Rolled back. Waiting for a new revision, or a retry.
  lastTransitionTime: 2026-03-02T11:50:00Z
  stable: {id: 6f1c29ab04, images: [registry.example/shop/web:1.0]}
  route: {weight: 0}
  rejected: b83d70e5c2
  measurements:
  - {name: request-success-rate, outcome: Fail, value: 70.21, min: 99, unit: "%", time: 2026-03-02T11:49:45Z}
  history:
  - number: 3
    revision: {id: b83d70e5c2, images: [registry.example/shop/web:2.0]}
    outcome: RolledBack
    reason: ChecksFailed
    message: "Rolled back revision b83d70e5c2 (web:2.0): request-success-rate is 70.21%, below 99%."
    startedBy: web-retry-x7k2p
    startedAt: 2026-03-02T11:46:00Z
    endedAt: 2026-03-02T11:49:45Z
  - number: 2
    revision: {id: b83d70e5c2, images: [registry.example/shop/web:2.0]}
    outcome: RolledBack
    reason: Aborted
    message: 'Rolled back revision b83d70e5c2 (web:2.0): aborted by command web-abort-9qf4d ("sale begins").'
    startedAt: 2026-03-02T09:00:00Z
    endedAt: 2026-03-02T09:00:40Z
  - number: 1
    revision: {id: 6f1c29ab04, images: [registry.example/shop/web:1.0, "proxy@sha256:0123456789abcdef0123456789abcdef"]}
    outcome: Promoted
    reason: ChecksPassed
    message: Promoted revision 6f1c29ab04.
    startedAt: 2026-02-25T10:00:00Z
    endedAt: 2026-02-25T10:06:00Z

$ serin list
NAME  PHASE   STEP  WEIGHT  STABLE   CANDIDATE  CHANGED  ATTENTION
web   Failed  -     0%      web:1.0  -          10m      -

$ serin status
Canary    shop/web
Phase     Failed
Stable    6f1c29ab04  registry.example/shop/web:1.0
Rejected  b83d70e5c2  registry.example/shop/web:2.0  release 3, rolled back 10m ago
Traffic   ░░░░░░░░░░░░░░░░░░░░  primary 100%, canary 0%
Checks    measured 10m ago, of the revision that was rolled back
          ✗ request-success-rate  70.21%  needs at least 99%

Rolled back. Waiting for a new revision, or a retry.

$ serin history
RELEASE  REVISION    IMAGES                 OUTCOME     REASON        TOOK   ENDED
3        b83d70e5c2  web:2.0                RolledBack  ChecksFailed  3m45s  10m ago
         Started by command web-retry-x7k2p.
         Rolled back revision b83d70e5c2 (web:2.0): request-success-rate is 70.21%, below 99%.
2        b83d70e5c2  web:2.0                RolledBack  Aborted       40s    179m ago
         Rolled back revision b83d70e5c2 (web:2.0): aborted by command web-abort-9qf4d ("sale begins").
1        6f1c29ab04  web:1.0,proxy@0123456  Promoted    ChecksPassed  6m     5d1h ago
