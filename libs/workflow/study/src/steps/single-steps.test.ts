import { expect, it } from "vitest";
import {
  prepareFactorFit,
  prepareFactorSearch,
  prepareNormalization,
  preparePoe,
  prepareRegression,
} from "./single-steps";
import {
  createExpressionText,
  SAMPLE_IDS,
  createNamedFile,
  prepareTestAnalysis,
  createExpressionRow,
  createSampleTable,
  formatTsv,
} from "../test/prepare";

const x = createNamedFile(
  "x.tsv",
  createExpressionText(["Z", "AFFX-1", "A"]) +
    formatTsv(
      createExpressionRow("twin", 3),
      ["flat", ...SAMPLE_IDS.map(() => 5)],
      createExpressionRow("Z", 0.01),
    ),
);

it("normalize only parses unless an option is set", async () => {
  const file = createNamedFile("x.tsv", "id\ta\tb\nB\t45000\tNA\nB\t1\t1\n");
  expect((await prepareNormalization(file)).expression).toEqual({
    rowIds: ["B", "B"],
    columnIds: ["a", "b"],
    values: Float64Array.of(45000, NaN, 1, 1),
  });
  expect((await prepareNormalization(x, { filter: { minRange: 1 } })).expression.rowIds).toEqual([
    "Z",
    "AFFX-1",
    "A",
    "twin",
  ]);
});

it("normalize returns the matrix of run if it is given features", async () => {
  const text =
    createExpressionText(["p1", "p2", "p3", "AFFX-1"]) +
    formatTsv(createExpressionRow("p4", 9).fill("NA", 2, 3));
  const features = "id\tsymbol\np1\tB\np2\tA\np3\tB\np4\tC\n";
  const yaml = "studies: { a: { expression: x.tsv, features: f.tsv, normalize: [quantile] } }";
  const expected = await prepareTestAnalysis(yaml, { "x.tsv": text, "f.tsv": features });
  const options = { features: createNamedFile("f.tsv", features), normalize: ["quantile"] };
  const actual = await prepareNormalization(createNamedFile("x.tsv", text), options);
  expect(actual.expression).toEqual(expected.expression);
  expect(actual.expression.rowIds.toSorted()).toEqual(["A", "B", "C"]);
});

it("regress keeps the rows' order and joins the design by id", async () => {
  const design = createNamedFile(
    "d.tsv",
    createSampleTable({ on: "1 1 1 0 0 0 0" }, SAMPLE_IDS.slice(1).toReversed()),
  );
  const prepared = await prepareRegression(x, design, { joinBy: "feature" });
  expect(prepared.controls.rowIds).toEqual(["control_1"]);
  expect(prepared.expression).toMatchObject({
    rowIds: ["Z", "A"],
    columnIds: SAMPLE_IDS.slice(1),
  });
  expect(prepared.design).toEqual({
    rowIds: ["on"],
    columnIds: SAMPLE_IDS.slice(1),
    values: Float64Array.of(0, 0, 0, 0, 1, 1, 1),
  });
  const collinear = createNamedFile(
    "d.tsv",
    createSampleTable({ on: "1 1 1 1 0 0 0 0", off: "0 0 0 0 1 1 1 1" }),
  );
  await expect(prepareRegression(x, collinear)).rejects.toThrow(
    /d.tsv, line 1, column off: .*collinear with "on"/,
  );
});

it("factor keeps identical rows once, and rejects a founder that is dropped", async () => {
  expect((await prepareFactorFit(x, { founders: 3 })).expression.rowIds).toEqual([
    "Z",
    "AFFX-1",
    "A",
  ]);
  await expect(prepareFactorFit(x, { founders: 5 })).rejects.toThrow(
    /line 5: "twin".*\n.*line 6: "flat".*constant/,
  );
  await expect(prepareFactorSearch(x, { anchors: ["twin"] })).rejects.toThrow(
    /"twin" was left out \(identical/,
  );
  await expect(
    prepareFactorSearch(createNamedFile("x.tsv", createExpressionText(["ESR1", "PGK1"])), {
      anchors: ["ESR11"],
    }),
  ).rejects.toThrow(/Did you mean "ESR1"/);
});

it("poe keeps identical, constant and repeated rows, and drops only rows with many missing values", async () => {
  const setMissing = (cells, count) =>
    cells.map((cell, index) => (index > 0 && index <= count ? "NA" : cell));
  const more = formatTsv(
    setMissing(["level", ...SAMPLE_IDS.map(() => 6)], 1),
    setMissing(createExpressionRow("one gap", 4), 1),
    setMissing(createExpressionRow("gaps", 5), 4),
  );
  const file = createNamedFile("x.tsv", Buffer.from(x.bytes).toString() + more);
  const { expression, dropped, warnings } = await preparePoe(file);
  expect(expression.rowIds).toEqual(["Z", "AFFX-1", "A", "twin", "flat", "Z", "level", "one gap"]);
  expect(expression.values.every(Number.isFinite)).toBe(true);
  expect([...expression.values.slice(6 * SAMPLE_IDS.length, 7 * SAMPLE_IDS.length)]).toEqual(
    SAMPLE_IDS.map(() => 6),
  );
  expect(dropped).toEqual([{ feature: "gaps", reason: "gaps" }]);
  expect(warnings.join()).not.toMatch(/constant/);
});
