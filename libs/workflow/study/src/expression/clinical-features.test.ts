import { createRange, getRow } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { draftStudies } from "../drafting/draft";
import { formatDraft } from "../drafting/draft-text";
import { prepareNewSamples } from "../scoring/new-samples";
import {
  prepareFactorFit,
  prepareNormalization,
  preparePoe,
  prepareRegression,
} from "../steps/single-steps";
import { prepareSurvivalTable } from "../steps/survival-table";
import {
  createNamedFile,
  prepareTestAnalysis,
  createExpressionRow,
  createStudyYaml,
  formatTsv,
} from "../test/prepare";

const IDS = createRange(12).map((index) => `s${index + 1}`);
const GENES = ["OS9", "TIMELESS", "DFFA", "AGER", "EFS", "TP53"];
const createGeneRows = (genes = GENES) =>
  genes.map((gene, index) => createExpressionRow(gene, index + 1, IDS));
const createRow = (name, getValue) => [name, ...createRange(IDS.length).map(getValue)];
const transposeRows = (rows) => rows[0].map((_, index) => rows.map((cells) => cells[index]));
const formatByRow = (...rows) => formatTsv(["id", ...IDS], ...rows);
const formatByColumn = (...rows) => formatTsv(...transposeRows([["id", ...IDS], ...rows]));

const TIME = createRow("OS.time", (index) => 1.5 + index);
const EVENT = createRow("OS", (index) => index % 2);
const OUTCOME = "outcome: { time: OS.time, unit: years, event: OS }";
const COMBINED = "studies:\n  a:\n    expression: c.tsv\n    transposed: true\n    samples: c.tsv";

it("excludes the outcome from a file that is both expression and samples", async () => {
  const files = { "c.tsv": formatByColumn(TIME, EVENT, ...createGeneRows()) };
  const { expression, summary, columns, warnings } = await prepareTestAnalysis(
    `${COMBINED}\n    ${OUTCOME}`,
    files,
  );
  expect(expression.rowIds.toSorted()).toEqual(GENES.toSorted());
  expect(columns).toEqual(["OS.time", "OS"]);
  expect(summary).toMatchObject({ features: 6, outcome: { known: 12, events: 6 } });
  expect(warnings).toMatch(/Excluded 2 clinical variables .*: "OS.time", "OS"\./);
});

it("excludes named columns, other outcomes, text columns and adjacent integer codes", async () => {
  const [first, ...others] = createGeneRows();
  const text = formatByColumn(
    createRow("span", (index) => 400.5 * (index + 1)),
    createRow("fate", (index) => ["Dead", "Alive"][index % 2]),
    createRow("DFS.time", (index) => 300.5 + index),
    createRow("age", (index) => (index === 0 ? ">89" : 50 + index)),
    createRow("tamoxifen", (index) => index % 3),
    first,
    createRow("npi", (index) => 2.5 + (index % 5)),
    createRow("hospital", (index) => ["Lund", "Oslo"][index % 2]),
    ...others,
  );
  const yaml = `${COMBINED}
    outcome: { time: span, unit: days, event: fate, eventValue: Dead }
factors: { studies: a, anchors: OS9 }
survival: { covariates: npi }`;
  const { expression, covariates } = await prepareTestAnalysis(yaml, { "c.tsv": text });
  expect(expression.rowIds.toSorted()).toEqual(GENES.toSorted());
  expect(covariates.rowIds).toEqual(["npi"]);
});

it("excludes rows that copy a separate sample table, but not a gene with a column's name", async () => {
  const genes = createGeneRows();
  const score = createRow("npi", (index) => 2.5 + (index % 5));
  const mutation = createRow("TP53", (index) => Number(index % 3 === 0));
  const files = {
    "x.tsv": formatByRow(["V1", ...TIME.slice(1)], ...genes, score, EVENT),
    "s.tsv": formatByColumn(TIME, EVENT, score, mutation, genes[0]),
  };
  const sections = "factors: { studies: a, anchors: OS9 }\nsurvival: { covariates: [npi, TP53] }";
  const { expression, warnings } = await prepareTestAnalysis(
    createStudyYaml(OUTCOME, sections),
    files,
  );
  expect(expression.rowIds.toSorted()).toEqual(GENES.toSorted());
  expect([...getRow(expression, expression.rowIds.indexOf("TP53"))]).toEqual(
    genes[5].slice(1).map(Number),
  );
  expect(warnings).toContain('"V1", "npi", "OS".');
});

