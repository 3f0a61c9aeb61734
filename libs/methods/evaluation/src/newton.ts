import type { Estimate } from "@metafactor/inference";
import {
  computeCholesky,
  computeDotProduct,
  invertCholesky,
  scaleVector,
  solveCholesky,
} from "@metafactor/matrix";

const MAX_ITERATIONS = 60;
/** The fit has converged when a Newton step would increase the log likelihood by less than this. */
const TOLERANCE = 1e-10;

export interface RegressionModel {
  coefficients: Estimate[];
  logLikelihood: number;
  /** Each patient's linear predictor. */
  predictor: Float64Array;
}

interface LikelihoodTerms extends Omit<RegressionModel, "coefficients"> {
  gradient: Float64Array;
  /** Only its lower triangle is read. */
  information: Float64Array;
}

/** Newton's method with step halving, from zero. Returns null if the information matrix is singular. */
export function maximizeLikelihood(
  size: number,
  evaluate: (coefficients: Float64Array) => LikelihoodTerms,
): RegressionModel | null {
  let next = new Float64Array(size);
  let current = evaluate(next);
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const [coefficients, { logLikelihood, predictor, gradient, information }] = [next, current];
    if (!computeCholesky(information, size)) return null;
    const step = gradient.slice();
    solveCholesky(information, size, step);
    if (computeDotProduct(step, gradient) < TOLERANCE) {
      const covariance = invertCholesky(information, size);
      const estimates = Array.from(coefficients, (value, k) => ({
        value: value + step[k],
        standardError: Math.sqrt(covariance[k * size + k]),
      }));
      return { coefficients: estimates, logLikelihood, predictor };
    }
    for (let halvings = 0; halvings < MAX_ITERATIONS; halvings++, scaleVector(step, 0.5)) {
      next = coefficients.map((value, k) => value + step[k]);
      current = evaluate(next);
      if (current.logLikelihood >= logLikelihood - TOLERANCE) break;
    }
  }
  return null;
}
