import { createHash } from "node:crypto";
import type { TaskCompletion, TaskEnvelope } from "@metafactor/bus";
import type { MessageFields, v1 } from "@metafactor/contracts";
import type { AnyTask } from "@metafactor/task";

export type TaskMessage = MessageFields<v1.TaskNotice.$Properties>;

/** Work queues and pub/sub events. Any message may be lost or duplicated. */
export interface TaskQueue {
  /** Enqueues a task message. Returns false if it is already queued or in progress. */
  enqueue(queue: string, notice: TaskMessage, traceparent?: string): Promise<boolean>;
  /**
   * Waits a few seconds for a message, which is redelivered after `silenceSeconds` without a
   * heartbeat.
   */
  dequeue(queue: string, silenceSeconds: number): Promise<MessageDelivery | undefined>;
  /** Undefined until a worker has created the queue's consumer. */
  getConsumerState(queue: string): Promise<ConsumerState | undefined>;
  /** Returns the stream sequence number of a stored message. */
  findSequence(queue: string, notice: TaskMessage): Promise<number | undefined>;
  deleteMessage(sequence: number): Promise<void>;
  /** Deletes the messages and consumer of every queue. `enqueue` and `take` recreate the stream. */
  reset(): Promise<void>;
  publish(topic: string, event: unknown): void;
  /** Returns a function that unsubscribes `listener`. */
  subscribe<Event>(topic: string, listener: (event: Event) => void): () => void;
  /** Throws unless the server responds. */
  ping(): Promise<void>;
  close(): Promise<void>;
}

export interface ConsumerState {
  /** No message at or below this sequence number will be redelivered. */
  acknowledgedSequence: number;
  hasIdleWorker: boolean;
  /** The acknowledgement timeout that was passed to `take`. */
  silenceSeconds: number;
}

/** Published on the topic `tasks`. If `ended` is false, a worker is processing the task. */
export interface TaskEvent {
  id: string;
  ended: boolean;
}

export interface MessageDelivery {
  notice: TaskMessage;
  /** The delivery count, starting at 1. */
  count: number;
  traceparent?: string;
  heartbeat(): void;
  acknowledge(): void;
  /** Requests redelivery of the message. */
  requeue(): void;
}

/** The calls that a worker makes to a gateway: `WorkerService` of worker.proto. */
export interface TaskCoordinator {
  begin(task: TaskMessage): Promise<TaskEnvelope | undefined>;
  isNeeded(task: TaskMessage): Promise<boolean>;
  requeue(task: TaskMessage): Promise<void>;
  complete(completion: TaskCompletion): Promise<void>;
}

/** Pass an error as a field, never in `text`, because its message may contain patient data. */
export type Logger = Record<
  "debug" | "info" | "warn" | "error",
  (fields: object, text: string) => void
>;

/**
 * Derives a queue name from the service, the release and its task versions. A worker therefore
 * serves only gateways of the same version, and never receives a task that it would reject.
 */
export function deriveQueueName(
  service: string,
  version: string,
  tasks: readonly AnyTask[],
): string {
  const serviceTasks = tasks.filter((task) => task.service === service);
  const kinds = [...new Set(serviceTasks.map(({ kind, version }) => `${kind} ${version}`))].sort();
  const hash = createHash("sha256").update(JSON.stringify([version, kinds]));
  return `${service}-${hash.digest("hex").slice(0, 12)}`;
}
