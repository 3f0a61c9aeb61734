import { serializeError } from "@metafactor/api";
import type { TaskBus, TaskCompletion, TaskEnvelope } from "@metafactor/bus";
import { createBatcher } from "@metafactor/engine";
import { MetafactorError } from "@metafactor/errors";
import type { DeliveryRepository } from "@metafactor/store";
import { FairScheduler } from "./fair-scheduler";
import type { Logger, TaskMessage, TaskQueue, TaskCoordinator, TaskEvent } from "./queue";
import { removeUndeliverableMessages, type QueuedTask } from "./undeliverable";

export interface DispatcherOptions {
  queue: TaskQueue;
  store: DeliveryRepository;
  getQueueName: (service: string) => string;
  /**
   * The number of starts without a completion after which a task fails for crashing its workers.
   */
  maxStarts: number;
  log: Logger;
  /** Returns the W3C trace context of the task being dispatched, if there is one. */
  getTraceparent?: () => string | undefined;
  /** Called when a task starts again although no worker requeued it. */
  onRetry?: (envelope: TaskEnvelope) => void;
}

interface PendingTask extends QueuedTask {
  traceparent?: string;
  /** Whether the task has been published. The scheduler delays this for fairness between runs. */
  isPublished: boolean;
  /** Releases the task's scheduler slot, which admits the run's next task. */
  releaseSlot: () => void;
  resolve: (completion: TaskCompletion) => void;
}

/** Enough that a few workers never find the queue empty while the next task is being published. */
const MIN_QUEUED_PER_RUN = 2;
const RECONCILE_INTERVAL_MS = 2000;

/**
 * Creates the gateway's side of the queue: a bus for its runs, and a coordinator for all workers.
 * NATS events only reduce latency. Correctness relies on polling the store for each published task,
 * and republishing those that have not ended.
 */
