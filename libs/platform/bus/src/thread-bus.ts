import { workerData } from "node:worker_threads";
import { serializeError } from "@metafactor/api";
import { type FileBlobStoreOptions, createFileBlobStore } from "@metafactor/blobs";
import { MetafactorError } from "@metafactor/errors";
import type { AnyTask } from "@metafactor/task";
import type { TaskBus, TaskCompletion } from "./bus";
import { createExecutor, type TaskExecutor } from "./executor";
import { createThreadPool } from "./thread-pool";

export interface ThreadBusOptions {
  /** A module with `export default serveTasks(tasks)`. */
  entry: URL;
  threads: number;
  blobs: FileBlobStoreOptions;
}

/** A bus over worker threads, which start when the first task is dispatched. */
export function createThreadBus({ entry, threads, blobs }: ThreadBusOptions): TaskBus {
  const pool = createThreadPool(entry, threads, blobs);
  return {
    async dispatch(envelope, signal) {
      try {
        return await pool.call<TaskCompletion>(envelope, signal);
      } catch (cause) {
        signal.throwIfAborted();
        const { id, attempt, kind } = envelope;
        const message = `A worker thread died on the task ${kind} (${(cause as Error).message}).`;
        const remedy =
          "Finished tasks are kept. If memory ran out, run the command again with fewer threads.";
        const failure = serializeError(new MetafactorError("internal", [{ message, remedy }]));
        return { id, attempt, seconds: 0, blobs: [], failure };
      }
    },
    close: pool.close,
  };
}

/** The default export of a worker thread's module. */
export function serveTasks(tasks: readonly AnyTask[]): TaskExecutor {
  return createExecutor(tasks, createFileBlobStore(workerData as FileBlobStoreOptions));
}
