import { parquetMetadata } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, it } from "vitest";
import { INPUT_LIMITS } from "../limits";
import { readExpressionFile } from "../read-formats";
import { createTestFile, captureProblems } from "../test/files";

/** Creates a file whose last page, of dictionary indices, is modified by `mutate`. */
function createMutatedFile(mutate) {
  const ids = Array.from({ length: 400 }, (_, row) => `g${row}`);
  const buffer = parquetWriteBuffer({
    codec: "UNCOMPRESSED",
    columnData: [
      { name: "id", data: ids, type: "STRING" },
      {
        name: "S1",
        data: ids.map((_, row) => (row % 3) + 0.5),
        type: "DOUBLE",
        encoding: "RLE_DICTIONARY",
      },
    ],
  });
  const column = parquetMetadata(buffer).row_groups[0].columns[1].meta_data;
  const end = Number(column.dictionary_page_offset + column.total_compressed_size);
  const bytes = Buffer.from(buffer);
  // The page has one bit-packed run: its length, then 400 two-bit indices.
  mutate(bytes.subarray(end - 101, end));
  return createTestFile(bytes);
}

it("reads an unmodified page", async () => {
  const [{ matrix }] = await readExpressionFile(createMutatedFile(() => undefined));
  expect([...matrix.values.subarray(0, 4)]).toEqual([0.5, 1.5, 2.5, 0.5]);
});

it("rejects a run of two billion values, and names the file", async () => {
  const input = createMutatedFile((run) => run.set([0xfe, 0xff, 0xff, 0xff, 0x0f, 1]));
  const problems = await captureProblems(
    readExpressionFile(input, undefined, { ...INPUT_LIMITS, decoding: 2 }),
  );
  expect(problems[0].file).toBe("data.tsv");
  expect(`${problems[0].message} ${problems[0].remedy}`).toMatch(/corrupt/);
}, 30_000);

it("does not read an out-of-range dictionary index as a missing value", async () => {
  const problems = await captureProblems(
    readExpressionFile(createMutatedFile((run) => (run[50] = 0xff))),
  );
  expect(problems[0].message).toMatch(/corrupt: the column "S1" lacks values/);
});
