import { retryWithBackoff, serializeError } from "@metafactor/api";
import { type BlobStore, createCachedLoader, saveValue } from "@metafactor/blobs";
import { MetafactorError } from "@metafactor/errors";
import { toCanonicalJson, type AnyTask, type TaskContext } from "@metafactor/task";
import type { TaskCompletion, TaskEnvelope } from "./bus";

/** Holds the largest cohort in double and in single precision. */
export const DEFAULT_CACHE_BYTES = 160 * 1024 * 1024;

export type TaskExecutor = (envelope: TaskEnvelope) => Promise<TaskCompletion>;

/** Creates the function that runs a task on a worker. A task's error is returned as `failure`. */
export function createExecutor(
  tasks: readonly AnyTask[],
  store: BlobStore,
  cacheBytes = DEFAULT_CACHE_BYTES,
): TaskExecutor {
  const tasksByKind = new Map<string, AnyTask>();
  for (const task of new Set(tasks)) {
    if (tasksByKind.has(task.kind)) throw new Error(`Two tasks have the kind ${task.kind}.`);
    tasksByKind.set(task.kind, task);
  }
  const loadCached = createCachedLoader(store, cacheBytes);
  // Retrying while the gateway is unavailable preserves the task's partial computation.
  const load: TaskContext["load"] = (ref) => retryWithBackoff(() => loadCached(ref));

  function findTask({ kind, version }: TaskEnvelope): AnyTask {
    const task = tasksByKind.get(kind);
    if (task?.version === version) return task;
    const available = task ? `version ${task.version}` : "no such task";
    const message = `A worker was given version ${version} of the task ${kind}, but has ${available}.`;
    const remedy = "Run the same release of metafactor everywhere.";
    throw new MetafactorError("unavailable", [{ message, remedy }]);
  }

  return async (envelope) => {
    const { id, attempt, kind, inputJson } = envelope;
    const startTime = performance.now();
    const savedHashes = new Set<string>();
    const taskStore: BlobStore = {
      ...store,
      write: (hash, chunks) => store.write(hash, chunks, id),
    };
    const save: TaskContext["save"] = async (value) => {
      const ref = await retryWithBackoff(() => saveValue(taskStore, value));
      savedHashes.add(ref.blob);
      return ref;
    };

    let outcome;
    try {
      const output = await findTask(envelope).run(JSON.parse(inputJson) as never, { load, save });
      outcome = { outputJson: toCanonicalJson(output, `${kind}'s output`) };
    } catch (error) {
      outcome = { failure: serializeError(error) };
    }
    const seconds = (performance.now() - startTime) / 1000;
    return { id, attempt, seconds, blobs: [...savedHashes], ...outcome };
  };
}
