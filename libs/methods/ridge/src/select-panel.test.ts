import { computeStandardScores, poolStudies } from "@metafactor/classifier";
import { computeDotProduct, createRange, getRows, toStandardized } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { computeMaxAbsDifference, drawCohort } from "../../classifier/src/test/cohorts";
import { selectPanel } from "./select-panel";

const cohort = drawCohort("panel", 120, 60, 20);
const values = computeStandardScores(cohort.values);
const rows = getRows(values);
const pool = poolStudies([{ ...cohort, values }]);
const folds = createRange(120).map((patient) => patient % 2);
const target = rows[3].map((value, i) => 3 * value - 2 * rows[40][i] + rows[55][i]);
const listGenes = (weights) => createRange(60).filter((gene) => weights[gene] !== 0);

it("selects the genes of the dense score in order, with their penalised least-squares weights", () => {
  const { getWeights } = selectPanel(pool, { folds, scores: [target, target, target] }, 2, 3);
  expect([1, 2, 3, 9].map((size) => listGenes(getWeights(size)))).toEqual([
    [3],
    [3, 40],
    [3, 40, 55],
    [3, 40, 55],
  ]);
  const weights = getWeights(3);
  const residuals = toStandardized(target).map(
    (value, i) => value - rows.reduce((total, row, gene) => total + weights[gene] * row[i], 0),
  );
  for (const gene of [3, 40, 55])
    expect(computeDotProduct(rows[gene], residuals)).toBeCloseTo(0.05 * 120 * weights[gene], 3);
});

it("selects each inner fold's panel without that fold's patients", () => {
  // Reordering the fold's values keeps the score's mean and standard deviation.
  const changed = target.map((value, i) => (folds[i] === 0 ? target[118 - i] : value));
  const [expected, actual] = [target, changed].map(
    (dense) => selectPanel(pool, { folds, scores: [dense, dense, dense] }, 3, 3).scores,
  );
  expect(computeMaxAbsDifference(actual[0], expected[0])).toBeLessThan(1e-5);
  expect(computeMaxAbsDifference(actual[1], expected[1])).toBeGreaterThan(0.1);
});
