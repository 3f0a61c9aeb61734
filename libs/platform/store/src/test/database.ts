import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { openPglite } from "../pglite";

/**
 * Opens a temporary database that is deleted after the file's tests. An in-memory one takes seconds
 * to create.
 */
export async function createEmptyDatabase() {
  const directory = mkdtempSync(join(tmpdir(), "store-test-"));
  const database = await openPglite(join(directory, "database"));
  afterAll(async () => {
    await database.close();
    rmSync(directory, { recursive: true });
  });
  return database;
}
