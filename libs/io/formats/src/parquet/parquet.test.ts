import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, it } from "vitest";
import { readExpressionFile, readSampleTable } from "../read-formats";
import { createTestFile, captureProblems } from "../test/files";

it.each([
  ["S1", ["7157", "672"], ["S1", "S2"]],
  ["gene_id", ["5", "9"], ["S2"]],
])(
  "selects the id column given an unnamed index and a first column %s",
  async (firstColumn, rowIds, columnIds) => {
    const buffer = parquetWriteBuffer({
      columnData: [
        { name: firstColumn, data: [5n, 9n], type: "INT64" },
        { name: "S2", data: [0n, 4n], type: "INT64" },
        { name: "__index_level_0__", data: [7157n, 672n], type: "INT64" },
      ],
      kvMetadata: [{ key: "pandas", value: '{"index_columns":["__index_level_0__"]}' }],
    });
    const [{ matrix }] = await readExpressionFile(createTestFile(new Uint8Array(buffer)));
    expect(matrix).toMatchObject({ rowIds, columnIds });
  },
);

/** The ids a and b with the values 1.5 and 2.5, from pyarrow 25 with `write_page_checksum=True`. */
const WITH_CHECKSUMS = `
UEFSMRUEFRQVFBXm2eeTCjwVBBUAEgAAAQAAAGEBAAAAYhUAFRIVEhWqlZWSCBwVBBUQFQYVBhwAAAACAAAABAEBAwIVBBUg
FSAV3rLAwQE8FQQVABIAAAAAAAAAAPg/AAAAAAAABEAVABUSFRIVqpWVkggcFQQVEBUGFQYcAAAAAgAAAAQBAQMCFQQZPDUA
GAZzY2hlbWEVBAAVDCUCGAJpZCUATBwAAAAVCiUCGAJTMQAWBBkcGSwmABwVDBk1AAYQGRgCaWQVABYEFoABFoABJkQmCCks
FQQVABUCABUAFRAVAgA8FgQZBhkmAAQAAAAmABwVChk1AAYQGRgCUzEVABYEFowBFowBJtABJogBKSwVBBUAFQIAFQAVEBUC
ADwpBhkmAAQAAAAWjAIWBCYIFowCACggcGFycXVldC1jcHAtYXJyb3cgdmVyc2lvbiAyNS4wLjEZLBwAABwAAADXAAAAUEFS
MQ==`;

it("verifies page checksums, and rejects a page with a modified value", async () => {
  const bytes = Buffer.from(WITH_CHECKSUMS, "base64");
  const [{ matrix }] = await readExpressionFile(createTestFile(bytes));
  expect([...matrix.values]).toEqual([1.5, 2.5]);
  bytes.writeDoubleLE(1.75, bytes.indexOf(Buffer.from(Float64Array.of(1.5).buffer)));
  await expect(readExpressionFile(createTestFile(bytes))).rejects.toThrow(
    /"S1" fails its checksum/,
  );
});

const COUNTS = [
  { name: "S1", data: [5n, 9n], type: "INT64" },
  { name: "S2", data: [0n, 4n], type: "INT64" },
];
const GENES = { name: "gene", data: ["A", "B"], type: "STRING" };
const createRange = (name, start, stop, step = 1) => ({ kind: "range", name, start, stop, step });

function createFrame(levels, columnData) {
  const kvMetadata = [{ key: "pandas", value: JSON.stringify({ index_columns: levels }) }];
  return createTestFile(new Uint8Array(parquetWriteBuffer({ columnData, kvMetadata })));
}

it.each([
  ["a named range", [createRange("id", 1, 3)], COUNTS, ["1", "2"]],
  ["a descending range", [createRange(null, 20, 0, -10)], COUNTS, ["20", "10"]],
  ["the column after row numbers", [createRange(null, 0, 2)], [GENES, ...COUNTS], ["A", "B"]],
  ["the column after a stale range", [createRange("n", 0, 9)], [GENES, ...COUNTS], ["A", "B"]],
  [
    "the first index level",
    ["gene", "locus"],
    [...COUNTS, GENES, { name: "locus", data: [7157n, 672n], type: "INT64" }],
    ["A", "B"],
  ],
])("reads the ids from %s", async (_, levels, columns, rowIds) => {
  const [{ matrix }] = await readExpressionFile(createFrame(levels, columns));
  expect(matrix).toEqual({ rowIds, columnIds: ["S1", "S2"], values: Float64Array.of(5, 0, 9, 4) });
});

it("does not read the first sample's counts as ids", async () => {
  const [problem] = await captureProblems(
    readExpressionFile(createFrame([createRange(null, 0, 2)], COUNTS)),
  );
  expect(problem).toMatchObject({ column: "S1", remedy: expect.stringContaining("set_index") });
});

it("reads a sample table's ids from a range index", async () => {
  const { header, rows } = await readSampleTable(
    createFrame([createRange("patient", 101, 103)], COUNTS),
  );
  expect([header, ...rows].map(String)).toEqual(["patient,S1,S2", "101,5,0", "102,9,4"]);
});
