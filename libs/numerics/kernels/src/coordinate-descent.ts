import type { MatrixBlock } from "./block";

/** The number of columns of a `CoordinateDescent` block must be a multiple of this. */
export const COORDINATE_COLUMN_MULTIPLE = 8;

/**
 * Cyclic coordinate descent on some rows of a block (variables × samples), which are read in place.
 * It minimises Σ (½ weight × change² − residual × change) + l1 Σ |coefficient| + ½ l2 Σ coefficient²,
 * where `change` is the change of each sample's linear predictor.
 */
export class CoordinateDescent {
  /** The row index of each coefficient. */
  readonly rows: Int32Array;
  readonly residuals: Float32Array;
  readonly weights: Float32Array;
  /** The result of the last `sweep`. */
  readonly change: Float32Array;

  constructor(private readonly block: MatrixBlock) {
    const { arena, rows, columns } = block;
    if (columns === 0 || columns % COORDINATE_COLUMN_MULTIPLE !== 0) {
      throw new RangeError(
        `block.columns is ${columns}, not a positive multiple of ${COORDINATE_COLUMN_MULTIPLE}.`,
      );
    }
    this.rows = arena.allocateInt32(rows);
    this.residuals = arena.allocateFloat32(columns);
    this.weights = arena.allocateFloat32(columns);
    this.change = arena.allocateFloat32(columns);
  }

  /**
   * Updates each of `coefficients`, which must be in the block's arena, once. Returns the largest
   * curvature × step².
   */
  sweep(coefficients: Float64Array, l1Penalty: number, l2Penalty: number): number {
    const { arena, address, rowBytes } = this.block;
    return arena.kernels.sweepCoordinates(
      address,
      rowBytes,
      this.rows.byteOffset,
      coefficients.length,
      coefficients.byteOffset,
      this.residuals.byteOffset,
      this.weights.byteOffset,
      this.change.byteOffset,
      l1Penalty,
      l2Penalty,
    );
  }
}
