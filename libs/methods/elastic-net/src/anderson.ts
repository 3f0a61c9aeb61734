import {
  type Arena,
  computeCrossProduct,
  computeProduct,
  type MatrixBlock,
} from "@metafactor/kernels";
import { computeCholesky, computeSum, scaleVector, solveCholesky } from "@metafactor/matrix";

const HISTORY_LENGTH = 8;
/** Relative to the diagonal of the steps' Gram matrix. */
const REGULARIZATION = 1e-8;

/**
 * Anderson acceleration of a fixed-point iteration: the affine combination of its last outputs whose
 * combined step has the smallest norm. The step may cover only the leading elements of the state.
 */
export class AndersonAccelerator {
  private readonly outputs: MatrixBlock<Float64Array>;
  private readonly steps: MatrixBlock<Float64Array>;
  private readonly products: MatrixBlock<Float64Array>;
  private readonly weights: MatrixBlock<Float64Array>;
  private readonly gram = new Float64Array(HISTORY_LENGTH * HISTORY_LENGTH);
  private count = 0;

  constructor(arena: Arena, stateLength: number, stepLength: number) {
    this.outputs = arena.allocateBlock64(HISTORY_LENGTH, stateLength);
    this.steps = arena.allocateBlock64(HISTORY_LENGTH, stepLength);
    this.products = arena.allocateBlock64(HISTORY_LENGTH, 1);
    this.weights = arena.allocateBlock64(1, HISTORY_LENGTH);
  }

  clearHistory(): void {
    this.count = 0;
  }

  /** Records that the iteration maps the state `input` to `output`. */
  recordStep(input: Float64Array, output: Float64Array): void {
    const slot = this.count++ % HISTORY_LENGTH;
    this.outputs.getRow(slot).set(output);
    const step = this.steps.getRow(slot);
    for (let i = 0; i < step.length; i++) step[i] = output[i] - input[i];
    computeCrossProduct(this.products, this.steps, this.steps.slice(slot, slot + 1));
    for (let i = 0; i < HISTORY_LENGTH; i++) {
      this.gram[i * HISTORY_LENGTH + slot] = this.gram[slot * HISTORY_LENGTH + i] =
        this.products.values[i * this.products.stride];
    }
  }

  /** Sets the one row of `out` to the extrapolated state. Returns false if the history determines none. */
  extrapolateState(out: MatrixBlock<Float64Array>): boolean {
    const size = Math.min(this.count, HISTORY_LENGTH);
    if (size < 2) return false;
    const matrix = new Float64Array(size * size);
    for (let i = 0; i < size; i++) {
      for (let j = 0; j <= i; j++) matrix[i * size + j] = this.gram[i * HISTORY_LENGTH + j];
      matrix[i * size + i] *= 1 + REGULARIZATION;
    }
    if (!computeCholesky(matrix, size)) return false;
    const weights = this.weights.values.fill(0).subarray(0, size).fill(1);
    solveCholesky(matrix, size, weights);
    scaleVector(weights, 1 / computeSum(weights));
    computeProduct(out, this.weights, this.outputs);
    return true;
  }
}
