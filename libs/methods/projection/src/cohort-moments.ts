// Score moments that use the scored cohort's own correlations between the genes that it has.
import {
  addScaledVector,
  computeCholesky,
  computeDotProduct,
  type Matrix,
  createRange,
  getRows,
  solveLowerTriangular,
  solveUpperTriangular,
  splitRows,
} from "@metafactor/matrix";
import { getSpecificVariances } from "./gene-correlation";
import type { ScoreMoments } from "./types";

/**
 * `genes` has the standard scores of each gene that is present. The absent genes' part of a full
 * score is predicted from them through `components`. Any shortfall of that prediction's standard
 * deviation from its training value counts as noise, so a module that is not co-expressed in this
 * cohort does not count as a substitute for its absent genes.
 */
export function estimateCohortMoments(
  components: Matrix,
  genes: (Float64Array | undefined)[],
  partialWeights: Float64Array[],
  fullWeights: Float64Array[],
): ScoreMoments {
  const rank = components.columnIds.length;
  const sampleCount = genes.find(Boolean)?.length ?? 2;
  const loadings = getRows(components);
  const specificVariances = getSpecificVariances(loadings);
  const createRows = (count: number, length: number) =>
    createRange(count).map(() => new Float64Array(length));
  const scoreCount = fullWeights.length;

  // The components' posterior has precision I + LᵀD⁻¹L and natural mean LᵀD⁻¹z.
  const precision = new Float64Array(rank * rank);
  const precisionRows = splitRows(precision, rank);
  precisionRows.forEach((row, component) => (row[component] = 1));
  const evidence = createRows(rank, sampleCount);
  const [partial, full] = [0, 1].map(() => createRows(scoreCount, sampleCount));
  const absentLoadings = createRows(scoreCount, rank);
  genes.forEach((values, gene) => {
    fullWeights.forEach((weights, score) => {
      if (!values) return addScaledVector(absentLoadings[score], loadings[gene], weights[gene]);
      addScaledVector(full[score], values, weights[gene]);
      addScaledVector(partial[score], values, partialWeights[score][gene]);
    });
    if (!values) return;
    loadings[gene].forEach((loading, component) => {
      const weight = loading / specificVariances[gene];
      addScaledVector(precisionRows[component], loadings[gene], weight);
      addScaledVector(evidence[component], values, weight);
    });
  });
  if (!computeCholesky(precision, rank))
    throw new RangeError("The model's components are not finite.");

  const computeCovariance = (first: Float64Array, second: Float64Array) =>
    computeDotProduct(first, second) / (sampleCount - 1);
  const residuals = absentLoadings.map((row, score) => {
    const whitened = row.slice();
    solveLowerTriangular(precision, rank, whitened);
    const coefficients = whitened.slice();
    solveUpperTriangular(precision, rank, coefficients);
    const predicted = new Float64Array(sampleCount);
    evidence.forEach((values, component) =>
      addScaledVector(predicted, values, coefficients[component]),
    );
    addScaledVector(full[score], predicted, 1);
    const expectedVariance = computeDotProduct(row, row) - computeDotProduct(whitened, whitened);
    const specific = fullWeights[score].map((weight, gene) =>
      genes[gene] ? 0 : weight * Math.sqrt(specificVariances[gene]),
    );
    const shortfall =
      Math.sqrt(Math.max(0, expectedVariance)) - Math.sqrt(computeCovariance(predicted, predicted));
    const deficit = shortfall > 0 ? shortfall * shortfall : 0;
    return { whitened, specific, deficit };
  });
  return {
    isInCohort: true,
    partial: partial.map((row) => partial.map((column) => computeCovariance(row, column))),
    cross: partial.map((row) => full.map((column) => computeCovariance(row, column))),
    full: residuals.map((first, i) =>
      residuals.map(
        (second, j) =>
          computeCovariance(full[i], full[j]) +
          computeDotProduct(first.whitened, second.whitened) +
          computeDotProduct(first.specific, second.specific) +
          (i === j ? first.deficit : 0),
      ),
    ),
  };
}
