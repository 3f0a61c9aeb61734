// Standard errors and weights for cohorts with few events. See docs/methods/validation.md.
import type { Estimate } from "@metafactor/inference";
import { computeDotProduct, computeSum } from "@metafactor/matrix";

/**
 * With fewer events, a cohort's estimate is too imprecise to compare with those of other cohorts.
 */
export const MIN_EVENT_COUNT = 10;

/** Below this effective sample size, the jackknife standard error is not reported. */
const MIN_JACKKNIFE_SAMPLE_SIZE = 5;
/** At or above this effective sample size, the jackknife standard error is used unchanged. */
const LARGE_SAMPLE_SIZE = 30;

/** C, or a difference of two values of C, with each patient's terms. */
export interface ConcordanceTerms {
  value: number;
  influences: Float64Array;
  /**
   * Per patient: the number with a lower risk score minus the number with a higher one, divided by
   * n.
   */
  riskScores: Float64Array;
  /** Gehan's scores, divided by twice the number of comparable pairs. */
  outcomeScores: Float64Array;
}

/**
 * The jackknife estimates the variance between events from the events themselves, so it misses all of
 * it with one event and is noisy with several. The permutation variance needs no such estimate, but
 * is conservative for a strong predictor. `smallSampleError` interpolates between the two.
 */
export function createConcordanceEstimate(terms: ConcordanceTerms): Estimate {
  const { value, influences, riskScores, outcomeScores } = terms;
  const jackknifeVariance = computeDotProduct(influences, influences);
  const standardError = Math.sqrt(jackknifeVariance);

  // Satterthwaite's effective sample size. It is near the event count if events are rare, and near
  // the count of patients without an event if those are rare.
  const squares = outcomeScores.map((score) => score * score);
  const sumOfSquares = computeDotProduct(outcomeScores, outcomeScores);
  const sampleSize = (sumOfSquares * sumOfSquares) / computeDotProduct(squares, squares);
  if (sampleSize >= LARGE_SAMPLE_SIZE) return { value, standardError };

  // The variance of the linear rank statistic that approximates C, and equals it for a binary
  // outcome.
  const permutationVariance =
    (sumOfSquares * computeDotProduct(riskScores, riskScores)) / (riskScores.length - 1);
  const weight = (sampleSize - 1) / (LARGE_SAMPLE_SIZE - 1);
  const smallSampleError = Math.sqrt(
    weight * jackknifeVariance + (1 - weight) * permutationVariance,
  );
  return sampleSize < MIN_JACKKNIFE_SAMPLE_SIZE
    ? { value, standardError: smallSampleError }
    : { value, standardError, smallSampleError };
}

/** A cohort's weight in a mean over cohorts: 1, or proportional to `events` if those are few. */
export function computeMeanWeight({ events }: { events: number }): number {
  return Math.min(1, events / MIN_EVENT_COUNT);
}

/** The mean of `getValue` over `cohorts`, weighted by `computeMeanWeight`. */
export function computeCohortMean<Cohort extends { events: number }>(
  cohorts: Cohort[],
  getValue: (cohort: Cohort) => number,
): number {
  const weightedValues = cohorts.map((cohort) => computeMeanWeight(cohort) * getValue(cohort));
  return computeSum(weightedValues) / computeSum(cohorts.map(computeMeanWeight));
}
