import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { detectFormat } from "./detect-format";
import { readExpressionFile, readSampleTable } from "./read-formats";
import { readGeneList } from "./gene-lists/read-gene-list";
import { readGeneSets } from "./gene-lists/read-gene-sets";
import { createTestFile, captureProblems } from "./test/files";
import { TEXT_BY_FORMAT } from "./test/samples";

it.each(["PAR1\t12\nTP53\t3\n", "PAR1\r\nTP53\r\n", "PK\r\nTP53\r\n"])(
  "does not mistake a first gene symbol for a binary signature: %j",
  async (text) => expect(await detectFormat(createTestFile(text))).toBe("table"),
);

it("reads tables extracted from a series matrix as plain tables", async () => {
  const transposed = "!Sample_geo_accession\t!Sample_title\nGSM1\ta\nGSM2\tb\n";
  expect((await readSampleTable(createTestFile(transposed))).rows.flat()).toEqual([
    "GSM1",
    "a",
    "GSM2",
    "b",
  ]);
  const [{ matrix }] = await readExpressionFile(
    createTestFile("!Sample_title\ta\tb\n1_at\t1.5\t2\n"),
  );
  expect(matrix.columnIds).toEqual(["a", "b"]);
});

const getRemedy = async (text) =>
  (await captureProblems(readExpressionFile(createTestFile(text))))[0].remedy;

it("rejects a numeric first row that could be counts or sample ids", async () => {
  const rows = "\t101\t102\nTP53\t3\t4\n__no_feature\t9\t9\n";
  expect(await getRemedy(`Row.names${rows}`)).toMatch(/format: table/);
  expect(
    (await readExpressionFile(createTestFile(`ensembl_gene_id${rows}`)))[0].matrix.columnIds,
  ).toEqual(["101", "102"]);
  expect(
    (await readExpressionFile(createTestFile(`A1BG${rows}`), "htseq"))[0].matrix.rowIds,
  ).toHaveLength(2);
});

it("does not read STAR's three strand columns as three samples", async () => {
  expect(await getRemedy("N_unmapped\t5\t5\t5\nN_noFeature\t1\t9\t2\nTP53\t7\t0\t7\n")).toMatch(
    /strand/,
  );
});

it("does not read the first gene's counts as a header", async () => {
  expect(await getRemedy("ENSG00000000003\t12\nENSG00000000005\t0\n")).toMatch(/format: htseq/);
});

it.each([
  ["xz", "\xfd7zXZ\0\0\x04", "xz -dc"],
  ["bzip2", "BZh91AY&SY\x9a\0", "bzip2 -dc"],
  ["Zstandard", "(\xb5\x2f\xfd\x04\0", "zstd -dc"],
  ["R data", "X\n\0\0\0\x03\0\x04", "readRDS"],
  ["R data", "RDX3\nX\n\0\0\0\x03", "load("],
  ["Feather", "ARROW1\0\0\xff\xff", "read_feather"],
  ["pickle", "\x80\x05\x95\0", "read_pickle"],
])(
  "names %s and its conversion, gzipped or not, in every role",
  async (format, signature, command) => {
    const bytes = Buffer.from(signature, "latin1");
    for (const read of [readExpressionFile, readSampleTable, readGeneList, readGeneSets]) {
      for (const content of [bytes, gzipSync(bytes)]) {
        const [{ message, remedy }] = await captureProblems(read(createTestFile(content)));
        expect(message).toContain(format);
        expect(remedy).toContain(command);
      }
    }
  },
);

it.each(["table", "gct3", "series"])("reads UTF-16 in both byte orders: %s", async (name) => {
  const expected = await readExpressionFile(createTestFile(TEXT_BY_FORMAT[name]));
  const littleEndian = Buffer.from(
    `\uFEFF${TEXT_BY_FORMAT[name].replaceAll("\n", "\r\n")}`,
    "utf16le",
  );
  for (const bytes of [littleEndian, Buffer.from(littleEndian).swap16(), gzipSync(littleEndian)]) {
    expect(await readExpressionFile(createTestFile(bytes))).toEqual(expected);
  }
});
