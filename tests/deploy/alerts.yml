# For `promtool test rules`. Each case has series that should raise the alert, and series that should not.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 30s

tests:
  - name: a process that is down, or mostly down, but not one that restarted once
    interval: 30s
    input_series:
      - { series: 'up{job="tollgate", instance="looping"}', values: 1 0 0 0 0 1 0 0 0 0 1 0 0 }
      - { series: 'up{job="tollgate", instance="restarted"}', values: 1x9 0 1 1 }
      - { series: 'up{job="other", instance="other"}', values: 0x12 }
    alert_rule_test:
      - eval_time: 6m
        alertname: TollgateInstanceDown
        exp_alerts:
          - exp_labels: { severity: warning, job: tollgate, instance: looping }
            exp_annotations: { summary: "looping does not answer. It may have halted: read the end of its log" }

  - name: a partition whose only process is gone or held up, but not one whose standby went on
    interval: 1m
    input_series:
      - { series: 'tollgate_ready{service="payout", partition="0", instance="a"}', values: 1 1 stale }
      - { series: 'tollgate_ready{service="payout", partition="1", instance="a"}', values: 1 1 stale }
      - { series: 'tollgate_ready{service="payout", partition="1", instance="b"}', values: 1x10 }
      - { series: 'tollgate_ready{service="projector", partition="0", instance="c"}', values: 1 1 0x8 }
    alert_rule_test:
      - eval_time: 5m
        alertname: TollgatePartitionUnserved
        exp_alerts:
          - exp_labels: { severity: critical, service: payout, partition: "0" }
            exp_annotations: { summary: No payout is working on partition 0 }
          - exp_labels: { severity: critical, service: projector, partition: "0" }
            exp_annotations: { summary: No projector is working on partition 0 }

  - name: a disk that stays full, but not one slow write, and a halt at once
    interval: 30s
    input_series:
      - { series: 'tollgate_problem{service="gateway", partition="0", reason="cannot_store"}', values: 1x10 }
      - { series: 'tollgate_problem{service="payout", partition="0", reason="cannot_store"}', values: _x9 1 1 }
      - { series: 'tollgate_problem{service="town", partition="1", reason="halted", instance="town"}', values: _x10 1 }
      - { series: 'tollgate_problem{service="town", partition="1", reason="halted", instance="gateway"}', values: _x10 1 }
    alert_rule_test:
      - eval_time: 5m
        alertname: TollgateCannotStore
        exp_alerts:
          - exp_labels: { severity: critical, service: gateway, partition: "0" }
            exp_annotations: { summary: NATS does not store what gateway writes on partition 0. Its disk may be full }
      - eval_time: 5m
        alertname: TollgatePartitionHalted
        exp_alerts:
          - exp_labels: { severity: critical, service: town, partition: "1" }
            exp_annotations: { summary: "town has halted on partition 1, whose log cannot be trusted" }
      - { eval_time: 5m, alertname: TollgateHeldUp, exp_alerts: [] }

  - name: a service that is stuck, or keeps ending, but not one that restarted once
    interval: 30s
    input_series:
      - { series: 'tollgate_problem{service="projector", partition="0", reason="stalled"}', values: 1x10 }
      - { series: 'tollgate_problem{service="payout", partition="0", reason="silent"}', values: 1 stale 1 stale 1 stale 1 stale 1 stale 1 }
      - { series: 'tollgate_problem{service="town", partition="0", reason="starting"}', values: _x7 1 1 stale }
    alert_rule_test:
      - eval_time: 5m
        alertname: TollgateHeldUp
        exp_alerts:
          - exp_labels: { severity: critical, service: projector, partition: "0", reason: stalled }
            exp_annotations: { summary: "projector is held up on partition 0: stalled" }
          - exp_labels: { severity: critical, service: payout, partition: "0", reason: silent }
            exp_annotations: { summary: "payout is held up on partition 0: silent" }

  - name: a clock that is held, but not one that jumped and came back
    interval: 30s
    input_series:
      - { series: 'tollgate_clock_held{service="gateway", partition="0"}', values: 0 1x5 }
      - { series: 'tollgate_clock_held{service="gateway", partition="1"}', values: 0 1 0x4 }
    alert_rule_test:
      - eval_time: 3m
        alertname: TollgateClockHeld
        exp_alerts:
          - exp_labels: { severity: warning, partition: "0" }
            exp_annotations: { summary: "The gateway's clock has jumped, and the nights of partition 0 are held back" }

  - name: work and no commits, but not a busy service, an idle one, one that has just started, or the sims
    interval: 1m
    input_series:
      - { series: 'tollgate_lag_events{service="town", partition="0"}', values: 7x10 }
      - { series: 'tollgate_lag_events{service="town", partition="1"}', values: 7x10 }
      - { series: 'tollgate_commit_seconds_count{service="town", partition="1"}', values: 0+50x10 }
      - { series: 'tollgate_lag_events{service="town", partition="2"}', values: 0x10 }
      - { series: 'tollgate_lag_events{service="town", partition="3"}', values: _x9 7 7 }
      - { series: 'tollgate_lag_events{service="sims", partition="0"}', values: 7x10 }
    alert_rule_test:
      - eval_time: 10m
        alertname: TollgateStalled
        exp_alerts:
          - exp_labels: { severity: critical, service: town, partition: "0" }
            exp_annotations: { summary: "town has had work on partition 0 for 5 minutes, and has stored nothing" }

  - name: a service that is far behind, but not a standby that is catching up
    interval: 1m
    input_series:
      - { series: 'tollgate_lag_events{service="payout", partition="0", instance="a"}', values: 250000x10 }
      - { series: 'tollgate_lag_events{service="payout", partition="1", instance="a"}', values: 250000x10 }
      - { series: 'tollgate_lag_events{service="payout", partition="1", instance="b"}', values: 3x10 }
    alert_rule_test:
      - eval_time: 6m
        alertname: TollgateLagging
        exp_alerts:
          - exp_labels: { severity: warning, service: payout, partition: "0" }
            exp_annotations: { summary: payout is 250k events behind on partition 0 }

  - name: one slow commit in ten, but not one in a thousand
    interval: 1m
    input_series:
      - { series: 'tollgate_commit_seconds_bucket{service="gateway", partition="0", le="0.512"}', values: 0+900x15 }
      - { series: 'tollgate_commit_seconds_bucket{service="gateway", partition="0", le="2.048"}', values: 0+1000x15 }
      - { series: 'tollgate_commit_seconds_bucket{service="gateway", partition="0", le="+Inf"}', values: 0+1000x15 }
      - { series: 'tollgate_commit_seconds_bucket{service="gateway", partition="1", le="0.512"}', values: 0+999x15 }
      - { series: 'tollgate_commit_seconds_bucket{service="gateway", partition="1", le="2.048"}', values: 0+1000x15 }
      - { series: 'tollgate_commit_seconds_bucket{service="gateway", partition="1", le="+Inf"}', values: 0+1000x15 }
    alert_rule_test:
      - eval_time: 15m
        alertname: TollgateSlowCommits
        exp_alerts:
          - exp_labels: { severity: warning, service: gateway, partition: "0" }
            exp_annotations: { summary: Commits of gateway on partition 0 take over a second }

  - name: a stream of rejections, but not a few, nor what the rules refuse
    interval: 1m
    input_series:
      - { series: 'tollgate_refusals_total{service="gateway", reason="in_the_future"}', values: 0+600x15 }
      - { series: 'tollgate_refusals_total{service="gateway", reason="id_reused"}', values: 0+2x15 }
      - { series: 'tollgate_refusals_total{service="payout", reason="afk"}', values: 0+600x15 }
    alert_rule_test:
      - eval_time: 15m
        alertname: TollgateRejectingEvents
        exp_alerts:
          - exp_labels: { severity: warning, reason: in_the_future }
            exp_annotations: { summary: The gateway rejects more than one event a second as in_the_future }

  - name: a snapshot discarded at a first start or at a restart, but not long ago
    interval: 5m
    input_series:
      - { series: 'tollgate_snapshots_discarded_total{service="town", partition="0"}', values: _x11 1 1 }
      - { series: 'tollgate_snapshots_discarded_total{service="town", partition="1"}', values: 0x10 1 1 }
      - { series: 'tollgate_snapshots_discarded_total{service="town", partition="2"}', values: 1x12 }
    alert_rule_test:
      - eval_time: 1h
        alertname: TollgateSnapshotDiscarded
        exp_alerts:
          - exp_labels: { severity: info, service: town, partition: "0" }
            exp_annotations: { summary: "town could not use a snapshot of partition 0, and read more of the log" }
          - exp_labels: { severity: info, service: town, partition: "1" }
            exp_annotations: { summary: "town could not use a snapshot of partition 1, and read more of the log" }

  - name: open economic alerts, counted once for two consoles, but not those that staff have closed
    interval: 1m
    input_series:
      - { series: 'tollgate_alerts_open{kind="player", instance="a"}', values: 0 2 2 2 }
      - { series: 'tollgate_alerts_open{kind="player", instance="b"}', values: 0 2 2 2 }
      - { series: 'tollgate_alerts_open{kind="key", instance="a"}', values: 0 1 1 0 }
    alert_rule_test:
      - eval_time: 3m
        alertname: TollgateEconomicAlert
        exp_alerts:
          - exp_labels: { severity: warning, kind: player }
            exp_annotations: { summary: "Open economic alerts of the kind player: 2. See the console's Alerts page" }

  - name: a webhook that keeps failing, but not one that takes a retry
    interval: 1m
    input_series:
      - { series: 'tollgate_webhook_waiting{instance="a"}', values: 1x3 0x8 3x12 }
    alert_rule_test:
      - eval_time: 12m
        alertname: TollgateWebhookFailing
      - eval_time: 24m
        alertname: TollgateWebhookFailing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "The webhook does not take its economic alerts. Waiting: 3" }

  - name: a task that fails in every console, but not one that another console does
    interval: 1m
    input_series:
      - { series: 'tollgate_alerts_failing{task="pause", instance="a"}', values: 1x8 }
      - { series: 'tollgate_alerts_failing{task="pause", instance="b"}', values: 1x8 }
      - { series: 'tollgate_alerts_failing{task="read", instance="a"}', values: 1x8 }
      - { series: 'tollgate_alerts_failing{task="read", instance="b"}', values: 0x8 }
    alert_rule_test:
      - eval_time: 7m
        alertname: TollgateAlertWatcherFailing
        exp_alerts:
          - exp_labels: { severity: warning, task: pause }
            exp_annotations: { summary: "No console can do the task `pause` for economic alerts. Its log says why" }
