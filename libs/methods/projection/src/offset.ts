// Estimation of the constant by which all of a sample's log values differ from a reference's.
import {
  addScaledVector,
  computeCholesky,
  computeDotProduct,
  type Matrix,
  computeMedian,
  createRange,
  getRows,
  scaleVector,
  solveCholesky,
  splitRows,
  computeSum,
} from "@metafactor/matrix";
import { getSpecificVariances } from "./gene-correlation";

/** A gene's deviation is clipped at this many standard deviations, to limit an outlier's influence. */
const MAX_DEVIATION = 4;
const CLIPPING_ITERATIONS = 3;

/** A reference cohort's distribution of gene values. `spreads` is 0 for a gene that it lacks. */
export interface GeneDistribution {
  means: Float64Array;
  spreads: Float64Array;
  /** Genes × components: see `estimateComponents`. */
  components: Matrix;
}

export interface OffsetEstimator {
  /** Adding c to every entry of `values` adds c to the result. Absent genes are ignored. */
  estimateOffset: (values: Float64Array) => number;
  /** The weights, for standardised genes, that a score has once the offset is subtracted. */
  adjustWeights: (weights: Float64Array) => Float64Array;
}

/**
 * Generalised least squares over the genes that are `present`: with C their covariance, the offset is
 * aᵀ(x − μ), where a ∝ C⁻¹1 sums to 1. Unlike the genes' mean, it gives no weight to a direction in
 * which the reference's tumours vary, so a co-expressed module is not mistaken for an offset.
 */
export function createOffsetEstimator(
  { means, spreads: sds, components }: GeneDistribution,
  present: boolean[],
): OffsetEstimator {
  const genes = createRange(present.length).filter((gene) => present[gene]);
  const rank = components.columnIds.length;
  const loadings = getRows(components);
  // The floor keeps an almost constant gene, such as one at the detection limit, from dominating.
  const specificVariances = getSpecificVariances(loadings).map(
    (variance, gene) => variance * sds[gene] * sds[gene],
  );
  const minVariance = computeMedian(genes.map((gene) => specificVariances[gene]));
  const precisions = specificVariances.map((variance) => 1 / Math.max(variance, minVariance));

  // The Woodbury identity, for C = BBᵀ + P⁻¹ with B = diag(spreads) L.
  const inner = new Float64Array(rank * rank);
  const innerRows = splitRows(inner, rank);
  const solution = new Float64Array(rank);
  innerRows.forEach((row, component) => (row[component] = 1));
  for (const gene of genes) {
    const [row, weight] = [loadings[gene], precisions[gene] * sds[gene]];
    addScaledVector(solution, row, weight);
    for (let component = 0; component < rank; component++)
      addScaledVector(innerRows[component], row, weight * sds[gene] * row[component]);
  }
  if (!computeCholesky(inner, rank))
    throw new RangeError("The reference's components are not finite.");
  solveCholesky(inner, rank, solution);
  const coefficients = new Float64Array(present.length);
  for (const gene of genes)
    coefficients[gene] =
      precisions[gene] * (1 - sds[gene] * computeDotProduct(loadings[gene], solution));
  if (genes.length > 0) scaleVector(coefficients, 1 / computeSum(coefficients));

  const limits = sds.map((sd) => MAX_DEVIATION * Math.max(sd, Math.sqrt(minVariance)));
  const standardCoefficients = coefficients.map((value, gene) => value * sds[gene]);
  return {
    estimateOffset(values) {
      let offset = 0;
      for (const gene of genes) offset += coefficients[gene] * (values[gene] - means[gene]);
      for (let iteration = 0; iteration < CLIPPING_ITERATIONS; iteration++) {
        let step = 0;
        for (const gene of genes) {
          const deviation = values[gene] - means[gene] - offset;
          step += coefficients[gene] * Math.max(-limits[gene], Math.min(limits[gene], deviation));
        }
        offset += step;
      }
      return offset;
    },
    adjustWeights(weights) {
      const adjusted = weights.slice();
      let sensitivity = 0;
      for (const gene of genes) sensitivity += adjusted[gene] / sds[gene];
      addScaledVector(adjusted, standardCoefficients, -sensitivity);
      return adjusted;
    },
  };
}
