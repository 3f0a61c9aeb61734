import { type RatioEstimate, computeWaldRatio } from "@metafactor/inference";
import { groupByDescendingTime, type EventTimeGroup } from "./risk-sets";
import type { SurvivalOutcomes } from "./types";

const MAX_ITERATIONS = 200;

/**
 * The Cox hazard ratio per unit of one covariate, with Efron's method for ties. Returns null if the
 * partial likelihood has no finite maximum, or a confidence limit overflows.
 */
export function computeCoxHazardRatio(
  values: ArrayLike<number>,
  outcomes: SurvivalOutcomes,
): RatioEstimate | null {
  const timeGroups = groupByDescendingTime(outcomes);
  if (!hasMaximum(values, timeGroups)) return null;

  // The gradient decreases in `coefficient`, so its sign brackets the root for Newton's method.
  let [coefficient, low, high] = [0, -Infinity, Infinity];
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const { gradient, information } = computeDerivatives(values, timeGroups, coefficient);
    const standardError = 1 / Math.sqrt(information);
    const step = gradient / information;
    if (Math.abs(step) < 1e-9 * standardError) return computeWaldRatio(coefficient, standardError);
    if (gradient > 0) low = coefficient;
    else high = coefficient;
    const next = coefficient + step;
    coefficient = next > low && next < high ? next : (low + high) / 2;
  }
  return null;
}

/** False if every event has the highest value in its risk set, or every event has the lowest. */
function hasMaximum(values: ArrayLike<number>, timeGroups: EventTimeGroup[]): boolean {
  let [lowest, highest, belowHighest, aboveLowest] = [Infinity, -Infinity, false, false];
  for (const { failed, censored } of timeGroups) {
    for (const patient of [...failed, ...censored]) {
      lowest = Math.min(lowest, values[patient]);
      highest = Math.max(highest, values[patient]);
    }
    belowHighest ||= failed.some((patient) => values[patient] < highest);
    aboveLowest ||= failed.some((patient) => values[patient] > lowest);
  }
  return belowHighest && aboveLowest;
}

function computeDerivatives(
  values: ArrayLike<number>,
  timeGroups: EventTimeGroup[],
  coefficient: number,
) {
  // Values are centered on the highest-risk patient so far, so that no weight overflows.
  let origin = values[timeGroups[0].failed[0] ?? timeGroups[0].censored[0]];
  let [weight, firstMoment, secondMoment, gradient, information] = [0, 0, 0, 0, 0];
  const addPatient = (patient: number) => {
    const x = values[patient] - origin;
    const w = Math.exp(coefficient * x);
    weight += w;
    firstMoment += w * x;
    secondMoment += w * x * x;
  };
  for (const { failed, censored } of timeGroups) {
    for (const patient of [...failed, ...censored]) {
      const shift = values[patient] - origin;
      if (coefficient * shift <= 0) continue;
      const factor = Math.exp(-coefficient * shift);
      secondMoment = factor * (secondMoment - 2 * shift * firstMoment + shift * shift * weight);
      firstMoment = factor * (firstMoment - shift * weight);
      weight *= factor;
      origin = values[patient];
    }
    for (const patient of censored) addPatient(patient);
    const [weightBefore, firstBefore, secondBefore] = [weight, firstMoment, secondMoment];
    for (const patient of failed) addPatient(patient);
    // Efron's method: the risk set of the k-th of d tied events has k / d of their total weight.
    failed.forEach((patient, k) => {
      const fraction = (k + 1) / failed.length;
      const total = weightBefore + fraction * (weight - weightBefore);
      const mean = (firstBefore + fraction * (firstMoment - firstBefore)) / total;
      gradient += values[patient] - origin - mean;
      information +=
        (secondBefore + fraction * (secondMoment - secondBefore)) / total - mean * mean;
    });
  }
  return { gradient, information };
}
