// Missing values of a multivariate normal distribution with mean 0. Each row is a patient.
import { computeCholesky, computeDotProduct, createRange, solveCholesky } from "@metafactor/matrix";

const EM_ITERATIONS = 100;
/** The prior's number of patients with uncorrelated variables. It keeps the estimate positive definite. */
const PRIOR_COUNT = 5;

/** Groups `rows` by the indices of their non-missing values. */
function groupByPattern(rows: Float64Array[]) {
  const getObserved = (row: Float64Array) =>
    createRange(row.length).filter((k) => !Number.isNaN(row[k]));
  return [...Map.groupBy(rows, (row) => getObserved(row).join()).values()].map((group) => ({
    observed: getObserved(group[0]),
    rows: group,
  }));
}

/** For each variable, the coefficients of its regression on the `observed` ones. */
function regressOnObserved(covariance: ArrayLike<number>, size: number, observed: number[]) {
  const selectObserved = (j: number) => observed.map((k) => covariance[j * size + k]);
  const lower = Float64Array.from(observed.flatMap(selectObserved));
  computeCholesky(lower, observed.length);
  return createRange(size).map((j) => {
    const coefficients = Float64Array.from(selectObserved(j));
    solveCholesky(lower, observed.length, coefficients);
    return coefficients;
  });
}

/** Replaces each NaN in `rows` by its conditional mean given the rest of its row, in place. */
export function imputeRows(rows: Float64Array[], covariance: ArrayLike<number>): void {
  for (const { observed, rows: group } of groupByPattern(rows)) {
    const regressions = regressOnObserved(covariance, group[0].length, observed);
    for (const row of group) {
      const known = observed.map((k) => row[k]);
      regressions.forEach((coefficients, j) => {
        if (Number.isNaN(row[j])) row[j] = computeDotProduct(coefficients, known);
      });
    }
  }
}

/**
 * The correlation matrix of `size` variables of about unit variance, by the EM algorithm. Two
 * variables that are never observed together stay about independent given the others.
 */
export function estimateCorrelation(rows: Float64Array[], size: number): Float64Array {
  const patterns = groupByPattern(rows).map(({ observed, rows: group }) => {
    const columns = observed.map((k) => Float64Array.from(group, (row) => row[k]));
    const products = columns.map((a) => columns.map((b) => computeDotProduct(a, b)));
    return { observed, products, count: group.length };
  });
  const identity = new Float64Array(size * size).map((_, index) =>
    Number(index % (size + 1) === 0),
  );
  let covariance = identity;
  for (let iteration = 0; iteration < EM_ITERATIONS; iteration++) {
    const sums = identity.map((value) => value * PRIOR_COUNT);
    for (const { observed, products, count } of patterns) {
      // The expected sum of x xᵀ is B (S − n Σₒₒ) Bᵀ + n Σ, for the regressions B and observed products S.
      const regressions = regressOnObserved(covariance, size, observed);
      const excess = products.map((row, a) =>
        row.map((product, b) => product - count * covariance[observed[a] * size + observed[b]]),
      );
      regressions.forEach((coefficients, j) => {
        const left = excess.map((row) => computeDotProduct(row, coefficients));
        regressions.forEach((right, k) => {
          sums[j * size + k] += computeDotProduct(left, right) + count * covariance[j * size + k];
        });
      });
    }
    // Without this averaging, each iteration would double any asymmetry from rounding.
    covariance = sums.map((sum, index) => {
      const transposed = sums[(index % size) * size + Math.floor(index / size)];
      return (sum + transposed) / 2 / (rows.length + PRIOR_COUNT);
    });
  }
  const getVariance = (j: number) => covariance[j * (size + 1)];
  return covariance.map(
    (value, index) =>
      value / Math.sqrt(getVariance(Math.floor(index / size)) * getVariance(index % size)),
  );
}
