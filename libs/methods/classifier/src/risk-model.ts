import {
  addScaledVector,
  computeDotProduct,
  type Matrix,
  createMatrixFromRows,
  createRange,
  getRows,
  scaleVector,
  selectColumns,
  standardizeVector,
  argsortByMagnitude,
  computeSum,
} from "@metafactor/matrix";
import { computeLinearScore, type StudyPool, sumOverStudies } from "./pool";
import { estimatePooledComponents } from "./pooled-components";
import type { RiskModel } from "./types";

/**
 * A model with one score for each row of `weights`, which is scores × the genes of `pool`.
 * Each score is rescaled to a standard deviation of 1 in `pool`. Genes without a weight are dropped.
 */
export function createLinearModel(pool: StudyPool, weights: Matrix): RiskModel {
  const scores = getRows(weights).map((row) => standardizeScore(pool, row.slice()));
  const collectMatrix = (field: "weights" | "covariances") =>
    createMatrixFromRows(
      weights.rowIds,
      pool.genes,
      scores.map((score) => score[field]),
    );
  const model = trimModel({
    weights: collectMatrix("weights"),
    covariances: collectMatrix("covariances"),
  });
  return { ...model, components: estimatePooledComponents(pool, model.weights.columnIds) };
}

/**
 * Soft-thresholds `values` so that at most `count` are non-zero, which gives marginal genes little
 * weight.
 */
export function softThresholdTopK(values: Float64Array, count: number): Float64Array {
  const threshold = Math.abs(values[argsortByMagnitude(values)[count]] ?? 0);
  return values.map((value) =>
    Math.abs(value) > threshold ? value - Math.sign(value) * threshold : 0,
  );
}

/** The model without the genes whose weights are all zero. */
export function trimModel({ weights, covariances, components }: RiskModel): RiskModel {
  const rows = getRows(weights);
  const used = createRange(weights.columnIds.length).filter((gene) =>
    rows.some((row) => row[gene] !== 0),
  );
  return {
    weights: selectColumns(weights, used),
    covariances: selectColumns(covariances, used),
    components,
  };
}

/** Of `RiskModel.weights`, it is each gene's weight in the mean of the scores. */
export function computeMeanRow(matrix: Matrix): Float64Array {
  const average = new Float64Array(matrix.columnIds.length);
  for (const row of getRows(matrix)) addScaledVector(average, row, 1 / matrix.rowIds.length);
  return average;
}

function standardizeScore(pool: StudyPool, weights: Float64Array) {
  const scores = new Map(pool.studies.map((study) => [study, computeLinearScore(study, weights)]));
  const allScores = [...scores.values()];
  const sd = Math.sqrt(
    computeSum(allScores.map((studyScores) => computeDotProduct(studyScores, studyScores))) /
      computeSum(allScores.map(({ length }) => length - 1)),
  );
  allScores.forEach(standardizeVector);
  const counts = sumOverStudies(pool, () => (row) => row.length - 1);
  const products = sumOverStudies(
    pool,
    (study) => (row) => computeDotProduct(row, scores.get(study)!),
  );
  return {
    weights: scaleVector(weights, sd > 0 ? 1 / sd : 0),
    covariances: products.map((product, gene) => product / counts[gene]),
  };
}
