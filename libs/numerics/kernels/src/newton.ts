import type { MatrixBlock } from "./block";

/**
 * The sums over samples that Newton's method needs for a regression on some rows of a block
 * (variables × samples). The rows are read in place, so trying another subset copies nothing.
 */
export class RowSubset {
  /** The number of elements of `rows` and `coefficients` in use. */
  size = 0;
  rows: Int32Array = new Int32Array(0);
  coefficients: Float64Array = new Float64Array(0);
  /** `size` × `size`, row by row. */
  products: Float64Array = new Float64Array(0);
  /** One weight per sample. */
  readonly weights: Float64Array;
  /** Cached addresses: reading `byteOffset` costs as much as calling a small kernel. */
  private readonly addresses = { block: 0, weights: 0, rows: 0, coefficients: 0, products: 0 };
  private readonly width: number;

  constructor(private readonly block: MatrixBlock<Float64Array>) {
    this.weights = block.arena.allocateBlock64(1, block.columns).getRow(0);
    this.addresses.block = block.address;
    this.addresses.weights = this.weights.byteOffset;
    this.width = block.rowBytes;
  }

  /** Sets `size`. May reallocate `rows`, `coefficients` and `products`. */
  resize(size: number): void {
    this.size = size;
    if (size <= this.rows.length) return;
    const { arena } = this.block;
    const capacity = 2 * size;
    this.addresses.rows = (this.rows = arena.allocateInt32(capacity)).byteOffset;
    this.addresses.coefficients = (this.coefficients = arena.allocateFloat64(capacity)).byteOffset;
    this.addresses.products = (this.products = arena.allocateFloat64(
      capacity * capacity,
    )).byteOffset;
  }

  /** Sets `weights` to each sample's linear predictor. */
  combineRows(): void {
    const { addresses, width, size } = this;
    this.block.arena.kernels.combineRows64(
      addresses.weights,
      addresses.block,
      width,
      addresses.rows,
      size,
      addresses.coefficients,
    );
  }

  /** Exponentiates `weights` in place, to 14 digits, and returns their new sum. */
  exponentiate(): number {
    return this.block.arena.kernels.exponentiateValues64(
      this.addresses.weights,
      this.block.columns,
    );
  }

  /** Sets the lower triangle of `products` to Σ weight × z zᵀ, where z is a sample's values. */
  computeCrossProducts(): void {
    const { addresses, width, size } = this;
    const { computeWeightedCrossProducts64 } = this.block.arena.kernels;
    computeWeightedCrossProducts64(
      addresses.products,
      addresses.block,
      width,
      addresses.rows,
      size,
      addresses.weights,
    );
  }
}
