import { randomUUID } from "node:crypto";
import { mkdir, open, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { MetafactorError } from "@metafactor/errors";
import { checkHash, isHash, createMissingBlobError, type ManagedBlobStore } from "./blob-store";
import { deleteIfCorrupt } from "./verify";

export interface FileBlobStoreOptions {
  directory: string;
  /** An existing directory for temporary files, on the same file system as the blobs. */
  scratch: string;
  /** Whether `write` syncs to disk before it resolves. */
  durable: boolean;
}

const READ_BUFFER_BYTES = 2 * 1024 * 1024;

/** Stores one file per blob. It is safe for concurrent use by several threads and processes. */
export function createFileBlobStore({
  directory,
  scratch,
  durable,
}: FileBlobStoreOptions): ManagedBlobStore {
  const getBlobPath = (hash: string) => join(directory, checkHash(hash).slice(0, 2), hash);

  const store: ManagedBlobStore = {
    has: async (hash) => (await stat(getBlobPath(hash)).catch(ignoreNotFound)) !== undefined,

    async *read(hash) {
      await using file = await open(getBlobPath(hash)).catch(ignoreNotFound);
      if (!file) throw createMissingBlobError(hash);
      const highWaterMark = Math.min((await file.stat()).size + 1, READ_BUFFER_BYTES);
      yield* file.createReadStream({ highWaterMark, autoClose: false });
    },

    async write(hash, chunks) {
      const path = getBlobPath(hash);
      const temporaryPath = join(scratch, randomUUID());
      try {
        await writeFile(temporaryPath, chunks, { mode: 0o600 });
        if (durable) await syncPath(temporaryPath);
        const created = await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        await rename(temporaryPath, path);
        if (durable) await syncPath(dirname(path));
        if (durable && created) await syncPath(directory);
      } catch (cause) {
        await rm(temporaryPath, { force: true });
        throw wrapWriteError(cause, directory);
      }
    },

    deleteIfCorrupt: (hash) => deleteIfCorrupt(store, hash),

    async remove(hash) {
      const stats = await stat(getBlobPath(hash)).catch(ignoreNotFound);
      await rm(getBlobPath(hash), { force: true });
      return stats?.size;
    },

    async *list() {
      const entryNames = (await readdir(directory).catch(ignoreNotFound)) ?? [];
      for (const prefix of entryNames.filter((name) => /^[0-9a-f]{2}$/.test(name))) {
        for (const hash of (await readdir(join(directory, prefix))).filter(isHash)) {
          const stats = await stat(getBlobPath(hash)).catch(ignoreNotFound);
          if (stats) yield { hash, written: stats.mtime };
        }
      }
    },
  };
  return store;
}

/**
 * Wraps a system call error in a user-facing error about `directory`. Returns other errors
 * unchanged.
 */
export function wrapWriteError(cause: unknown, directory: string): unknown {
  if (!(cause instanceof Error && "syscall" in cause)) return cause;
  const message = `A value could not be stored (${cause.message}).`;
  const remedy = "Check that the disk has room and can be written, then run the command again.";
  return new MetafactorError("unavailable", [{ file: directory, message, remedy }], { cause });
}

/** Calls fsync on the file or directory at `path`. */
export async function syncPath(path: string): Promise<void> {
  await using file = await open(path);
  await file.sync();
}

function ignoreNotFound(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}
