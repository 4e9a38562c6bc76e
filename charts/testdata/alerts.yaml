# For promtool test rules, beside the chart's rules as rendered for the release serin in serin-system.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
- name: a release that stands still is stuck, whatever it lacks in turn and whichever replica leads
  interval: 1m
  input_series:
  - series: serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="web", step="2", reason="Checks"}
    values: 1x20 stale
  - series: serin_release_waiting{pod="serin-5d8f7-fghij", namespace="shop", canary="web", step="2", reason="Readiness"}
    values: _x21 1x60
  - series: serin_release_waiting{pod="serin-5d8f7-abcde", namespace="serin-system", exported_namespace="bank", canary="api", step="0", reason="Blocked"}
    values: 1x80
  alert_rule_test:
  - {alertname: SerinReleaseStuck, eval_time: 59m}
  - alertname: SerinReleaseStuck
    eval_time: 61m
    exp_alerts:
    - exp_labels: {severity: warning, namespace: shop, canary: web, step: "2"}
      exp_annotations:
        summary: The release of shop/web has not moved for 1h.
        description: "To see what it waits for: serin status web -n shop"
    - exp_labels: {severity: warning, namespace: serin-system, exported_namespace: bank, canary: api, step: "0"}
      exp_annotations:
        summary: The release of bank/api has not moved for 1h.
        description: "To see what it waits for: serin status api -n bank"

- name: one that is slow, waits on purpose, or belongs to another installation is not
  interval: 1m
  input_series:
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="slow", step="1", reason="Checks"}', values: 1x40 stale}
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="slow", step="2", reason="Checks"}', values: _x41 1x40}
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="a", step="1", reason="Approval"}', values: 1x80}
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="b", step="1", reason="Gate"}', values: 1x80}
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="c", step="1", reason="Paused"}', values: 1x80}
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="d", step="1", reason="Suspended"}', values: 1x80}
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="e", step="1", reason="Frozen"}', values: 1x80}
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="f", step="1", reason="Step"}', values: 1x80}
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="g", step="0", reason="Turn"}', values: 1x80}
  - {series: 'serin_release_waiting{pod="serin-team-5d8f7-abcde", namespace="shop", canary="h", step="1", reason="Checks"}', values: 1x80}
  alert_rule_test:
  - {alertname: SerinReleaseStuck, eval_time: 75m}

- name: a person is reminded after a day, but not of a freeze
  interval: 1m
  input_series:
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="web", step="1", reason="Approval"}', values: 1x1450}
  - {series: 'serin_release_waiting{pod="serin-5d8f7-abcde", namespace="shop", canary="api", step="1", reason="Frozen"}', values: 1x1450}
  alert_rule_test:
  - {alertname: SerinReleaseAwaitsPerson, eval_time: 23h}
  - alertname: SerinReleaseAwaitsPerson
    eval_time: 24h5m
    exp_alerts:
    - exp_labels: {severity: info, namespace: shop, canary: web, step: "1"}
      exp_annotations:
        summary: The release of shop/web has been paused or at a gate for 24h.
        description: "To see how to let it go on: serin status web -n shop"

- name: a new leader is no silence, but a standby alone is, and so is no pod at all
  interval: 1m
  input_series:
  - {series: 'serin_controller_active{pod="serin-5d8f7-abcde", namespace="serin-system"}', values: 1x10 stale}
  - {series: 'serin_controller_active{pod="serin-5d8f7-fghij", namespace="serin-system"}', values: 0x12 1x10 0x10 stale}
  - {series: 'serin_controller_active{pod="serin-5d8f7-klmno", namespace="other"}', values: 1x60}
  alert_rule_test:
  - {alertname: SerinControllerSilent, eval_time: 12m}
  - {alertname: SerinControllerSilent, eval_time: 20m}
  - alertname: SerinControllerSilent
    eval_time: 31m
    exp_alerts: &silent
    - exp_labels: {severity: critical, namespace: serin-system}
      exp_annotations:
        summary: No controller of serin-system/serin is known to be at work, so releases are neither judged nor rolled back.
        description: "Look at its pods, and check that Prometheus scrapes them: kubectl -n serin-system logs deployment/serin"
  - {alertname: SerinControllerSilent, eval_time: 50m, exp_alerts: *silent}

- name: so is a leader that hangs
  interval: 1m
  input_series:
  - {series: 'serin_controller_active{pod="serin-5d8f7-abcde", namespace="serin-system"}', values: 1x20}
  - {series: 'workqueue_longest_running_processor_seconds{pod="serin-5d8f7-abcde", namespace="serin-system", name="canary"}', values: 25x9 60+60x10}
  alert_rule_test:
  - {alertname: SerinControllerSilent, eval_time: 9m}
  - {alertname: SerinControllerSilent, eval_time: 19m, exp_alerts: *silent}
