// Estimates the map from a risk score to a probability, from scores that did not see the outcomes.
import {
  fitStratifiedModel,
  getCommonOutcomeType,
  getEffectiveEventCount,
  getOutcomeType,
  groupByDescendingTime,
  MIN_EVENT_COUNT,
  type OutcomeCoding,
  type OutcomeType,
  selectOutcomes,
  solveIntercept,
  type SurvivalOutcomes,
} from "@metafactor/evaluation";
import type { Estimate } from "@metafactor/inference";
import {
  computeMean,
  computeStandardDeviation,
  computeSum,
  createRange,
  hasVariation,
} from "@metafactor/matrix";

/** A standard error per standard deviation above this marks a likelihood without a finite maximum. */
const MAX_SLOPE_ERROR = 100;

/** The linear predictor of a score is `intercept + slope * score`. */
export interface OutcomeModel {
  outcomeType: OutcomeType;
  /** Never negative. NaN if there were too few events, so that every probability is NaN. */
  slope: number;
  intercept: number;
  /**
   * The cumulative hazard at a linear predictor of 0, from each of `years`. The last of `years` is the
   * end of follow-up. Both are empty for a binary outcome, whose linear predictor is the log odds.
   */
  years: Float64Array;
  cumulativeHazards: Float64Array;
}

/** One study's patients. Those with a score of NaN are ignored. */
export interface CalibrationCohort extends SurvivalOutcomes, OutcomeCoding {
  scores: Float64Array;
}

/** Standard scores of the finite values, or 0 if these are constant. NaN stays NaN. */
export function standardizeRisk(risk: Float64Array): Float64Array {
  const finite = risk.filter(Number.isFinite);
  const [mean, standardDeviation] = [computeMean(finite), computeStandardDeviation(finite)];
  return risk.map((value) => (value - mean) / (standardDeviation > 0 ? standardDeviation : 1));
}

/** The number of events or, for a binary outcome, of patients in the smaller class. */
export function countEffectiveEvents(cohorts: SurvivalOutcomes[]): number {
  const events = cohorts.flatMap(({ events }) => Array.from(events));
  const counts = { patients: events.length, events: computeSum(events) };
  return getEffectiveEventCount(counts, getCommonOutcomeType(cohorts.map(getOutcomeType)));
}

/**
 * The slope is estimated within studies, unless it is given, and the baseline from all their patients.
 * If any study has follow-up times, those without them are ignored.
 */
export function fitOutcomeModel(allCohorts: CalibrationCohort[], slope?: number): OutcomeModel {
  const types = allCohorts.map(getOutcomeType);
  const outcomeType = types.includes("survival") ? "survival" : types[0];
  const patients = allCohorts.flatMap(({ scores, years, events }, study) =>
    createRange(types[study] === outcomeType ? scores.length : 0)
      .filter((i) => Number.isFinite(scores[i] + events[i]))
      .map((i) => ({ study, score: scores[i], years: years[i], event: events[i] })),
  );
  const scores = Float64Array.from(patients, ({ score }) => score);
  const outcomes = {
    years: patients.map(({ years }) => years),
    events: patients.map(({ event }) => event),
  };
  const model = { outcomeType, years: new Float64Array(), cumulativeHazards: new Float64Array() };
  if (countEffectiveEvents([outcomes]) < MIN_EVENT_COUNT)
    return { ...model, slope: NaN, intercept: NaN };

  const hasTimes = outcomeType === "survival";
  const studies = patients.map(({ study }) => study);
  // A negative slope would reverse the ranking. With 0, all patients get the same probability.
  const usedSlope =
    slope ?? Math.max(0, estimateSlope(scores, outcomes, hasTimes, studies)?.value ?? 0);
  const offset = -usedSlope * computeMean(scores);
  const predictors = scores.map((score) => offset + usedSlope * score);
  if (hasTimes)
    return {
      ...model,
      slope: usedSlope,
      intercept: offset,
      ...estimateBaseline(predictors, outcomes),
    };
  const intercept = solveIntercept(predictors.map(Math.exp), computeSum(outcomes.events), 0);
  return { ...model, slope: usedSlope, intercept: offset + intercept };
}

/**
 * The Cox or logistic coefficient of `scores`, with a baseline hazard or an intercept for each of
 * `studies`. Null if `scores` is constant, or separates the outcomes completely.
 */
export function estimateSlope(
  scores: Float64Array,
  outcomes: SurvivalOutcomes,
  hasTimes: boolean,
  studies: number[] = [],
): Estimate | null {
  if (!hasVariation(scores)) return null;
  const values = standardizeRisk(scores);
  const groups = Map.groupBy(createRange(scores.length), (patient) => studies[patient]);
  const strata = [...groups.values()].map((patients) => ({
    rows: patients.map((patient) => Float64Array.of(values[patient])),
    outcomes: { ...selectOutcomes(outcomes, patients), ...(!hasTimes && { years: [] }) },
  }));
  const estimates = fitStratifiedModel(strata, [0]);
  if (!estimates || estimates[0].standardError > MAX_SLOPE_ERROR) return null;
  const [{ value, standardError }] = estimates;
  const scale = computeStandardDeviation(scores);
  return { value: value / scale, standardError: standardError / scale };
}

/** Breslow's estimator, with Efron's method for ties. */
function estimateBaseline(predictors: Float64Array, outcomes: SurvivalOutcomes) {
  const sumHazards = (patients: number[]) =>
    computeSum(patients.map((patient) => Math.exp(predictors[patient])));
  let atRiskHazard = 0;
  const steps = groupByDescendingTime(outcomes).flatMap(({ years, failed, censored }, index) => {
    const [survivorHazard, failedHazard] = [
      atRiskHazard + sumHazards(censored),
      sumHazards(failed),
    ];
    atRiskHazard = survivorHazard + failedHazard;
    const terms = failed.map(
      (_, k) => 1 / (survivorHazard + (failedHazard * (k + 1)) / failed.length),
    );
    return failed.length > 0 || index === 0 ? { years, increment: computeSum(terms) } : [];
  });
  steps.reverse();
  let total = 0;
  return {
    years: Float64Array.from(steps, ({ years }) => years),
    cumulativeHazards: Float64Array.from(steps, ({ increment }) => (total += increment)),
  };
}
