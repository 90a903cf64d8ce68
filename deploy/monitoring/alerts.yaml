# A Prometheus rule file. For the Prometheus Operator, set the chart's prometheusRule.enabled.
groups:
  - name: refnudge
    rules:
      - alert: RefnudgeDown
        expr: absent(refnudge_build_info)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No refnudge replica is up, so pushes wait for Argo CD's next poll.

      - alert: RefnudgeWatchBroken
        expr: min by (kind) (refnudge_watch_healthy) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: refnudge cannot watch {{ $labels.kind }}s, and matches against old data. Its log says why.

      - alert: RefnudgeWritesFailing
        expr: sum by (kind) (rate(refnudge_refreshes_total{result="error"}[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: refnudge cannot write refreshes to {{ $labels.kind }}s. Its log says why.

      - alert: RefnudgeQueueStuck
        expr: max(min_over_time(refnudge_queue_depth[2m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Refreshes have been waiting for 15 minutes. Is Argo CD's application controller running?

      - alert: RefnudgeJournalBroken
        expr: min(refnudge_journal_healthy) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: refnudge cannot write its journal, so a crash would lose pushes. Its log says why.

      - alert: RefnudgeGaveUp
        expr: sum by (kind) (increase(refnudge_refresh_outcomes_total{outcome="gave_up"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Argo CD did not bring some {{ $labels.kind }}s to a pushed commit. refnudge's log names them.

      # Strangers get 401 too, so this fires only when a sender's every delivery does.
      # increase() misses the delivery that starts a series, hence the last line.
      - alert: RefnudgeSenderRejected
        expr: |
          sum by (hook, sender) (increase(refnudge_deliveries_total{outcome="not_verified"}[30m])) > 2
          unless sum by (hook, sender) (increase(refnudge_deliveries_total{event!="unknown"}[30m])) > 0
          unless sum by (hook, sender) (refnudge_deliveries_total{event!="unknown"} unless refnudge_deliveries_total offset 30m)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Every delivery from {{ $labels.sender }}{{ with $labels.hook }} to hook {{ . }}{{ end }} fails verification. Has its secret changed?

      - alert: RefnudgeHookRejected
        expr: |
          sum by (hook) (increase(refnudge_deliveries_total{hook!="",outcome=~"no_secret|out_of_scope"}[30m])) > 2
          unless sum by (hook) (increase(refnudge_deliveries_total{event!="unknown"}[30m])) > 0
          unless sum by (hook) (refnudge_deliveries_total{event!="unknown"} unless refnudge_deliveries_total offset 30m)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Hook {{ $labels.hook }} refuses every delivery. Is its secret missing, or are its repos wrong?

      - alert: RefnudgeConfigBroken
        expr: min(refnudge_config_healthy) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: refnudge cannot use its config file, and a new pod would not start. Its log says why.

      - alert: RefnudgeShedding
        expr: sum(rate(refnudge_deliveries_total{outcome=~"overloaded|not_synced"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: refnudge is answering deliveries with 503, which most Git hosts never retry.
