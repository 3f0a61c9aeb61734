import { computeChiSquareTail } from "./chi-square";

export interface Estimate {
  value: number;
  standardError: number;
  /** Present if `standardError` is unreliable in a sample this small. It then replaces it in inference. */
  smallSampleError?: number;
}

/** The standard error that confidence intervals, tests and pooling weights use. */
export function getStandardError({ standardError, smallSampleError }: Estimate): number {
  return smallSampleError ?? standardError;
}

/** A ratio with its Wald 95% confidence interval and p-value. */
export interface RatioEstimate {
  ratio: number;
  lower: number;
  upper: number;
  pValue: number;
}

export const NORMAL_QUANTILE_975 = 1.959963984540054;

/**
 * Exponentiates the log ratio `coefficient`. Returns null if a confidence limit overflows or is 0.
 */
export function computeWaldRatio(coefficient: number, standardError: number): RatioEstimate | null {
  const [lower, ratio, upper] = [-NORMAL_QUANTILE_975, 0, NORMAL_QUANTILE_975].map((z) =>
    Math.exp(coefficient + z * standardError),
  );
  const z = coefficient / standardError;
  return lower > 0 && upper < Infinity
    ? { ratio, lower, upper, pValue: computeChiSquareTail(z * z) }
    : null;
}

/** The inverse of `computeWaldRatio`: recovers the log ratio and its standard error. */
export function toLogRatio({ ratio, upper }: Pick<RatioEstimate, "ratio" | "upper">): Estimate {
  return { value: Math.log(ratio), standardError: Math.log(upper / ratio) / NORMAL_QUANTILE_975 };
}

/** The limits of the Wald 95% confidence interval. */
export function computeWaldLimits(estimate: Estimate): { lower: number; upper: number } {
  const halfWidth = NORMAL_QUANTILE_975 * getStandardError(estimate);
  return { lower: estimate.value - halfWidth, upper: estimate.value + halfWidth };
}

/** The two-sided Wald p-value for the null hypothesis that `estimate.value` is zero. */
export function computeWaldPValue(estimate: Estimate): number {
  const [value, standardError] = [estimate.value, getStandardError(estimate)];
  return standardError > 0
    ? computeChiSquareTail((value / standardError) * (value / standardError))
    : 1;
}
