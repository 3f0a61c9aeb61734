import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { hasSharedDirectory, resolveSharedPath } from "../../../../tools/test/shared";
import {
  createExpressionText,
  SAMPLE_IDS,
  prepareTestAnalysis,
  createExpressionRow,
  createSampleTable,
  createStudyYaml,
  formatTsv,
} from "./test/prepare";

const plain = "studies:\n  a:\n    expression: x.tsv\n";
const probes = {
  "x.tsv":
    createExpressionText(["p1", "p2", "p3", "p4", "AFFX-1", "AFFX-2"]) +
    formatTsv(
      ["flat", ...SAMPLE_IDS.map(() => 5)],
      createExpressionRow("holed", 9).fill("NA", 1, 4),
      ["p5", 1, 9, 1, 9, "NA", 9, 1, 9],
    ),
  "f.tsv": "ID\tGene Symbol\np1\tA\np2\tB /// C\np3\t1-Mar\np4\tD\np5\tA\nflat\tE\nholed\tF\n",
};

it("returns one imputed row for each gene, and a drop reason for every other row", async () => {
  const { expression, genes, dropped, controls, summary, warnings } = await prepareTestAnalysis(
    `${plain}    features: f.tsv`,
    probes,
  );
  expect(expression.rowIds).toEqual(["D", "A"]);
  expect(expression.values.every(Number.isFinite)).toBe(true);
  expect(genes).toEqual({ features: ["p4", "p5"], symbols: ["D", "A"] });
  expect(dropped.map(({ feature, reason }) => `${feature} ${reason}`)).toEqual([
    "p1 less variable",
    "p2 ambiguous",
    "p3 no symbol",
    "AFFX-1 control probe",
    "AFFX-2 control probe",
    "flat constant",
    "holed gaps",
  ]);
  expect(controls.rowIds).toHaveLength(2);
  expect(summary).toMatchObject({ features: 9, rows: 2, gaps: 1, samples: 8 });
  expect(warnings).toMatch(/dates.*"1-Mar"/);
});

it("finds a gene anchor's probe when joining by feature, and suggests a similar name", async () => {
  const yaml = (anchors) =>
    `${plain}    features: f.tsv\njoinBy: feature\nfactors: { studies: a, anchors: [${anchors}] }`;
  expect((await prepareTestAnalysis(yaml("A, p2"), probes)).anchors).toEqual([
    { name: "A", row: "p5" },
    { name: "p2", row: "p2" },
  ]);
  await expect(prepareTestAnalysis(yaml("flat, P4"), probes)).rejects.toThrow(
    /line 6: .*\(constant\)[^]*Did you mean "p4"/,
  );
});

it("requires a log transform for intensities, and applies it", async () => {
  const files = { "x.tsv": "id\ta\tb\nA\t16\t32768\nB\t8\t4\n" };
  await expect(prepareTestAnalysis(plain, files)).rejects.toThrow(
    /x.tsv, line 2, column b: .*normalize: \[log2\]/,
  );
  const { expression } = await prepareTestAnalysis(`${plain}    normalize: [log2]`, files);
  expect([...expression.values]).toEqual([4, 15, 3, 2].map((value) => expect.closeTo(value, 12)));
  expect(
    (await prepareTestAnalysis(`${plain}    normalize: none`, files)).expression.values[1],
  ).toBe(32768);
});

it("locates the error at a filter that removes every row", async () => {
  await expect(prepareTestAnalysis(`${plain}    filter: { minMedian: 20 }`)).rejects.toThrow(
    /a.yaml, line 4: No feature is left/,
  );
});

it("joins Ensembl ids across versions, and rejects studies with no common ids", async () => {
  const yaml = `${createStudyYaml()}  b: { expression: y.tsv }\nsignatures: { a: { terms: { t: { on: 1 } } } }\nfactors: { studies: b }`;
  const files = {
    "x.tsv": createExpressionText(["ENSG00000141510.16", "K"]),
    "s.tsv": createSampleTable({ on: "0 0 0 0 1 1 1 1" }),
  };
  const joined = await prepareTestAnalysis(yaml, {
    ...files,
    "y.tsv": createExpressionText(["ENSG00000141510"]),
  });
  expect(joined.shared).toEqual([{ study: "a", rows: 1 }]);
  await expect(
    prepareTestAnalysis(yaml, { ...files, "y.tsv": createExpressionText(["Z"]) }),
  ).rejects.toThrow(/line 2: "a" .*"K".* no ids in common with "b" \("Z"\)/);
});

it("lists the problems of all files and studies together", async () => {
  const files = { "x.tsv": "id\ta\nA\t?\n", "s.tsv": "id\tt\n", "y.tsv": "id\ta\tb\nA\t1\n" };
  await expect(
    prepareTestAnalysis(`${createStudyYaml()}  b: { expression: y.tsv }`, files),
  ).rejects.toMatchObject({
    problems: [{ file: "x.tsv" }, { file: "s.tsv" }, { file: "y.tsv" }],
  });
});

it("keeps names and lines out of a task's input", async () => {
  const moved = `# A comment\n\n${plain.replace("a:", "renamed:").replace("x.tsv", "y.tsv")}`;
  expect((await prepareTestAnalysis(moved, { "y.tsv": createExpressionText() })).inputs).toEqual(
    (await prepareTestAnalysis(plain)).inputs,
  );
});

describe.skipIf(!hasSharedDirectory)("on real studies", () => {
  const files = (name) => ({
    "x.tsv": readFileSync(resolveSharedPath("data", name, "expression.tsv.gz")),
    "s.tsv": readFileSync(resolveSharedPath("data", name, "samples.tsv")),
    "f.tsv": readFileSync(resolveSharedPath("data", name, "features.tsv")),
  });

  it("imputes van 't Veer's cohort and reports its array with many missing values", async () => {
    const keys =
      "features: f.tsv\n    outcome: { time: followup_years, unit: years, event: metastases }";
    const { expression, summary, warnings } = await prepareTestAnalysis(
      createStudyYaml(keys),
      files("vantveer2002"),
    );
    expect(expression.values.every(Number.isFinite)).toBe(true);
    expect(summary.outcome).toEqual({ known: 97, events: 46 });
    expect(warnings).toMatch(/Samples that are over 20% missing: "Sample_54"\./);
  });

  it("drops the control that is confounded with time in the oestrogen experiment", async () => {
    const signatures =
      "signatures: { a: { terms: { e2: { estrogen: present }, late: { time.h: 48 } } } }";
    const { warnings } = await prepareTestAnalysis(
      createStudyYaml("", signatures),
      files("invitro_mcf7_estrogen_2x2"),
    );
    expect(warnings).toMatch(/control_1 was dropped.*"late"/);
  });
});
