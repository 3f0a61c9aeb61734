import {
  computeCholesky,
  computeDotProduct,
  computeLogDeterminant,
  createMatrixFromRows,
  solveCholesky,
} from "@metafactor/matrix";
import { expect, it } from "vitest";
import { computeFactorCoverage, createFactorScorer } from "./factor-scores";

const A = [
  [0.9, 0],
  [0.3, 0.7],
  [-0.5, 0.4],
];
const psi = [0.2, 0.4, 0.5];
const atoms = [
  [1, -0.5],
  [-0.8, 0.3],
];
const createParameters = (mixture) => ({
  loadings: createMatrixFromRows(["a", "b", "c"], ["F1", "F2"], A),
  noiseVariance: Float64Array.from(psi),
  mixture,
});
const createObserved = (x) => x.map((_, variable) => ({ variable, noiseVariance: psi[variable] }));

/**
 * The same quantities computed in variable space: Aᵀ(AAᵀ + Ψ)⁻¹x, and densities without logarithms.
 */
function computeDirectly(x, mass) {
  const lower = Float64Array.from(
    A.flatMap((a, i) => A.map((b, j) => computeDotProduct(a, b) + (i === j ? psi[i] : 0))),
  );
  computeCholesky(lower, 3);
  const solved = Float64Array.from(x);
  solveCholesky(lower, 3, solved);
  const gaussian = [0, 1].map((l) =>
    computeDotProduct(
      A.map((row) => row[l]),
      solved,
    ),
  );
  const weights = [
    mass * Math.exp(-(computeLogDeterminant(lower, 3) + computeDotProduct(x, solved)) / 2),
    ...atoms.map((atom) =>
      x.reduce(
        (p, value, g) =>
          (p * Math.exp(-((value - computeDotProduct(A[g], atom)) ** 2) / 2 / psi[g])) /
          Math.sqrt(psi[g]),
        1,
      ),
    ),
  ];
  const total = weights.reduce((a, b) => a + b);
  const mixed = [0, 1].map(
    (l) =>
      computeDotProduct(
        weights,
        [gaussian, ...atoms].map((f) => f[l]),
      ) / total,
  );
  return { gaussian, mixed };
}

it("agrees with the formulas written with densities", () => {
  const x = [0.7, -0.2, -1.1];
  const { gaussian, mixed } = computeDirectly(x, 1.5);
  const mixture = { mass: 1.5, scores: Float64Array.from(atoms.flat()) };
  const gaussianScores = createFactorScorer(createParameters(null), createObserved(x))(x);
  const mixtureScores = createFactorScorer(createParameters(mixture), createObserved(x))(x);
  for (const l of [0, 1]) {
    expect(gaussianScores[l]).toBeCloseTo(gaussian[l], 12);
    expect(mixtureScores[l]).toBeCloseTo(mixed[l], 12);
  }
});

it("gives the Gaussian scores to an outlier for which every density underflows", () => {
  const x = [300, -200, 100];
  const mixture = { mass: 1, scores: Float64Array.from(atoms.flat()) };
  const scores = createFactorScorer(createParameters(mixture), createObserved(x))(x);
  expect(scores[0]).toBeCloseTo(computeDirectly(x, 1).gaussian[0], 8);
});

it("gives zero coverage to a factor on which no observed variable loads", () => {
  const [first, second] = computeFactorCoverage(createParameters(null), createObserved([1]));
  expect(first).toBeGreaterThan(0.9);
  expect(first).toBeLessThan(1);
  expect(second).toBe(0);
});
