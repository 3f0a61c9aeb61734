import {
  computeConcordance,
  computeConcordanceDifference,
  fitCoxModel,
  type SurvivalOutcomes,
  selectOutcomes,
  inflateVariance,
} from "@metafactor/evaluation";
import { computeWaldPValue } from "@metafactor/inference";
import { addScaledVector, createRange } from "@metafactor/matrix";
import type { ComparatorResult } from "./types";

const FOLD_COUNT = 10;

/**
 * Compares the risk score alone with a regression model of the standardized `covariates` alone. That model
 * is cross-validated, since its in-sample C is optimistic. Returns null if the covariates are
 * collinear in any training fold.
 */
export function compareWithClinicalModel(
  risk: Float64Array,
  covariates: Float64Array[],
  outcomes: SurvivalOutcomes,
  variance: number,
  fitModel = fitCoxModel,
): Omit<ComparatorResult, "name"> | null {
  const { years, events } = outcomes;
  // Stratified by status and time. The risk score breaks ties, so the order of samples has no effect.
  const order = createRange(risk.length).sort(
    (a, b) => events[a] - events[b] || years[a] - years[b] || risk[a] - risk[b],
  );
  const predictor = new Float64Array(risk.length);
  for (const fold of createRange(FOLD_COUNT)) {
    const training = order.filter((_, index) => index % FOLD_COUNT !== fold);
    const model = fitModel(
      covariates.map((values) => training.map((patient) => values[patient])),
      selectOutcomes(outcomes, training),
    );
    if (!model) return null;
    const fitted = new Float64Array(risk.length);
    covariates.forEach((values, index) =>
      addScaledVector(fitted, values, model.coefficients[index].value),
    );
    for (const patient of order.filter((_, index) => index % FOLD_COUNT === fold)) {
      predictor[patient] = fitted[patient];
    }
  }
  // With uninformative covariates, a C pooled over folds is biased below 0.5, which would favour the
  // risk score. The clinical model is then the null model.
  if (computeConcordance(predictor, outcomes)!.value < 0.5) predictor.fill(0);
  const difference = inflateVariance(
    computeConcordanceDifference(risk, predictor, outcomes)!,
    variance,
  );
  return {
    concordance: computeConcordance(predictor, outcomes)!,
    difference,
    pValue: computeWaldPValue(difference),
  };
}
