import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { INPUT_LIMITS } from "../limits";
import { readMatrix } from "./read-matrix";
import { createTestFile, captureProblems } from "../test/files";

const clean = "id\tA\tB\nTP53\t1.5\t-2\nESR1\tNA\t0.125\n";
const expected = {
  rowIds: ["TP53", "ESR1"],
  columnIds: ["A", "B"],
  values: Float64Array.of(1.5, -2, NaN, 0.125),
};
const csv = clean.replaceAll("\t", ",");

describe("readMatrix", () => {
  it.each(
    Object.entries({
      tabs: clean,
      commas: csv,
      "semicolons and decimal commas": clean.replaceAll("\t", ";").replaceAll(".", ","),
      "tabs and decimal commas": clean.replaceAll(".", ","),
      "quoted decimal commas": 'id,A,B\nTP53,"1,5",-2\nESR1,NA,"0,125"',
      quotes: csv.replace(/[^,\n]+/g, '"$&"'),
      "spaces before quotes": csv.replace(/,([^,\n]+)/g, ', "$1"'),
      CRLF: clean.replaceAll("\n", "\r\n"),
      CR: clean.replaceAll("\n", "\r"),
      "a byte-order mark": `\uFEFF${clean}`,
      gzip: gzipSync(clean),
      titles: `My study\nexported 2 May, by hand\n\n${csv}`,
      "a padded title": `My study,,\n,,\n${csv}`,
      comments: `# Command:"count" "-p\n#a\tb\tc\n${clean}# end\n`,
      "a commented header": `#${clean}`,
      "empty rows": clean.replaceAll("\n", "\n\n\t\t\n"),
      "trailing empty columns": csv.replaceAll("\n", ",,\n"),
      "a leading empty column": csv.replace(/^(?=.)/gm, ","),
      spaces: csv.replaceAll(",", " , "),
      "R's short header": clean.slice(3),
      "an unnamed id column": csv.slice(2),
      "other spellings of numbers": "id\tA\tB\nTP53\t+15E-1\t−2.\nESR1\t\t.125\n",
    }),
  )("reads %s", async (_, content) => {
    expect((await readMatrix(createTestFile(content))).matrix).toEqual(expected);
  });

  it.each(["NA", "NaN", "null", "#N/A", "[Not Available]", ""])(
    "reads %j as missing",
    async (cell) => {
      expect((await readMatrix(createTestFile(clean.replace("NA", cell)))).matrix).toEqual(
        expected,
      );
    },
  );

  it("reads R's short header above one column, and above a row of missing values", async () => {
    expect((await readMatrix(createTestFile("S1\na\t1\nb\t2\n"))).matrix).toMatchObject({
      rowIds: ["a", "b"],
      columnIds: ["S1"],
    });
    expect((await readMatrix(createTestFile("A\tB\na\tNA\tNA\nb\t1\t2\n"))).matrix.rowIds).toEqual([
      "a",
      "b",
    ]);
  });

  it("keeps integers as sample ids", async () => {
    expect(
      (await readMatrix(createTestFile("Title\nid,101,102\na,1,2\n"))).matrix.columnIds,
    ).toEqual(["101", "102"]);
  });

  it.each([
    ["a short row", `${clean}X\t1\n`, { line: 4, column: 3 }, /2 of the table's 3/],
    ["a long row", `${clean}X\t1\t2\t3\n`, { line: 4, column: 4 }, /outside/],
    ["text", `# note\n\n${clean}X\t1\thigh\n`, { line: 6, column: "B" }, /"high" is not a number/],
    ["hexadecimal", `${clean}X\t0x10\t1\n`, { line: 4, column: "A" }, /not a number/],
    ["infinity", `${clean}X\t-Inf\t1\n`, { line: 4, column: "A" }, /not finite/],
    ["two decimal marks", `${clean}X\t1,5\t1\n`, { line: 4, column: "A" }, /another decimal mark/],
    ["what may be thousands", "id\tA\tB\nX\t12\t1,234\n", { line: 2, column: "B" }, /thousands/],
    ["an open quote", `${clean}"X\t1\t2\nY\t1\t2\n`, { line: 4 }, /quote/],
    ["no header", "X\t1.5\t2\nY\t1\t2\n", { line: 1 }, /header should be/],
    ["no ids", "A\tB\n1.5\t2\n2.5\t2\n", { line: 2, column: 1 }, /ids should be/],
    ["an unnamed sample", "id\t\tB\nX\t1\t2\n", { line: 1, column: 2 }, /no name/],
    ["a row of totals", `${clean}Total\t1\t2\n`, { line: 4 }, /summary row/],
    ["no rows", "id\tA\tB\n", { line: 1 }, /no rows/],
    ["nothing", "", { line: 1 }, /no table/],
    ["spaces as delimiters", "id A B\nX 1 2\n", { line: 1 }, /one column/],
    ["another encoding", Buffer.from(`${clean}é\t1\t2\n`, "latin1"), { line: 4 }, /UTF-8/],
    ["a truncated gzip file", gzipSync(clean).subarray(0, 30), {}, /truncated/],
  ])("rejects %s", async (_, content, location, message) => {
    const [problem] = await captureProblems(readMatrix(createTestFile(content)));
    expect(problem).toMatchObject({ file: "data.tsv", ...location });
    expect(problem.message).toMatch(message);
    expect(problem.remedy).toBeTruthy();
  });

  it("reports at most 10 problems", async () => {
    const problems = await captureProblems(
      readMatrix(createTestFile(clean + "X\t?\t1\n".repeat(50))),
    );
    expect(problems.map(({ line }) => line)).toEqual([4, 5, 6, 7, 8, 9, 10, 11, 12, 13]);
  });

  it.each([
    ["plain", (i) => `gène${i}`, 1],
    ["quoted", (i) => `"gène\r\n${i}"`, 2],
  ])("preserves %s rows and their line numbers across chunks", async (_, formatId, linesPerRow) => {
    const rows = Array.from({ length: 70_000 }, (_, i) => `${formatId(i)},${i}.5,-${i + 1}\r\n`);
    const { matrix, lines } = await readMatrix(
      createTestFile(gzipSync(`id,A,B\r\n${rows.join("")}`)),
    );
    expect(matrix.rowIds.map((id) => id.replace("\n", "")).join()).toBe(
      rows.map((_, i) => `gène${i}`).join(),
    );
    expect(
      matrix.values.every(
        (value, index) => value === (index % 2 ? -(index + 1) / 2 : index / 2 + 0.5),
      ),
    ).toBe(true);
    expect(lines.at(-1)).toBe(2 + 69_999 * linesPerRow);
  });

  it.each([
    [{ matrixCells: 3 }, 3, /3 cells/],
    [{ columns: 1 }, 1, /1 columns/],
    [{ lines: 2 }, 3, /2 lines/],
    [{ bytes: 10 }, 1, /10 bytes/],
  ])("enforces the limit %j", async (limit, line, message) => {
    const problems = await captureProblems(
      readMatrix(createTestFile(clean), { ...INPUT_LIMITS, ...limit }),
    );
    expect(problems).toMatchObject([{ line, message: expect.stringMatching(message) }]);
  });

  it("rejects an overlong line before reaching the truncated end of the file", async () => {
    const bytes = gzipSync(clean + "1".repeat(3 * INPUT_LIMITS.lineLength)).subarray(0, -20);
    const [problem] = await captureProblems(readMatrix(createTestFile(bytes)));
    expect(problem).toMatchObject({ line: 4, message: expect.stringMatching(/4,000,000 char/) });
  });
});
