import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { v1 } from "@metafactor/contracts";
import { createMatrix } from "@metafactor/matrix";
import * as fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { createCachedLoader } from "./cached-loader";
import { flattenValue, unflattenValue } from "./flatten";
import { createFileBlobStore } from "./file-store";
import { decodeFrames, encodeFrames } from "./frames";
import { loadValue, saveValue } from "./values";
import { withWriteVerification } from "./verify";

/** The byte offset after the frame length, the header's tag and length, and the version's tag. */
const VERSION_OFFSET = 7;

const directory = mkdtempSync(join(tmpdir(), "blobs-test-"));
const store = createFileBlobStore({ directory, scratch: directory, durable: true });
const getBlobPath = (blob) => join(directory, blob.slice(0, 2), blob);
afterAll(() => rmSync(directory, { recursive: true }));

const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom("$", "$$", "$#0", "$NaN", "__proto__", "toJSON", "\uFEFFid", "\uD800", "\0"),
);
const matrices = fc
  .tuple(fc.array(text), fc.array(text), fc.double())
  .map(([rows, columns, fill]) => {
    const matrix = createMatrix(rows, columns);
    matrix.values.fill(fill);
    return matrix;
  });
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.double(), text, fc.boolean(), fc.constantFrom(null, -0, NaN, -Infinity), matrices),
    fc.oneof(fc.float32Array(), fc.uint8Array(), fc.int32Array(), fc.bigInt64Array()),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(text, tie("value"), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

test("any value round-trips, for any chunk size", async () => {
  const property = fc.asyncProperty(
    values,
    fc.integer({ min: 1, max: 50 }),
    async (value, size) => {
      const bytes = Buffer.concat([...encodeFrames(flattenValue(value))]);
      const chunks = [];
      for (let offset = 0; offset < bytes.length; offset += size)
        chunks.push(bytes.subarray(offset, offset + size));
      expect(unflattenValue(await decodeFrames(chunks))).toEqual(value);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test("the hash is the one that value.proto defines", async () => {
  const values = Float64Array.of(1, 2);
  const { blob } = await saveValue(store, {
    z: NaN,
    m: { values, columnIds: ["a", "b"], rowIds: ["g"] },
    a: undefined,
  });
  const expected = createHash("sha256")
    .update('{"z":"$NaN","m":"$#0"}\n[["g"],["a","b"]]\n')
    .update(values);
  expect(blob).toBe(expected.digest("hex"));
});

test("a view is stored as its contents, and a Buffer as bytes", async () => {
  const shared = new Uint8Array(new SharedArrayBuffer(4)).fill(7).subarray(1, 3);
  const ref = await saveValue(store, shared);
  expect(await saveValue(store, Buffer.from([7, 7]))).toEqual(ref);
  expect(await loadValue(store, ref)).toStrictEqual(Uint8Array.of(7, 7));
});

test("a large matrix is encoded in blocks of whole rows", async () => {
  const createIds = (count) => Array.from({ length: count }, (_, index) => `id${index}`);
  const matrix = createMatrix(createIds(3000), createIds(251));
  matrix.values = matrix.values.map((_, index) => index / 7);
  const [, header, first, second] = [...encodeFrames(flattenValue({ matrix }))].map((frame) =>
    v1.ValueFrame.decode(frame.subarray(4)),
  );
  expect(header.matrix.rowIds).toEqual(matrix.rowIds);
  expect(first.rows.values.length).toBe(second.rows.firstRow * 251 * 8);

  const loaded = await loadValue(store, await saveValue(store, { matrix }));
  expect(Buffer.from(loaded.matrix.values.buffer).equals(Buffer.from(matrix.values.buffer))).toBe(
    true,
  );
});

test.each([new Map(), new Date(0), () => 1, 1n, new (class Sampler {})()])(
  "rejects %o",
  async (item) => {
    await expect(saveValue(store, { item })).rejects.toThrow(/cannot be stored/);
  },
);

test("detects every corrupted byte and every truncation", async () => {
  const value = { matrix: createMatrix(["g"], ["a", "b"]), state: Int32Array.of(1, 2) };
  const ref = await saveValue(store, value);
  const intact = readFileSync(getBlobPath(ref.blob));
  for (let offset = 0; offset < intact.length; offset++) {
    for (const damaged of [
      intact.with(offset, intact[offset] ^ 0x11),
      intact.subarray(0, offset),
    ]) {
      writeFileSync(getBlobPath(ref.blob), damaged);
      const newer = damaged[VERSION_OFFSET] > 1;
      const code = newer ? "input" : "corrupt";
      await expect(loadValue(store, ref)).rejects.toMatchObject({ code });
      expect(await store.has(ref.blob)).toBe(newer);
    }
  }
});

test("a value of a newer format is rejected, and not discarded", async () => {
  const ref = await saveValue(store, createMatrix(["newer"], ["a"]));
  const newer = readFileSync(getBlobPath(ref.blob)).with(VERSION_OFFSET, 2);
  writeFileSync(getBlobPath(ref.blob), newer);
  const expectedMessage = /newer format 2.*Upgrade metafactor/;
  await expect(loadValue(store, ref)).rejects.toThrow(expectedMessage);
  await expect(store.deleteIfCorrupt(ref.blob)).rejects.toThrow(expectedMessage);
  await expect(withWriteVerification(store).write(ref.blob, [newer])).rejects.toThrow(
    expectedMessage,
  );
  expect(readFileSync(getBlobPath(ref.blob)).equals(newer)).toBe(true);
});

test("a failed write leaves no file", async () => {
  const before = readdirSync(directory);
  function* chunks() {
    yield Uint8Array.of(1);
    throw new Error("Cut off.");
  }
  await expect(store.write("f".repeat(64), chunks())).rejects.toThrow("Cut off.");
  expect(readdirSync(directory)).toEqual(before);
});

test("the cache shares concurrent reads, and evicts values above its size limit", async () => {
  const [a, b, huge] = await Promise.all(
    [600, 601, 5000].map((size) => saveValue(store, new Uint8Array(size))),
  );
  const read = vi.fn(store.read);
  const load = createCachedLoader({ ...store, read }, 1000);

  await Promise.all([load(a), load(a)]);
  expect(await load(huge)).toHaveLength(5000);
  await load(a);
  expect(read).toHaveBeenCalledTimes(2);
  await load(b);
  await load(a);
  expect(read).toHaveBeenCalledTimes(4);
  expect((await Promise.all([b, huge, a].map(load))).map(({ length }) => length)).toEqual([
    601, 5000, 600,
  ]);
});
