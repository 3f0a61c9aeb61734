import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, it } from "vitest";
import { readExpressionFile, readSampleTable } from "../read-formats";
import { createTestFile, captureProblems } from "../test/files";
import { SAMPLE_MATRIX, SHEET_ROWS, createXlsxFile } from "../test/samples";

function editEntry(bytes, path, pattern, replacement) {
  const entries = unzipSync(bytes);
  entries[path] = strToU8(strFromU8(entries[path]).replace(pattern, replacement));
  return zipSync(entries);
}

const createWorkbook = (xml) =>
  createXlsxFile({
    Data: [
      ["id", "S1", "S2"],
      ["A", { xml }, 2],
      ["B", 3, 4],
    ],
  });
const readValues = async (input) => (await readExpressionFile(input))[0].matrix.values;

it.each(["><f>C2+1</f><v/></c>", "><f>C2+1</f></c>", ' t="str"><f t="shared" si="0"/></c>'])(
  "names the cell of the uncalculated formula %s, in a matrix and in a sample table",
  async (xml) => {
    for (const read of [readExpressionFile, readSampleTable]) {
      const [problem] = await captureProblems(read(createTestFile(createWorkbook(xml))));
      expect(problem.message).toMatch(/cell B2 of the sheet "Data" has a formula/);
    }
  },
);

it("rejects the placeholder 0 that XlsxWriter stores for a formula", async () => {
  const flag = '</sheets><calcPr fullCalcOnLoad="1"/>';
  const bytes = createWorkbook("><f>C2+1</f><v>0</v></c>");
  const [problem] = await captureProblems(
    readValues(createTestFile(editEntry(bytes, "xl/workbook.xml", "</sheets>", flag))),
  );
  expect(problem.message).toContain("cell B2");
});

it.each([
  ["><f>C2-2</f><v>0</v></c>", 0],
  [' t="str"><f>""</f><v></v></c>', NaN],
  [' t="e"><f>NA()</f><v>#N/A</v></c>', NaN],
])("reads the calculated formula %s", async (xml, expected) => {
  expect([...(await readValues(createTestFile(createWorkbook(xml))))]).toEqual([expected, 2, 3, 4]);
});

it("ignores an uncalculated formula in another sheet", async () => {
  const bytes = createXlsxFile({ SHEET: SHEET_ROWS, Notes: [[{ xml: "><f>1+1</f></c>" }]] });
  expect(await readValues(createTestFile(bytes))).toEqual(SAMPLE_MATRIX.values);
});

it("does not count an empty, styled cell towards the cell limit", async () => {
  const row = '<row r="1048576"><c r="Z1048576" s="1"/></row></sheetData>';
  const bytes = editEntry(
    createXlsxFile({ SHEET: SHEET_ROWS }),
    "xl/worksheets/sheet0.xml",
    "</sheetData>",
    row,
  );
  expect(await readValues(createTestFile(bytes))).toEqual(SAMPLE_MATRIX.values);
});

it.each(["hidden", "veryHidden"])("reads a %s sheet only by name", async (state) => {
  const sheets = createXlsxFile({
    Old: [
      ["id", "S1"],
      ["A", 7],
    ],
    SHEET: SHEET_ROWS,
  });
  const input = createTestFile(
    editEntry(sheets, "xl/workbook.xml", 'name="Old"', `$& state="${state}"`),
  );
  expect(await readValues(input)).toEqual(SAMPLE_MATRIX.values);
  expect([...(await readValues({ ...input, part: "Old" }))]).toEqual([7]);
});

it("does not read a hidden sheet in place of a visible one that has no rows", async () => {
  const sheets = createXlsxFile({ New: [["id", "S1"]], SHEET: SHEET_ROWS });
  const bytes = editEntry(sheets, "xl/workbook.xml", 'name="SHEET"', '$& state="hidden"');
  const [{ message }] = await captureProblems(readValues(createTestFile(bytes)));
  expect(message).toBe('None of these sheets is a visible table: "New", "SHEET".');
});

it("skips a chart sheet", async () => {
  const path = "xl/_rels/workbook.xml.rels";
  const bytes = editEntry(
    createXlsxFile({ Chart: [], SHEET: SHEET_ROWS }),
    path,
    '/worksheet"',
    '/chartsheet"',
  );
  expect(await readValues(createTestFile(bytes))).toEqual(SAMPLE_MATRIX.values);
});