export function createDispatcher(options: DispatcherOptions): {
  bus: TaskBus;
  coordinator: TaskCoordinator;
} {
  const { queue, store, getQueueName, maxStarts, log, getTraceparent, onRetry } = options;
  const pendingTasks = new Map<string, PendingTask>();
  const scheduler = new FairScheduler(MIN_QUEUED_PER_RUN);
  const beginTask = createIsolatingBatcher((tasks: TaskMessage[]) => store.beginTasks(tasks));
  const isNeeded = createIsolatingBatcher((tasks: TaskMessage[]) => store.areTasksNeeded(tasks));
  const completeTask = createIsolatingBatcher((completions: TaskCompletion[]) =>
    store.completeTasks(completions).then(() => completions),
  );
  const refreshTask = createBatcher((ids: string[]) => refresh(ids).then(() => ids));

  /** Publishes the task. Returns false if the queue already stores its message. */
  async function publishTask(task: PendingTask): Promise<boolean> {
    const first = !task.isPublished;
    task.isPublished = true;
    const added = await queue.enqueue(task.queue, task.notice, task.traceparent);
    // A message that another gateway published needs no slot, and its task may have started
    // already.
    if (first && !added) task.releaseSlot();
    return added;
  }

  async function reconcileTasks(tasks: PendingTask[]): Promise<void> {
    const added = await Promise.all(tasks.map(publishTask));
    const stored = tasks.filter((_, index) => !added[index]);
    const removed = await removeUndeliverableMessages(
      queue,
      stored,
      RECONCILE_INTERVAL_MS / 1000,
      log,
    );
    await Promise.all(removed.map(publishTask));
  }

  /** Resolves the tasks in `ids` that the store reports as ended, and returns the others. */
  async function refresh(ids: string[]): Promise<PendingTask[]> {
    const requestedTasks = new Map(ids.map((id) => [id, pendingTasks.get(id)]));
    return (await store.findTasks(ids)).flatMap(({ id, attempt, completion }) => {
      const task = requestedTasks.get(id);
      if (!task || task !== pendingTasks.get(id)) return [];
      task.notice.attempt = attempt;
      if (completion) task.resolve(completion);
      return completion ? [] : [task];
    });
  }

  let reconciling: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    const ids = [...pendingTasks].flatMap(([id, { isPublished }]) => (isPublished ? [id] : []));
    if (ids.length === 0) return;
    reconciling ??= refresh(ids)
      .then(reconcileTasks)
      .catch((error: unknown) => log.warn({ error }, "Tasks could not be republished yet"))
      .finally(() => (reconciling = undefined));
  }, RECONCILE_INTERVAL_MS).unref();

  const unsubscribe = queue.subscribe<TaskEvent>("tasks", ({ id, ended }) => {
    const task = pendingTasks.get(id);
    if (!task) return;
    task.idleSeconds = 0;
    task.replaced = false;
    if (ended) refreshTask(id).catch(() => {});
    else task.releaseSlot();
  });

  async function complete(completion: TaskCompletion): Promise<void> {
    const { id, attempt, failure } = completion;
    await completeTask(completion);
    const task = pendingTasks.get(id);
    if (!failure || task?.notice.attempt === attempt) task?.resolve(completion);
    queue.publish("tasks", { id, ended: true } satisfies TaskEvent);
  }

  return {
    bus: {
      records: true,
      dispatch: ({ id, attempt, service }, signal, runId) =>
        new Promise((resolve, reject) => {
          signal.throwIfAborted();
          const removeTask = () => {
            if (pendingTasks.get(id) === task) pendingTasks.delete(id);
            task.releaseSlot();
          };
          const task: PendingTask = {
            notice: { id, attempt, runId },
            queue: getQueueName(service),
            traceparent: getTraceparent?.(),
            isPublished: false,
            idleSeconds: 0,
            replaced: false,
            releaseSlot: scheduler.enqueue(
              `${runId} ${service}`,
              () => void publishTask(task).catch(() => {}),
            ),
            resolve: (completion) => (removeTask(), resolve(completion)),
          };
          pendingTasks.set(id, task);
          signal.addEventListener("abort", () => (removeTask(), reject(signal.reason as Error)));
        }),
      async close() {
        clearInterval(timer);
        unsubscribe();
        await reconciling;
      },
    },

    coordinator: {
      async begin(taskMessage) {
        const { id, attempt, runId } = taskMessage;
        const startedTask = await beginTask(taskMessage);
        // A gateway may have published the task just as it ended, and so have missed that event.
        if (!startedTask)
          return void queue.publish("tasks", { id, ended: true } satisfies TaskEvent);
        const { starts, ...envelope } = startedTask;
        if (starts <= maxStarts) {
          if (starts > 1) onRetry?.(envelope);
          queue.publish("tasks", { id, ended: false } satisfies TaskEvent);
          return envelope;
        }
        log.error(
          { runId, taskId: id, kind: envelope.kind },
          "A task repeatedly crashes its workers",
        );
        const failure = serializeError(createStartLimitError(envelope, maxStarts));
        await complete({ id, attempt, seconds: 0, blobs: [], failure });
        return undefined;
      },
      isNeeded,
      requeue: (taskMessage) => store.requeueTask(taskMessage),
      complete,
    },
  };
}

/**
 * Batches concurrent calls into one SQL statement and commit. If a batch fails, each item is retried
 * separately, so that one invalid item cannot fail the others.
 */
function createIsolatingBatcher<Item, Result>(processBatch: (items: Item[]) => Promise<Result[]>) {
  return createBatcher<Item, Result>((items) =>
    processBatch(items).catch((error: unknown) => {
      if (items.length === 1) throw error;
      return items.map(async (item) => (await processBatch([item]))[0]);
    }),
  );
}

function createStartLimitError({ kind, service }: TaskEnvelope, starts: number): MetafactorError {
  const message = `The task ${kind} was begun ${starts} times, and its worker died each time.`;
  const remedy = `Memory is the usual cause: raise the ${service} service's memory limit, or lower its thread count. Finished tasks are kept.`;
  return new MetafactorError("unavailable", [{ message, remedy }]);
}
