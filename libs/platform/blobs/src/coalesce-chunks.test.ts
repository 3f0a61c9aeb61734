import * as fc from "fast-check";
import { expect, test } from "vitest";
import { coalesceChunks } from "./coalesce-chunks";

const collectChunks = (chunks) => Array.fromAsync(coalesceChunks(chunks));

test("preserves the bytes and their order for any chunk sizes", async () => {
  const sizes = fc.array(fc.constantFrom(0, 4, 1000, 30_000, 65_536, 65_537));
  const property = fc.asyncProperty(sizes, async (chunkSizes) => {
    const chunks = chunkSizes.map((size, index) => Buffer.alloc(size, index));
    expect(Buffer.concat(await collectChunks(chunks)).equals(Buffer.concat(chunks))).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("coalesces small chunks up to 64 KiB, and yields a large chunk without copying", async () => {
  const large = Buffer.alloc(100_000);
  const chunks = await collectChunks([...Array(100).fill(Buffer.alloc(1024)), large]);
  expect(chunks.map(({ length }) => length)).toEqual([64 * 1024, 36 * 1024, 100_000]);
  expect(chunks[2]).toBe(large);
});
