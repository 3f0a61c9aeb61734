import { type RatioEstimate, computeWaldRatio } from "@metafactor/inference";
import { fitLogisticModel } from "./logistic-model";
import type { OutcomeCounts, SurvivalOutcomes } from "./types";

/** Counts patients by group and outcome, each 1 or 0. Patients with NaN in either are omitted. */
export function countOutcomes(high: ArrayLike<number>, poor: ArrayLike<number>): OutcomeCounts {
  const counts = { high: { poor: 0, good: 0 }, low: { poor: 0, good: 0 } };
  for (let i = 0; i < high.length; i++) {
    if (!Number.isNaN(high[i] + poor[i]))
      counts[high[i] ? "high" : "low"][poor[i] ? "poor" : "good"]++;
  }
  return counts;
}

/**
 * The odds ratio of a poor outcome, high-risk versus low-risk group, with Woolf's interval. If a
 * cell is zero, 0.5 is added to every cell. Returns null if a margin is zero.
 */
export function computeOddsRatio({ high, low }: OutcomeCounts): RatioEstimate | null {
  const counts = [high.poor, high.good, low.poor, low.good];
  const margins = [
    high.poor + high.good,
    low.poor + low.good,
    high.poor + low.poor,
    high.good + low.good,
  ];
  if (margins.includes(0)) return null;
  const [a, b, c, d] = counts.map((count) => count + (counts.includes(0) ? 0.5 : 0));
  return computeWaldRatio(Math.log((a * d) / (b * c)), Math.sqrt(1 / a + 1 / b + 1 / c + 1 / d));
}

/** The misclassification rate: over all patients, and balanced over the two outcomes. */
export function computeErrorRates({ high, low }: OutcomeCounts): {
  plain: number;
  balanced: number;
} {
  const [poor, good] = [high.poor + low.poor, high.good + low.good];
  return {
    plain: (low.poor + high.good) / (poor + good),
    balanced: (low.poor / poor + high.good / good) / 2,
  };
}

/** The odds ratio of an event per unit of `values`, by logistic regression. Null if it is not finite. */
export function computeLogisticOddsRatio(
  values: ArrayLike<number>,
  outcomes: Pick<SurvivalOutcomes, "events">,
): RatioEstimate | null {
  const slope = fitLogisticModel([values], outcomes)?.coefficients[0];
  return slope ? computeWaldRatio(slope.value, slope.standardError) : null;
}
