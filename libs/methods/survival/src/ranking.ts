import type { CovariateSummary, SurvivalFit } from "./types";

/** Above this inclusion probability, a covariate is in the median probability model. */
export const MEDIAN_MODEL_THRESHOLD = 0.5;
/** Below this inclusion probability, a covariate has a negligible effect on the risk score. */
export const MIN_INFLUENTIAL_PROBABILITY = 0.1;

/** Returns the covariates in descending order of inclusion probability. */
export function rankCovariates({ covariates }: SurvivalFit): CovariateSummary[] {
  return covariates.toSorted((a, b) => b.inclusionProbability - a.inclusionProbability);
}
