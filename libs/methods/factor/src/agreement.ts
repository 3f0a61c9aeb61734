import {
  addScaledVector,
  computeDotProduct,
  createRange,
  toStandardized,
  computeSum,
} from "@metafactor/matrix";

/** Factors of two fits match if their absolute correlation exceeds this. */
const MATCH_CORRELATION = 0.8;
/** Factors found by a smaller fraction of the fits seldom recur under another seed. */
const MIN_SUPPORT_FRACTION = 3 / 4;

/**
 * The factors found by at least `MIN_SUPPORT_FRACTION` of `restarts`, each as the sign-aligned sum
 * of its matching scores. The anchors' factors come first regardless of support, then the others by
 * descending support.
 */
export function computeConsensusScores(
  restarts: ArrayLike<number>[][],
  anchors: number,
): Float64Array[] {
  const standardized = restarts.map((factors) => factors.map(toStandardized));
  const correlate = (a: Float64Array, b: Float64Array) => computeDotProduct(a, b) / (a.length - 1);
  const findMatches = (scores: Float64Array, factorIndex: number) => {
    const matches = standardized.flatMap((factors) => {
      const correlations = factors.map((other) => Math.abs(correlate(scores, other)));
      const best = Math.max(...correlations);
      return best > MATCH_CORRELATION ? [factors[correlations.indexOf(best)]] : [];
    });
    return {
      scores,
      factorIndex,
      matches,
      support: computeSum(matches.map((other) => Math.abs(correlate(scores, other)))),
    };
  };
  const ranked = standardized
    .flatMap((factors) => factors.map(findMatches))
    .sort((a, b) => b.support - a.support);

  // An anchor's factor is the one that best matches the factors at that index in all restarts.
  const chosen = createRange(anchors).map((anchor) => {
    const computeAnchorSupport = ({ scores }: (typeof ranked)[number]) =>
      computeSum(
        standardized.map((factors) =>
          Math.max(MATCH_CORRELATION, correlate(scores, factors[anchor])),
        ),
      );
    return ranked
      .filter(({ factorIndex }) => factorIndex === anchor)
      .reduce((best, factor) =>
        computeAnchorSupport(factor) > computeAnchorSupport(best) ? factor : best,
      );
  });
  const used = new Set<Float64Array>(chosen.flatMap(({ matches }) => matches));
  for (const factor of ranked) {
    const matches = factor.matches.filter((match) => !used.has(match));
    if (used.has(factor.scores) || matches.length < MIN_SUPPORT_FRACTION * restarts.length)
      continue;
    for (const match of matches) used.add(match);
    chosen.push({ ...factor, matches });
  }
  return chosen.map(({ scores, matches }) => {
    const average = new Float64Array(scores.length);
    for (const match of matches)
      addScaledVector(average, match, Math.sign(correlate(scores, match)));
    return average;
  });
}
