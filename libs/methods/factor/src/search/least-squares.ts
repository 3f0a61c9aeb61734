import {
  addBlock,
  type Arena,
  type MatrixBlock,
  computeCrossProduct,
  computeProduct,
} from "@metafactor/kernels";
import { computeCholesky, invertCholesky } from "@metafactor/matrix";

/** A ridge penalty that keeps the normal equations solvable when terms are nearly collinear. */
const RIDGE = 1e-3;

/** Ordinary least squares regressions of many standardized rows on a few shared terms. */
export class LeastSquares {
  /** Terms × terms. */
  readonly gram: MatrixBlock;
  /** The inverse of `gram`: the coefficients' covariance for unit noise. */
  readonly covariance: MatrixBlock;
  private readonly terms: MatrixBlock;
  private readonly duals: MatrixBlock;

  constructor(
    private readonly arena: Arena,
    terms: ArrayLike<number>[],
  ) {
    const size = terms.length;
    this.terms = arena.allocateBlock32(size, terms[0].length);
    terms.forEach((term, index) => this.terms.getRow(index).set(term));
    this.gram = arena.allocateBlock32(size, size);
    computeCrossProduct(this.gram, this.terms, this.terms);
    const lower = this.gram.read();
    for (let term = 0; term < size; term++) {
      lower[term * size + term] = (1 + RIDGE) * lower[term * size + term] + RIDGE;
    }
    computeCholesky(lower, size);
    this.covariance = arena.allocateBlock32(size, size).write(invertCholesky(lower, size));
    this.duals = arena.allocateBlock32(size, this.terms.columns);
    computeProduct(this.duals, this.covariance, this.terms);
  }

  /** Rows × terms. */
  computeCoefficients(rows: MatrixBlock): MatrixBlock {
    const coefficients = this.arena.allocateBlock32(rows.rows, this.terms.rows);
    computeCrossProduct(coefficients, rows, this.duals);
    return coefficients;
  }

  /** Replaces each row by its residual. */
  residualizeRows(rows: MatrixBlock): void {
    this.arena.withScope(() => {
      const fitted = this.arena.allocateBlock32(rows.rows, rows.columns);
      computeProduct(fitted, this.computeCoefficients(rows), this.terms);
      addBlock(rows, fitted, -1);
    });
  }
}
