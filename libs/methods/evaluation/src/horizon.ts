// Survival statistics at a fixed time horizon, in years.
import { NORMAL_QUANTILE_975 } from "@metafactor/inference";
import { createRange, computeSum } from "@metafactor/matrix";
import { groupByDescendingTime } from "./risk-sets";
import type { KaplanMeierCurve, SurvivalOutcomes } from "./types";

/** With fewer events, Greenwood's interval is too narrow. With no events it has zero width. */
const MIN_GREENWOOD_EVENT_COUNT = 8;

/**
 * A survival probability with a 95% confidence interval: log Greenwood, or Wilson for few events.
 */
export interface SurvivalEstimate {
  survival: number;
  lower: number;
  upper: number;
}

/** Censors events after `horizon`, so that C counts only the events up to it. */
export function censorAfter(
  { years, events }: SurvivalOutcomes,
  horizon: number,
): SurvivalOutcomes {
  return { years, events: Array.from(events, (event, i) => (years[i] > horizon ? 0 : event)) };
}

/** The Kaplan–Meier estimate at `horizon`. Null if the last patient was censored before it. */
export function estimateSurvivalAt(
  { steps }: KaplanMeierCurve,
  horizon: number,
): SurvivalEstimate | null {
  const earlierSteps = steps.filter(({ years }) => years <= horizon);
  const survival = earlierSteps.at(-1)?.survival ?? 1;
  const eventCount = computeSum(earlierSteps.map(({ events }) => events));
  if (survival === 0) return computeWilsonInterval(survival, eventCount);
  if (!steps.some(({ years }) => years >= horizon)) return null;
  let variance = 0;
  for (const { atRisk, events } of earlierSteps) variance += events / (atRisk * (atRisk - events));
  if (eventCount === 0) {
    return computeWilsonInterval(survival, steps.find(({ years }) => years >= horizon)!.atRisk);
  }
  if (eventCount < MIN_GREENWOOD_EVENT_COUNT) {
    // The size of the binomial sample that has Greenwood's variance.
    return computeWilsonInterval(survival, (1 - survival) / (survival * variance));
  }
  const errorFactor = Math.exp(NORMAL_QUANTILE_975 * Math.sqrt(variance));
  return { survival, lower: survival / errorFactor, upper: Math.min(1, survival * errorFactor) };
}

/** Wilson's score interval, with continuity correction. */
function computeWilsonInterval(survival: number, sampleSize: number): SurvivalEstimate {
  const ratio = (NORMAL_QUANTILE_975 * NORMAL_QUANTILE_975) / sampleSize;
  const computeLimit = (sign: number) => {
    const proportion = survival + sign / (2 * sampleSize);
    if (proportion <= 0 || proportion >= 1) return (1 + sign) / 2;
    const halfWidth = Math.sqrt(ratio * (proportion * (1 - proportion) + ratio / 4));
    return (proportion + ratio / 2 + sign * halfWidth) / (1 + ratio);
  };
  return { survival, lower: computeLimit(-1), upper: computeLimit(1) };
}

/**
 * The inverse of the Kaplan–Meier probability of being uncensored just before each patient's time or
 * `horizon`, whichever is earlier. It is 0 for a patient who is censored before `horizon`. An event
 * precedes a tied censoring time.
 */
export function computeCensoringWeights(outcomes: SurvivalOutcomes, horizon: number): Float64Array {
  const weights = new Float64Array(outcomes.years.length);
  let [weight, laterCount] = [1, weights.length];
  for (const { years, failed, censored } of groupByDescendingTime(outcomes).reverse()) {
    for (const patient of years < horizon ? failed : [...failed, ...censored])
      weights[patient] = weight;
    laterCount -= failed.length + censored.length;
    if (years < horizon) weight *= 1 + censored.length / laterCount;
  }
  return weights;
}

/** The pair weights of Uno's C: the squared censoring weight of each event up to `horizon`, and otherwise 0. */
export function computeUnoWeights(outcomes: SurvivalOutcomes, horizon: number): Float64Array {
  const { events } = censorAfter(outcomes, horizon);
  return computeCensoringWeights(outcomes, horizon).map((weight, i) => events[i] * weight * weight);
}

/**
 * The time-dependent AUC: the probability that a patient with an event by `horizon` has a higher
 * risk score than a patient without one. Events have inverse-probability-of-censoring weights.
 * Returns null if there are no cases or no controls.
 */
export function computeTimeDependentAuc(
  risk: ArrayLike<number>,
  outcomes: SurvivalOutcomes,
  horizon: number,
): number | null {
  const { years, events } = outcomes;
  const weights = computeCensoringWeights(outcomes, horizon);
  const patients = createRange(risk.length);
  const isCase = (i: number) => events[i] === 1 && years[i] <= horizon;
  const controls = patients.filter((i) => years[i] >= horizon && !isCase(i)).map((i) => risk[i]);
  const cases = patients.filter(isCase).sort((a, b) => risk[a] - risk[b]);
  if (cases.length === 0 || controls.length === 0) return null;
  controls.sort((a, b) => a - b);
  let [below, notAbove, concordantWeight, totalWeight] = [0, 0, 0, 0];
  for (const i of cases) {
    while (controls[below] < risk[i]) below++;
    while (controls[notAbove] <= risk[i]) notAbove++;
    concordantWeight += (weights[i] * (below + notAbove)) / 2;
    totalWeight += weights[i] * controls.length;
  }
  return concordantWeight / totalWeight;
}
