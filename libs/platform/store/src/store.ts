import type { SerializedError, RunProgress, QueryName, RunQuery, RunStatus } from "@metafactor/api";
import type { TaskCompletion, TaskEnvelope } from "@metafactor/bus";
import { createInputError, MetafactorError } from "@metafactor/errors";
import type { ResultRecords } from "@metafactor/records";

/**
 * The persistent state of runs and tasks, which several gateways may share. Every method is atomic
 * and idempotent.
 */
export interface RunStore extends TaskRepository {
  /**
   * Inserts `run` and acquires its lease. Returns false if the run has ended or another gateway
   * holds the lease. Throws if the run was deleted.
   */
  startRun(run: NewRun, lease: Lease): Promise<boolean>;
  /**
   * Stores each run's progress, and returns the ids of those still running under `lease.owner`. If
   * `lease.seconds` is 0, the leases are released, so the next acquisition is not a takeover.
   */
  renewLeases(runs: { id: string; progress: RunProgress }[], lease: Lease): Promise<string[]>;
  /** Returns the running runs whose lease has expired or belongs to `owner`, except `excludedIds`. */
  findAbandonedRuns(owner: string, excludedIds: string[]): Promise<AbandonedRun[]>;
  /** Marks every running run as interrupted. Only valid if there is a single gateway. */
  interruptRuns(): Promise<void>;
  /** This method and `failRun` have no effect on a run that has already ended. */
  finishRun(runId: string, success: RunSuccess): Promise<void>;
  failRun(runId: string, failure: SerializedError, progress?: RunProgress): Promise<void>;
  findRun(runId: string): Promise<StoredRun | undefined>;
  listRuns(query: RunQuery & { limit: number }): Promise<RunStatus[]>;
  /** Handles the `QueryService` method `name`. */
  query(name: QueryName, request: object): Promise<unknown>;
  /** Counts the running runs other than `runId`. */
  countOtherRuns(runId: string): Promise<number>;
  /** Counts the pending tasks of running runs, by service. */
  countBacklog(): Promise<Record<string, number>>;
  /**
   * Deletes a run, with the tasks, records and studies that no other run uses, and records a
   * pending deletion. Returns the number of tasks deleted.
   */
  deleteRun(runId: string): Promise<number>;
  /** Deletes the tasks that no run uses, records a pending deletion, and returns their number. */
  deleteUnusedTasks(): Promise<number>;
  isRunDeleted(runId: string): Promise<boolean>;
  findPendingDeletions(): Promise<PendingDeletion[]>;
  removePendingDeletions(ids: number[]): Promise<void>;
  /**
   * Removes the bytes of deleted rows from the database's files, unless an operator manages the
   * server.
   */
  purgeFiles(): Promise<void>;
  /**
   * Adds `hash` to a task's blobs, so that it is deleted with the task. Returns false if `taskId`
   * does not exist.
   */
  recordTaskBlob(taskId: string, hash: string): Promise<boolean>;
  /** Whether a run, a task or a pending task's input references the blob `hash`. */
  isBlobReferenced(hash: string): Promise<boolean>;
  /**
   * Returns the `hashes` that no run or task references, after passing them to `remove` under an
   * exclusive lock.
   */
  findUnusedBlobs(
    hashes: string[],
    remove?: (unused: string[]) => Promise<unknown>,
  ): Promise<string[]>;
  /**
   * Waits for every `remove` callback in progress. Later callbacks cannot delete a blob that a row
   * already references.
   */
  awaitRemovals(): Promise<void>;
}

export interface TaskRepository {
  /**
   * Records that `runId` uses `tasks`, and returns the state of each. A new or failed task becomes
   * pending. Throws `Interrupted`, and records nothing, if the run does not exist.
   */
  claimTasks(runId: string, tasks: NewTask[]): Promise<StoredTask[]>;
  /** Resets a finished task to pending, if `attempt` is still its latest attempt. */
  reopenTask(taskId: string, attempt: number): Promise<void>;
  /** The first success is final. A failure applies only to the latest attempt. */
  completeTask(completion: TaskCompletion): Promise<void>;
}

/** The state of the tasks that gateways dispatch to worker processes. */
export interface DeliveryRepository {
  /**
   * Increments each task's start count, and returns its envelope. The result is undefined for a
   * task unless it is pending and a running run uses it.
   */
  beginTasks(tasks: TaskAttempt[]): Promise<((TaskEnvelope & { starts: number }) | undefined)[]>;
  areTasksNeeded(tasks: TaskAttempt[]): Promise<boolean[]>;
  completeTasks(completions: TaskCompletion[]): Promise<void>;
  /** Decrements the task's start count. */
  requeueTask(task: TaskAttempt): Promise<void>;
  /** Each task's latest attempt, with its completion if it has ended. */
  findTasks(ids: string[]): Promise<(TaskAttempt & { completion?: TaskCompletion })[]>;
}

export type TaskAttempt = Pick<TaskEnvelope, "id" | "attempt">;

export interface PendingDeletion {
  id: number;
  /** The creation time of the deleted run, if it had not finished. */
  unfinishedSince: Date | null;
  /** The blobs that the deleted rows referenced. Other rows may reference them too. */
  blobs: string[];
}

export type NewTask = Omit<TaskEnvelope, "attempt">;

export interface StoredTask {
  attempt: number;
  /** Null until the task has finished. */
  outputJson: string | null;
  blobs: string[];
}

export interface NewRun {
  id: string;
  name: string;
  workflow: string;
  inputJson: string;
  version: string;
  /** The number of takeovers from a failed gateway since the run last computed a task. */
  takeovers?: number;
}

export type AbandonedRun = Required<NewRun>;

/**
 * From this takeover count, `startRun` succeeds only if `run.takeovers` is at least the stored
 * count.
 */
export const SUSPECT_TAKEOVER_COUNT = 2;

export interface Lease {
  owner: string;
  seconds: number;
}

export interface RunSuccess {
  resultJson: string;
  progress: RunProgress;
  records?: { blob: string; content: ResultRecords };
}

/** A run that has ended has `resultJson` or `failure`. */
export interface StoredRun {
  resultJson?: string;
  failure?: SerializedError;
  progress?: RunProgress;
  /** Whether the run is running under an unexpired lease. */
  leased: boolean;
}

export function createDuplicateRunIdError(runId: string): MetafactorError {
  const message = `The run ${runId} already exists with a different input.`;
  return createInputError({ message, remedy: "Choose a new id." });
}

export function createRunDeletedError(runId: string): MetafactorError {
  const message = `The run ${runId} was deleted.`;
  const remedy = "It cannot be resumed. Starting a new run would store its data again.";
  return new MetafactorError("not-found", [{ message, remedy }]);
}

export function isRunId(id: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(id);
}
