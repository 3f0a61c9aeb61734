// 95% confidence intervals of the estimates in a `ValidationResult`, equal to those in the metric table.
// They need only the estimate, because runs stored by release 0.1.0 have no metric table.
import { type Estimate, type RatioEstimate, computeWaldRatio } from "@metafactor/inference";
import type { RandomComparison } from "@metafactor/validation";
import { fromEstimate, fromProportion } from "../values";

export interface IntervalEstimate {
  value: number;
  lower: number;
  upper: number;
}

type WaldInterval = IntervalEstimate & { standardError: number };

export function getConcordanceInterval(concordance: Estimate): WaldInterval {
  return fromProportion(concordance) as WaldInterval;
}

export function getDifferenceInterval(difference: Estimate): WaldInterval {
  return fromEstimate(difference) as WaldInterval;
}

export function getRatioInterval(logRatio: Estimate): RatioEstimate | null {
  return computeWaldRatio(logRatio.value, logRatio.standardError);
}

/** The model's C minus that of the random signatures: the median and the central 95% of the draws. */
export function getRandomDifference(random: RandomComparison): IntervalEstimate {
  const { observed, median, lower, upper } = random;
  return { value: observed - median, lower: observed - upper, upper: observed - lower };
}
