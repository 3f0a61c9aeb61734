import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { replayWorkflow } from "./replay";

const [search, merge] = ["search", "merge"].map((kind) => ({
  kind,
  service: "factor",
  version: 1,
}));
const createRecord = (kind, input, seconds) => [
  createHash("sha256").update(`["${kind}",1,${input}]`).digest("hex"),
  { outputJson: "1", seconds },
];
const recording = new Map([
  ...[0, 1, 2, 3].map((index) => createRecord("search", index, 10)),
  createRecord("merge", 4, 3),
]);
async function workflow(run) {
  const outputs = await Promise.all([0, 1, 2, 3].map((index) => run(search, index)));
  return run(merge, outputs[0] + outputs[1] + outputs[2] + outputs[3]);
}
const replayWithThreads = (threads, overrides) =>
  replayWorkflow(workflow, recording, {
    getPool: (name) => ({ name, threads }),
    overheadSeconds: 0,
    ...overrides,
  });

test("more threads reduce the time to that of the critical path", async () => {
  const results = await Promise.all([1, 2, 3, 100].map((threads) => replayWithThreads(threads)));
  expect(results.map(({ seconds }) => seconds)).toEqual([43, 23, 23, 13]);
  expect(results[3].pools.get("factor")).toEqual({ peak: 4, seconds: 43 });
  expect(Object.fromEntries(results[3].criticalPath)).toEqual({ search: 10, merge: 3 });
});

test("concurrent runs, subtasks and overhead each increase the time", async () => {
  expect((await replayWithThreads(4, { runs: 2 })).seconds).toBe(23);
  expect(
    (await replayWithThreads(4, { getSubtaskScales: (kind) => (kind === "search" ? [1, 1] : [2]) }))
      .seconds,
  ).toBe(26);
  expect((await replayWithThreads(4, { overheadSeconds: 1 })).seconds).toBe(15);
});

test("a task that was never recorded is an error", () =>
  expect(replayWorkflow(workflow, new Map(), {})).rejects.toThrow(/not in the recording/));
