import { computeCorrelation, type Matrix, computeMean, getRows } from "@metafactor/matrix";

/** Two score vectors represent the same factor if their absolute correlation exceeds this. */
const MIN_MATCH_CORRELATION = 0.9;

export function computeMeanDifference(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return computeMean(Float64Array.from(a, (value, index) => Math.abs(value - b[index])));
}

export interface FactorMatch {
  id: string;
  /** The id of the most correlated row of `others`. */
  nearest: string | undefined;
  absCorrelation: number;
  isRecovered: boolean;
}

/**
 * Matches each row of `scores` to the most correlated row of `others`. Both are factors × samples.
 */
export function matchFactors(scores: Matrix, others: Matrix): FactorMatch[] {
  return getRows(scores).map((row, index) => {
    const correlations = getRows(others).map(
      (other) => Math.abs(computeCorrelation(row, other)) || 0,
    );
    const absCorrelation = Math.max(0, ...correlations);
    const nearest = others.rowIds[correlations.indexOf(absCorrelation)];
    return {
      id: scores.rowIds[index],
      nearest,
      absCorrelation,
      isRecovered: absCorrelation > MIN_MATCH_CORRELATION,
    };
  });
}

/** Formats the number of recovered factors, such as "28 of 30". */
export function formatRecoveredCount(matches: FactorMatch[]): string {
  return `${matches.filter(({ isRecovered }) => isRecovered).length} of ${matches.length}`;
}
