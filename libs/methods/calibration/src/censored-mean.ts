// Means of quantities that depend on a patient's status at a horizon, which censoring can hide.
import {
  censorAfter,
  computeCensoringWeights,
  groupByDescendingTime,
  type SurvivalOutcomes,
} from "@metafactor/evaluation";
import type { Estimate } from "@metafactor/inference";
import { computeDotProduct, computeSum } from "@metafactor/matrix";

/** An estimate with its derivative by each patient's weight: the infinitesimal jackknife. */
export interface LinearizedEstimate {
  value: number;
  influences: Float64Array;
}

/** `getValue` takes a patient's index, and 1 if they had an event by the horizon, or else 0. */
export type CensoredMean = (
  getValue: (patient: number, status: number) => number,
) => LinearizedEstimate;

export function toEstimate({ value, influences }: LinearizedEstimate): Estimate {
  return { value, standardError: Math.sqrt(computeDotProduct(influences, influences)) };
}

/**
 * Returns a function that estimates a mean by inverse probability of censoring weighting. An event
 * precedes a tied censoring time, so the mean status is 1 minus the Kaplan-Meier estimate. The influences
 * include those on the weights. Null unless patients with each status at `horizon` are observed.
 */
export function createCensoredMean(
  outcomes: SurvivalOutcomes,
  horizon: number,
): CensoredMean | null {
  const patientCount = outcomes.years.length;
  const timeGroups = groupByDescendingTime(outcomes).reverse();
  const weights = computeCensoringWeights(outcomes, horizon).map((weight) => weight / patientCount);
  const statuses = Uint8Array.from(censorAfter(outcomes, horizon).events);
  const hasStatus = (status: number) => statuses.some((s, i) => s === status && weights[i] > 0);
  if (!hasStatus(0) || !hasStatus(1)) return null;

  return (getValue) => {
    const terms = weights.map((w, patient) => w && w * getValue(patient, statuses[patient]));
    const value = computeSum(terms);
    const influences = terms.map((term) => term - value / patientCount);
    // The censored patients of one time pass their weight to the `laterCount` patients after it.
    let [laterSum, laterCount, correction] = [value, patientCount, 0];
    for (const { years, failed, censored } of timeGroups) {
      for (const patient of [...failed, ...censored]) {
        influences[patient] -= correction;
        laterSum -= terms[patient];
        laterCount--;
      }
      if (years >= horizon || censored.length === 0) continue;
      const meanTerm = laterSum / (laterCount + censored.length);
      for (const patient of censored) influences[patient] += meanTerm;
      correction += (meanTerm * censored.length) / laterCount;
    }
    return { value, influences };
  };
}
