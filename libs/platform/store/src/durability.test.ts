import { fsyncSync, fstatSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openPglite } from "./pglite";

vi.mock("node:fs", async (original) => ({ ...(await original()), fsyncSync: vi.fn() }));

test("a commit flushes the write-ahead log to disk", async () => {
  const root = mkdtempSync(join(tmpdir(), "durability-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const database = await openPglite(join(root, "database"));
  const flushed = [];
  fsyncSync.mockImplementation((file) => flushed.push(fstatSync(file).ino));

  await database.exec("INSERT INTO gene (name) VALUES ('PGK1')");
  const walDirectory = join(root, "database", "pg_wal");
  const segments = readdirSync(walDirectory).map((name) => statSync(join(walDirectory, name)).ino);
  expect(flushed).toHaveLength(1);
  expect(segments).toContain(flushed[0]);
  await database.close();
});
