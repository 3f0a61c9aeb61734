import { type DeletionCounts, TransientError } from "@metafactor/api";
import { MetafactorError } from "@metafactor/errors";
import pLimit from "p-limit";
import {
  deleteUnreferencedBlobs,
  listBlobs,
  type StorageBackends,
  GC_GRACE_PERIOD_MS,
} from "./garbage-collection";

export interface DeletionManagerOptions extends StorageBackends {
  /**
   * The hashes that clients have uploaded, for a gateway whose workers write blobs directly. Any
   * other unreferenced blob was saved by an unfinished task.
   */
  uploadedHashes?: ReadonlySet<string>;
}

/**
 * Deletes in two steps. One transaction removes the rows and records a pending deletion. Then the
 * blobs are removed and the database's files purged, which the next call repeats after a crash.
 */
export class DeletionManager {
  /** Concurrent calls queue their transactions ahead of the first purge, which then covers them all. */
  private readonly serialize = pLimit(1);

  constructor(private readonly options: DeletionManagerOptions) {}

  async deleteRun(runId: string): Promise<DeletionCounts> {
    const taskCount = await this.serialize(() => this.options.store.deleteRun(runId));
    return { tasks: taskCount, ...(await this.completeDeletions()) };
  }

  async deleteUnused(): Promise<DeletionCounts> {
    const taskCount = await this.options.store.deleteUnusedTasks();
    const cutoff = Date.now() - GC_GRACE_PERIOD_MS;
    const oldHashes = await listBlobs(this.options, (writtenAt) => writtenAt < cutoff);
    return { tasks: taskCount, ...(await this.completeDeletions(oldHashes)) };
  }

  /**
   * Completes every pending deletion with one purge, and also removes unused blobs in
   * `extraHashes`.
   */
  completeDeletions(extraHashes: string[] = []): Promise<Omit<DeletionCounts, "tasks">> {
    const { store } = this.options;
    return this.serialize(async () => {
      const deletions = await store.findPendingDeletions();
      const startTimes = deletions.flatMap(({ unfinishedSince }) => unfinishedSince ?? []);
      const freed = await deleteUnreferencedBlobs(this.options, [
        ...extraHashes,
        ...deletions.flatMap(({ blobs }) => blobs),
        ...(await this.listTaskBlobs(startTimes)),
      ]);
      if (deletions.length > 0) {
        await store.purgeFiles();
        await store.removePendingDeletions(deletions.map(({ id }) => id));
      }
      return freed;
    }).catch(explainIncompleteDeletion);
  }

  /** Resolves once all earlier calls of `completeDeletions` have settled. */
  waitUntilIdle(): Promise<void> {
    return this.serialize(() => {});
  }

  private async listTaskBlobs(startTimes: Date[]): Promise<string[]> {
    const { uploadedHashes } = this.options;
    if (!uploadedHashes || startTimes.length === 0) return [];
    // Some file systems round modification times down, by up to two seconds.
    const cutoff = Math.min(...startTimes.map(Number)) - 2000;
    const hashes = await listBlobs(this.options, (writtenAt) => writtenAt >= cutoff);
    return hashes.filter((hash) => !uploadedHashes.has(hash));
  }
}

function explainIncompleteDeletion(cause: Error): never {
  if (cause instanceof TransientError) throw cause;
  const message = "The rows are deleted, but their data may still be on disk.";
  const remedy = "Remove the cause below, then run `metafactor delete --unused`.";
  const causes = cause instanceof MetafactorError ? cause.problems : [{ message: cause.message }];
  throw new MetafactorError("unavailable", [{ message, remedy }, ...causes], { cause });
}
