import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { acquireLock } from "./lock";

let directory;
beforeEach(() => void (directory = mkdtempSync(join(tmpdir(), "lock-test-"))));
afterEach(() => rmSync(directory, { recursive: true }));

test("exactly one concurrent caller acquires the lock, and the others get its socket", async () => {
  for (let round = 0; round < 5; round++) {
    const results = await Promise.all(
      Array.from({ length: 12 }, () => acquireLock(join(directory, "lock"))),
    );
    const winners = results.filter((result) => "release" in result);
    expect(winners).toHaveLength(1);
    expect(new Set(results.flatMap((result) => result.ownerSocket ?? [])).size).toBe(1);
    await winners[0].release();
  }
  expect(readdirSync(directory)).toEqual(["lock"]);
});

test("a lock held by another host is never removed", async () => {
  mkdirSync(join(directory, "lock"));
  writeFileSync(join(directory, "lock", "00000000-0"), "");
  await expect(acquireLock(join(directory, "lock"))).rejects.toThrow(/another machine.*delete/);
});
