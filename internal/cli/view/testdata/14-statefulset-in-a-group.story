metadata: {namespace: shop, name: db}
spec:
  targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}
  analysis: {stepWeights: [25, 50]}
status:
  phase: Progressing
  message: Waiting for api of CanaryGroup checkout to pass step 1.
  canaryWeight: 25
  route: {weight: 25}
  stable: {id: 6f1c29ab04, images: [db:1.0]}
  release: {number: 3, candidate: {id: b83d70e5c2, images: [db:3.0]}, startedAt: 2026-03-02T11:55:00Z, step: 1, steps: 2, wanted: {weight: 25}, served: true, endsAt: 2026-03-02T11:59:00.000000Z, dueAt: 2026-03-02T12:00:30.000000Z}
  partition: {revision: b83d70e5c2, ordinals: [6, 7], stableOrdinals: [0, 1, 2, 3, 5]}
  group: {name: checkout, revision: b83d70e5c2, joinedAt: 2026-03-02T11:54:30.000000Z, ready: true}
  hold: {reason: WaitingForGroup, message: it waits for api of CanaryGroup checkout to pass step 1}
  history:
  - number: 2
    revision: {id: 1d0c55e7aa, images: [db:2.0]}
    stable: 6f1c29ab04
    outcome: RolledBack
    reason: GroupFailed
    message: "Rolled back revision 1d0c55e7aa (db:2.0) to revision 6f1c29ab04 (db:1.0): api, of CanaryGroup checkout, was rolled back (ChecksFailed)."
    startedAt: 2026-03-02T10:00:00Z
    endedAt: 2026-03-02T10:04:00Z
    group: checkout
    failedMember: api
    override: {name: db-override-x7k2p, action: override, by: on-call, reason: fixes the outage, time: 2026-03-02T10:00:00Z}
    commands: [{name: db-override-x7k2p, action: override, by: on-call, reason: fixes the outage, time: 2026-03-02T10:00:00Z}]
  - number: 1
    revision: {id: 6f1c29ab04, images: [db:1.0]}
    outcome: Promoted
    reason: ChecksPassed
    startedAt: 2026-03-01T11:00:00Z
    endedAt: 2026-03-01T11:09:00Z
    group: checkout
    override: {name: db-override-m4q9z, action: override, by: lead, reason: later commands pushed this off the record, time: 2026-03-01T11:00:00Z}
    commands: [{name: db-resume-b2c4d, action: resume, by: lead, step: 1, time: 2026-03-01T11:05:00Z}]

$ serin list
NAME  PHASE        STEP  WEIGHT  STABLE  CANDIDATE  CHANGED  ATTENTION
db    Progressing  1/2   25%     db:1.0  db:3.0     -        WaitingForGroup

$ serin status
Canary     shop/db
Phase      Progressing
Group      checkout  serin status group/checkout shows all members
Stable     6f1c29ab04  db:1.0
Candidate  b83d70e5c2  db:3.0  release 3, started 5m ago
Step       1 of 2, passed, next check in 30s
           ● 25% › ○ 50%
Held       WaitingForGroup, as it waits for api of CanaryGroup checkout to pass step 1
Partition  canary db-6, db-7; stable db-0 to db-3, db-5
Traffic    ░░░░░░░░░░░░░░░█████  primary 75%, canary 25%

Waiting for api of CanaryGroup checkout to pass step 1.

$ serin history
RELEASE  REVISION    IMAGES  OUTCOME     REASON        TOOK  ENDED
3        b83d70e5c2  db:3.0  UnderWay    -             -     -
2        1d0c55e7aa  db:2.0  RolledBack  GroupFailed   4m    116m ago
         override by on-call, 120m ago: fixes the outage
         Part of a release of group/checkout, in which api failed; serin history api says why.
         Rolled back revision 1d0c55e7aa (db:2.0) to revision 6f1c29ab04 (db:1.0): api, of CanaryGroup checkout, was rolled back (ChecksFailed).
1        6f1c29ab04  db:1.0  Promoted    ChecksPassed  9m    24h ago
         override by lead, 25h ago: later commands pushed this off the record
         resume at step 1 by lead, 24h ago
         Part of a release of group/checkout.
