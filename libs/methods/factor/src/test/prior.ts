import {
  centerVector,
  computeDotProduct,
  computeMean,
  createRange,
  splitRows,
} from "@metafactor/matrix";
import {
  computeCoefficientStatistics,
  drawCoefficientState,
  drawVariables,
  TEST_PRIOR,
} from "../../../regression/src/test/prior";
import { createFactorSampler } from "../sampler";

const [SAMPLES, VARIABLES, FACTORS] = [7, 6, 2];
const CONTROL = centerVector(Float32Array.from([1, -1, 0.5, 2, -0.5, 0, -1.5]));
const packRows = (rows) => Float32Array.from(rows.flatMap((row) => [...row]));
const getTerms = ({ scores }) => [CONTROL, ...splitRows(scores, SAMPLES)];

function drawClusters(random) {
  const mass = random.drawGamma(1);
  const sizes = [];
  const assignment = Int32Array.from({ length: SAMPLES }, () => {
    const cluster = random.drawCategorical([...sizes, mass]);
    sizes[cluster] = (sizes[cluster] ?? 0) + 1;
    return cluster;
  });
  return { assignment, mass };
}

export const createSmallFactorModel = (gaussian) => ({
  sampler: createFactorSampler,

  drawState(random) {
    const regression = drawCoefficientState(1 + FACTORS, VARIABLES, random);
    const dirichlet = gaussian ? null : drawClusters(random);
    const scores = createRange(FACTORS).map((factor) => {
      const loadings = regression.coefficients.subarray((1 + factor) * VARIABLES);
      loadings.fill(0, 0, factor);
      loadings[factor] =
        Math.sqrt(regression.slabVariances[1 + factor]) * Math.abs(random.drawNormal());
      const values = createRange(SAMPLES).map(() => random.drawNormal());
      return centerVector(
        Float32Array.from(
          dirichlet?.assignment ?? createRange(SAMPLES),
          (cluster) => values[cluster],
        ),
      );
    });
    return { regression, dirichlet, scores: packRows(scores) };
  },

  drawProblem(state, random) {
    const variables = packRows(drawVariables(state.regression, getTerms(state), random));
    const start = variables.slice(0, FACTORS * SAMPLES);
    const model = { founders: FACTORS, prior: TEST_PRIOR, gaussian, shears: FACTORS };
    return { samples: SAMPLES, variables, controls: CONTROL, start, ...model };
  },

  statistics(state, problem) {
    const [control, first, second] = getTerms(state);
    const { regression, dirichlet } = state;
    const variables = splitRows(problem.variables, SAMPLES);
    return {
      ...computeCoefficientStatistics(regression, getTerms(state), variables),
      firstSumOfSquares: Math.log1p(computeDotProduct(first, first)),
      secondSumOfSquares: Math.log1p(computeDotProduct(second, second)),
      overlap: Math.log1p(Math.abs(computeDotProduct(first, second))),
      controlOverlap: Math.log1p(Math.abs(computeDotProduct(first, control))),
      founderAgreement: Math.tanh(computeDotProduct(first, variables[0]) / SAMPLES),
      founderLoading: Math.log1p(regression.coefficients[VARIABLES]),
      ...(dirichlet && {
        clusters: new Set(dirichlet.assignment).size,
        sameClusterFraction: computeMean(
          dirichlet.assignment.map((cluster) => +(cluster === dirichlet.assignment[0])),
        ),
        logMass: Math.log(dirichlet.mass),
      }),
    };
  },
});
