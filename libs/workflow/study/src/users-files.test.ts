// Prepares studies from files with real-world formatting. docs/inputs.md specifies the results.
import { gzipSync } from "node:zlib";
import { writeMatrix } from "@metafactor/formats";
import { expect, it } from "vitest";
import { createSeriesMatrix } from "../../../io/formats/src/test/samples";
import {
  createExpressionText,
  SAMPLE_IDS,
  prepareTestAnalysis,
  createExpressionRow,
  createSampleTable,
  createStudyYaml,
  formatTsv,
} from "./test/prepare";

const COLUMNS = { t: "1 2 3 4 5 6 7 8", e: "1 0 1 0 1 0 1 1", arm: "on on on on off off off off" };
const OUTCOME = "outcome: { time: t, unit: years, event: e }";
const FACTORS = "factors: { studies: a, anchors: A }\n";
const formatTerms = (text) => `signatures:\n  a: { terms: { ${text} } }`;
const clean = createExpressionText(["A", "B", "C"]).replace("8.841", "8.8411");

const read = ({
  x = clean,
  columns,
  s = createSampleTable({ ...COLUMNS, ...columns }),
  keys = OUTCOME,
  more = "",
  yaml = createStudyYaml(keys, more),
  ...files
}) => prepareTestAnalysis(yaml, { "x.tsv": x, "s.tsv": s, ...files });
const transposed = formatTsv(
  ["id", "A", "B", "C"],
  ...SAMPLE_IDS.map((id, j) => [
    id,
    ...clean
      .split("\n")
      .slice(1, 4)
      .map((line) => line.split("\t")[j + 1]),
  ]),
);
const createTwoStudyYaml = (keys) =>
  `${createStudyYaml(OUTCOME)}  b: { expression: y.tsv, samples: s.tsv }\n${formatTerms("on: { arm: on }").replace("a:", "b:")}\n${keys}`;

it.each(
  Object.entries({
    "semicolons, decimal commas, quotes, CRLF, a byte-order mark and gzip": {
      x: gzipSync(
        `\uFEFF${clean.replaceAll("\t", ";").replaceAll(".", ",").replaceAll("\n", "\r\n").replace("A", '"A"')}`,
      ),
    },
    "titles, comments, empty rows and columns, and spaces": {
      x: `Title\n# note\n${clean.replaceAll("\t", " , ").replaceAll("\n", ",,\n\n")}`,
    },
    "R's short header": { x: clean.slice(3) },
    "samples in rows, when declared": { x: transposed, keys: `${OUTCOME}\n    transposed: true` },
    "sample rows in another order, and an extra one": {
      s: createSampleTable({ t: "9 8 7 6 5 4 3 2 1", e: "0 1 1 0 1 0 1 0 1" }, [
        "s9",
        ...SAMPLE_IDS.toReversed(),
      ]),
    },
    "ids in another letter case": {
      s: createSampleTable(
        COLUMNS,
        SAMPLE_IDS.map((id) => id.toUpperCase()),
      ),
    },
    "events in words": { columns: { e: "1:DECEASED 0:LIVING TRUE FALSE yes no 1 1" } },
  }),
)("gives the clean result for %s", async (_, changes) => {
  const [expected, actual] = [await read({}), await read(changes)];
  expect([actual.expression, actual.outcomes]).toEqual([expected.expression, expected.outcomes]);
  expect(actual.summary.description.join()).toMatch(/5 events/);
});

