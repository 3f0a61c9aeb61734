import { statfsSync } from "node:fs";
import { MetafactorError } from "@metafactor/errors";

/** A file system may reject writes before its last block is used. */
const MIN_FREE_BYTES = 1024 * 1024;
const CHECK_INTERVAL_MS = 1000;

export function createWriteError(directory: string, reason: string): MetafactorError {
  const message = `The stack has stopped, because it cannot write here (${reason}).`;
  const remedy = "Free disk space, then start it again. Its data is kept, with all finished tasks.";
  return new MetafactorError("unavailable", [{ file: directory, message, remedy }]);
}

/**
 * Calls `onFull` whenever the file system of `directory` is found full, until `signal` aborts.
 * Returns a function that checks at once.
 */
export function watchFreeSpace(
  directory: string,
  signal: AbortSignal,
  onFull: (error: MetafactorError) => void,
): () => void {
  function checkFreeSpace(): void {
    try {
      const { blocks, bavail, bsize } = statfsSync(directory);
      // Some network file systems report no sizes.
      if (blocks === 0 || bavail * bsize >= MIN_FREE_BYTES) return;
      onFull(createWriteError(directory, "the disk has less than 1 MiB free"));
    } catch {
      // The size is unknown. A failed write to a log still stops the stack.
    }
  }
  const timer = setInterval(checkFreeSpace, CHECK_INTERVAL_MS).unref();
  signal.addEventListener("abort", () => clearInterval(timer));
  return checkFreeSpace;
}
