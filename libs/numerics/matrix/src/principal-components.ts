import { getRows, type Matrix } from "./matrix";
import {
  addScaledVector,
  centerVector,
  computeDotProduct,
  createRange,
  scaleVector,
  computeSum,
} from "./statistics";

const MAX_JACOBI_SWEEPS = 60;
/** Components with a smaller fraction of the total variance are rounding error. */
const MIN_VARIANCE_FRACTION = 1e-12;

export interface PrincipalComponents {
  /** Each component's values over the columns, with mean 0 and length 1. */
  scores: Float64Array[];
  /** Each component's fraction of the total variance. */
  shares: number[];
}

/**
 * The first `count` principal components of the centered, unscaled rows; fewer if the rank is
 * lower. Each is oriented to correlate positively with the mean row. The cost is cubic in the
 * smaller dimension, which should be at most a few hundred.
 */
export function computePrincipalComponents(matrix: Matrix, count: number): PrincipalComponents {
  const rows = getRows(matrix).map((row) => centerVector(row.slice()));
  const width = matrix.columnIds.length;
  const meanRow = new Float64Array(width);
  for (const row of rows) addScaledVector(meanRow, row, 1 / rows.length);
  const total = computeSum(rows.map((row) => computeDotProduct(row, row)));

  // With more rows than columns, the columns' cross-products have the same components.
  const isTall = rows.length > width;
  const vectors = isTall ? createRange(width).map(() => new Float64Array(width)) : rows;
  if (isTall)
    for (const row of rows) vectors.forEach((sums, j) => addScaledVector(sums, row, row[j]));
  orthogonalize(vectors);

  const leading = vectors
    .map((vector) => ({ vector, length: Math.sqrt(computeDotProduct(vector, vector)) }))
    .map((item) => ({ ...item, share: (isTall ? item.length : item.length * item.length) / total }))
    .filter(({ share: fraction }) => fraction > MIN_VARIANCE_FRACTION)
    .sort((a, b) => b.share - a.share)
    .slice(0, count);
  return {
    scores: leading.map(({ vector, length }) =>
      scaleVector(vector, chooseSign(vector, meanRow) / length),
    ),
    shares: leading.map(({ share: fraction }) => fraction),
  };
}

/** Rotates pairs of vectors until all are orthogonal (Hestenes's one-sided Jacobi method). */
function orthogonalize(vectors: Float64Array[]): void {
  const squares = vectors.map((vector) => computeDotProduct(vector, vector));
  const minSquares = computeSum(squares) * 1e-28;
  for (let sweep = 0, rotated = true; rotated && sweep < MAX_JACOBI_SWEEPS; sweep++) {
    rotated = false;
    for (let i = 0; i < vectors.length; i++) {
      for (let j = 0; j < i; j++) {
        const [a, b] = [vectors[j], vectors[i]];
        if (squares[i] <= minSquares || squares[j] <= minSquares) continue;
        const innerProduct = computeDotProduct(a, b);
        if (Math.abs(innerProduct) <= 1e-12 * Math.sqrt(squares[i] * squares[j])) continue;
        const ratio = (squares[i] - squares[j]) / (2 * innerProduct);
        const tangent = (ratio < 0 ? -1 : 1) / (Math.abs(ratio) + Math.sqrt(1 + ratio * ratio));
        const cosine = 1 / Math.sqrt(1 + tangent * tangent);
        for (let k = 0; k < a.length; k++) {
          const first = a[k];
          a[k] = cosine * (first - tangent * b[k]);
          b[k] = cosine * (b[k] + tangent * first);
        }
        [squares[j], squares[i]] = [computeDotProduct(a, a), computeDotProduct(b, b)];
        rotated = true;
      }
    }
  }
}

/**
 * The sign that aligns `vector` with `meanRow` or, if orthogonal, makes its largest element
 * positive.
 */
function chooseSign(vector: Float64Array, meanRow: Float64Array): number {
  const innerProduct = computeDotProduct(vector, meanRow);
  const normProduct = Math.sqrt(
    computeDotProduct(vector, vector) * computeDotProduct(meanRow, meanRow),
  );
  if (Math.abs(innerProduct) > 1e-8 * normProduct) return Math.sign(innerProduct);
  return Math.sign(vector.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a)));
}
