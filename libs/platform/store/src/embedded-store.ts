import pLimit from "p-limit";
import { type DatabaseOptions, superviseDatabase } from "./database-process";
import type { RunStore } from "./store";

/** A store on PGlite in a child process, for a single gateway. */
export function createEmbeddedStore(
  options: DatabaseOptions,
): RunStore & { close(): Promise<void> } {
  const { send, close } = superviseDatabase(options);
  const forwardMethod = <Method extends keyof RunStore>(method: Method) =>
    ((...values: unknown[]) => send({ method, values })) as RunStore[Method];
  /**
   * The `remove` callback cannot be sent over IPC, so a local mutex replaces the database's
   * advisory lock.
   */
  const withRemovalLock = pLimit(1);

  return {
    startRun: forwardMethod("startRun"),
    renewLeases: forwardMethod("renewLeases"),
    finishRun: forwardMethod("finishRun"),
    failRun: forwardMethod("failRun"),
    findRun: forwardMethod("findRun"),
    findAbandonedRuns: forwardMethod("findAbandonedRuns"),
    interruptRuns: forwardMethod("interruptRuns"),
    listRuns: forwardMethod("listRuns"),
    query: forwardMethod("query"),
    countOtherRuns: forwardMethod("countOtherRuns"),
    countBacklog: forwardMethod("countBacklog"),
    deleteRun: forwardMethod("deleteRun"),
    deleteUnusedTasks: forwardMethod("deleteUnusedTasks"),
    isRunDeleted: forwardMethod("isRunDeleted"),
    findPendingDeletions: forwardMethod("findPendingDeletions"),
    removePendingDeletions: forwardMethod("removePendingDeletions"),
    purgeFiles: forwardMethod("purgeFiles"),
    recordTaskBlob: forwardMethod("recordTaskBlob"),
    isBlobReferenced: forwardMethod("isBlobReferenced"),
    claimTasks: forwardMethod("claimTasks"),
    reopenTask: forwardMethod("reopenTask"),
    completeTask: forwardMethod("completeTask"),
    findUnusedBlobs: (hashes, remove) =>
      withRemovalLock(async () => {
        const unused = await forwardMethod("findUnusedBlobs")(hashes);
        await remove?.(unused);
        return unused;
      }),
    awaitRemovals: () => withRemovalLock(() => {}),
    close,
  };
}
