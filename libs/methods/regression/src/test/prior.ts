import {
  addScaledVector,
  centerVector,
  computeDotProduct,
  createMatrixFromRows,
  computeMean,
  createRange,
} from "@metafactor/matrix";
import { createRegressionProblem, createRegressionSampler } from "../sampler";

/** Less sparse than the default prior, under which a small problem would have only zeros. */
export const TEST_PRIOR = { baseRate: [2, 2], slabVariance: [3, 2], noise: [3, 2] };

export function drawCoefficientState(terms, variables, random, slab = "normal") {
  const baseRates = createRange(terms).map(() => random.drawBeta(...TEST_PRIOR.baseRate));
  const [shape, scale] = TEST_PRIOR.slabVariance;
  const slabVariances = createRange(terms).map(() => scale / random.drawGamma(shape));
  const coefficients = Float32Array.from({ length: terms * variables }, (_, index) => {
    const term = Math.floor(index / variables);
    const inclusionProbability = random.drawUniform() < baseRates[term] ? random.drawBeta(9, 1) : 0;
    if (random.drawUniform() >= inclusionProbability) return 0;
    const variate =
      slab === "cauchy" ? random.drawNormal() / random.drawNormal() : random.drawNormal();
    return Math.sqrt(slabVariances[term]) * variate;
  });
  const noisePrior = { shape: TEST_PRIOR.noise[0], rate: TEST_PRIOR.noise[1] };
  const precision = Float32Array.from(
    { length: variables },
    () => random.drawGamma(noisePrior.shape) / noisePrior.rate,
  );
  return { coefficients, precision, baseRates, slabVariances, noisePrior };
}

function computeFittedValues({ coefficients, precision }, terms, variable) {
  const row = new Float64Array(terms[0].length);
  terms.forEach((term, k) =>
    addScaledVector(row, term, coefficients[k * precision.length + variable]),
  );
  return row;
}

export const drawVariables = (state, terms, random) =>
  Array.from(state.precision, (precision, variable) =>
    centerVector(
      computeFittedValues(state, terms, variable).map(
        (x) => x + random.drawNormal() / Math.sqrt(precision),
      ),
    ),
  );

export function computeCoefficientStatistics(state, terms, variables) {
  const misfits = variables.map((row, variable) => {
    const residual = centerVector(
      computeFittedValues(state, terms, variable).map((x, i) => row[i] - x),
    );
    return computeDotProduct(residual, residual) * state.precision[variable];
  });
  return {
    nonZeros: state.coefficients.filter((value) => value !== 0).length,
    meanCoefficient: computeMean(state.coefficients.map(Math.tanh)),
    coefficientSize: computeMean(state.coefficients.map((value) => Math.log1p(value * value))),
    logPrecision: computeMean(state.precision.map(Math.log)),
    baseRate: computeMean(state.baseRates),
    lastBaseRate: state.baseRates.at(-1),
    logSlabVariance: computeMean(state.slabVariances.map(Math.log)),
    misfit: computeMean(misfits),
  };
}

/** An odd number of overlapping terms. */
const DESIGN = [
  [0, 0, 1, 1, 1, 1],
  [0, 0, 0, 1, 1, 1],
  [0, 1, 0, 1, 0, 1],
];
/** The noise trend of each variable. */
const TREND = [0.3, 1, 1, 2, 5];
const toMatrix = (rows) =>
  createMatrixFromRows(
    createRange(rows.length).map(String),
    createRange(rows[0].length).map(String),
    rows,
  );

export const createSmallRegression = (slab) => ({
  sampler: createRegressionSampler,
  drawState(random) {
    const state = drawCoefficientState(DESIGN.length, TREND.length, random, slab);
    return { ...state, precision: state.precision.map((value, index) => value / TREND[index]) };
  },
  drawProblem(state, random) {
    const variables = drawVariables(state, DESIGN, random);
    const problem = createRegressionProblem(toMatrix(variables), toMatrix(DESIGN));
    return { ...problem, prior: { ...TEST_PRIOR, slab }, noiseTrend: TREND, variables };
  },
  statistics: (state, { variables }) => computeCoefficientStatistics(state, DESIGN, variables),
});
