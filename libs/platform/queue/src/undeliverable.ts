// NATS writes a stream and its consumers to separate files, so after a crash they can disagree. The
// stream then stores a message that is never delivered, and rejects each new one as a duplicate.
import type { Logger, TaskMessage, TaskQueue } from "./queue";

/** The dispatcher resets `idleSeconds` and `replaced` at each event from a worker about the task. */
export interface QueuedTask {
  notice: TaskMessage;
  queue: string;
  /** The time for which a worker of the task's queue has been idle, with no such event. */
  idleSeconds: number;
  /** Whether the task's message has been deleted, with no such event since. */
  replaced: boolean;
}

/**
 * Deletes the stored messages that will not be delivered, and returns their tasks. A message that
 * waits for a busy or absent worker keeps its position and its delivery count.
 *
 * `intervalSeconds` is the time since the previous call.
 */
export async function removeUndeliverableMessages<Task extends QueuedTask>(
  queue: TaskQueue,
  tasks: Task[],
  intervalSeconds: number,
  log: Logger,
): Promise<Task[]> {
  const undeliverable: { task: Task; sequence?: number }[] = [];
  for (const [queueName, queuedTasks] of Map.groupBy(tasks, (task) => task.queue)) {
    const consumer = await queue.getConsumerState(queueName);
    if (!consumer) continue;
    // Within this time an idle worker receives any deliverable message, even that of a dead worker.
    const timeoutSeconds = 2 * consumer.silenceSeconds + intervalSeconds;
    const checks = queuedTasks.map(async (task) => {
      if (consumer.hasIdleWorker) task.idleSeconds += intervalSeconds;
      const sequence = await queue.findSequence(queueName, task.notice);
      const acknowledged = sequence !== undefined && sequence <= consumer.acknowledgedSequence;
      if (acknowledged || task.idleSeconds > timeoutSeconds) undeliverable.push({ task, sequence });
    });
    await Promise.all(checks);
  }

  if (undeliverable.some(({ task }) => task.replaced)) {
    log.warn({}, "NATS did not deliver a replaced task message, so the stream is created again");
    await queue.reset();
    for (const task of tasks) Object.assign(task, { idleSeconds: 0, replaced: false });
    return tasks;
  }
  for (const { task, sequence } of undeliverable) {
    const { runId, id: taskId } = task.notice;
    log.warn({ runId, taskId }, "An undeliverable task message is replaced");
    if (sequence !== undefined) await queue.deleteMessage(sequence);
    Object.assign(task, { idleSeconds: 0, replaced: true });
  }
  return undeliverable.map(({ task }) => task);
}
