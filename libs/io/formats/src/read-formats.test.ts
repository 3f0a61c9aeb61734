import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { INPUT_LIMITS } from "./limits";
import { readExpressionFile, readFeatureTable, readSampleTable } from "./read-formats";
import { createTestFile, captureProblems } from "./test/files";
import {
  createAnnDataFile,
  CLS_TEXT,
  FEATURE_COUNTS_TEXT,
  HTSEQ_TEXT,
  SAMPLE_MATRIX,
  createParquetFile,
  createPlatformTable,
  createSeriesMatrix,
  SHEET_ROWS,
  SAMPLE_SYMBOLS,
  TEXT_BY_FORMAT,
  createXlsxFile,
} from "./test/samples";

const readFirstTable = async (content, overrides = {}) =>
  (await readExpressionFile({ ...createTestFile(content), ...overrides }))[0];
const getFirstProblem = async (promise) =>
  (await captureProblems(promise)).map(
    ({ line, message, remedy }) => `${line} ${message} ${remedy}`,
  )[0];
const getCells = ({ header, rows }) => [header, ...rows];
const FILES = {
  ...TEXT_BY_FORMAT,
  xlsx: createXlsxFile({ Data: SHEET_ROWS, Empty: [], Notes: [["Read me"], ["first"]] }),
  parquet: createParquetFile(),
  dense: await createAnnDataFile("array"),
  csr: await createAnnDataFile("csr_matrix"),
  csc: await createAnnDataFile("csc_matrix"),
};

describe.each(Object.entries(FILES))("%s", (name, content) => {
  it("reads plain, gzipped and streamed input", async () => {
    const bytes = Buffer.from(content);
    async function* open() {
      for (let index = 0; index < bytes.length; index += 7) yield bytes.subarray(index, index + 7);
    }
    const [streamed] = await readExpressionFile({ name, open });
    for (const table of [
      await readFirstTable(content),
      await readFirstTable(gzipSync(content)),
      streamed,
    ]) {
      expect(table.matrix).toEqual(SAMPLE_MATRIX);
      expect(table.symbols).toEqual(
        /series|gct2|res|xlsx|parquet/.test(name) ? undefined : SAMPLE_SYMBOLS,
      );
    }
  });

  it("enforces the cell limit", async () => {
    const limits = { ...INPUT_LIMITS, matrixCells: 5 };
    expect(
      await getFirstProblem(readExpressionFile(createTestFile(content), undefined, limits)),
    ).toMatch(/limit of 5 cells/);
  });
});

it.each(Object.entries(TEXT_BY_FORMAT))(
  "reads %s with a byte-order mark and CRLF line endings",
  async (_, text) => {
    expect((await readFirstTable(`\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`)).matrix).toEqual(
      SAMPLE_MATRIX,
    );
  },
);

it.each(["series", "family", "dataset", "gct2", "gct3", "res"])(
  "detects that the last line of %s is missing",
  async (name) => {
    expect(
      await getFirstProblem(readFirstTable(TEXT_BY_FORMAT[name].replace(/.*\n$/, ""))),
    ).toMatch(/truncated|rows/);
  },
);

it.each(["series", "gct2", "gct3", "res"])(
  "reads %s as a spreadsheet saves it in CSV",
  async (name) => {
    const padded = TEXT_BY_FORMAT[name]
      .split("\n")
      .map((line) => Array.from({ length: 7 }, (_, index) => line.split("\t")[index]).join());
    expect((await readFirstTable(padded.join("\r\n").replaceAll('"', ""))).matrix).toEqual(
      SAMPLE_MATRIX,
    );
  },
);

it("distinguishes HTSeq's first row from a header", async () => {
  expect(
    (await readFirstTable(`Counts of May, final\n\n${HTSEQ_TEXT.replace("\t0", "\t0.0")}`)).matrix
      .rowIds,
  ).toEqual(["A", "B"]);
  expect((await readFirstTable(`gene\t17\n${HTSEQ_TEXT}`)).matrix).toMatchObject({
    rowIds: ["A", "B"],
    columnIds: ["17"],
  });
});

describe("GEO", () => {
  it("reads characteristics by key, not by position", async () => {
    expect(getCells(await readSampleTable(createTestFile(TEXT_BY_FORMAT.series)))).toEqual([
      ["geo_accession", "er", "status (1:dead)", "age", "platform_id", "grade"],
      ["GSM1", "1", "0", "50", "GPL9", ""],
      ["GSM2", "0", "", "", "GPL9", "G2"],
    ]);
  });

  it("names the supplementary files of an empty series, and still reads its samples", async () => {
    const empty = createSeriesMatrix({ rows: [] });
    expect(await getFirstProblem(readFirstTable(empty))).toMatch(
      /supplementary files: GSE1_counts.txt.gz/,
    );
    expect((await readSampleTable(createTestFile(empty))).rows).toHaveLength(2);
  });

  it("reports the line of an invalid value, and accepts Latin-1 in a title", async () => {
    const text = createSeriesMatrix({ rows: [["a", 1, "x"]] }).replace("study", "étude");
    expect(await getFirstProblem(readFirstTable(Buffer.from(text, "latin1")))).toMatch(
      /^8 "x" is not a number/,
    );
  });

  it("converts a DataSet's subsets to columns", async () => {
    expect(getCells((await readFirstTable(TEXT_BY_FORMAT.dataset)).samples)).toEqual([
      ["geo_accession", "disease state"],
      ["GSM1", ""],
      ["GSM2", "normal"],
    ]);
  });

  it("finds the symbols in gene assignments", async () => {
    const text = createPlatformTable(
      "GPL1",
      [["7", "NM_1 // ESR1 // receptor /// NM_2 // ESR1 // receptor"]],
      "gene_assignment",
    );
    expect((await readFeatureTable(createTestFile(text))).rows).toEqual([["7", "ESR1 /// ESR1"]]);
  });
});

