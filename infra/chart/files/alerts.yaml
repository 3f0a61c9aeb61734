# The chart replaces every `namespace!=""` with a selector for its release.
groups:
  - name: metafactor
    rules:
      - alert: MetafactorHasNoGateway
        expr: absent(metafactor_backlog_tasks{namespace!=""})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No gateway is ready.
          description: Check the gateways' logs, Postgres and NATS. Runs resume automatically.
      - alert: MetafactorPoolHasNoWorker
        expr: >-
          max by (namespace, pool) (metafactor_backlog_tasks{namespace!=""}) > 0
          unless on (namespace, pool) metafactor_worker_threads{namespace!="", state="busy"} > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: The {{ $labels.pool }} pool has tasks, and no worker is processing them.
          description: Look for pending pods, a failing ScaledObject, or an upgrade that is stuck.
      - alert: MetafactorRunsFail
        expr: sum by (namespace) (increase(metafactor_runs_total{namespace!="", event="failed"}[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A run failed, and not because of its input.
          description: "`metafactor status` lists the run, and gives its message."
      - alert: MetafactorTasksAreRetried
        expr: sum by (namespace, pool) (increase(metafactor_task_retries_total{namespace!=""}[30m])) > 5
        labels: { severity: warning }
        annotations:
          summary: Workers of the {{ $labels.pool }} pool repeatedly crash while running a task.
          description: If their last state is OOMKilled, raise the pool's memory.
      - alert: MetafactorPoolIsTooSmall
        expr: >-
          max by (namespace, pool) (metafactor_backlog_tasks{namespace!=""})
          > 4 * sum by (namespace, pool) (metafactor_worker_threads{namespace!=""})
        for: 1h
        labels: { severity: info }
        annotations:
          summary: The {{ $labels.pool }} pool has had over four tasks per thread for an hour.
          description: Raise its maxReplicas, or add nodes.
      - alert: MetafactorServiceIsSlow
        expr: nodejs_eventloop_lag_p99_seconds{namespace!=""} > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.pod }} is slow to respond, and may lose its leases or tasks."
          description: Give it more CPU, or add gateways.
