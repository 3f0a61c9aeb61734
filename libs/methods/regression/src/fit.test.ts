import {
  getColumn,
  createMatrixFromRows,
  computeMean,
  createRange,
  selectRows,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { createInlineRunner } from "@metafactor/task";
import { describe, expect, it } from "vitest";
import { fitRegression } from "./fit";
import { regressionSettings } from "./settings";
import { computeSignatureScores, computeSignatureWeights } from "./signature";

const samples = createRange(6).map(String);
const design = createMatrixFromRows(["treated"], samples, [[0, 0, 0, 1, 1, 1]]);

/**
 * Genes have different noise variances. Treatment raises the first `affectedCount` of them by 2.
 */
function simulateExpression(affectedCount) {
  const random = new RandomGenerator("experiment");
  const rows = createRange(2000).map((gene) => {
    const sd = Math.sqrt(0.2 / random.drawGamma(3));
    return design.values.map(
      (isTreated) => 8 + (gene < affectedCount ? 2 * isTreated : 0) + sd * random.drawNormal(),
    );
  });
  return createMatrixFromRows(createRange(2000).map(String), samples, rows);
}

async function fitExpression(expression) {
  const { run, load, save } = createInlineRunner();
  const data = { expression: await save(expression), design: await save(design) };
  const { fit, convergence } = await fitRegression(run, data, regressionSettings.parse({}), "test");
  const result = await load(fit);
  const called = createRange(2000).filter((gene) => result.probability.values[gene] > 0.95);
  return { ...result, convergence, called };
}

describe("a regression of three against three", () => {
  it("finds the affected genes and their effect, with few false positives", async () => {
    const { called, effect, convergence } = await fitExpression(simulateExpression(200));
    expect(convergence.converged).toBe(true);
    expect(called.filter((gene) => gene < 200).length).toBeGreaterThan(160);
    expect(called.filter((gene) => gene >= 200).length).toBeLessThan(0.05 * called.length);
    expect(Math.abs(computeMean(getColumn(effect, 0).subarray(0, 200)) - 2)).toBeLessThan(0.2);
  });

  it("selects no gene when there is no effect", async () => {
    expect((await fitExpression(simulateExpression(0))).called).toEqual([]);
  });
});

it("keeps false positives rare on log counts, whose variance decreases with their mean", async () => {
  const random = new RandomGenerator("counts");
  const rows = createRange(2000).map((gene) => {
    const level = Math.exp(3 + 2 * random.drawNormal());
    return design.values.map((isTreated) => {
      const expected = level * (gene < 300 && isTreated ? 4 : 1) * (random.drawGamma(30) / 30);
      return Math.log2(0.5 + random.drawBinomial(1e7, expected / 1e7));
    });
  });
  const { called } = await fitExpression(
    createMatrixFromRows(createRange(2000).map(String), samples, rows),
  );
  expect(called.length).toBeGreaterThan(130);
  expect(called.filter((gene) => gene >= 300).length).toBeLessThan(0.03 * called.length);
});

it("scores samples by effect over noise variance, using the available genes", () => {
  const effect = createMatrixFromRows(["a", "b", "c"], ["control", "treated"], [[9, 1], [9, -2], [9, 3]]); // prettier-ignore
  const weights = computeSignatureWeights({ effect, noiseVariance: [0.5, 2, 1] }, ["treated"]);
  const expression = createMatrixFromRows(["b", "other", "a"], ["x", "y"], [[1, 2], [5, 5], [3, 0]]); // prettier-ignore
  expect([...computeSignatureScores(weights, expression).values]).toEqual([5, -2]);
  expect([...computeSignatureScores(weights, selectRows(expression, [0])).values]).toEqual([
    -1, -2,
  ]);
});
