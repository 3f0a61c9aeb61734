import { createMatrix } from "@metafactor/matrix";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { flattenValue, computeValueHash } from "./flatten";
import { encodeFrames } from "./frames";
import { withWriteVerification } from "./verify";

/** Returns the bytes that are written to the underlying store. */
async function upload(hash, ...chunks) {
  const stored = [];
  const write = async (_, input) => {
    for await (const chunk of input) stored.push(chunk);
  };
  await withWriteVerification({ write }).write(hash, chunks);
  return Buffer.concat(stored);
}

const matrix = createMatrix(["g1", "é"], ["a", "b"]);
const flat = flattenValue({
  matrix,
  none: createMatrix([], []),
  ints: Int16Array.of(1, 2),
  empty: new Uint8Array(),
});
const bytes = Buffer.concat([...encodeFrames(flat)]);

test("an upload is unchanged for any chunk boundary, and rejected if truncated or extended", async () => {
  const property = fc.asyncProperty(fc.nat(bytes.length - 1), async (offset) => {
    const [head, tail] = [bytes.subarray(0, offset), bytes.subarray(offset)];
    expect(await upload(computeValueHash(flat), head, tail)).toEqual(bytes);
    await expect(upload(computeValueHash(flat), head)).rejects.toMatchObject({ code: "corrupt" });
    await expect(upload(computeValueHash(flat), bytes, tail)).rejects.toMatchObject({
      code: "corrupt",
    });
  });
  await fc.assert(property, { seed: 1 });
});

test("rejects a tree that has the same hash input as a file", async () => {
  const hash = computeValueHash(flattenValue(Buffer.from("text\n")));
  const other = { tree: '"$#0"\n["Uint8Array",5]\ntext', parts: [] };
  expect(computeValueHash(other)).toBe(hash);
  await expect(upload(hash, ...encodeFrames(other))).rejects.toMatchObject({ code: "corrupt" });
});
