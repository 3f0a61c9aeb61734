import { writeMatrix } from "@metafactor/formats";
import { computeCorrelation, computeMean, getRow } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { decodeModel, scoreFile } from "@metafactor/model";
import { beforeAll, describe, expect, it } from "vitest";
import { runTestAnalysis, checkTestAnalysis } from "../test/meta-analysis";

const STUDIES = ["cdna", "inkjet", "spotted"];
const pool =
  (more = {}) =>
  ({ content, studies }) => {
    const anchors = studies[0].expression.rowIds[0];
    content.factors = { studies: STUDIES, anchors, gaussian: true, restarts: 2, ...more };
    content.survival = { covariates: "node", iterations: 100 };
    // Sample ids that every study uses.
    for (const { expression, samples } of studies) {
      const ids = new Map(expression.columnIds.map((id, index) => [id, `s:${index}`]));
      expression.columnIds = [...ids.values()];
      for (const row of samples.rows) row[0] = ids.get(row[0]);
    }
    cohorts = studies.map(({ expression }) => expression);
  };
const getModel = ({ files }, directory) =>
  decodeModel({ name: "model", bytes: files[`${directory}/model.mfm`] });
const getFile = (matrix) => ({
  name: "x.tsv",
  bytes: Buffer.from([...writeMatrix(matrix, "gene")].join("")),
});
const near = (values) => [...values].map((value) => expect.closeTo(value, 9));

let cohorts, standard;
beforeAll(async () => (standard = await runTestAnalysis(pool())));

async function expectToProjectItsOwnScores(result, least) {
  const { scores } = await scoreFile(getModel(result, "factors"), getFile(cohorts[1]), {});
  const fitted = result.table("factors/scores.tsv").filter(({ study }) => study === "inkjet");
  expect(fitted.map(({ sample }) => sample)).toEqual(scores.columnIds);
  const leading = result.headlines.survival.expression[0].covariate;
  const fittedScores = fitted.map((row) => Number(row[leading]));
  expect(Math.abs(computeMean(fittedScores))).toBeLessThan(0.05);
  expect(
    computeCorrelation(fittedScores, getRow(scores, scores.rowIds.indexOf(leading))),
  ).toBeGreaterThan(least);
}

describe("factors of several studies", () => {
  it("find the prognostic module, and project as one cohort's do", async () => {
    await expectToProjectItsOwnScores(standard, 0.995);
    const [leading] = standard
      .table("meta/factors.tsv")
      .sort((a, b) => b.probability - a.probability);
    expect(Number(leading.probability)).toBeGreaterThan(0.99);
    expect(standard.modules[0].genes).toEqual(expect.arrayContaining(leading.genes.split(",")));
    expect(standard.table("survival/inclusion.tsv").at(-1).covariate).toMatch(/^node/);
    const factor = standard.records.signatures.find(({ kind }) => kind === "factor");
    expect([factor.studies, factor.scores.map(({ study }) => study)]).toEqual([STUDIES, STUDIES]);
    expect(standard.files["report.html"].toString()).toContain(
      "Each study has its own baseline hazard",
    );
  });

  it("may be fitted to poe, and still project from expression", async () => {
    const poe = await runTestAnalysis(pool({ scale: "poe" }));
    expect(poe.table("factors/scores.tsv")).not.toEqual(standard.table("factors/scores.tsv"));
    await expectToProjectItsOwnScores(poe, 0.8);
  });

  it("are left out of the held-out methods, with a warning, if there are none", async () => {
    const { warnings, table } = await runTestAnalysis(({ studies }) => {
      const random = new RandomGenerator("noise");
      for (const { expression } of studies)
        expression.values = expression.values.map(() => random.drawNormal());
    });
    expect(warnings.join()).toContain("The method factors was left out. The searches agree on no");
    const methods = table("meta/held-out.tsv").map(({ method }) => method);
    expect(methods).toContain("ridge");
    expect(methods).not.toContain("factors");
  });

  it("say that a gene is excluded if an anchor term has its name", async () => {
    const { studies } = await checkTestAnalysis((parts) => {
      pool()(parts);
      const { content } = parts;
      content.signatures = { inkjet: { terms: { [content.factors.anchors]: { relapse: 1 } } } };
    });
    expect(studies[0].summary.warnings.join()).toMatch(/gene of that name is excluded/);
  });

  it.each([
    [/study "cdna" appears twice/, ({ content }) => (content.factors.studies = ["cdna", "cdna"])],
    [
      /poe scale is for pooling/,
      ({ content }) => Object.assign(content.factors, { studies: "cdna", scale: "poe" }),
    ],
    [
      /"spotted" has no outcome, which survival needs/,
      ({ content }) => delete content.studies.spotted.outcome,
    ],
    [
      /coded as .* in "cdna", but as "node=yes" in "inkjet"/,
      ({ studies }) => studies[1].samples.rows.forEach((row, i) => (row[3] = i % 2 ? "yes" : "no")),
    ],
  ])("refuse: %s", (message, edit) =>
    expect(checkTestAnalysis((parts) => (pool()(parts), edit(parts)))).rejects.toThrow(message),
  );
});

describe.each(["factors", "meta"])("the %s model under a reference", (directory) => {
  it("gives a training study the scores that it gets as a cohort, apart from each sample's offset", async () => {
    const saved = getModel(standard, directory);
    const references = saved.references.map((reference) => ({
      ...reference,
      offsetModel: undefined,
    }));
    const model = { ...saved, references };
    const [stored, cohort] = await Promise.all(
      ["spotted", undefined].map((reference) =>
        scoreFile(model, getFile(cohorts[2]), { reference }),
      ),
    );
    expect([...stored.risk, ...stored.scores.values]).toEqual(
      near([...cohort.risk, ...cohort.scores.values]),
    );
    expect(stored.risk.every(Number.isFinite)).toBe(true);
  });
});
