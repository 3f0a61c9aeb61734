import { writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { type SerializedError, serializeError } from "@metafactor/api";
import { MetafactorError } from "@metafactor/errors";
import { acquireLock } from "@metafactor/lock";
import pLimit from "p-limit";
import { openPglite, createPgliteStore } from "./pglite";
import type { RunStore } from "./store";

export interface StoreCall {
  method: keyof RunStore;
  values: unknown[];
}

export interface DatabaseResponse {
  value?: unknown;
  failure?: SerializedError;
}

/**
 * The database process's entry point. It serves the parent's calls in order, until the IPC channel
 * closes.
 */
export function serveDatabase(): void {
  if (!process.connected) return;
  const opening = openLocked(process.argv[2]);
  opening.catch(() => {}); // Every reply reports the error.
  const serialize = pLimit(1);

  async function handleCall({ method, values }: StoreCall): Promise<DatabaseResponse> {
    try {
      const { store } = await opening;
      const call = store[method].bind(store) as (...values: unknown[]) => Promise<unknown>;
      return { value: await call(...values) };
    } catch (error) {
      return { failure: serializeError(error) };
    }
  }

  process.on("message", (call: StoreCall) => {
    // With a callback, sending to a parent that has exited is not an uncaught error.
    void serialize(async () => process.send?.(await handleCall(call), () => {}));
  });
  process.on("disconnect", () => {
    void serialize(async () => (await opening).close()).finally(() => process.exit());
  });
}

/**
 * Locks `directory`, since concurrent processes would lose rows. The database process of a killed
 * command may still be closing it.
 */
async function openLocked(directory: string) {
  let lock;
  while ("ownerSocket" in (lock = await acquireLock(`${directory}-lock`))) await setTimeout(20);
  const { release } = lock;
  try {
    const database = openPglite(directory, exitWithReason);
    const close = async () => (await database).close().then(release);
    return { store: await createPgliteStore(database), close };
  } catch (error) {
    await release();
    if (error instanceof MetafactorError) throw error;
    const message = `The database could not be opened (${(error as Error).message}).`;
    const remedy =
      "Check that the disk has room. If the database is damaged, restore it from a backup or use another workspace.";
    throw new MetafactorError("unavailable", [{ file: directory, message, remedy }]);
  }
}

/** The parent reads `reason` from standard output, which has no other use. */
function exitWithReason(reason: string): never {
  try {
    writeSync(1, reason);
  } finally {
    process.exit(1);
  }
}