it.each([
  ["a ragged row", { x: `${clean}D\t1\n` }, /^x.tsv, line 5, column 3/],
  ["a truncated gzip file", { x: gzipSync(clean).subarray(0, -9) }, /^x.tsv, line \d: .*truncated/],
  ["text in a numeric cell", { x: clean.replace("8.8411", "high") }, /^x.tsv, line 2, column s1/],
  ["samples in rows", { x: transposed }, /match this file's rows, not its columns/],
  ["a sample id twice", { x: clean.replace("s2", "s1") }, /"s1" is also in column 2/],
  [
    "studies with no ids in common",
    { yaml: createTwoStudyYaml(FACTORS), "y.tsv": createExpressionText(["X", "Y"]) },
    /"X".*"A"|"A".*"X"/,
  ],
  [
    "intensities with no transform",
    { x: clean.replace("8.8411", "45000") },
    /`normalize: \[log2\]`/,
  ],
  [
    "collinear terms",
    { more: formatTerms("yes: { arm: on }, no: { arm: off }") },
    /"no".*"yes"|"yes".*"no"/,
  ],
  [
    "a term that matches no sample",
    { more: formatTerms("high: { arm: double }") },
    /"high".*matches no sample/,
  ],
  [
    "a value with a typo",
    {
      columns: { arm: "drug drug. ｄｒｕｇ drug no no no no" },
      more: formatTerms("on: { arm: drug }"),
    },
    /another spelling[^]*another spelling/,
  ],
  ["events coded 1 and 2", { columns: { e: "1 2 1 2 1 2 1 2" } }, /eventValue/],
  ["a time with no unit", { keys: "outcome: { time: t, event: e }" }, /unit` is missing/],
  ["a negative time", { columns: { t: "-1 2 3 4 5 6 7 8" } }, /^s.tsv, line 2, column t/],
  ["follow-up of 4,000 years", { columns: { t: "4000 2 3 4 5 6 7 8" } }, /days/],
  [
    "a GEO series with an empty table",
    { x: createSeriesMatrix({ rows: [] }) },
    /supplementary files/,
  ],
  ["a line past the limit", { x: "8".repeat(5e6) }, /limit of 4,000,000 characters/],
])("rejects %s", async (_, changes, message) => {
  await expect(async () => read(changes)).rejects.toThrow(message);
});

it.each(["NA", "NaN", "null", "#N/A", "[Not Available]", ""])(
  "reads %j as missing, not as zero",
  async (cell) => {
    const { expression, summary } = await read({ x: clean.replace("8.8411", cell) });
    expect([summary.gaps, expression.values[0] > 7]).toEqual([1, true]);
  },
);

it("lists unmatched samples, and reports those that R reformatted", async () => {
  const x = createExpressionText(undefined, ["X1A2", "TCGA.A1", "lost", ...SAMPLE_IDS.slice(3)]);
  const { warnings } = await read({
    x,
    s: createSampleTable(COLUMNS, ["1A2", "TCGA-A1", "extra", ...SAMPLE_IDS.slice(3)]),
  });
  expect(warnings).toMatch(/X1A2 = 1A2.*TCGA.A1 = TCGA-A1[^]*"lost"[^]*"extra"/);
});

it("collapses repeated symbols, and reports ambiguous, date-converted and constant rows", async () => {
  const x =
    createExpressionText(["A", "A", "DDR1 /// MIR4640", "---", "1-Mar", "45352"]) +
    formatTsv(["FLAT", ...SAMPLE_IDS.map(() => 7.5)]);
  const prepared = await read({ x });
  expect(prepared.expression.rowIds).toEqual(["A", "45352"]);
  expect(prepared.dropped.map(({ reason }) => reason).sort()).toEqual([
    "ambiguous",
    "constant",
    "less variable",
    "no symbol",
    "no symbol",
  ]);
  expect(prepared.warnings).toMatch(/"1-Mar"[^]*"FLAT"/);
});

it("joins Ensembl ids across their versions", async () => {
  const { shared } = await read({
    x: createExpressionText(["A", "ENSG00000141510.16"]),
    yaml: createTwoStudyYaml(FACTORS),
    "y.tsv": createExpressionText(["ENSG00000141510"]),
  });
  expect(shared).toEqual([{ study: "b", rows: 1 }]);
});

it("halves the smallest time for a zero, leaves out unknown outcomes, and reports a shared patient", async () => {
  const { outcomes, warnings } = await read({
    columns: { t: "0 2 NA 4 5 6 7 8", e: "1 0 1 NA 1 0 1 1", patient: "p q r s t u v p" },
  });
  expect([...outcomes.years]).toEqual([1, 2, 5, 6, 7]);
  expect(warnings).toMatch(/several samples.*1 sample without/);
});

it("encodes a text covariate with a missing value", async () => {
  const { covariates, summary } = await read({
    columns: { grade: "G1 G2 G3 G1 G2 G3 G1 NA" },
    more: `${FACTORS}survival: { covariates: grade }`,
  });
  expect([covariates.rowIds, covariates.values[7]]).toEqual([["grade=G2", "grade=G3"], 2 / 7]);
  expect([...summary.description, ...summary.warnings].join("\n")).toMatch(
    /grade.*\b1\b|\b1\b.*grade/,
  );
});

it("keeps a formula, a tag and a path as text", async () => {
  const ids = ["=SUM(A1)", "<script>", "../x"];
  const prepared = await read({
    x: formatTsv(["id", ...SAMPLE_IDS], ...ids.map((id, i) => createExpressionRow(id, i + 1))),
  });
  expect(prepared.expression.rowIds).toEqual(ids);
  expect([...writeMatrix(prepared.expression, "id")].join("")).toContain("\n'=SUM(A1)\t");
});
