import { computeConcordance } from "@metafactor/evaluation";
import {
  createMatrixFromRows,
  computeMean,
  createRange,
  selectColumns,
  standardizeRows,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { computeSignatureScores } from "@metafactor/regression";
import { expect, it } from "vitest";
import {
  computeGeneStatistics,
  computeRandomConcordances,
  computeTrainingWeights,
} from "./random-signatures";
import { createSequence, simulateStudy } from "./test/tumors";

/**
 * Simulates a cohort whose log hazard is proportional to gene 0, and so correlates with its module.
 */
function simulateTestCohort(name, first, effect) {
  const { expression, samples } = simulateStudy(name, createSequence(first, 150));
  const random = new RandomGenerator(name);
  const years = expression.values
    .slice(0, 150)
    .map((value) => -Math.log(random.drawUniform()) * Math.exp(-effect * value));
  const outcomes = { years, events: years.map(() => 1) };
  const evidence = computeGeneStatistics(expression, years, outcomes.events);
  return { expression, evidence, tested: { samples, outcomes, sets: samples.map(() => 0) } };
}

const [training, test] = [simulateTestCohort("a", 0, 0.5), simulateTestCohort("b", 200, 0.5)];
const weights = computeTrainingWeights([[training.evidence]]);
const model = test.expression.rowIds.slice(0, 30);
const drawSignatures = (
  draws,
  { expression, tested } = test,
  geneWeights = weights,
  genes = model,
) =>
  computeRandomConcordances(expression, tested, geneWeights, [genes], {
    stream: "s",
    first: 0,
    count: 40,
    ...draws,
  })[0];
const drawConcordances = (...parts) => drawSignatures(...parts).concordances;

it("matches a naive weighted sum of standardised genes", () => {
  const candidateWeights = createMatrixFromRows([""], ["g0", "g1", "g2", "g3"], [[2, -1, 0.5, 3]]);
  const expected = createRange(4).flatMap((a) =>
    createRange(a).map((b) => {
      const pair = selectColumns(candidateWeights, [a, b]);
      const { values } = computeSignatureScores(pair, standardizeRows(test.expression));
      return computeConcordance(values, test.tested.outcomes).value.toFixed(4);
    }),
  );
  expect(new Set(drawConcordances({}, test, candidateWeights).map((c) => c.toFixed(4)))).toEqual(
    new Set(expected),
  );
});

it("uses the number of model genes in the cohort, capped at half of all genes", () => {
  expect(drawSignatures({ count: 1 }, test, weights, [...model, "absent"]).genes).toBe(30);
  expect(drawSignatures({ count: 1 }, test, weights, test.expression.rowIds).genes).toBe(150);
});

it("gives the same draws however they are divided into blocks", () => {
  const whole = drawConcordances();
  expect([
    ...drawConcordances({ count: 15 }),
    ...drawConcordances({ first: 15, count: 25 }),
  ]).toEqual(whole);
  expect(new Set(whole).size).toBeGreaterThan(30);
});

it("gives a high C if a module is prognostic, and 0.5 otherwise", () => {
  expect(computeMean(drawConcordances())).toBeGreaterThan(0.65);
  expect(computeMean(drawConcordances({}, simulateTestCohort("c", 400, 0)))).toBeCloseTo(0.5, 1);
});

it("uses the weights of each patient's training set", () => {
  const reversed = { ...training.evidence, values: training.evidence.values.map((x) => -x) };
  const both = computeTrainingWeights([[reversed], [training.evidence]]);
  const tested = { ...test.tested, sets: createRange(150).map(() => 1) };
  expect(drawConcordances({}, { ...test, tested }, both)).toEqual(drawConcordances());
});

it("sums the studies' scores, and gives NaN for an unmeasured gene", () => {
  const [x, y] = [
    createMatrixFromRows([""], ["a", "b"], [[1, 2]]),
    createMatrixFromRows([""], ["b"], [[5]]),
  ];
  expect([...computeTrainingWeights([[x, y], [y]]).values]).toEqual([1, 7, NaN, 5]);
});