it("excludes a rounded copy of the time in another unit", async () => {
  const days = createRow("V1", (index) =>
    index === 3 ? "NA" : Math.round(365.25 * (1.5 + index)),
  );
  const files = {
    "x.tsv": formatByRow(...createGeneRows(), days),
    "s.tsv": formatByColumn(TIME, EVENT),
  };
  const { expression, warnings } = await prepareTestAnalysis(createStudyYaml(OUTCOME), files);
  expect(expression.rowIds.toSorted()).toEqual(GENES.toSorted());
  expect(warnings).toMatch(/Excluded 1 clinical variable .*: "V1"\./);
});

it("keeps a gene that is expressed only in the one patient with an event", async () => {
  const event = createRow("OS", (index) => Number(index === 2));
  const gene = createRow("SPARSE", (index) => (index === 2 ? 6.5 : 0));
  const files = {
    "x.tsv": formatByRow(...createGeneRows(), gene),
    "s.tsv": formatByColumn(TIME, event),
  };
  const { warnings } = await prepareTestAnalysis(createStudyYaml(OUTCOME), files);
  expect(warnings).not.toContain("clinical variable");
});

it("excludes outcomes in single steps and from samples to score", async () => {
  const status = createRow("vital_status", (index) => ["Dead", "Alive"][index % 2]);
  const file = createNamedFile("c.tsv", formatByColumn(TIME, status, ...createGeneRows()));
  const options = { transposed: true };
  const design = createNamedFile("d.tsv", formatByColumn(createRow("arm", (index) => index % 2)));
  const genes = GENES.map((key) => ({ key }));
  const results = await Promise.all([
    prepareFactorFit(file, options),
    preparePoe(file, options),
    prepareRegression(file, design, options),
    prepareNormalization(file, { ...options, normalize: ["quantile"] }),
    prepareNewSamples(file, { ...options, joinBy: "symbol", genes }),
  ]);
  for (const { expression, warnings } of results) {
    expect(expression.rowIds.toSorted()).toEqual(GENES.toSorted());
    expect(warnings.join()).toContain('"OS.time", "vital_status"');
  }
});

it("keeps every row when a file is only read", async () => {
  const { expression } = await prepareNormalization(
    createNamedFile("x.tsv", formatByRow(TIME, EVENT)),
  );
  expect(expression.rowIds).toEqual(["OS.time", "OS"]);
});

it("does not take another endpoint for a candidate of `survival`", async () => {
  const text = formatByColumn(
    TIME,
    EVENT,
    createRow("DFS.time", (index) => 1 + index),
    createRow("er_status", (index) => Number(index > 4)),
  );
  const outcome = { time: "OS.time", unit: "years", event: "OS" };
  const { candidates, warnings } = await prepareSurvivalTable(
    createNamedFile("t.tsv", text),
    outcome,
  );
  expect(candidates.rowIds).toEqual(["er_status"]);
  expect(warnings.join()).toContain('not candidates: "DFS.time"');
});

it.each([30, 120])("drafts a file of outcomes and %i genes as one study", async (geneCount) => {
  const genes = createGeneRows(createRange(geneCount).map((index) => `G${index}`));
  const time = createRow("OS.days", (index) => 300 + 25 * index * index);
  const text = formatByColumn(time, EVENT, ...genes);
  const yaml = formatDraft(await draftStudies([createNamedFile("c.tsv", text)]), (name) => name);
  expect(yaml).not.toContain("normalize");
  expect((await prepareTestAnalysis(yaml, { "c.tsv": text })).summary).toMatchObject({
    features: geneCount,
    outcome: { known: 12, events: 6 },
  });
});
