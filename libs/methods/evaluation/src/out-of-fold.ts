// Standard errors for risk scores from cross-validation within one set of patients.
import {
  computeChiSquareTail,
  type Estimate,
  toLogRatio,
  type RatioEstimate,
  computeWaldRatio,
} from "@metafactor/inference";
import type { MedianSplit } from "./types";

/**
 * The variance inflation factor. Fold A trains the model tested on fold B and vice versa, so a
 * chance association between them counts twice: under the null hypothesis, a statistic has twice
 * the variance that it has for a fixed risk score.
 */
export const OUT_OF_FOLD_VARIANCE_INFLATION = 2;

/** Returns `estimate` with its variance multiplied by `variance`. */
export function inflateVariance(estimate: Estimate, variance: number): Estimate {
  const { value, standardError, smallSampleError } = estimate;
  const factor = Math.sqrt(variance);
  return {
    value,
    standardError: standardError * factor,
    ...(smallSampleError !== undefined && { smallSampleError: smallSampleError * factor }),
  };
}

/** `split` with the variance of its test and of its hazard ratio multiplied by `variance`. */
export function inflateSplitVariance(split: MedianSplit, variance: number): MedianSplit {
  const chiSquare = (split.logRank?.chiSquare ?? 0) / variance;
  return {
    ...split,
    logRank: split.logRank && { chiSquare, pValue: computeChiSquareTail(chiSquare) },
    hazardRatio: inflateRatioVariance(split.hazardRatio, variance),
  };
}

export function inflateRatioVariance(
  ratio: RatioEstimate | null,
  variance: number,
): RatioEstimate | null {
  if (!ratio || variance === 1) return ratio;
  const { value, standardError } = inflateVariance(toLogRatio(ratio), variance);
  return computeWaldRatio(value, standardError);
}
