import {
  addScaledVector,
  createMatrix,
  createIndexMap,
  getRow,
  type Matrix,
} from "@metafactor/matrix";
import type { ModelAverage, RiskTerm } from "./types";

const LOG_LOG_2 = Math.log(Math.LN2);

/**
 * The linear predictor of each sample; higher is worse. Rows of `values` (covariates × samples) are
 * matched by name, and a covariate without a row is set to its training mean.
 */
export function computeRiskScores(terms: readonly RiskTerm[], values: Matrix): Float64Array {
  const indexByName = createIndexMap(values.rowIds);
  const risk = new Float64Array(values.columnIds.length);
  for (const { name, centre: center, spread: sd, coefficient } of terms) {
    const row = indexByName.get(name);
    if (row === undefined || coefficient === 0) continue;
    const deviations = getRow(values, row).map((value) => value - center);
    addScaledVector(risk, deviations, coefficient / sd);
  }
  return risk;
}

/**
 * The joint inclusion probability of each pair of `names`. The diagonal is the marginal
 * probability.
 */
export function computePairwiseInclusion(
  { covariates, models }: ModelAverage,
  names: string[],
): Matrix {
  const indexByName = createIndexMap(names);
  const pairs = createMatrix(names, names);
  for (const model of models) {
    const members = model.covariates.flatMap(
      (index) => indexByName.get(covariates[index].name) ?? [],
    );
    for (const i of members) {
      for (const j of members) pairs.values[i * names.length + j] += model.probability;
    }
  }
  return pairs;
}

/**
 * The model-averaged survival probability at each of `years`. `patient` has a value for each of
 * `average.covariates`, in the same order and in the original units.
 */
export function computeSurvivalCurve(
  average: ModelAverage,
  patient: ArrayLike<number>,
  years: readonly number[],
): number[] {
  const predictors = computeLinearPredictors(average, patient);
  return years.map(
    (time) => evaluateMixture(average, predictors, Math.log(time / average.timeScale))[0],
  );
}

/** The median survival time in years, at which `computeSurvivalCurve` is 0.5. */
export function computeMedianSurvival(average: ModelAverage, patient: ArrayLike<number>): number {
  const predictors = computeLinearPredictors(average, patient);
  // In log time, the mixture's median lies between those of its models.
  const medians = average.models.map(({ shape }, m) => (LOG_LOG_2 - predictors[m]) / shape);
  let low = medians.reduce((a, b) => Math.min(a, b));
  let high = medians.reduce((a, b) => Math.max(a, b));
  let logTime = medians[0];
  while (high - low > 1e-10 * (1 + Math.abs(logTime))) {
    const [survival, slope] = evaluateMixture(average, predictors, logTime);
    if (survival > 0.5) low = logTime;
    else high = logTime;
    const step = (0.5 - survival) / slope;
    if (Math.abs(step) < 1e-10) break;
    logTime = logTime + step > low && logTime + step < high ? logTime + step : (low + high) / 2;
  }
  return average.timeScale * Math.exp(logTime);
}

function computeLinearPredictors({ covariates, models }: ModelAverage, patient: ArrayLike<number>) {
  return models.map((model) =>
    model.covariates.reduce((total, index, memberIndex) => {
      const { centre: center, spread: sd } = covariates[index];
      return total + (model.coefficients[memberIndex] * (patient[index] - center)) / sd;
    }, model.intercept),
  );
}

/** The model-averaged survival probability and its derivative with respect to log time. */
function evaluateMixture({ models }: ModelAverage, predictors: number[], logTime: number) {
  let [survival, slope] = [0, 0];
  for (let m = 0; m < models.length; m++) {
    const { shape, probability } = models[m];
    const cumulativeHazard = Math.exp(predictors[m] + shape * logTime);
    const weightedSurvival = probability * Math.exp(-cumulativeHazard);
    survival += weightedSurvival;
    slope -= weightedSurvival * cumulativeHazard * shape;
  }
  return [survival, slope];
}
