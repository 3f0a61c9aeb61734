import type { TaskBus, TaskEnvelope } from "@metafactor/bus";
import type { RunEvent } from "@metafactor/engine";
import type { OperationsState } from "./operations";

const RUN_EVENTS: RunEvent[] = ["started", "replayed", "finished", "failed", "interrupted"];
const DURATION_BUCKETS_SECONDS = [0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000];
const BACKLOG_CACHE_MS = 1000;

/**
 * Gateways record the task metrics, since a worker may exit before Prometheus scrapes it. Label
 * values are constants, never user data.
 */
export async function createGatewayMetrics(
  operations: OperationsState,
  kinds: readonly Pick<TaskEnvelope, "service" | "kind">[],
  countBacklog: () => Promise<Record<string, number>>,
) {
  const { Counter, Gauge, Histogram } = await import("prom-client");
  const services = [...new Set(kinds.map(({ service }) => service))];
  const describeMetric = (name: string, help: string, ...labelNames: string[]) => ({
    name: `metafactor_${name}`,
    help,
    labelNames,
    registers: [operations.metrics],
  });
  const runs = new Counter(
    describeMetric("runs_total", "Lifecycle events of this gateway's runs", "event"),
  );
  const tasks = new Counter(describeMetric("tasks_total", "Completed tasks", "pool", "outcome"));
  const retries = new Counter(
    describeMetric("task_retries_total", "Tasks restarted after a lost delivery", "pool"),
  );
  const computeSeconds = new Histogram({
    ...describeMetric("task_seconds", "Time that a worker spent on a task", "pool", "kind"),
    buckets: DURATION_BUCKETS_SECONDS,
  });
  const waitSeconds = new Histogram({
    ...describeMetric(
      "task_wait_seconds",
      "Time from dispatch to completion, excluding computation",
      "pool",
    ),
    buckets: DURATION_BUCKETS_SECONDS,
  });
  // Initialise each series to 0, because Prometheus does not count a first sample as an increase.
  for (const event of [...RUN_EVENTS, "refused", "cancelled"]) runs.inc({ event }, 0);
  for (const { service: pool, kind } of kinds) computeSeconds.zero({ pool, kind });
  for (const pool of services) {
    waitSeconds.zero({ pool });
    retries.inc({ pool }, 0);
    for (const outcome of ["finished", "refused", "failed"]) tasks.inc({ pool, outcome }, 0);
  }

  // KEDA treats a missing count as an error. The query is cached, as the endpoint is unauthenticated.
  let cachedBacklog: Promise<Record<string, number>> | undefined;
  const backlog = (operations.countBacklog = () =>
    (cachedBacklog ??= countBacklog()
      .then((counts) => Object.fromEntries(services.map((name) => [name, counts[name] ?? 0])))
      .finally(() => setTimeout(() => (cachedBacklog = undefined), BACKLOG_CACHE_MS))));
  new Gauge({
    ...describeMetric(
      "backlog_tasks",
      "Unfinished tasks of the whole deployment, queued or running",
      "pool",
    ),
    async collect() {
      const counts = operations.ready ? await backlog().catch(() => ({})) : {};
      this.reset();
      for (const [pool, count] of Object.entries<number>(counts)) this.set({ pool }, count);
    },
  });

  return {
    onRun(event: RunEvent, error: unknown): void {
      runs.inc({ event: event === "failed" ? classifyFailure(error) : event });
    },
    onRetry: ({ service }: TaskEnvelope) => retries.inc({ pool: service }),
    instrumentBus: (bus: TaskBus): TaskBus => ({
      ...bus,
      async dispatch(envelope, signal, runId) {
        const { service: pool, kind } = envelope;
        const start = performance.now();
        const completion = await bus.dispatch(envelope, signal, runId);
        const { failure, seconds } = completion;
        tasks.inc({ pool, outcome: failure ? classifyFailure(failure) : "finished" });
        computeSeconds.observe({ pool, kind }, seconds);
        waitSeconds.observe({ pool }, Math.max(0, (performance.now() - start) / 1000 - seconds));
        return completion;
      },
    }),
  };
}

/** Input errors and cancellations get separate labels, so that they trigger no alert. */
function classifyFailure(error: unknown): string {
  const { code } = Object(error) as { code?: string };
  return code === "input" ? "refused" : code === "cancelled" ? code : "failed";
}
