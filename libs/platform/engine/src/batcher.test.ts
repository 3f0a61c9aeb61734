import { expect, test, vi } from "vitest";
import { createBatcher } from "./batcher";

test("splits concurrent calls into batches of at most 500, without deduplicating items", async () => {
  const processBatch = vi.fn(async (items) => items.map((item) => 2 * item));
  const items = Array.from({ length: 600 }, (_, index) => index % 7);
  expect(await Promise.all(items.map(createBatcher(processBatch)))).toEqual(
    items.map((item) => 2 * item),
  );
  expect(processBatch.mock.calls.map(([batch]) => batch.length)).toEqual([500, 100]);
});

test("a rejected result fails only its own call", async () => {
  const invert = async (item) => (item === 0 ? Promise.reject(new RangeError()) : 1 / item);
  const load = createBatcher(async (items) => items.map(invert));
  expect(await Promise.allSettled([load(0), load(2)])).toMatchObject([
    { reason: expect.any(RangeError) },
    { value: 0.5 },
  ]);
});
