groups:
  - name: loadline
    rules:
      - alert: LoadlineRefusingCriticalWork
        expr: sum by (job) (rate(loadline_requests_rejected_total{mode="enforce", priority="critical", reason=~"queue_full|queue_timeout|evicted|route_stalled"}[1m])) > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }} cannot do even its critical work. Add capacity, or find what has slowed down."

      - alert: LoadlineLastingOverload
        expr: >-
          sum by (job) (rate(loadline_requests_rejected_total{mode="enforce", reason=~"queue_full|queue_timeout|evicted|route_stalled|server_busy"}[5m]))
          > 0.05 * sum by (job) (rate(loadline_queue_wait_seconds_count[5m]))
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} refuses more than one request for every 20 that it admits."

      - alert: LoadlineBreakerOpen
        # Only a call closes a breaker, so one that nobody calls may stay open.
        expr: >-
          max by (job, destination) (loadline_client_breaker_open) > 0
          and sum by (job, destination) (rate(loadline_client_attempts_seconds_count{result="refused"}[2m])) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "Calls from {{ $labels.job }} to {{ $labels.destination }} are failing, and are being held back."

      - alert: LoadlineRetryBudgetSpent
        expr: sum by (job, destination) (rate(loadline_client_budget_denied_total[5m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Too many calls from {{ $labels.job }} to {{ $labels.destination }} fail for retries to cover."

      - alert: LoadlineSwitchedOff
        expr: sum by (job) (loadline_mode{mode="off"}) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "The kill switch has been left on in {{ $labels.job }}, so nothing protects it."

      - alert: LoadlineRedisOutOfReach
        expr: min by (job) (loadline_quota_shared) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Instances of {{ $labels.job }} cannot reach Redis, so each keeps to its own share of the quotas."
