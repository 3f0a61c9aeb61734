import { computeCrossProduct, withArena } from "@metafactor/kernels";
import {
  centerVector,
  computeDotProduct,
  createEvenlySpacedIndices,
  type Matrix,
  computeMean,
  createRange,
  getRows,
  transpose,
} from "@metafactor/matrix";
import type { Sampler } from "@metafactor/mcmc";
import { fitLeastSquares } from "./least-squares";
import { estimateNoiseTrend } from "./noise-trend";
import {
  type CoefficientState,
  type CoefficientSums,
  SparseCoefficients,
  type SparsityPrior,
} from "./sparse-coefficients";

/** The sufficient statistics of the data, after centering each feature and each term. */
export interface RegressionProblem {
  features: string[];
  terms: string[];
  samples: number;
  /** Terms × terms. */
  gram: Float64Array;
  /** Terms × features. */
  cross: Float64Array;
  sumOfSquares: Float64Array;
  /** Absent under a fixed noise prior. */
  noiseTrend?: Float64Array;
  prior: SparsityPrior;
}

export interface RegressionFit {
  /** Features × terms: the posterior probability that the effect is not zero. */
  probability: Matrix;
  /** Features × terms: the posterior mean, zeros included. */
  effect: Matrix;
  noiseVariance: Float64Array;
}

const MONITORED_FEATURES = 24;

/** `design` is terms × samples. */
export function createRegressionProblem(
  expression: Matrix,
  design: Matrix,
  { slab, noise }: Pick<SparsityPrior, "slab" | "noise"> = {},
): RegressionProblem {
  const samples = expression.columnIds.length;
  return withArena((arena) => {
    const [x, h] = [expression, design].map((matrix) => {
      const block = arena.allocateBlock64(matrix.rowIds.length, samples).write(matrix.values);
      for (let row = 0; row < block.rows; row++) centerVector(block.getRow(row));
      return block;
    });
    const gram = arena.allocateBlock64(h.rows, h.rows);
    const cross = arena.allocateBlock64(h.rows, x.rows);
    computeCrossProduct(gram, h, h);
    computeCrossProduct(cross, h, x);
    const statistics = {
      terms: design.rowIds,
      samples,
      gram: gram.read(),
      cross: cross.read(),
      sumOfSquares: Float64Array.from(expression.rowIds, (_, row) =>
        computeDotProduct(x.getRow(row), x.getRow(row)),
      ),
    };
    return {
      ...statistics,
      features: expression.rowIds,
      ...(!noise && {
        noiseTrend: estimateNoiseTrend(getRows(expression).map(computeMean), statistics),
      }),
      prior: {
        baseRate: [0.002, 19.998],
        ...(slab && { slab }),
        slabVariance: [5, 1],
        ...(noise && { noise }),
      },
    };
  });
}

export const createRegressionSampler: Sampler<
  RegressionProblem,
  CoefficientState,
  CoefficientSums
> = (arena, random, problem, state) => {
  const data = { ...problem, terms: problem.terms.length };
  const model = new SparseCoefficients(arena, random, problem.prior, data, state);
  const { kernel } = model;
  kernel.gram.write(problem.gram);
  kernel.cross.write(problem.cross);
  kernel.noiseTrend.set(problem.noiseTrend ?? []);
  if (!state && problem.prior.slab === "cauchy") {
    // Started from zero, a gene that responds to several terms can stay in a minor mode in which
    // its noise variance absorbs the effects. Started from least squares, superfluous terms are
    // removed one by one.
    const { coefficients, residualSquares } = fitLeastSquares(problem);
    model.initializeState(coefficients, residualSquares);
  }
  const terms = createRange(kernel.terms);
  const monitoredFeatures = createEvenlySpacedIndices(MONITORED_FEATURES, kernel.variables);

  return {
    sweep() {
      model.drawCoefficients();
      model.drawNoise();
      for (const term of terms) model.drawTermPrior(term);
    },
    getMonitoredValues: () => [
      ...model.baseRates,
      ...model.slabVariances,
      ...(problem.prior.noise ? [] : [model.noisePrior.shape, model.noisePrior.rate]),
      ...monitoredFeatures.map((feature) => kernel.precision.values[feature]),
      ...monitoredFeatures.map(
        (feature, index) => kernel.coefficients.getRow(index % kernel.terms)[feature],
      ),
    ],
    drainSums: () => model.drainSums(),
    getState: () => model.getState(),
  };
};

export function summarizeRegression(
  { terms, features }: RegressionProblem,
  means: CoefficientSums,
): RegressionFit {
  const toMatrix = (values: Float64Array) =>
    transpose({ rowIds: terms, columnIds: features, values });
  return {
    probability: toMatrix(means.probability.map((value) => Math.min(value, 1))),
    effect: toMatrix(means.coefficients),
    noiseVariance: means.noiseVariance,
  };
}
