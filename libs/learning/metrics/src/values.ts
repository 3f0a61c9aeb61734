// Builds a `MetricValue` from an estimate, and pools such values.
import {
  type Estimate,
  getStandardError,
  toLogRatio,
  poolEstimates,
  type RatioEstimate,
  computeWaldLimits,
  computeWaldPValue,
  computeWaldRatio,
} from "@metafactor/inference";
import type { CohortValue, MetricValue, PoolFunction } from "@metafactor/learning";

type Converter = (estimate: Estimate) => MetricValue | null;

/** With Wald's interval, and his test against 0. */
export function fromEstimate(estimate: Estimate): MetricValue {
  const standardError = getStandardError(estimate);
  return {
    value: estimate.value,
    standardError,
    ...computeWaldLimits(estimate),
    pValue: computeWaldPValue(estimate),
    estimate,
  };
}

/** With Wald's interval, limited to 0 to 1. */
export function fromProportion(estimate: Estimate): MetricValue {
  const { value, standardError, lower, upper } = fromEstimate(estimate);
  return { value, standardError, lower: Math.max(0, lower!), upper: Math.min(1, upper!), estimate };
}

export function fromLogRatio(estimate: Estimate): MetricValue | null {
  return fromRatio(computeWaldRatio(estimate.value, estimate.standardError), estimate);
}

export function fromRatio(ratio: RatioEstimate | null, logEstimate?: Estimate): MetricValue | null {
  if (!ratio) return null;
  const { ratio: value, lower, upper, pValue } = ratio;
  const estimate = logEstimate ?? toLogRatio(ratio);
  return { value, standardError: estimate.standardError, lower, upper, pValue, estimate };
}

/** A random-effects pool. `tauScale` is as in `poolEstimates`, and `getWeight` replaces the inverse variances. */
export function poolRandomEffects(
  convert: Converter,
  tauScale: number,
  getWeight?: (value: CohortValue) => number,
): PoolFunction {
  return (values) => {
    const estimates = values.map(({ estimate }) => estimate!);
    const { heterogeneity, ...pooled } = poolEstimates(
      estimates,
      tauScale,
      getWeight && values.map(getWeight),
    )!;
    const value = convert(pooled);
    return value && { ...value, heterogeneity };
  };
}
