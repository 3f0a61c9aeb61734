import { randomUUID } from "node:crypto";
import { afterAll, describe, expect, test } from "vitest";
import { generateMigrationSql } from "../../../../tools/build/migration-diff";
import { migrations } from "./generated/migrations";
import { applyMigrations } from "./migrate";
import { openPglite, createPgliteStore } from "./pglite";

const database = await openPglite();
const store = await createPgliteStore(database);
afterAll(() => database.close());

const queryRows = async (statement, ...values) => (await database.query(statement, values)).rows;

async function startRun() {
  const id = randomUUID();
  await store.startRun(
    { id, name: "n", workflow: "w", inputJson: "{}", version: "1" },
    { owner: "a", seconds: 60 },
  );
  return id;
}

describe("migrations", () => {
  test("match the schema, and schema drift is detected", async () => {
    expect(await generateMigrationSql(database)).toBe("");
    await database.exec("ALTER TABLE run ADD COLUMN drift int");
    expect(await generateMigrationSql(database)).toMatch(/DROP COLUMN "drift"/);
    await database.exec("ALTER TABLE run DROP COLUMN drift");
  });

  test("are applied once, and one from a newer release is refused", async () => {
    const apply = (list) =>
      database.transaction((transaction) => applyMigrations(transaction, list));
    const newer = [
      ...migrations,
      { name: "9999_later", sql: "CREATE TABLE later (); DROP TABLE later" },
    ];
    await apply(newer);
    await apply(newer);
    await expect(apply(migrations)).rejects.toThrow(/newer release.*9999_later/);
    await database.exec("DELETE FROM migration WHERE name = '9999_later'");
  });
});

test("a task keeps its first success, despite duplicate or late completions", async () => {
  const runId = await startRun();
  const task = { id: "t", service: "factor", kind: "k", version: 1, inputJson: "1" };
  const claim = async () => (await store.claimTasks(runId, [task]))[0];
  const report = (attempt, outcome) =>
    store.completeTask({ id: "t", attempt, seconds: 1, blobs: [], ...outcome });
  const failure = { code: "internal" };

  expect(await claim()).toEqual({ attempt: 1, outputJson: null, blobs: [] });
  await report(1, { failure });
  expect(await claim()).toMatchObject({ attempt: 2, outputJson: null });
  await report(1, { failure });
  expect(await claim()).toMatchObject({ attempt: 2 });

  await report(2, { outputJson: '"first"', blobs: ["b"] });
  await report(2, { outputJson: '"second"' });
  await report(2, { failure });
  await store.reopenTask("t", 1);
  expect(await claim()).toEqual({ attempt: 2, outputJson: '"first"', blobs: ["b"] });
  expect(await queryRows("SELECT number FROM attempt ORDER BY 1")).toEqual([
    { number: 1 },
    { number: 2 },
  ]);
  expect(await queryRows("SELECT run_id FROM run_task")).toEqual([{ run_id: runId }]);

  await store.reopenTask("t", 2);
  expect(await claim()).toEqual({ attempt: 3, outputJson: null, blobs: [] });
});
