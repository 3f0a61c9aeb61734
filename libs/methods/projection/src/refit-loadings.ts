import type { FactorFit } from "@metafactor/factor";
import {
  addScaledVector,
  computeCholesky,
  createMatrix,
  computeDotProduct,
  type Matrix,
  createRange,
  getRow,
  getRows,
  solveCholesky,
  computeVariance,
} from "@metafactor/matrix";

/** A floor that keeps a gene which the scores explain entirely from outweighing all other genes. */
const MIN_NOISE_VARIANCE = 0.01;

/**
 * Re-estimates the loadings and noise variances of `fit` on another scale. Each standardized row of
 * `variables` is regressed on the scores of the factors for which its inclusion probability exceeds
 * ½.
 */
export function refitLoadings(fit: FactorFit, variables: Matrix): FactorFit {
  const scores = getRows(fit.scores);
  const products = scores.map((first) => scores.map((second) => computeDotProduct(first, second)));
  const loadings = createMatrix(fit.loadings.rowIds, fit.loadings.columnIds);
  const noiseVariance = Float64Array.from(getRows(variables), (values, row) => {
    const probabilities = getRow(fit.probability, row);
    const includedFactors = createRange(scores.length).filter(
      (factor) => probabilities[factor] > 0.5,
    );
    // A standard normal prior on each loading, which has the weight of one sample.
    const lower = Float64Array.from(
      includedFactors.flatMap((j) => includedFactors.map((k) => products[j][k] + Number(j === k))),
    );
    const solution = Float64Array.from(includedFactors, (factor) =>
      computeDotProduct(scores[factor], values),
    );
    computeCholesky(lower, includedFactors.length);
    solveCholesky(lower, includedFactors.length, solution);
    const residuals = values.slice();
    includedFactors.forEach((factor, index) => {
      getRow(loadings, row)[factor] = solution[index];
      addScaledVector(residuals, scores[factor], -solution[index]);
    });
    return Math.max(MIN_NOISE_VARIANCE, computeVariance(residuals));
  });
  return { ...fit, loadings, noiseVariance };
}
