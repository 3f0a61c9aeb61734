import { computeConcordance } from "@metafactor/evaluation";
import { computeCorrelation, createRange } from "@metafactor/matrix";
import { beforeAll, describe, expect, it } from "vitest";
import { runTestAnalysis, checkTestAnalysis } from "../test/meta-analysis";
import { duplicateSamples } from "../test/duplicate-samples";

/** One cohort, a list of the prognostic genes, and no experiment. */
function oneCohort({ content, studies, files }) {
  const { name } = studies[2];
  content.studies = { [name]: content.studies[name] };
  delete content.metaSignature;
  delete content.geneSets;
  const [set, , ...genes] = files["sets.gmt"].split("\n")[0].split("\t");
  files["down.txt"] = genes.map((gene) => `${gene.toLowerCase()}\t-1\n`).join("");
  content.geneLists = { mine: { file: "sets.gmt", set }, down: { file: "down.txt" } };
  content.factors = {
    studies: name,
    anchors: "mine",
    restarts: 1,
    maxVariables: 30,
    gaussian: true,
  };
  content.survival = { iterations: 100 };
  content.validation = { baselines: ["mine", "down"], randomSignatures: 50, horizon: 3 };
}

describe("one cohort with gene lists", () => {
  const withPatients = (edit) => (parts) => {
    oneCohort(parts);
    const { samples } = parts.studies[2];
    samples.header.push("patient");
    samples.rows.forEach((row, index) => row.push(`p${index < 20 ? index >> 1 : index}`));
    edit?.(samples);
  };
  let result;
  beforeAll(async () => (result = await runTestAnalysis(withPatients())));

  it("anchors a factor on a list, and scores every list", () => {
    expect(result.table("factors/factors.tsv")[0].founder).toBe("mine");
    const [{ mine, down }] = result.table("signatures/scores.tsv");
    expect(Number(mine)).toBeCloseTo(-down, 9);
    expect(result.table("survival/inclusion.tsv").map(({ covariate }) => covariate)).toContain(
      "down",
    );
  });

  it("stores each gene list as a signature that came from no study", () => {
    const lists = result.records.signatures.filter(({ kind }) => kind === "signature");
    expect(lists).toMatchObject(["mine", "down"].map((name) => ({ name, studies: [] })));
    expect(new Set(lists[1].loadings.weights)).toEqual(new Set([-1]));
  });

  it("says that a baseline is also a candidate of the model", () => {
    const warning = "The comparator mine is also a candidate in the survival model";
    expect(result.warnings.join()).toContain(warning);
    expect(result.files["report.html"].toString()).toContain(warning);
  });

  it("stores a factor's anchor, and calls its own cohort's curves optimistic", async () => {
    const { detail: blob, label } = result.records.signatures.find(({ name }) => name === "F1");
    expect(label).toBe("mine");
    expect(
      result.records.signatures
        .filter(({ kind }) => kind === "factor")
        .map(({ loadings }) => loadings.features.length),
    ).toEqual(result.headlines.factors.factors.map(({ size }) => size));
    const { factor, survival, heatMap } = await result.load({ blob });
    expect(factor).toMatchObject({ founder: "mine", anchor: { name: "mine", follows: true } });
    expect(survival).toMatchObject([{ optimistic: true }]);
    for (const { weight, values } of heatMap.genes.slice(0, 3)) {
      expect(Math.sign(weight) * computeCorrelation(values, heatMap.scores)).toBeGreaterThan(0.3);
    }
  });

  it("cross-validates by default, with a patient's tumours in one fold", () => {
    const folds = result.table("validation/folds.tsv").map(({ fold }) => fold);
    expect(new Set(folds).size).toBe(5);
    for (const pair of createRange(10)) expect(folds[2 * pair]).toBe(folds[2 * pair + 1]);
    const [row] = result.table("validation/performance.tsv");
    expect(row.test).toBe("cross-validation");
    expect([folds.length, row.patients]).toEqual([90, "80"]);
    expect(Number(row.concordance)).toBeCloseTo(result.headlines.meanConcordance, 12);
    expect(result.files["report.html"].toString()).toContain("in 5 folds");
  });

  it("allows for the folds' dependence in the error of C", () => {
    const known = result.table("validation/risk.tsv").filter(({ event }) => /\d/.test(event));
    const column = (name) => known.map((row) => Number(row[name]));
    const usual = computeConcordance(column("risk"), {
      years: column("years"),
      events: column("event"),
    });
    const [row] = result.table("validation/performance.tsv");
    expect(Number(row.standard_error)).toBeCloseTo(Math.SQRT2 * usual.standardError, 12);
  });

  it("gives a list and its negative the same C", () => {
    const [mine, down] = result.table("validation/baselines.tsv");
    expect(down.concordance).toBe(mine.concordance);
    expect(mine.direction * down.direction).toBe(-1);
  });

  it("keeps a patient's time out of the risks of that patient's fold alone", async () => {
    const changed = await runTestAnalysis(
      withPatients(({ header, rows }) => {
        const time = header.findIndex((name) => /^(days|months|years)$/.test(name));
        rows[30][time] /= 20;
      }),
    );
    const folds = result.table("validation/folds.tsv");
    const [before, after] = [result, changed].map(({ table }) => table("validation/risk.tsv"));
    const { fold } = folds[before.findIndex(({ years }, i) => years !== after[i].years)];
    expect(before.map(({ risk }, i) => risk === after[i].risk)).toEqual(
      folds.map((row) => row.fold === fold),
    );
  });

  it.each([
    [({ content }) => (content.geneLists.mine.set = "nope"), /no set "nope"/],
    [({ files }) => (files["down.txt"] = "X\nY\n"), /None of these genes/],
    [({ content }) => (content.geneLists.F1 = { file: "down.txt" }), /use "F1" for a factor/],
    [({ content }) => (content.validation.folds = 60), /too few events for 60 folds/],
  ])("refuses bad input %#", async (edit, message) => {
    await expect(checkTestAnalysis((parts) => (oneCohort(parts), edit(parts)))).rejects.toThrow(
      message,
    );
  });
});

