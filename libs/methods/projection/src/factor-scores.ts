// Merl et al., appendix: "Factor Projection to New Samples".
import {
  addScaledVector,
  computeCholesky,
  computeDotProduct,
  invertCholesky,
  computeLogDeterminant,
  normalizeLogWeights,
  createRange,
  getRows,
  scaleVector,
  solveCholesky,
  splitRows,
} from "@metafactor/matrix";
import type { FactorParameters } from "./types";

/** A variable of the model that is observed in the study. */
export interface ObservedVariable {
  /** The variable's row index in the loadings. */
  variable: number;
  noiseVariance: number;
}

/**
 * Returns a function from one sample's observed variables, on the model's scale, to its posterior
 * mean factor scores.
 */
export function createFactorScorer(
  { loadings, mixture }: FactorParameters,
  observed: ObservedVariable[],
): (values: number[]) => Float64Array {
  const size = loadings.columnIds.length;
  const rows = getRows(loadings);
  const { information, lower } = computePosteriorPrecision(rows, size, observed);

  // Every log weight omits the same term, log N(x | 0, Ψ), and so needs only b = AᵀΨ⁻¹x.
  const atoms = mixture ? splitRows(mixture.scores, size) : [];
  const informationRows = splitRows(information, size);
  const offsets = atoms.map(
    (atom) =>
      -computeDotProduct(
        atom,
        informationRows.map((row) => computeDotProduct(row, atom)),
      ) / 2,
  );
  const newClusterOffset = Math.log(mixture?.mass ?? 1) - computeLogDeterminant(lower, size) / 2;
  const weights = new Float64Array(atoms.length + 1);

  return (values) => {
    const evidence = new Float64Array(size);
    observed.forEach(({ variable, noiseVariance }, index) =>
      addScaledVector(evidence, rows[variable], values[index] / noiseVariance),
    );
    const scores = evidence.slice();
    solveCholesky(lower, size, scores);
    if (!mixture) return scores;

    atoms.forEach(
      (atom, index) => (weights[index] = offsets[index] + computeDotProduct(atom, evidence)),
    );
    weights[atoms.length] = newClusterOffset + computeDotProduct(scores, evidence) / 2;
    normalizeLogWeights(weights);
    scaleVector(scores, weights[atoms.length]);
    atoms.forEach((atom, index) => addScaledVector(scores, atom, weights[index]));
    return scores;
  };
}

/** (I + AᵀΨ⁻¹A)⁻¹AᵀΨ⁻¹: for each factor, the weight of each `observed` variable in f̂. */
export function computeFactorWeights(
  { loadings }: FactorParameters,
  observed: ObservedVariable[],
): Float64Array[] {
  const size = loadings.columnIds.length;
  const rows = getRows(loadings);
  const covariance = invertCholesky(computePosteriorPrecision(rows, size, observed).lower, size);
  return splitRows(covariance, size).map((row) =>
    Float64Array.from(
      observed,
      ({ variable, noiseVariance }) => computeDotProduct(row, rows[variable]) / noiseVariance,
    ),
  );
}

/**
 * For each factor, the variance explained by the `observed` variables, relative to that explained
 * by all.
 */
export function computeFactorCoverage(
  { loadings, noiseVariance }: FactorParameters,
  observed: ObservedVariable[],
): number[] {
  const size = loadings.columnIds.length;
  const rows = getRows(loadings);
  const allVariables = rows.map((_, variable) => ({
    variable,
    noiseVariance: noiseVariance[variable],
  }));
  const [observedVariances, fullVariances] = [observed, allVariables].map((variables) => {
    const covariance = invertCholesky(computePosteriorPrecision(rows, size, variables).lower, size);
    return createRange(size).map((factor) => 1 - covariance[factor * size + factor]);
  });
  return observedVariances.map((explained, factor) =>
    explained > 0 ? Math.min(1, explained / fullVariances[factor]) : 0,
  );
}

/** M = AᵀΨ⁻¹A, and the Cholesky factor of I + M. */
function computePosteriorPrecision(
  loadings: Float64Array[],
  size: number,
  variables: ObservedVariable[],
) {
  const information = new Float64Array(size * size);
  const rows = splitRows(information, size);
  for (const { variable, noiseVariance } of variables) {
    const row = loadings[variable];
    row.forEach((loading, factor) => addScaledVector(rows[factor], row, loading / noiseVariance));
  }
  const lower = information.slice();
  for (let factor = 0; factor < size; factor++) lower[factor * size + factor] += 1;
  if (!computeCholesky(lower, size)) throw new RangeError("The model's parameters are not finite.");
  return { information, lower };
}
