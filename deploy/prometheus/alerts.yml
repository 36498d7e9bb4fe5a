# Alerts for Tollgate services that are scraped as the job `tollgate`. docs/deploy.md says what to do about each.
groups:
  - name: tollgate
    rules:
      - alert: TollgateInstanceDown
        # An average, so that a process that is restarted over and over counts too.
        expr: avg_over_time(up{job="tollgate"}[2m]) < 0.5
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer. It may have halted: read the end of its log"

      - alert: TollgatePartitionUnserved
        # A process that has ended reports nothing, so each that reported in the last day counts as not ready.
        expr: max by (service, partition) (tollgate_ready or 0 * last_over_time(tollgate_ready[1d])) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No {{ $labels.service }} is working on partition {{ $labels.partition }}"

      - alert: TollgateCannotStore
        expr: max by (service, partition) (tollgate_problem{reason="cannot_store"})
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "NATS does not store what {{ $labels.service }} writes on partition {{ $labels.partition }}. Its disk may be full"

      - alert: TollgatePartitionHalted
        expr: max by (service, partition) (tollgate_problem{reason="halted"})
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.service }} has halted on partition {{ $labels.partition }}, whose log cannot be trusted"

      - alert: TollgateHeldUp
        # A service that ends and starts over and over changes its reason between scrapes, so each counts for a minute.
        expr: |
          max by (service, partition, reason) (max_over_time(tollgate_problem{reason!~"cannot_store|halted"}[1m]))
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.service }} is held up on partition {{ $labels.partition }}: {{ $labels.reason }}"

      - alert: TollgateClockHeld
        expr: max by (partition) (tollgate_clock_held) == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "The gateway's clock has jumped, and the nights of partition {{ $labels.partition }} are held back"

      - alert: TollgateStalled
        # The sims service has no log of its own to commit to.
        expr: |
          min by (service, partition) (
            min_over_time(tollgate_lag_events{service!="sims"}[5m]) and tollgate_lag_events offset 5m
          ) > 0
          unless sum by (service, partition) (increase(tollgate_commit_seconds_count[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.service }} has had work on partition {{ $labels.partition }} for 5 minutes, and has stored nothing"

      - alert: TollgateLagging
        # The instance that is furthest on counts: a standby that is catching up delays nobody.
        expr: min by (service, partition) (tollgate_lag_events) > 100000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.service }} is {{ $value | humanize }} events behind on partition {{ $labels.partition }}"

      - alert: TollgateSlowCommits
        # A request to NATS is given up after 2 s.
        expr: |
          histogram_quantile(0.99, sum by (service, partition, le) (rate(tollgate_commit_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Commits of {{ $labels.service }} on partition {{ $labels.partition }} take over a second"

      - alert: TollgateRejectingEvents
        # The other services' refusals are the rules at work, such as an action skipped for a player who is AFK.
        expr: sum by (reason) (rate(tollgate_refusals_total{service="gateway"}[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The gateway rejects more than one event a second as {{ $labels.reason }}"

      - alert: TollgateSnapshotDiscarded
        # Snapshots are read at the start, so the first scrape of a process already has the count.
        expr: |
          sum by (service, partition) (
            increase(tollgate_snapshots_discarded_total[30m]) > 0
            or (tollgate_snapshots_discarded_total > 0 unless tollgate_snapshots_discarded_total offset 30m)
          )
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.service }} could not use a snapshot of partition {{ $labels.partition }}, and read more of the log"

      - alert: TollgateEconomicAlert
        # Every console counts the same alerts.
        expr: max by (kind) (tollgate_alerts_open) > 0
        labels: { severity: warning }
        annotations:
          summary: "Open economic alerts of the kind {{ $labels.kind }}: {{ $value }}. See the console's Alerts page"

      - alert: TollgateWebhookFailing
        expr: max(tollgate_webhook_waiting) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The webhook does not take its economic alerts. Waiting: {{ $value }}"

      - alert: TollgateAlertWatcherFailing
        # One console that works is enough.
        expr: min by (task) (tollgate_alerts_failing) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "No console can do the task `{{ $labels.task }}` for economic alerts. Its log says why"
