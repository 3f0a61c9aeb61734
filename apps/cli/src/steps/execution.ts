import { availableParallelism } from "node:os";
import type { RunProgress } from "@metafactor/api";
import { MetafactorError, parseOptions } from "@metafactor/errors";
import { openRunner, type LocalRunner } from "@metafactor/workspace";
import { workerEntry } from "../threads/entries";
import { executionOptionsSchema } from "./options";

/** Execution options of a step. They never affect its result. */
export interface Execution {
  /** The number of worker threads. Defaults to the number of available cores. */
  threads?: number;
  onProgress?: (progress: RunProgress) => void;
  /** Stops the step, which then throws an error with the code `cancelled`. */
  signal?: AbortSignal;
}

export function getThreadCount({ threads }: Execution): number {
  return parseOptions(executionOptionsSchema, { threads }).threads ?? availableParallelism();
}

export function createInterruptedError(): MetafactorError {
  return new MetafactorError("cancelled", [{ message: "Interrupted." }]);
}

/** Calls `work` with a runner that has worker threads and no database, and then closes the runner. */
export async function withRunner<T>(
  execution: Execution,
  work: (runner: LocalRunner) => Promise<T>,
): Promise<T> {
  const { onProgress, signal } = execution;
  const runner = await openRunner({ threads: getThreadCount(execution), workerEntry, onProgress });
  const finished = new AbortController();
  const cancelled = new Promise<never>((_, reject) => {
    const cancel = () => reject(createInterruptedError());
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel, { signal: finished.signal });
  });
  try {
    return await Promise.race([cancelled, work(runner)]);
  } finally {
    finished.abort();
    await runner.close();
  }
}
