import type { DeletionCounts } from "@metafactor/api";
import type { ManagedBlobStore } from "@metafactor/blobs";
import type { RunStore } from "@metafactor/store";

export interface StorageBackends {
  store: RunStore;
  blobs: ManagedBlobStore;
}

/** A blob is written before any row references it, so a newer blob may be about to be used. */
export const GC_GRACE_PERIOD_MS = 24 * 60 * 60 * 1000;
/** Bounds each batch of removals, during which no run can finish. */
const REMOVAL_BATCH_SIZE = 64;

/**
 * Removes the blobs in `hashes` that no run or task references. A run that needs one of them but
 * has not yet recorded it detects the missing blob before it finishes, and recomputes it.
 */
export async function deleteUnreferencedBlobs(
  { store, blobs }: StorageBackends,
  hashes: string[],
): Promise<Omit<DeletionCounts, "tasks">> {
  const freed = { blobs: 0, bytes: 0 };
  const distinctHashes = [...new Set(hashes)];
  for (let start = 0; start < distinctHashes.length; start += REMOVAL_BATCH_SIZE) {
    let removals: Promise<number | undefined>[] = [];
    await store.findUnusedBlobs(
      distinctHashes.slice(start, start + REMOVAL_BATCH_SIZE),
      (unused) => {
        removals = unused.map((hash) => blobs.remove(hash));
        return Promise.allSettled(removals);
      },
    );
    for (const bytes of (await Promise.all(removals)).filter((size) => size !== undefined)) {
      freed.blobs++;
      freed.bytes += bytes;
    }
  }
  return freed;
}

/** Returns the hashes of the blobs whose modification time, in milliseconds, passes `predicate`. */
export async function listBlobs(
  { blobs }: StorageBackends,
  predicate: (writtenAt: number) => boolean,
): Promise<string[]> {
  const hashes = [];
  for await (const { hash, written } of blobs.list()) {
    if (predicate(written.getTime())) hashes.push(hash);
  }
  return hashes;
}
