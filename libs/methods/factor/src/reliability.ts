import type { FactorSummary } from "./summary";

const MIN_STABILITY = 0.5;

/** True if fewer than half of the search's restarts found the factor. */
export function isUnstable({ stability }: FactorSummary): boolean {
  return stability !== null && stability < MIN_STABILITY;
}

/** True if an anchor founded the factor, but the two correlate too weakly for it to be the label. */
export function hasDrifted({ anchorCorrelation, label, tooSmall }: FactorSummary): boolean {
  return anchorCorrelation !== null && label === null && !tooSmall;
}