describe("patients in two studies", () => {
  it("are listed, and left out of validation and of the held-out study", async () => {
    let [copies, names] = [];
    const { table, warnings, files } = await runTestAnalysis(({ content, studies }) => {
      copies = duplicateSamples(studies[0], studies[1], 8);
      names = studies.map(({ name }) => name);
      const anchors = studies[0].expression.rowIds.slice(0, 1);
      content.factors = {
        studies: names[0],
        anchors,
        restarts: 1,
        maxVariables: 20,
        gaussian: true,
      };
      content.survival = { iterations: 100 };
      content.validation = { studies: names.slice(1), randomSignatures: 50 };
    });
    expect(table("duplicates.tsv").map(({ sample_b }) => sample_b)).toEqual(copies);
    for (const path of ["validation/risk.tsv", "meta/held-out.tsv"]) {
      const scored = table(path).filter(({ study }) => study === names[1]);
      expect(new Set(scored.map(({ sample }) => sample)).size).toBe(72);
      expect(scored.filter(({ sample }) => copies.includes(sample))).toEqual([]);
    }
    expect(warnings.join()).toMatch(/Left out as duplicates.*8 samples/);
    expect(files["report.html"].toString()).toContain("Duplicate patients. ");

    const studyRows = table("meta/concordance.tsv").filter(
      ({ method }) => method === "recommended",
    );
    const appraised = table("meta/performance.tsv");
    expect(appraised.map(({ study }) => study)).toEqual([...names, "(pooled)"]);
    studyRows.forEach((row, index) => expect(appraised[index].concordance).toBe(row.concordance));
  });

  it("lose their other tumours too", async () => {
    const { table } = await runTestAnalysis((parts) => {
      const { content, studies } = parts;
      const other = content.studies[studies[1].name];
      oneCohort(parts);
      content.studies[studies[1].name] = other;
      content.validation.studies = studies[1].name;
      duplicateSamples(studies[2], studies[1], 2);
      const { samples, expression } = studies[1];
      samples.header.push("patient");
      samples.rows.forEach((row) => {
        const index = expression.columnIds.indexOf(row[0]);
        row.push(`p${index === 40 ? 0 : index}`);
      });
    });
    expect(table("duplicates.tsv")).toHaveLength(2);
    expect(table("validation/risk.tsv")).toHaveLength(77);
  });

  it("are refused if they are a whole study under another name", async () => {
    const copy = (parts) => {
      oneCohort(parts);
      const { content, studies } = parts;
      content.studies.again = { ...content.studies[studies[2].name] };
      content.validation.studies = "again";
    };
    await expect(checkTestAnalysis(copy)).rejects.toThrow(
      /"again" has the same patients.*90 duplicates/,
    );
  });
});
