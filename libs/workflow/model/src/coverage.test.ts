import { computeStandardScores, trimModel } from "@metafactor/classifier";
import { fitRecommendedModel } from "@metafactor/learners";
import {
  computeCorrelation,
  createMatrixFromRows,
  createRange,
  getRow,
  selectRows,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { buildProjectionModel } from "@metafactor/projection";
import { expect, it } from "vitest";
import { createCohort } from "../../../methods/classifier/src/test/cohorts";
import { applyModel } from "./apply-model";

/** Three independent modules of 40 genes, which all raise the hazard. */
function drawModules(stream, sampleCount, loading) {
  const random = new RandomGenerator(stream);
  const modules = createRange(3).map(() => createRange(sampleCount).map(() => random.drawNormal()));
  const times = createRange(sampleCount).map(
    (i) =>
      -8 *
      Math.log(random.drawUniform()) *
      Math.exp(-0.6 * (modules[0][i] + modules[1][i] + modules[2][i])),
  );
  const rows = createRange(120).map((gene) =>
    modules[Math.floor(gene / 40)].map(
      (x) => loading * x + Math.sqrt(1 - loading ** 2) * random.drawNormal(),
    ),
  );
  return createCohort(
    rows,
    times,
    times.map(() => 1),
  );
}

const training = drawModules("training", 300, 0.7);
const genes = training.values.rowIds;
const factorNames = ["F1", "F2", "F3"];
const models = {
  meta: {
    scores: trimModel(
      fitRecommendedModel([{ ...training, values: computeStandardScores(training.values) }]),
    ),
  },
  factors: {
    projection: buildProjectionModel({
      fit: {
        loadings: createMatrixFromRows(
          genes,
          factorNames,
          genes.map((_, gene) =>
            createRange(3).map((factor) => (Math.floor(gene / 40) === factor ? 0.7 : 0)),
          ),
        ),
        noiseVariance: new Float64Array(120).fill(0.51),
        dirichlet: null,
      },
      expression: training.values,
      weights: [createMatrixFromRows(["list"], genes, [genes.map(() => 1)])],
      anchors: [],
    }),
    risk: factorNames.map((name) => ({ name, centre: 0, spread: 1, coefficient: 0.6 })),
  },
};
// The new platform measures every module less precisely.
const { values } = drawModules("new", 1000, 0.6);
const subsets = {
  "one module": createRange(40),
  "two modules": createRange(80),
  "part of a module": createRange(12),
  "every tenth gene": createRange(12).map((index) => 10 * index),
  "every other gene": createRange(60).map((index) => 2 * index),
};

it.each(
  Object.keys(models).flatMap((kind) => Object.keys(subsets).map((subset) => [kind, subset])),
)("bounds the true r² from below: %s model, %s", async (kind, subset) => {
  const full = await applyModel(models[kind], values);
  const partial = await applyModel(models[kind], selectRows(values, subsets[subset]));
  partial.coverage.forEach(({ coverage, withheld }, row) => {
    const rSquared = computeCorrelation(getRow(partial.scores, row), getRow(full.scores, row)) ** 2;
    if (withheld) expect(getRow(partial.scores, row).every(Number.isNaN)).toBe(true);
    else expect(coverage).toBeLessThanOrEqual(rSquared + 1e-9);
  });
});

it.each(Object.keys(models))(
  "scores a platform with half of the %s model's genes",
  async (kind) => {
    const { coverage, warnings } = await applyModel(
      models[kind],
      selectRows(values, subsets["every other gene"]),
    );
    expect(warnings).toEqual([]);
    for (const score of coverage) expect(score.coverage).toBeGreaterThan(0.6);
  },
);

it.each(Object.keys(models))(
  "gives no risk score from one of the %s model's three modules",
  async (kind) => {
    const { risk } = await applyModel(models[kind], selectRows(values, subsets["one module"]));
    expect(risk.every(Number.isNaN)).toBe(true);
  },
);
