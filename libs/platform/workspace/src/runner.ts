import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RunProgress } from "@metafactor/api";
import { createFileBlobStore, loadValue, saveValue } from "@metafactor/blobs";
import { createThreadBus } from "@metafactor/bus";
import { TaskEngine, ProgressTracker } from "@metafactor/engine";
import type { TaskRunner, TaskContext } from "@metafactor/task";

export interface RunnerOptions {
  threads: number;
  /** A module with `export default serveTasks(tasks)`, from `@metafactor/bus`. */
  workerEntry: URL;
  onProgress?: (progress: RunProgress) => void;
}

/** A thread pool with no database. Saved values persist until `close` or process exit. */
export interface LocalRunner extends TaskContext {
  run: TaskRunner;
  close: () => Promise<void>;
}

export async function openRunner({
  threads,
  workerEntry,
  onProgress,
}: RunnerOptions): Promise<LocalRunner> {
  const directory = await mkdtemp(join(tmpdir(), "metafactor-"));
  const removeDirectory = () => rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  process.once("exit", removeDirectory);

  const location = { directory, scratch: directory, durable: false };
  const blobs = createFileBlobStore(location);
  const bus = createThreadBus({ entry: workerEntry, threads, blobs: location });
  const progress: ProgressTracker = new ProgressTracker(() => onProgress?.(progress.getSnapshot()));
  const closing = new AbortController();

  return {
    run: new TaskEngine({ bus, blobs }).createRun(randomUUID(), progress, closing.signal),
    load: (ref) => loadValue(blobs, ref),
    save: (value) => saveValue(blobs, value),
    async close() {
      // Closing the bus first prevents it from replacing the threads of cancelled tasks.
      const stopping = bus.close();
      closing.abort();
      await stopping;
      process.off("exit", removeDirectory);
      removeDirectory();
    },
  };
}
