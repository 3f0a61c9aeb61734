import { randomUUID } from "node:crypto";
import { TransientError, runToCompletion } from "@metafactor/api";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createPgliteStore } from "../../store/src/pglite";
import { createEmptyDatabase } from "../../store/src/test/database";
import { createGateway } from "./gateway";

const database = await createEmptyDatabase();
const store = await createPgliteStore(database);

const task = { kind: "echo", service: "factor", version: 1 };
const workflows = {
  all: async (run, inputs) => ({
    result: await Promise.all(inputs.map((input) => run(task, input))),
  }),
};
const createSubmission = (...input) => ({ runId: randomUUID(), workflow: "all", input });

/** Starts a gateway on the shared store, whose tasks stay pending until the test completes them. */
function startGateway(seconds = 3600, more = {}) {
  const queue = [];
  const dispatch = (envelope, signal) =>
    new Promise((resolve, reject) => {
      const complete = (outcome = { outputJson: envelope.inputJson }) =>
        resolve({ id: envelope.id, attempt: envelope.attempt, seconds: 1, blobs: [], ...outcome });
      queue.push({ ...envelope, signal, complete });
      signal.addEventListener("abort", () => reject(signal.reason));
    });
  const lease = { owner: randomUUID(), seconds };
  const api = createGateway({
    version: "1",
    workflows,
    store,
    bus: { dispatch },
    blobs: {},
    lease,
    ...more,
  });
  onTestFinished(() => api.close());
  const waitForTasks = (count) => vi.waitUntil(() => queue.length === count && queue, 30_000);
  return { api, queue, waitForTasks };
}

test("a task requested twice runs once, and its reused output is identical", async () => {
  const { api, waitForTasks } = startGateway();
  const inputs = [
    { bb: 0.1 + 0.2, c: "\0", a: 1 },
    { a: 1, c: "\0", bb: 0.1 + 0.2 },
  ];
  const running = runToCompletion(api, createSubmission(...inputs));
  (await waitForTasks(1))[0].complete();
  const fresh = await running;
  const reused = await runToCompletion(api, createSubmission(...inputs));
  expect(fresh.result).toEqual(inputs);
  expect(JSON.stringify(reused.result)).toBe(JSON.stringify(fresh.result));
  expect([fresh.progress, reused.progress]).toMatchObject([
    { computed: 1, reused: 0 },
    { computed: 0, reused: 1 },
  ]);
});

test("a failure cancels the run's other tasks, and is not cached", async () => {
  const { api, waitForTasks } = startGateway();
  const failing = runToCompletion(api, createSubmission("fails", "waits"));
  const [fails, waits] = await waitForTasks(2);
  fails.complete({ failure: { code: "input", problems: [{ message: "No." }] } });
  await expect(failing).rejects.toMatchObject({ code: "input", message: "No." });
  expect(waits.signal.aborted).toBe(true);

  await api.submit(createSubmission("fails"));
  expect((await waitForTasks(3))[2]).toMatchObject({ id: fails.id, attempt: 2 });
});

test("cancelling a run keeps the tasks that another run shares", async () => {
  const { api, waitForTasks } = startGateway();
  const [first, second] = [createSubmission("shared", "own"), createSubmission("shared")];
  await api.submit(first);
  const [shared, unshared] = await waitForTasks(2);
  await api.submit(second);
  await api.cancel(first.runId);
  expect([shared.signal.aborted, unshared.signal.aborted]).toEqual([false, true]);
  shared.complete();
  expect(await api.result(second.runId)).toEqual(["shared"]);
  await expect(api.result(first.runId)).rejects.toMatchObject({ code: "cancelled" });
});

test("a second gateway watches a run that the first has leased, without executing it", async () => {
  const [first, second] = [startGateway(), startGateway()];
  const run = createSubmission("followed");
  await first.api.submit(run);
  const watching = runToCompletion(second.api, run);
  (await first.waitForTasks(1))[0].complete();
  expect(await watching).toMatchObject({ result: ["followed"], progress: { computed: 1 } });
  expect(second.queue).toEqual([]);
});

test("a second gateway can cancel a run that the first has leased", async () => {
  const [first, second] = [startGateway(0.6), startGateway()];
  const run = createSubmission("cancelled elsewhere");
  await first.api.submit(run);
  const [{ signal }] = await first.waitForTasks(1);
  await second.api.cancel(run.runId);
  await expect(first.api.result(run.runId)).rejects.toMatchObject({ code: "cancelled" });
  expect(signal.aborted).toBe(true);
});

test("a second gateway resumes a run once its lease has expired", async () => {
  const [first, second] = [startGateway(0.3), startGateway()];
  const run = createSubmission("resumed");
  await first.api.submit(run);
  await first.api.close();
  await expect(second.api.result(run.runId)).rejects.toBeInstanceOf(TransientError);
  await second.api.submit(run);
  (await second.waitForTasks(1))[0].complete();
  expect(await second.api.result(run.runId)).toEqual(["resumed"]);
});

test("an unknown run is not found", async () => {
  for (const id of [randomUUID(), "'; --"]) {
    await expect(startGateway().api.result(id)).rejects.toMatchObject({ code: "not-found" });
  }
});

describe("a run whose gateways crash", () => {
  const peers = { publishProgress() {}, onProgress() {} };
  const getTakeoverCount = async ({ runId }) =>
    (await database.query("SELECT takeovers FROM run WHERE id = $1", [runId])).rows[0].takeovers;

  /**
   * Simulates `gatewayCount` gateways that each start the run and crash, leaving an expired lease.
   */
  async function simulateCrashes(gatewayCount, input) {
    const run = createSubmission(...input);
    const row = { id: run.runId, name: "", workflow: "all", inputJson: JSON.stringify(input) };
    for (let takeovers = 0; takeovers < gatewayCount; takeovers++) {
      await store.startRun(
        { ...row, version: "1", takeovers },
        { owner: randomUUID(), seconds: -1 },
      );
    }
    return run;
  }

  test("fails after the sixth crash, even if its client resubmits it", async () => {
    const run = await simulateCrashes(6, ["kills"]);
    const { api, queue } = startGateway(3, { peers });
    await expect(runToCompletion(api, run)).rejects.toThrow(/lost its gateway 6 times.*Memory/s);
    expect(queue).toEqual([]);
  });

  test("is isolated from other crashing runs until it completes a task", async () => {
    const [less, more] = [
      await simulateCrashes(3, ["less"]),
      await simulateCrashes(5, ["more", "again"]),
    ];
    const { api, queue, waitForTasks } = startGateway(3, { peers });
    await api.submit(less);
    await waitForTasks(2);
    expect([await getTakeoverCount(less), await getTakeoverCount(more)]).toEqual([2, 5]);
    queue[0].complete();
    expect((await waitForTasks(3))[2].inputJson).toBe('"less"');
    await expect.poll(() => getTakeoverCount(more), { timeout: 30_000 }).toBe(0);
    for (const { runId } of [less, more]) await api.cancel(runId);
  });

  test("does not count a graceful shutdown as a takeover", async () => {
    const run = createSubmission("handed over");
    for (let count = 0; count < 3; count++) {
      const { api, waitForTasks } = startGateway(3, { peers });
      await api.submit(run);
      await waitForTasks(1);
      await api.close();
    }
    expect(await getTakeoverCount(run)).toBe(0);
  });
});
