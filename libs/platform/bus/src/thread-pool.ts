import type { Piscina } from "piscina";

export interface ThreadPool {
  /** Calls the entry's default export, in FIFO order. Aborting `signal` also stops a running call. */
  call: <Result>(argument: unknown, signal: AbortSignal) => Promise<Result>;
  /** Starts the threads ahead of the first call. */
  start: () => Promise<unknown>;
  close: () => Promise<void>;
}

/** The threads start on the first call. A thread that exits is replaced. */
export function createThreadPool(entry: URL, threads: number, workerData: unknown): ThreadPool {
  let poolPromise: Promise<Piscina> | undefined;
  let stopReason: Error | undefined;

  /**
   * If `entry` cannot be loaded, Piscina stops creating threads but leaves queued calls pending. The
   * last thread's error rejects its current call, or else is emitted on the pool.
   */
  function stopIfEmpty(pool: Piscina, error: Error): void {
    if (pool.threads.length > 0) return;
    stopReason ??= error;
    void pool.destroy();
  }

  async function startPool(): Promise<Piscina> {
    const { Piscina } = await import("piscina");
    const pool = new Piscina({
      filename: entry.href,
      workerData,
      minThreads: threads,
      maxThreads: threads,
      stricterFIFO: true,
      recordTiming: false,
      // An idle thread that is not blocked in `Atomics.wait` can run garbage collection.
      atomics: "disabled",
    });
    pool.on("error", (error: Error) => stopIfEmpty(pool, error));
    return pool;
  }

  return {
    async call<Result>(argument: unknown, signal: AbortSignal) {
      if (stopReason) throw stopReason;
      const pool = await (poolPromise ??= startPool());
      try {
        return (await pool.run(argument, { signal })) as Result;
      } catch (error) {
        stopIfEmpty(pool, error as Error);
        throw stopReason ?? error;
      }
    },
    start: () => (poolPromise ??= startPool()),
    async close() {
      stopReason ??= new Error("The threads have been stopped.");
      await (await poolPromise)?.destroy();
    },
  };
}
