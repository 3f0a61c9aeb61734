import { addScaledVector, computeDotProduct, scaleVector } from "@metafactor/matrix";
import { maximizeLikelihood, type RegressionModel } from "./newton";
import { type EventTimeGroup, groupByDescendingTime } from "./risk-sets";
import type { SurvivalOutcomes } from "./types";

/**
 * Fits a Cox model to `covariates` of about unit scale, with Efron's method for ties. A covariate
 * with monotone likelihood gets a large coefficient and a far larger standard error; the other
 * estimates remain valid. Returns null if the covariates are collinear among the patients at risk.
 */
export function fitCoxModel(
  covariates: ArrayLike<number>[],
  outcomes: SurvivalOutcomes,
): RegressionModel | null {
  const timeGroups = groupByDescendingTime(outcomes);
  const patients = Array.from(outcomes.years, (_, i) =>
    Float64Array.from(covariates, (values) => values[i]),
  );
  return maximizeLikelihood(covariates.length, (coefficients) =>
    evaluatePartialLikelihood(coefficients, patients, timeGroups),
  );
}

export function evaluatePartialLikelihood(
  coefficients: Float64Array,
  patients: Float64Array[],
  timeGroups: EventTimeGroup[],
) {
  const size = coefficients.length;
  const predictor = Float64Array.from(patients, (values) =>
    computeDotProduct(values, coefficients),
  );
  // Weighted sums of 1, of each covariate, and of each pairwise product of covariates.
  const [atRisk, tied, efronSums] = [0, 1, 2].map(() => new Float64Array(1 + size + size * size));
  const addPatient = (sums: Float64Array, patient: number) => {
    const [x, weight] = [patients[patient], Math.exp(predictor[patient])];
    sums[0] += weight;
    for (let j = 0; j < size; j++) {
      sums[1 + j] += weight * x[j];
      for (let k = 0; k <= j; k++) sums[1 + size + j * size + k] += weight * x[j] * x[k];
    }
  };
  const [gradient, information] = [new Float64Array(size), new Float64Array(size * size)];
  let logLikelihood = 0;
  for (const { failed, censored } of timeGroups) {
    for (const patient of censored) addPatient(atRisk, patient);
    tied.fill(0);
    for (const patient of failed) addPatient(tied, patient);
    failed.forEach((patient, tieIndex) => {
      efronSums.set(atRisk);
      addScaledVector(efronSums, tied, (tieIndex + 1) / failed.length);
      logLikelihood += predictor[patient] - Math.log(efronSums[0]);
      scaleVector(efronSums, 1 / efronSums[0]);
      for (let j = 0; j < size; j++) {
        gradient[j] += patients[patient][j] - efronSums[1 + j];
        for (let k = 0; k <= j; k++) {
          information[j * size + k] +=
            efronSums[1 + size + j * size + k] - efronSums[1 + j] * efronSums[1 + k];
        }
      }
    });
    addScaledVector(atRisk, tied, 1);
  }
  return { logLikelihood, predictor, gradient, information };
}
