import { setTimeout } from "node:timers/promises";
import { TransientError, retryWithBackoff, serializeError } from "@metafactor/api";
import type { TaskCompletion, TaskEnvelope } from "@metafactor/bus";
import type { MessageDelivery, Logger, TaskQueue, TaskCoordinator, TaskEvent } from "./queue";

export interface WorkerOptions {
  queue: TaskQueue;
  queueName: string;
  coordinator: TaskCoordinator;
  /** Runs a task in a worker thread. Rejects if `signal` aborts or the thread crashes. */
  execute: (envelope: TaskEnvelope, signal: AbortSignal) => Promise<TaskCompletion>;
  /** The maximum number of concurrent tasks. */
  slots: number;
  /** The time without a heartbeat after which a task is redelivered to another worker. */
  silenceSeconds: number;
  log: Logger;
  /** Wraps the handling of each delivery. `handle` returns an error code on failure. */
  wrapDelivery?: (
    delivery: MessageDelivery,
    handle: () => Promise<string | undefined>,
  ) => Promise<unknown>;
}

export interface QueueWorker {
  /** Returns the number of tasks in progress. */
  countActiveTasks(): number;
  /** Stops dequeuing, and requeues the tasks that have not ended after `seconds`. */
  drain(seconds: number): Promise<void>;
}

/**
 * From this delivery count a task runs in isolation, so that a crash is attributed to the right
 * task.
 */
const MIN_ISOLATED_DELIVERY_COUNT = 3;

/**
 * Processes tasks from a queue until `drain` is called. It is stateless, so it can be killed
 * safely.
 */
export function startWorker(options: WorkerOptions): QueueWorker {
  const { queue, queueName, coordinator, execute, slots, silenceSeconds, log } = options;
  const { wrapDelivery = (_, handle) => handle() } = options;
  const scheduledTasks = new Map<Promise<unknown>, { isIsolated: boolean }>();
  const running = new Set<AbortController>();
  let draining = false;

  async function pollQueue(): Promise<void> {
    for (let failureCount = 0; !draining;) {
      try {
        const delivery = await queue.dequeue(queueName, silenceSeconds);
        failureCount = 0;
        if (delivery) await wrapDelivery(delivery, () => handle(delivery));
      } catch (error) {
        if (++failureCount === 2) log.warn({ error }, "Tasks cannot be dequeued");
        await setTimeout(Math.min(100 * failureCount, 1000));
      }
    }
  }

  async function handle(delivery: MessageDelivery): Promise<string | undefined> {
    const { notice } = delivery;
    const logFields = { runId: notice.runId, taskId: notice.id, attempt: notice.attempt };
    const controller = new AbortController();
    let isCancelled = false;
    const sendHeartbeat = async () => {
      delivery.heartbeat();
      queue.publish("tasks", { id: notice.id, ended: false } satisfies TaskEvent);
      isCancelled ||= !(await coordinator.isNeeded(notice).catch(() => true));
      if (isCancelled) controller.abort();
    };
    const heartbeat = setInterval(() => void sendHeartbeat(), (silenceSeconds * 1000) / 5);
    running.add(controller);
    try {
      return await scheduleTask(delivery.count >= MIN_ISOLATED_DELIVERY_COUNT, () =>
        processDelivery(delivery, controller.signal, logFields),
      );
    } catch (error) {
      if (controller.signal.aborted)
        log.info(logFields, isCancelled ? "Task cancelled" : "Task requeued");
      else {
        log.error({ ...logFields, error }, "Task abandoned");
        await setTimeout(1000);
      }
      if (isCancelled) delivery.acknowledge();
      else delivery.requeue();
      return controller.signal.aborted ? "cancelled" : "abandoned";
    } finally {
      clearInterval(heartbeat);
      running.delete(controller);
    }
  }

  async function processDelivery(
    delivery: MessageDelivery,
    signal: AbortSignal,
    logFields: object,
  ) {
    if (draining) return void delivery.requeue();
    const onTransientError = (error: Error) =>
      log.warn({ ...logFields, error }, "Waiting for a gateway");
    const callGateway = <T>(call: () => Promise<T>) =>
      retryWithBackoff(call, { signal, onTransientError });

    const envelope = await callGateway(() => coordinator.begin(delivery.notice));
    if (!envelope) {
      log.info(logFields, "Task skipped");
      return void delivery.acknowledge();
    }
    const { kind } = envelope;
    log.info({ ...logFields, kind, delivery: delivery.count }, "Task begun");
    const completion = await execute(envelope, signal).catch(async (error: unknown) => {
      // An abort is not a crash of the task, so its start count is decremented.
      const requeueRequest = signal.aborted && coordinator.requeue(delivery.notice).catch(() => {});
      await Promise.race([requeueRequest, setTimeout(2000)]);
      throw error;
    });
    const { id, attempt, seconds, blobs, failure } = completion;
    await callGateway(() => coordinator.complete(completion)).catch((error: unknown) => {
      if (error instanceof TransientError || signal.aborted) throw error;
      // The gateway rejected the output. Recomputing would not help, so the task is failed.
      return callGateway(() =>
        coordinator.complete({ id, attempt, seconds, blobs, failure: serializeError(error) }),
      );
    });
    delivery.acknowledge();
    if (failure) log.warn({ ...logFields, kind, seconds, error: failure }, "Task failed");
    else log.info({ ...logFields, kind, seconds }, "Task finished");
    return failure?.code;
  }

  function scheduleTask<T>(isIsolated: boolean, work: () => Promise<T>): Promise<T> {
    const earlier = [...scheduledTasks].flatMap(([promise, other]) =>
      isIsolated || other.isIsolated ? [promise] : [],
    );
    const promise = Promise.allSettled(earlier)
      .then(work)
      .finally(() => scheduledTasks.delete(promise));
    scheduledTasks.set(promise, { isIsolated });
    return promise;
  }

  const pollLoops = Promise.all(Array.from({ length: slots }, pollQueue));
  return {
    countActiveTasks: () => running.size,
    async drain(seconds) {
      draining = true;
      await Promise.race([pollLoops, setTimeout(seconds * 1000, undefined, { ref: false })]);
      for (const controller of running) controller.abort();
      await pollLoops;
    },
  };
}
