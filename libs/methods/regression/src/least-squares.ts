import {
  computeCholesky,
  computeDotProduct,
  solveLowerTriangular,
  solveUpperTriangular,
} from "@metafactor/matrix";
import type { RegressionProblem } from "./sampler";

export type SufficientStatistics = Pick<
  RegressionProblem,
  "terms" | "samples" | "gram" | "cross" | "sumOfSquares"
>;

/**
 * Each feature's coefficients (terms × features) and residual sum of squares. If the terms are
 * collinear or leave no residual degrees of freedom, the coefficients are zero.
 */
export function fitLeastSquares({
  terms,
  samples,
  gram,
  cross,
  sumOfSquares,
}: SufficientStatistics): {
  coefficients: Float64Array;
  residualSquares: Float64Array;
} {
  const coefficients = new Float64Array(cross.length);
  const lower = gram.slice();
  if (samples - 1 <= terms.length || !computeCholesky(lower, terms.length)) {
    return { coefficients, residualSquares: sumOfSquares };
  }
  const featureCount = sumOfSquares.length;
  const solution = new Float64Array(terms.length);
  const residualSquares = sumOfSquares.map((squares, feature) => {
    for (let term = 0; term < terms.length; term++) {
      solution[term] = cross[term * featureCount + feature];
    }
    solveLowerTriangular(lower, terms.length, solution);
    const explainedSquares = computeDotProduct(solution, solution);
    solveUpperTriangular(lower, terms.length, solution);
    for (let term = 0; term < terms.length; term++) {
      coefficients[term * featureCount + feature] = solution[term];
    }
    return squares - explainedSquares;
  });
  return { coefficients, residualSquares };
}
