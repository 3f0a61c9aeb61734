// What the metrics of absolute risk share: each patient's predicted probability of an event by the horizon.
import { type CensoredMean, createCensoredMean, getSurvivalName } from "@metafactor/calibration";
import { type SurvivalOutcomes, getUserCodedEvents } from "@metafactor/evaluation";
import type { ScoredCohort } from "@metafactor/learning";

/** In the user's coding: for a favourable outcome, the event is the response. */
export interface EventProbabilities {
  predicted: Float64Array;
  outcomes: SurvivalOutcomes;
  horizon: number;
  estimateMean: CensoredMean;
}

/** Undefined if the model is not calibrated, or is calibrated for the other type of outcome. */
export function getLinearPredictor({ absoluteRisk, hasTimes }: ScoredCohort) {
  const isUsable =
    absoluteRisk?.linearPredictor.every(Number.isFinite) && hasTimes === !absoluteRisk.probability;
  return isUsable ? absoluteRisk!.linearPredictor : undefined;
}

/**
 * A survival outcome has them in the scope `horizon`, and a binary one in `overall`. Null unless every
 * patient has a probability, and patients with and without an event by the horizon are observed.
 */
export function getEventProbabilities(cohort: ScoredCohort): EventProbabilities | null {
  const { absoluteRisk, hasTimes, horizonYears } = cohort;
  const { years, events } = cohort.outcomes;
  if (!getLinearPredictor(cohort) || (hasTimes && horizonYears === undefined)) return null;
  const predicted = hasTimes
    ? absoluteRisk![getSurvivalName(horizonYears!)]?.map((survival) => 1 - survival)
    : getUserCodedEvents(absoluteRisk!.unfavorableProbability!, cohort);
  if (!predicted?.every(Number.isFinite)) return null;
  const outcomes = { years, events: getUserCodedEvents(events, cohort) };
  // Every time of a binary outcome is 1.
  const horizon = horizonYears ?? 1;
  const estimateMean = createCensoredMean(outcomes, horizon);
  return estimateMean && { predicted, outcomes, horizon, estimateMean };
}