it("reads the column fields of GCT 1.3, and GTEx's symbols in GCT 1.2", async () => {
  expect(getCells((await readFirstTable(TEXT_BY_FORMAT.gct3)).samples)).toEqual([
    ["id", "dose", "cell"],
    ["GSM1", "0", "MCF7"],
    ["GSM2", "10", ""],
  ]);
  expect(
    (await readFirstTable(TEXT_BY_FORMAT.gct2.replaceAll("some text", "ESR1"))).symbols,
  ).toEqual(["ESR1", "ESR1", "ESR1"]);
});

it("reads named, indexed and numeric CLS labels, and rejects ambiguous ones", async () => {
  const readLabels = async (text) =>
    (await readSampleTable(createTestFile(text))).rows.map((row) => row[1]).join();
  expect(await readLabels(CLS_TEXT)).toBe("ALL,ALL,AML");
  expect(await readLabels(CLS_TEXT.replace("0 0 1", "AML ALL ALL"))).toBe("AML,ALL,ALL");
  expect(await readLabels("#numeric\n#dose\n1 2.5 3\n")).toBe("1,2.5,3");
  expect(await getFirstProblem(readLabels(CLS_TEXT.replace("0 0 1", "1 0 0")))).toMatch(
    /^3 Programs differ/,
  );
  expect(await getFirstProblem(readLabels(CLS_TEXT.replace("0 0 1", "0 1")))).toMatch(
    /2 labels for 3/,
  );
});

it("excludes annotation columns and unassigned reads from counts", async () => {
  expect(await readFirstTable(FEATURE_COUNTS_TEXT)).toMatchObject({
    counts: true,
    matrix: { rowIds: ["A", "B"], columnIds: ["a", "b"], values: Float64Array.of(0, 3, 12, 4) },
  });
  expect((await readFirstTable(HTSEQ_TEXT, { name: "dir/s1.counts.txt" })).matrix).toEqual({
    rowIds: ["A", "B"],
    columnIds: ["s1"],
    values: Float64Array.of(0, 12),
  });
  expect(
    (await readFirstTable("Hugo_Symbol\tEntrez_Gene_Id\tS1\nTP53\t7157\t1.5\n")).matrix.columnIds,
  ).toEqual(["S1"]);
  expect((await readFirstTable("id\tstart\tend\nTP53\t7\t1.5\n")).matrix.columnIds).toEqual([
    "start",
    "end",
  ]);
});

describe("workbooks", () => {
  const book = createXlsxFile({
    Genes: SHEET_ROWS,
    Patients: [
      ["id", "symbol"],
      ["a", { date: 45352 }],
    ],
  });

  it("requires a sheet name, and formats date cells as dates", async () => {
    expect(await getFirstProblem(readFirstTable(book))).toMatch(
      /several sheets: "Genes", "Patients"/,
    );
    expect((await readFirstTable(book, { part: "Genes" })).lines).toEqual([4, 5, 6]);
    expect((await readSampleTable({ ...createTestFile(book), part: "Patients" })).rows).toEqual([
      ["a", "2024-03-01"],
    ]);
  });

  it("rejects an oversized grid or archive before decompressing it", async () => {
    const oversized = createXlsxFile({ Far: [Array(20).fill(1)] }, 1_000_000);
    expect(await getFirstProblem(readFirstTable(oversized))).toMatch(/limit of 10,000,000 cells/);
    expect(
      await getFirstProblem(
        readExpressionFile(createTestFile(book), undefined, { ...INPUT_LIMITS, unpacked: 500 }),
      ),
    ).toMatch(/limit of 500 bytes/);
  });
});

it("reads AnnData's categories and masked values, and Parquet as a table", async () => {
  expect(getCells((await readFirstTable(FILES.dense)).samples)).toEqual([
    ["_index", "age", "er"],
    ["GSM1", "", "pos"],
    ["GSM2", "61", ""],
  ]);
  expect(await getFirstProblem(readFirstTable(FILES.dense, { part: "counts" }))).toMatch(
    /no layer "counts"/,
  );
  expect(getCells(await readSampleTable(createTestFile(FILES.parquet))).slice(0, 3)).toEqual([
    ["probe", "GSM1", "GSM2"],
    ["1_at", "1.5", "0"],
    ["2_at", "", "4"],
  ]);
});
