rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: a healthy replica raises nothing
    interval: 30s
    input_series:
      - {series: refnudge_build_info, values: 1x60}
      - {series: 'refnudge_watch_healthy{kind="Application"}', values: 1x10 0 0 1x48}
      - {series: refnudge_queue_depth, values: 0x10 200 0x49}
      - {series: 'refnudge_refreshes_total{kind="Application",result="error"}', values: 0x10 3x50}
      - {series: 'refnudge_deliveries_total{sender="github",event="push",outcome="refreshed"}', values: 0+1x60}
      - {series: 'refnudge_deliveries_total{sender="github",event="unknown",outcome="not_verified"}', values: 0+5x60}
      - {series: 'refnudge_deliveries_total{sender="gitlab",event="push",outcome="refreshed"}', values: _x4 1x56}
      - {series: 'refnudge_deliveries_total{sender="gitlab",event="unknown",outcome="not_verified"}', values: 0+1x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: each fault raises its alert
    interval: 30s
    input_series:
      - {series: 'refnudge_watch_healthy{kind="Application"}', values: 0x60}
      - {series: refnudge_queue_depth, values: 4x60}
      - {series: 'refnudge_refreshes_total{kind="ApplicationSet",result="error"}', values: 0+6x60}
      - {series: 'refnudge_deliveries_total{sender="gitlab",event="unknown",outcome="not_verified"}', values: 0+1x60}
      - {series: 'refnudge_deliveries_total{sender="unknown",event="unknown",outcome="overloaded"}', values: 0+1x60}
    promql_expr_test:
      - expr: count by (alertname, kind, sender) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="RefnudgeDown"}', value: 1}
          - {labels: '{alertname="RefnudgeWatchBroken",kind="Application"}', value: 1}
          - {labels: '{alertname="RefnudgeWritesFailing",kind="ApplicationSet"}', value: 1}
          - {labels: '{alertname="RefnudgeQueueStuck"}', value: 1}
          - {labels: '{alertname="RefnudgeSenderRejected",sender="gitlab"}', value: 1}
          - {labels: '{alertname="RefnudgeShedding"}', value: 1}

  - name: one team's broken hook shows while the others work
    interval: 30s
    input_series:
      - {series: refnudge_build_info, values: 1x60}
      - {series: refnudge_config_healthy, values: 0x60}
      - {series: 'refnudge_deliveries_total{sender="github",event="push",outcome="refreshed"}', values: 0+1x60}
      - {series: 'refnudge_deliveries_total{hook="a",sender="github",event="push",outcome="refreshed"}', values: 0+1x60}
      - {series: 'refnudge_deliveries_total{hook="a",sender="github",event="unknown",outcome="out_of_scope"}', values: 0+1x60}
      - {series: 'refnudge_deliveries_total{hook="b",sender="github",event="unknown",outcome="not_verified"}', values: 0+1x60}
      - {series: 'refnudge_deliveries_total{hook="c",sender="github",event="unknown",outcome="no_secret"}', values: 0+1x60}
    promql_expr_test:
      - expr: count by (alertname, hook) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="RefnudgeSenderRejected",hook="b"}', value: 1}
          - {labels: '{alertname="RefnudgeHookRejected",hook="c"}', value: 1}
          - {labels: '{alertname="RefnudgeConfigBroken"}', value: 1}
