import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { startWorker } from "./worker";

/**
 * Starts a worker with one delivery for each of `counts`, fake timers and manually completed tasks.
 */
async function startTestWorker(...counts) {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const deliveries = counts.map((count, id) => ({
    notice: { id, attempt: 1 },
    count,
    heartbeat: vi.fn(),
    acknowledge: vi.fn(),
    requeue: vi.fn(),
  }));
  const [pending, finishers] = [[...deliveries], []];
  const coordinator = {
    begin: async (notice) => notice,
    isNeeded: async () => true,
    requeue: async () => {},
    complete: async () => {},
  };
  startWorker({
    queue: { dequeue: async () => pending.shift() ?? new Promise(() => {}), publish() {} },
    execute: (envelope) => new Promise((resolve) => finishers.push(() => resolve(envelope))),
    coordinator,
    slots: counts.length,
    silenceSeconds: 15,
    log: { info() {} },
  });
  await setImmediate();
  const finishTask = (index) => (finishers[index](), setImmediate());
  return { deliveries, finishers, finishTask };
}

test("heartbeats are sent while a task is running or waiting, and stop when it ends", async () => {
  const { deliveries, finishTask } = await startTestWorker(1, 3);
  const countHeartbeats = () => deliveries.map(({ heartbeat }) => heartbeat.mock.calls.length);
  vi.advanceTimersByTime(15_000);
  expect(countHeartbeats()).toEqual([5, 5]);
  await finishTask(0);
  vi.advanceTimersByTime(15_000);
  expect(countHeartbeats()).toEqual([5, 10]);
  expect(deliveries.map(({ acknowledge }) => acknowledge.mock.calls.length)).toEqual([1, 0]);
});

test("a task runs in isolation from its third delivery", async () => {
  const { finishers, finishTask } = await startTestWorker(1, 2, 3, 1);
  const startedCounts = [finishers.length];
  for (const index of [0, 1, 2]) startedCounts.push((await finishTask(index), finishers.length));
  expect(startedCounts).toEqual([2, 2, 3, 4]);
});
