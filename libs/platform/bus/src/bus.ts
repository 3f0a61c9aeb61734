import type { SerializedError } from "@metafactor/api";
import type { MessageFields, v1 } from "@metafactor/contracts";

export type TaskEnvelope = MessageFields<v1.TaskEnvelope.$Properties>;

export type TaskCompletion = Pick<v1.TaskCompletion, "id" | "attempt" | "seconds" | "blobs"> &
  (
    | { outputJson: string; failure?: undefined }
    | { failure: SerializedError; outputJson?: undefined }
  );

/** Delivers each task to a worker at least once. */
export interface TaskBus {
  /** Whether the completions that `dispatch` returns are already recorded in the store. */
  readonly records?: boolean;
  /** Resolves when the task has succeeded or failed. Aborting `signal` cancels it, and rejects. */
  dispatch(envelope: TaskEnvelope, signal: AbortSignal, runId: string): Promise<TaskCompletion>;
  close(): Promise<void>;
}
