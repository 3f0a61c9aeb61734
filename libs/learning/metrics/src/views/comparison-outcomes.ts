// Classifies a model as better or worse than chance and than each comparator.
// The input is a `ValidationResult`, so that runs stored by release 0.1.0 get the same verdicts.
import { type Concordance, OUT_OF_FOLD_VARIANCE_INFLATION } from "@metafactor/evaluation";
import { type Estimate, getStandardError, computeWaldLimits } from "@metafactor/inference";
import { computeSum } from "@metafactor/matrix";
import type {
  ValidationResult,
  ValidationStatistics,
  ComparatorResult,
  IncrementalValue,
  RandomComparison,
} from "@metafactor/validation";

const SIGNIFICANCE_LEVEL = 0.05;
/** With fewer events in all cohorts together, no conclusion is drawn. */
export const MIN_CONCLUSION_EVENT_COUNT = 5;

export type ComparisonOutcome = "better" | "worse" | "inconclusive";

/** Returns the pooled result, or that of the only cohort. */
export function getOverallResult({ pooled, cohorts }: ValidationResult): ValidationStatistics {
  return pooled ?? cohorts[0];
}

/** `pValue` is two-sided, and the sign of `effect` gives the direction. */
function classifyEffect(pValue: number, effect: number): ComparisonOutcome {
  return pValue < SIGNIFICANCE_LEVEL ? (effect > 0 ? "better" : "worse") : "inconclusive";
}

export function classifyDifference(comparison: Omit<ComparatorResult, "name">): ComparisonOutcome {
  return classifyEffect(comparison.pValue, comparison.difference.value);
}

/** The log hazard or odds ratio of the risk score after adjustment for the clinical covariates. */
export function getAdjustedLogRatio({ logHazardRatio, logOddsRatio }: IncrementalValue): Estimate {
  return (logHazardRatio ?? logOddsRatio)!;
}

export function classifyAdjustedEffect(gain: IncrementalValue): ComparisonOutcome {
  return classifyEffect(gain.pValue, getAdjustedLogRatio(gain).value);
}

export function classifyConcordance(concordance: Concordance): ComparisonOutcome {
  const { lower, upper } = computeWaldLimits(concordance);
  return lower > 0.5 ? "better" : upper < 0.5 ? "worse" : "inconclusive";
}

/** Returns 1 or −1 if the confidence interval of a ratio lies above or below 1, and otherwise 0. */
export function getRatioDirection({ lower, upper }: { lower: number; upper: number }): number {
  return lower > 1 ? 1 : upper < 1 ? -1 : 0;
}

/** Two one-sided tests. `higherFraction` is the fraction of draws whose C exceeds the model's. */
export function classifyAgainstRandom(
  random: RandomComparison,
  drawCount: number,
): { verdict: ComparisonOutcome; higherFraction: number } {
  // A run stored by release 0.1.0 has only the P value, which counts ties as higher.
  const { higherCount = Math.round(random.pValue * (drawCount + 1)) - 1 } = random;
  const isWorse = (drawCount - higherCount + 1) / (drawCount + 1) < SIGNIFICANCE_LEVEL;
  return {
    verdict: isWorse ? "worse" : classifyEffect(random.pValue, 1),
    higherFraction: higherCount / drawCount,
  };
}

/**
 * Tests `concordance`, the overall C of `appraisal`, against 0.5. Each pair of held-out studies is
 * used twice, with training and test roles swapped, which doubles the variance under the null.
 */
export function classifyAgainstChance(
  concordance: Concordance,
  appraisal: ValidationResult,
): ComparisonOutcome {
  if (appraisal.test !== "held-out") return classifyConcordance(concordance);
  const precisions = appraisal.cohorts
    .flatMap((cohort) => cohort.concordance ?? [])
    .map(getStandardError)
    .map((error) => 1 / (error * error));
  const nullError = Math.sqrt(OUT_OF_FOLD_VARIANCE_INFLATION / computeSum(precisions));
  return classifyConcordance({
    value: concordance.value,
    standardError: Math.max(nullError, getStandardError(concordance)),
  });
}
