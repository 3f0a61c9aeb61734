import type { BlobStore } from "@metafactor/blobs";
import type { SerializedError } from "./failure";
import type { QueryClient } from "./queries";

/** The client API of a workspace or a deployment. Every method is idempotent. */
export interface Api {
  /** Uploads, which are verified against their hash, and downloads. */
  blobs: BlobStore;
  /** Read-only queries on stored results. */
  queries: QueryClient;
  /** Returns the server's release version. */
  version(): Promise<string>;
  /**
   * Starts a run, or resumes the run with this id if no gateway drives it. Throws if it was
   * deleted.
   */
  submit(submission: RunSubmission): Promise<void>;
  /** Yields the latest progress on each change, until the run ends or `signal` aborts. */
  watch(runId: string, signal?: AbortSignal): AsyncIterable<RunProgress>;
  cancel(runId: string): Promise<void>;
  /**
   * Waits for the run to end and returns the workflow's result. Throws the error of a failed run.
   */
  result(runId: string, signal?: AbortSignal): Promise<unknown>;
  /** Returns runs in descending order of creation, or only the run `query.runId`. */
  listRuns(query?: RunQuery): Promise<RunStatus[]>;
  /** Counts the unfinished tasks of running runs, by service. */
  backlog(): Promise<Record<string, number>>;
  /**
   * Cancels the run if it is running, then deletes it and all data that no other run references.
   */
  deleteRun(runId: string): Promise<DeletionCounts>;
  /**
   * Deletes data that no run references, such as the upload of an analysis that was never
   * submitted.
   */
  deleteUnused(): Promise<DeletionCounts>;
}

export interface RunQuery {
  runId?: string;
  limit?: number;
}

export interface RunStatus {
  runId: string;
  /** The `name` property of the run's input, or else the workflow's name. */
  name: string;
  /** A run is `interrupted` when the process that drove it has exited. */
  state: "running" | "interrupted" | "finished" | "failed" | "cancelled";
  version: string;
  /** An ISO 8601 timestamp. */
  createdAt: string;
  endedAt?: string;
  progress?: RunProgress;
  /** Contains only the first few problems. */
  failure?: SerializedError;
}

export interface DeletionCounts {
  tasks: number;
  blobs: number;
  bytes: number;
}

export interface RunSubmission {
  /** Chosen by the client, so that resubmitting after a lost connection is idempotent. */
  runId: string;
  workflow: string;
  /** JSON that references files by `Ref`, never by path or URL. */
  input: unknown;
}

/** Task counts of a run. Repeated calls of one task count once. */
export interface RunProgress {
  /** In order of first submission. */
  stages: StageProgress[];
  computed: number;
  reused: number;
}

export interface StageProgress {
  /** The `stage` argument of `run`, or else the task's kind. */
  name: string;
  submitted: number;
  /** Includes reused tasks. */
  finished: number;
  reused: number;
  /** Elapsed time during which the stage had a queued or running task. */
  wallSeconds: number;
  /** Total worker time spent on the stage's tasks in this run. */
  taskSeconds: number;
}
