import { addScaledVector, computeDotProduct } from "@metafactor/matrix";
import { maximizeLikelihood, type RegressionModel } from "./newton";
import type { SurvivalOutcomes } from "./types";

/**
 * Fits a logistic regression of `events` to `covariates` of about unit scale. The intercept is the
 * last coefficient. Separation and collinearity are treated as in `fitCoxModel`.
 */
export function fitLogisticModel(
  covariates: ArrayLike<number>[],
  { events }: Pick<SurvivalOutcomes, "events">,
): RegressionModel | null {
  const size = covariates.length + 1;
  const patients = Array.from(events, (_, i) =>
    Float64Array.from([...covariates.map((values) => values[i]), 1]),
  );
  return maximizeLikelihood(size, (coefficients) =>
    evaluateLogisticLikelihood(coefficients, patients, events),
  );
}

export function evaluateLogisticLikelihood(
  coefficients: Float64Array,
  patients: Float64Array[],
  events: ArrayLike<number>,
) {
  const size = coefficients.length;
  const predictor = Float64Array.from(patients, (x) => computeDotProduct(x, coefficients));
  const [gradient, information] = [new Float64Array(size), new Float64Array(size * size)];
  let logLikelihood = 0;
  patients.forEach((x, patient) => {
    const sign = events[patient] ? 1 : -1;
    const margin = sign * predictor[patient];
    const errorProbability = 1 / (1 + Math.exp(margin));
    const variance = errorProbability * (1 - errorProbability);
    logLikelihood += Math.min(0, margin) - Math.log1p(Math.exp(-Math.abs(margin)));
    addScaledVector(gradient, x, sign * errorProbability);
    for (let j = 0; j < size; j++) {
      for (let k = 0; k <= j; k++) information[j * size + k] += variance * x[j] * x[k];
    }
  });
  return { logLikelihood, predictor, gradient, information };
}
