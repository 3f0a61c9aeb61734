const MAX_INTERCEPT_ITERATIONS = 100;
const MAX_INTERCEPT_STEP = 2;
const INTERCEPT_TOLERANCE = 1e-9;

/**
 * The log of the factor on `relativeOdds` at which the probabilities sum to `eventCount`, by Newton's
 * method with bisection as its safeguard. NaN if it does not converge.
 */
export function solveIntercept(
  relativeOdds: Float64Array,
  eventCount: number,
  initial: number,
): number {
  let [lower, upper, intercept] = [-Infinity, Infinity, initial];
  for (let iteration = 0; iteration < MAX_INTERCEPT_ITERATIONS; iteration++) {
    const scale = Math.exp(intercept);
    let [score, information] = [eventCount, 0];
    for (let i = 0; i < relativeOdds.length; i++) {
      const complement = 1 / (1 + scale * relativeOdds[i]);
      score -= 1 - complement;
      information += complement * (1 - complement);
    }
    if (Math.abs(score) < INTERCEPT_TOLERANCE) return intercept;
    if (score > 0) lower = intercept;
    else upper = intercept;
    intercept += Math.sign(score) * Math.min(Math.abs(score) / information, MAX_INTERCEPT_STEP);
    if (intercept <= lower || intercept >= upper) intercept = (lower + upper) / 2;
  }
  return NaN;
}
