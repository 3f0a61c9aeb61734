import { createRange } from "@metafactor/matrix";
import { beforeAll, describe, expect, it } from "vitest";
import { runTestAnalysis, checkTestAnalysis } from "../test/meta-analysis";
import { duplicateSamples } from "../test/duplicate-samples";

const STUDIES = ["cdna", "inkjet", "spotted"];
/** The order differs from that of `studies` and of `metaSignature.studies`. */
const POOLED = ["spotted", "cdna", "inkjet"];
const setColumn = ({ samples }, name, valueOf) => {
  const column = samples.header.indexOf(name);
  samples.rows.forEach((row, index) => (row[column] = valueOf(row[column], index)));
};

/** Three cohorts anchored on a gene list. The last pooled one has ten patients with two tumours. */
const pool = (edit) => (parts) => {
  const { content, studies, files } = parts;
  delete content.metaSignature;
  delete content.geneSets;
  content.geneLists = { mine: { file: "sets.gmt", set: files["sets.gmt"].split("\t")[0] } };
  content.factors = { studies: POOLED, restarts: 1, maxVariables: 30, gaussian: true };
  content.survival = { iterations: 100 };
  content.validation = { randomSignatures: 50 };
  const { samples } = studies[1];
  samples.header.push("patient");
  samples.rows.forEach((row, index) => row.push(`p${index < 20 ? index >> 1 : index}`));
  edit?.(parts);
};
const filterByStudy = (rows, name) => rows.filter(({ study }) => study === name);

describe("cross-validation of several cohorts", () => {
  let result;
  beforeAll(async () => (result = await runTestAnalysis(pool())));

  it("gives each patient their own scores, and appraises each study", () => {
    const getScoreValues = (directory) =>
      result.table(`${directory}/scores.tsv`).map(({ study, sample, F1 }) => [study, sample, F1]);
    expect(getScoreValues("validation")).toHaveLength(240);
    expect(getScoreValues("validation")).toEqual(getScoreValues("factors"));
    expect(result.table("factors/factors.tsv")[0].founder).toBe("mine");
    const rows = result.table("validation/performance.tsv");
    expect(rows.map(({ study }) => study)).toEqual([...POOLED, "(pooled)"]);
    for (const { concordance } of rows) expect(Number(concordance)).toBeGreaterThan(0.6);
  });

  it("keeps a patient's tumours in one fold, in a later study too", () => {
    const folds = filterByStudy(result.table("validation/folds.tsv"), "inkjet");
    for (const pair of createRange(10)) expect(folds[2 * pair].fold).toBe(folds[2 * pair + 1].fold);
  });

  it.each(["spotted", "cdna"])("shares the events of %s equally among the folds", (name) => {
    const [folds, risks] = ["folds", "risk"].map((table) =>
      filterByStudy(result.table(`validation/${table}.tsv`), name),
    );
    const events = [..."12345"].map(
      (label) => folds.filter(({ fold }, i) => fold === label && risks[i].event === "1").length,
    );
    expect(Math.min(...events)).toBeGreaterThan(0);
    expect(Math.max(...events) - Math.min(...events)).toBeLessThanOrEqual(1);
  });

  it("keeps a patient's time out of the risks of that patient's fold alone", async () => {
    const changed = await runTestAnalysis(
      pool(({ studies: [, study] }) =>
        setColumn(study, study.unit, (time, index) => (index === 30 ? time / 20 : time)),
      ),
    );
    const folds = result.table("validation/folds.tsv");
    const [before, after] = [result, changed].map(({ table }) => table("validation/risk.tsv"));
    const { study, fold } = folds[before.findIndex(({ years }, i) => years !== after[i].years)];
    expect(study).toBe("inkjet");
    for (const column of ["risk", "survival_5y"]) {
      expect(before.map((row, i) => row[column] === after[i][column])).toEqual(
        folds.map((row) => row.fold === fold),
      );
    }
  });

  it("is refused if only some of the studies have an outcome", async () => {
    const mixed = pool(({ content }) => {
      delete content.studies.cdna.outcome;
      delete content.survival;
    });
    await expect(checkTestAnalysis(mixed)).rejects.toThrow(
      /"cdna" has no follow-up times and "\w+" has/,
    );
  });

  it("goes on if one fold holds a study's only event", async () => {
    const { table } = await runTestAnalysis(
      pool(({ studies }) => setColumn(studies[0], "relapse", (_, index) => Number(index === 0))),
    );
    const risks = table("validation/risk.tsv").map(({ risk }) => Number(risk));
    expect(risks.filter(Number.isFinite)).toHaveLength(240);
  });

  it("leaves a shared patient out of the pooled model and of the held-out factors", async () => {
    let copies;
    const { table } = await runTestAnalysis(
      pool(({ content, studies }) => {
        copies = duplicateSamples(studies[0], studies[1], 8);
        content.metaSignature = { studies: STUDIES, sizes: [5] };
      }),
    );
    const heldOut = table("meta/held-out.tsv").filter(({ method }) => method === "factors");
    for (const rows of [table("factors/scores.tsv"), table("validation/folds.tsv"), heldOut]) {
      const samples = filterByStudy(rows, "inkjet").map(({ sample }) => sample);
      expect(samples).toHaveLength(72);
      expect(samples.filter((sample) => copies.includes(sample))).toEqual([]);
    }
    const genes = table("meta/factors.tsv").flatMap(({ genes }) => genes.split(","));
    expect(genes).not.toContain("mine");
  });
});
