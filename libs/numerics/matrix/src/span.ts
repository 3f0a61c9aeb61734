import { addScaledVector, computeDotProduct, scaleVector } from "./statistics";

/** The linear span of a set of vectors, stored as an orthonormal basis (Gram–Schmidt). */
export class LinearSpan {
  private readonly basis: Float64Array[] = [];

  /** A vector is in the span if its residual is at most `tolerance` of its sum of squares. */
  constructor(private readonly tolerance = 1e-10) {}

  /** The fraction of the sum of squares of `vector` that is orthogonal to the span. */
  computeResidualFraction(vector: Float64Array): number {
    const residual = this.computeResidual(vector);
    return computeDotProduct(residual, residual) / computeDotProduct(vector, vector) || 0;
  }

  /** Returns false, and changes nothing, if the vector is already in the span. */
  add(vector: Float64Array): boolean {
    const residual = this.computeResidual(vector);
    const squares = computeDotProduct(residual, residual);
    if (squares <= this.tolerance * computeDotProduct(vector, vector)) return false;
    this.basis.push(scaleVector(residual, 1 / Math.sqrt(squares)));
    return true;
  }

  private computeResidual(vector: Float64Array): Float64Array {
    const residual = vector.slice();
    for (const axis of this.basis)
      addScaledVector(residual, axis, -computeDotProduct(axis, residual));
    return residual;
  }
}
