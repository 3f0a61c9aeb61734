import { gzipSync } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { readCdf } from "./affymetrix/cdf";
import { readExpressionFile, readFeatureTable, readSampleTable } from "./read-formats";
import { createCdfFiles, createCelFiles } from "./test/affymetrix";
import { createTestFile } from "./test/files";
import {
  createAnnDataFile,
  CLS_TEXT,
  FEATURE_COUNTS_TEXT,
  HTSEQ_TEXT,
  createParquetFile,
  SHEET_ROWS,
  TEXT_BY_FORMAT,
  createXlsxFile,
} from "./test/samples";

const RUN_COUNT = Number(process.env.DAMAGE_RUNS ?? 120);

async function checkExpression(input) {
  for (const { matrix, symbols } of await readExpressionFile(input)) {
    expect(matrix.values.length).toBe(matrix.rowIds.length * matrix.columnIds.length);
    expect((symbols ?? matrix.rowIds).length).toBe(matrix.rowIds.length);
  }
}
const createTableCheck = (read) => async (input) => {
  const { header, rows } = await read(input);
  expect(rows.every((row) => row.length === header.length)).toBe(true);
};
const createCases = (kind, files, read) =>
  Object.entries(files).map(([name, content]) => [`${kind} ${name}`, content, read]);

const offsetArbitrary = fc.nat(1 << 20);
const inserted = fc.oneof(
  fc.uint8Array({ maxLength: 4 }),
  fc
    .constantFrom(
      "\t",
      "\n",
      '"',
      ",",
      "#",
      "!",
      "^",
      "=",
      "[",
      "-1",
      "0",
      "99999999999",
      "\xff\xff\xff\x7f",
    )
    .map((text) => Buffer.from(text, "latin1")),
);
const createEditsArbitrary = (...removed) =>
  fc.array(
    fc.record({
      offset: fc.noBias(offsetArbitrary),
      inserted,
      removed: fc.constantFrom(...removed),
    }),
    {
      minLength: 1,
      maxLength: 3,
    },
  );

async function expectResultOrInputError(content, read, editsArbitrary, numRuns) {
  const property = fc.asyncProperty(editsArbitrary, async (edits) => {
    let bytes = Buffer.from(content);
    for (const { offset, inserted, removed } of edits) {
      const start = offset % (bytes.length + 1);
      const end = start + (removed === "same length" ? inserted.length : removed);
      bytes = Buffer.concat([bytes.subarray(0, start), inserted, bytes.subarray(end)]);
    }
    await read(createTestFile(bytes)).catch((error) => {
      if (error.code !== "input") throw error;
      expect(error.problems[0]).toMatchObject({ file: "data.tsv", remedy: expect.any(String) });
    });
  });
  await fc.assert(property, { seed: 6, numRuns });
}

it.each([
  ...createCases(
    "expression",
    {
      ...TEXT_BY_FORMAT,
      HTSEQ: HTSEQ_TEXT,
      FEATURE_COUNTS: FEATURE_COUNTS_TEXT,
      gzip: gzipSync(TEXT_BY_FORMAT.table),
    },
    checkExpression,
  ),
  ...createCases(
    "expression",
    { xlsx: createXlsxFile({ SHEET: SHEET_ROWS }), h5ad: await createAnnDataFile("csr_matrix") },
    checkExpression,
  ),
  ...createCases("CEL", createCelFiles([1, 2, 3, 4, 5, 6], 3), checkExpression),
  ...createCases("CDF", createCdfFiles(4, 2), readCdf),
  ...createCases(
    "samples",
    {
      CLS: CLS_TEXT,
      table: TEXT_BY_FORMAT.table,
      series: TEXT_BY_FORMAT.series,
      dataset: TEXT_BY_FORMAT.dataset,
    },
    createTableCheck(readSampleTable),
  ),
  ...createCases("features", { family: TEXT_BY_FORMAT.family }, createTableCheck(readFeatureTable)),
])("returns a result or an input error for truncated or mutated %s", (_, content, read) =>
  expectResultOrInputError(
    content,
    read,
    createEditsArbitrary("same length", 0, 1, 9, 40, Infinity),
    RUN_COUNT,
  ),
);

// Bytes are only replaced, so that the footer's offset stays valid. Each run with a valid footer
// starts a decoder process.
it("returns a result or an input error for a mutated Parquet file", () =>
  expectResultOrInputError(
    createParquetFile(),
    checkExpression,
    createEditsArbitrary("same length"),
    RUN_COUNT / 4,
  ));

it("rejects a Parquet file that is truncated at any offset", async () => {
  const bytes = createParquetFile();
  for (let end = 5; end < bytes.length; end += 7) {
    await expect(checkExpression(createTestFile(bytes.subarray(0, end)))).rejects.toMatchObject({
      code: "input",
    });
  }
});

it("rejects a workbook in which one digit has changed", async () => {
  const stored = Buffer.from(
    zipSync(unzipSync(createXlsxFile({ SHEET: SHEET_ROWS })), { level: 0 }),
  );
  await checkExpression(createTestFile(stored));
  stored.write("7", stored.indexOf("<v>1.5") + 3);
  await expect(checkExpression(createTestFile(stored))).rejects.toThrow(
    /sheet0.xml" fails its checksum/,
  );
});
