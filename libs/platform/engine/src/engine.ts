import { createHash } from "node:crypto";
import { deserializeError } from "@metafactor/api";
import type { BlobStore } from "@metafactor/blobs";
import type { TaskBus } from "@metafactor/bus";
import type { NewTask, StoredTask, TaskRepository } from "@metafactor/store";
import { toCanonicalJson, type AnyTask, type TaskRunner, type Task } from "@metafactor/task";
import { createBatcher } from "./batcher";
import type { ProgressTracker, TaskOutcome } from "./progress";

export interface EngineOptions {
  bus: TaskBus;
  blobs: BlobStore;
  /** If absent, task outputs are memoized only within a run. */
  ledger?: TaskRepository;
}

interface TaskResult extends TaskOutcome {
  outputJson: string;
  blobs: string[];
}

/** A run that is waiting for task results. */
interface Subscriber {
  runId: string;
  claim?: (task: NewTask) => Promise<StoredTask>;
}

/** A task that is being looked up or computed for one or more runs. */
interface InFlightTask {
  outcome: Promise<TaskResult>;
  subscribers: Set<Subscriber>;
  controller: AbortController;
}

/** Creates the memoized `run` function of each run, and deduplicates tasks between runs. */
export class TaskEngine {
  private readonly inFlightTasks = new Map<string, InFlightTask>();

  constructor(private readonly options: EngineOptions) {}

  /**
   * After `signal` aborts, tasks that no other run needs are cancelled, and calls never settle: a
   * workflow needs no cleanup, and rejections that it no longer awaits would be unhandled. The blob
   * hashes of finished tasks are added to `usedHashes`.
   */
  createRun(
    runId: string,
    progress: ProgressTracker,
    signal: AbortSignal,
    usedHashes?: Set<string>,
  ): TaskRunner {
    const outputs = new Map<string, Promise<string>>();
    const waitForever = () => new Promise<never>(() => {});
    const { ledger } = this.options;
    const claim = ledger && createBatcher((tasks: NewTask[]) => ledger.claimTasks(runId, tasks));
    const subscriber = { runId, claim };
    signal.addEventListener("abort", () => this.unsubscribeFromTasks(subscriber));

    const resolveOutput = async (task: NewTask, stage: string): Promise<string> => {
      const endTask = progress.beginTask(stage);
      try {
        const outcome = await this.subscribeToTask(subscriber, task);
        endTask(outcome);
        for (const hash of outcome.blobs) usedHashes?.add(hash);
        return outcome.outputJson;
      } catch (error) {
        if (signal.aborted) return waitForever();
        endTask();
        outputs.delete(task.id);
        throw error;
      }
    };

    return async <Input, Output>(task: Task<Input, Output>, input: Input, stage = task.kind) => {
      if (signal.aborted) return waitForever();
      const newTask = describeTask(task, input);
      const output = outputs.getOrInsertComputed(newTask.id, () => resolveOutput(newTask, stage));
      // Always parsed from the stored JSON, so that computed and reused outputs are identical.
      return JSON.parse(await output) as Output;
    };
  }

  private async subscribeToTask(subscriber: Subscriber, task: NewTask): Promise<TaskResult> {
    const shared = this.inFlightTasks.get(task.id);
    if (shared) {
      shared.subscribers.add(subscriber);
      const [outcome] = await Promise.all([shared.outcome, subscriber.claim?.(task)]);
      return { ...outcome, reused: true };
    }

    const controller = new AbortController();
    const outcome = this.reuseOrCompute(subscriber, task, controller.signal);
    this.inFlightTasks.set(task.id, { outcome, subscribers: new Set([subscriber]), controller });
    try {
      return await outcome;
    } finally {
      if (!controller.signal.aborted) this.inFlightTasks.delete(task.id);
    }
  }

  private unsubscribeFromTasks(subscriber: Subscriber): void {
    for (const [id, { subscribers, controller }] of this.inFlightTasks) {
      if (!subscribers.delete(subscriber) || subscribers.size > 0) continue;
      this.inFlightTasks.delete(id);
      controller.abort();
    }
  }

  private async reuseOrCompute(
    subscriber: Subscriber,
    task: NewTask,
    signal: AbortSignal,
  ): Promise<TaskResult> {
    const { bus, blobs, ledger } = this.options;
    const stored = await subscriber.claim?.(task);
    signal.throwIfAborted();

    if (stored?.outputJson) {
      const present = await Promise.all(stored.blobs.map((hash) => blobs.has(hash)));
      if (!present.includes(false)) {
        return { outputJson: stored.outputJson, blobs: stored.blobs, reused: true, seconds: 0 };
      }
      await ledger?.reopenTask(task.id, stored.attempt);
      return this.reuseOrCompute(subscriber, task, signal);
    }

    const envelope = { ...task, attempt: stored?.attempt ?? 1 };
    const completion = await bus.dispatch(envelope, signal, subscriber.runId);
    if (!bus.records) await ledger?.completeTask(completion);
    if (completion.failure) throw deserializeError(completion.failure);
    const { outputJson, seconds } = completion;
    return { outputJson, blobs: completion.blobs, reused: false, seconds };
  }
}

/** `input` references blobs by content hash, so the task id also depends on their content. */
function describeTask({ service, kind, version }: AnyTask, input: unknown): NewTask {
  const inputJson = toCanonicalJson(input, `${kind}'s input`);
  const id = createHash("sha256")
    .update(`[${JSON.stringify(kind)},${version},${inputJson}]`)
    .digest("hex");
  return { id, service, kind, version, inputJson };
}
