// A low-rank model of the correlation between genes: Σ = LLᵀ + D, with D diagonal and Σ_gg = 1.
import {
  computeCrossProduct,
  computeTiledProduct,
  type MatrixBlock,
  withArena,
} from "@metafactor/kernels";
import {
  addScaledVector,
  createMatrix,
  computeDotProduct,
  createEvenlySpacedIndices,
  type Matrix,
  createMatrixFromRows,
  createRange,
  getRows,
  scaleVector,
  standardizeVector,
  transpose,
} from "@metafactor/matrix";

const MAX_COMPONENTS = 20;
/** With fewer samples for each component, L would absorb the noise that belongs in D. */
const MIN_SAMPLES_PER_COMPONENT = 5;
export const MAX_COMPONENT_SAMPLES = 500;
const POWER_ITERATIONS = 3;
/** The lower limit of D, which keeps Σ well conditioned. */
const MIN_SPECIFIC_VARIANCE = 0.02;
/** The maximum row norm of an approximated L, whose squares could otherwise sum to over 1. */
const MAX_APPROXIMATE_NORM = 0.95;
const RANK_TOLERANCE = 1e-5;

/** L, as genes × components, from components × genes. Values are rounded to a model file's float32. */
function createComponents(genes: string[], columns: Float64Array[]): Matrix {
  if (columns.length === 0) return createMatrix(genes, []);
  const rounded = columns.map((column) => column.map(Math.fround));
  return transpose(createMatrixFromRows(createRange(columns.length).map(String), genes, rounded));
}

/**
 * L from `expression` (genes × samples): each gene's correlation with an orthonormal basis of the
 * leading principal subspace, found by subspace iteration. A constant gene gets zeros.
 */
export function estimateComponents(expression: Matrix): Matrix {
  const samples = createEvenlySpacedIndices(MAX_COMPONENT_SAMPLES, expression.columnIds.length);
  const { rowIds: genes, columnIds, values } = expression;
  const rank = Math.min(MAX_COMPONENTS, Math.ceil(samples.length / MIN_SAMPLES_PER_COMPONENT));
  return withArena((arena) => {
    const data = arena.allocateBlock32(genes.length, samples.length);
    const row = new Float64Array(samples.length);
    let basis: Float64Array[] = createRange(rank).map(() => new Float64Array(samples.length));
    for (let gene = 0; gene < genes.length; gene++) {
      for (let i = 0; i < row.length; i++) row[i] = values[gene * columnIds.length + samples[i]];
      scaleVector(standardizeVector(row), 1 / Math.sqrt(samples.length - 1));
      data.writeRow(gene, row);
      addScaledVector(basis[gene % rank], row, 1);
    }
    const readRows = (block: MatrixBlock) =>
      createRange(block.rows).map((index) => new Float64Array(block.getRow(index)));
    for (let iteration = 0; ; iteration++) {
      basis = orthonormalizeVectors(basis);
      if (basis.length === 0) return createComponents(genes, []);
      const vectors = arena.allocateBlock32(basis.length, samples.length);
      const loadings = arena.allocateBlock32(basis.length, genes.length);
      basis.forEach((vector, index) => vectors.getRow(index).set(vector));
      computeCrossProduct(loadings, vectors, data);
      if (iteration === POWER_ITERATIONS) return createComponents(genes, readRows(loadings));
      computeTiledProduct(vectors, loadings, data);
      basis = readRows(vectors);
    }
  });
}

/** Modified Gram–Schmidt, in place. Linearly dependent vectors are dropped. */
function orthonormalizeVectors<V extends Float64Array>(vectors: V[]): V[] {
  const basis: V[] = [];
  for (const vector of vectors) {
    const initialNorm = Math.sqrt(computeDotProduct(vector, vector));
    for (const unit of basis) addScaledVector(vector, unit, -computeDotProduct(vector, unit));
    const norm = Math.sqrt(computeDotProduct(vector, vector));
    if (norm > RANK_TOLERANCE * initialNorm) basis.push(scaleVector(vector, 1 / norm));
  }
  return basis;
}

/** A linear score of standardised genes, with each gene's covariance with it, or NaN if that is unknown. */
export interface ScoreCovariances {
  weights: Float64Array;
  covariances: Float64Array;
}

/** L for a model file that stores none: the Nyström approximation of Σ from its `scores`. */
export function approximateComponents(genes: string[], scores: ScoreCovariances[]): Matrix {
  const columns: Float64Array[] = [];
  for (const { weights, covariances } of scores) {
    const residual = covariances.slice();
    for (const column of columns)
      addScaledVector(residual, column, -computeDotProduct(column, weights));
    residual.set(residual.map((value) => value || 0));
    const variance = computeDotProduct(weights, residual);
    // A score that earlier ones almost determine would only amplify their approximation error.
    if (
      variance >
      0.05 *
        Math.abs(
          computeDotProduct(
            weights,
            covariances.map((value) => value || 0),
          ),
        )
    )
      columns.push(scaleVector(residual, 1 / Math.sqrt(variance)));
  }
  genes.forEach((_, gene) => {
    const norm = Math.hypot(...columns.map((column) => column[gene]));
    if (norm > MAX_APPROXIMATE_NORM)
      for (const column of columns) column[gene] *= MAX_APPROXIMATE_NORM / norm;
  });
  return createComponents(genes, columns);
}

/** The diagonal of D, from the rows of L. */
export function getSpecificVariances(loadings: Float64Array[]): Float64Array {
  return Float64Array.from(loadings, (row) =>
    Math.max(MIN_SPECIFIC_VARIANCE, 1 - computeDotProduct(row, row)),
  );
}

/** Maps the weights w of a linear score to [Lᵀw, √D w], so that a dot product is a covariance. */
export function createScoreEmbedder(components: Matrix): (weights: Float64Array) => Float64Array {
  const columns = getRows(transpose(components));
  const deviations = getSpecificVariances(getRows(components)).map(Math.sqrt);
  return (weights) => {
    const embedding = new Float64Array(columns.length + deviations.length);
    columns.forEach((column, index) => (embedding[index] = computeDotProduct(column, weights)));
    for (let gene = 0; gene < deviations.length; gene++)
      embedding[columns.length + gene] = deviations[gene] * weights[gene];
    return embedding;
  };
}
