import type { Arena } from "./arena";
import type { MatrixBlock } from "./block";

/** A mixture of unit-variance normal components, for drawing one point's assignment at a time. */
export class NormalMixture {
  /** Dimensions × components. */
  private readonly centers: MatrixBlock;
  /** Each component's log weight at its centre; −∞ for one that is not in use. */
  readonly offsets: Float32Array;
  private readonly weights: Float32Array;

  constructor(arena: Arena, dimensions: number, capacity: number) {
    const padded = 16 * Math.ceil(capacity / 16);
    this.centers = arena.allocateBlock32(dimensions, padded);
    this.offsets = arena.allocateFloat32(padded);
    this.weights = arena.allocateFloat32(padded);
  }

  /** Centres a component on one column of `points`. */
  setCenter(component: number, points: MatrixBlock, column: number): void {
    const { values, stride, rows } = this.centers;
    const { values: source, stride: step } = points;
    for (let d = 0; d < rows; d++) values[d * stride + component] = source[d * step + column];
  }

  /**
   * Draws a component among the first `count` for one column of `points`, or returns −1 for an
   * alternative with the given log weight.
   */
  draw(
    points: MatrixBlock,
    column: number,
    count: number,
    alternative: number,
    uniform: number,
  ): number {
    const { centers } = this;
    return centers.arena.kernels.drawComponent(
      points.address + 4 * column,
      points.rowBytes,
      centers.address,
      centers.rowBytes,
      centers.rows,
      this.offsets.byteOffset,
      64 * Math.ceil(count / 16),
      alternative,
      uniform,
      this.weights.byteOffset,
    );
  }
}
