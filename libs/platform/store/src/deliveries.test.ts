import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { createDeliveryQueries } from "./deliveries";
import { connectPrisma, createPgliteStore } from "./pglite";
import { createEmptyDatabase } from "./test/database";

const database = await createEmptyDatabase();
const store = await createPgliteStore(database);
const deliveries = createDeliveryQueries(await connectPrisma(Promise.resolve(database)));

test("batched calls return the same results as separate calls", async () => {
  const run = { id: randomUUID(), name: "n", workflow: "w", inputJson: "{}", version: "1" };
  await store.startRun(run, { owner: "a", seconds: 60 });
  const ids = ["a", "b", "c"];
  const common = { service: "factor", kind: "k", version: 1, inputJson: "1" };
  await store.claimTasks(
    run.id,
    ids.map((id) => ({ id, ...common })),
  );

  const attempts = [
    ["b", 1],
    ["absent", 1],
    ["a", 2],
    ["a", 1],
  ].map(([id, attempt]) => ({ id, attempt }));
  expect(await deliveries.areTasksNeeded(attempts)).toEqual([true, false, false, true]);
  expect(await deliveries.beginTasks(attempts)).toEqual([
    { ...attempts[0], ...common, starts: 1 },
    undefined,
    undefined,
    { ...attempts[3], ...common, starts: 1 },
  ]);

  const failure = { code: "internal" };
  const createCompletion = (id, attempt, outcome) => ({
    id,
    attempt,
    seconds: 0.1,
    blobs: [],
    ...outcome,
  });
  const completions = [
    createCompletion("a", 1, { failure }),
    createCompletion("a", 1, { outputJson: '"first \\u0000"', blobs: ["y", "x"] }),
    createCompletion("a", 1, { outputJson: '"second"' }),
    createCompletion("b", 0, { failure: { code: "stale" } }),
    createCompletion("b", 1, { failure }),
    createCompletion("c", 0, { failure }),
    createCompletion("absent", 1, { outputJson: "1" }),
  ];
  await deliveries.completeTasks(completions);
  const storedTasks = (await deliveries.findTasks(ids)).sort((x, y) => x.id.localeCompare(y.id));
  expect(storedTasks.map(({ completion }) => completion)).toEqual([
    completions[1],
    completions[4],
    undefined,
  ]);
});
