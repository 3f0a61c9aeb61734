import { expect, it } from "vitest";
import { readExpressionFile } from "../read-formats";
import { createTestFile, captureProblems } from "../test/files";

/** Creates a table with `headings`. A heading that starts with `*` marks a signal column. */
function createTable(headings) {
  const header = headings.map((heading) => heading.replace("*", ""));
  let signal = 100;
  const createCell = (heading) =>
    heading.startsWith("*") ? ++signal : /call|detection$/i.test(heading) ? "P" : 0.01;
  const rows = ["p1", "p2"].map((id) => [id, ...headings.map(createCell)]);
  return createTestFile(
    [["ID_REF", ...header], ...rows].map((cells) => cells.join("\t")).join("\n"),
  );
}

const expandPerSample = (...templates) =>
  ["S1", "S2"].flatMap((id) => templates.map((template) => template.replace("@", id)));

it.each([
  [expandPerSample("*@.AVG_Signal", "@.Detection Pval")],
  [expandPerSample("*@", "Detection Pval")],
  [expandPerSample("Detection Pval", "*@")],
  [["*S1", "Detection.Pval", "*S2", "Detection.Pval.1"]],
  [["*S1", "Detection Pval...3", "*S2", "Detection Pval...5"]],
  [["*S1", "*S2", "S1_detection_pvalue", "S2_detection_pvalue"]],
  [expandPerSample("@.MIN_Signal", "*@.AVG_Signal", "@.MAX_Signal", "@.NARRAYS", "@.ARRAY_STDEV")],
  [[...expandPerSample("*@.AVG_Signal", "@.BEAD_STDERR", "@.Avg_NBEADS"), "PROBE_START", "GI"]],
  [expandPerSample("*AVG_Signal-@", "BEAD_STDEV-@", "Detection-@")],
  [expandPerSample("*@_Signal", "@_Detection", "@_Detection p-value", "@_Stat Pairs Used")],
  [expandPerSample("*@.mas5-Signal", "@.mas5-Detection", "@.mas5-Detection p-value")],
  [expandPerSample("*@", "ABS_CALL", "DETECTION P-VALUE")],
  [expandPerSample("*@", "@ call", "@ SE")],
])("reads only the signal columns of %j", async (headings) => {
  const [{ matrix, ignoredColumns }] = await readExpressionFile(createTable(headings));
  expect(matrix.columnIds).toEqual(["S1", "S2"]);
  expect([...matrix.values]).toEqual([101, 102, 103, 104]);
  expect(ignoredColumns).toEqual(headings.filter((heading) => !heading.startsWith("*")));
});

it.each([
  [["P1_SD", "P2_PR", "P3_SD", "P4_PD"]],
  [["P1", "P1_SD", "P2", "P3"]],
  [["SE_1", "SE_2", "WT_1", "WT_2"]],
  [["WT_1", "SD_1", "WT_2", "SD_2"]],
  [["PR", "SD"]],
  [["PVALB", "CALL", "TP53"]],
  [["low_signal", "high_signal"]],
])("keeps the samples %j", async (ids) => {
  const [{ matrix }] = await readExpressionFile(createTable(ids.map((id) => `*${id}`)));
  expect(matrix.columnIds).toEqual(ids);
});

it("rejects a file that has only detection P values", async () => {
  const [problem] = await captureProblems(
    readExpressionFile(createTable(expandPerSample("@.Detection Pval"))),
  );
  expect(problem.message).toContain('"S1.Detection Pval" is not expression');
});
