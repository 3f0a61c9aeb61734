import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TransientError, retryWithBackoff } from "./retry";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Advances the fake clock until `promise` settles, and returns its value or error. */
async function getOutcome(promise) {
  const outcome = promise.catch((error) => error);
  await vi.runAllTimersAsync();
  return outcome;
}

test("retries transient errors, and reports the outage once", async () => {
  const call = vi.fn(async () => "result");
  for (let index = 0; index < 30; index++) call.mockRejectedValueOnce(new TransientError());
  const onTransientError = vi.fn();
  expect(await getOutcome(retryWithBackoff(call, { onTransientError }))).toBe("result");
  expect([call.mock.calls.length, onTransientError.mock.calls.length]).toEqual([31, 1]);
});

test("does not retry any other error", async () => {
  const error = new Error("Invalid.");
  const call = vi.fn().mockRejectedValue(error);
  expect(await getOutcome(retryWithBackoff(call))).toBe(error);
  expect(call).toHaveBeenCalledOnce();
});

test("throws the transient error once the outage exceeds `seconds`", async () => {
  const error = new TransientError();
  const start = performance.now();
  expect(await getOutcome(retryWithBackoff(() => Promise.reject(error), { seconds: 5 }))).toBe(
    error,
  );
  expect(Math.floor((performance.now() - start) / 1000)).toBe(5);
});

test("a failure after a long connection starts a new outage", async () => {
  const durations = [0, 120_000, 0];
  async function call() {
    if (durations.length === 0) return "result";
    vi.advanceTimersByTime(durations.shift());
    throw new TransientError();
  }
  const onTransientError = vi.fn();
  expect(await getOutcome(retryWithBackoff(call, { seconds: 5, onTransientError }))).toBe("result");
  expect(onTransientError).toHaveBeenCalledTimes(2);
});

test("an aborted signal prevents retries, but not the first attempt", async () => {
  const signal = AbortSignal.abort("reason");
  expect(await retryWithBackoff(async () => "result", { signal })).toBe("result");
  const call = () => Promise.reject(new TransientError());
  expect(await getOutcome(retryWithBackoff(call, { signal }))).toBe("reason");
});
