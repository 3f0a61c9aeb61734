import type { Estimate } from "@metafactor/inference";
import { createRange, hasVariation } from "@metafactor/matrix";
import { evaluatePartialLikelihood } from "./cox-model";
import { evaluateLogisticLikelihood } from "./logistic-model";
import { maximizeLikelihood } from "./newton";
import { hasTimes } from "./outcome-type";
import { groupByDescendingTime } from "./risk-sets";
import type { SurvivalOutcomes } from "./types";

export interface RegressionStratum {
  /** Each patient's covariates, of about unit scale. */
  rows: Float64Array[];
  /** For a binary outcome, `years` is empty or all NaN. */
  outcomes: SurvivalOutcomes;
}

/**
 * The posterior mode of coefficients that all `strata` share, under normal priors about 0 with
 * `precisions`, of which 0 is a flat prior. A stratum with times has a Cox likelihood, and any other a
 * logistic one with its own intercept. Returns null if the information matrix is singular.
 */
export function fitStratifiedModel(
  strata: RegressionStratum[],
  precisions: number[],
): Estimate[] | null {
  const shared = createRange(precisions.length);
  let size = shared.length;
  const parts = strata.flatMap(({ rows, outcomes }) => {
    if (hasTimes(outcomes)) {
      const timeGroups = groupByDescendingTime(outcomes);
      const evaluate = (values: Float64Array) =>
        evaluatePartialLikelihood(values, rows, timeGroups);
      return { indices: shared, evaluate };
    }
    if (!hasVariation(outcomes.events)) return [];
    const patients = rows.map((row) => Float64Array.of(...row, 1));
    const evaluate = (values: Float64Array) =>
      evaluateLogisticLikelihood(values, patients, outcomes.events);
    return { indices: [...shared, size++], evaluate };
  });
  const model = maximizeLikelihood(size, (coefficients) => {
    const [gradient, information] = [new Float64Array(size), new Float64Array(size * size)];
    let logLikelihood = 0;
    for (const { indices, evaluate } of parts) {
      const terms = evaluate(Float64Array.from(indices, (index) => coefficients[index]));
      logLikelihood += terms.logLikelihood;
      indices.forEach((row, j) => {
        gradient[row] += terms.gradient[j];
        for (let k = 0; k <= j; k++)
          information[row * size + indices[k]] += terms.information[j * indices.length + k];
      });
    }
    precisions.forEach((precision, k) => {
      logLikelihood -= (precision * coefficients[k] * coefficients[k]) / 2;
      gradient[k] -= precision * coefficients[k];
      information[k * size + k] += precision;
    });
    return { logLikelihood, gradient, information, predictor: new Float64Array() };
  });
  return model && model.coefficients.slice(0, shared.length);
}
