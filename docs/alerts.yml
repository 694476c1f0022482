# Example alerting rules for Prometheus. docs/deploy.md describes the metrics.
groups:
  - name: tpuboard
    rules:
      - alert: TpuboardDown
        expr: up{job="tpuboard"} == 0
        for: 5m
        annotations:
          summary: tpuboard does not answer, so nothing is recorded or requeued.
      - alert: TpuboardCannotWrite
        expr: tpuboard_database_failing == 1
        for: 1m
        annotations:
          summary: tpuboard cannot write to its database. Check its disk.
      - alert: TpuProjectUnreadable
        expr: tpuboard_project_stale == 1 or tpuboard_stale_zones > 0
        for: 10m
        annotations:
          summary: "{{ $labels.project }} cannot be fully read. The fleet page says why."
      - alert: TpuSourceUnreadable
        expr: (tpuboard_source_stale == 1 or tpuboard_source_stale_zones > 0) unless on (project) (tpuboard_project_stale == 1 or tpuboard_stale_zones > 0)
        for: 10m
        annotations:
          summary: "The source {{ $labels.source }} cannot be fully read in {{ $labels.project }}. The fleet page says why."
      - alert: TpuNodesUnhealthy
        expr: tpuboard_unhealthy_nodes > 0
        for: 10m
        annotations:
          summary: "{{ $value }} unhealthy in {{ $labels.project }}, {{ $labels.zone }}."
      - alert: TpuDeadRequestsHoldQuota
        expr: sum by (project, zone) (tpuboard_chips{state=~"FAILED|SUSPENDING|SUSPENDED|DELETING", phase="dead"}) > 0
        for: 6h
        annotations:
          summary: "Ended requests hold {{ $value }} chips of quota in {{ $labels.project }}, {{ $labels.zone }}."
      - alert: TpuActionEndedUnclearly
        expr: increase(tpuboard_actions_total{status="unknown"}[30m]) > 0
        annotations:
          summary: "A {{ $labels.verb }} in {{ $labels.project }} may or may not have happened. See the activity page."
