import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { FairScheduler } from "./fair-scheduler";

test("each group admits entries in order up to its limit, and none that are released together", async () => {
  const scheduler = new FairScheduler(2);
  const admitted = [];
  const schedule = (name) => scheduler.enqueue(name[0], () => admitted.push(name));
  const release = ["a1", "a2", "a3", "a4", "a5", "b1"].map(schedule);
  await setImmediate();
  expect(admitted).toEqual(["a1", "a2", "b1"]);

  release[1]();
  release[1]();
  await setImmediate();
  expect(admitted.slice(3)).toEqual(["a3"]);

  for (const callback of release) callback();
  schedule("a6");
  await setImmediate();
  expect(admitted.slice(4)).toEqual(["a6"]);
});

test("a group's limit rises with its throughput up to a maximum, and falls again", async () => {
  let now = 0;
  const scheduler = new FairScheduler(2, () => now);
  const admitted = [];
  for (let index = 0; index < 1000; index++) {
    const release = scheduler.enqueue("run", () => admitted.push(release));
  }
  async function measureLimit(entryCount, milliseconds) {
    for (let count = 0; count <= entryCount; count++) {
      if (count > 0) admitted.shift()();
      await Promise.resolve();
      now += milliseconds;
    }
    return admitted.length;
  }
  expect([
    await measureLimit(20, 100),
    await measureLimit(200, 1),
    await measureLimit(40, 100),
  ]).toEqual([2, 32, 2]);
});
