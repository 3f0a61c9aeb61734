import type { Arena } from "./arena";
import type { MatrixBlock } from "./block";
import { computeCrossProduct, computeProduct } from "./products";

/** Rows per tile. Three square matrices of this size fit in the L2 cache. */
const TILE_ROWS = 256;
const EPSILON = 1.2e-7;

interface Tile {
  /** Missing values are stored as zeros. */
  values: MatrixBlock;
  /** 1 for a missing value, otherwise 0. */
  missing: MatrixBlock;
  /** Columns × rows. */
  squares: MatrixBlock;
}

/**
 * Finds pairs of rows whose mean squared difference over observed values may be within a radius.
 */
export class NeighborScreen {
  /**
   * Each row's search radius, initially −∞. The caller sets it, and lowers it as neighbors are
   * found.
   */
  readonly reach: Float32Array;
  /** Three rows: each data row's sum of squares, observed count and search radius. */
  private readonly summaries: MatrixBlock;
  private readonly tiles: Tile[] = [];

  /** `getValue` returns NaN for a missing value, and otherwise a value in [−1, 1]. */
  constructor(
    private readonly arena: Arena,
    private readonly rows: number,
    columns: number,
    getValue: (row: number, column: number) => number,
  ) {
    this.summaries = arena.allocateBlock32(3, TILE_ROWS * Math.ceil(rows / TILE_ROWS));
    const [sums, counts] = [this.summaries.getRow(0).fill(NaN), this.summaries.getRow(1)];
    this.reach = this.summaries.getRow(2).fill(-Infinity);
    // Shrinks each sum by more than the worst-case f32 rounding error, so that bounds stay valid.
    const shrink = 1 - (columns + 16) * EPSILON;
    for (let first = 0; first < rows; first += TILE_ROWS) {
      const [values, missing] = [
        arena.allocateBlock32(TILE_ROWS, columns),
        arena.allocateBlock32(TILE_ROWS, columns),
      ];
      const squares = arena.allocateBlock32(columns, TILE_ROWS);
      for (let i = 0; i < Math.min(TILE_ROWS, rows - first); i++) {
        let total = 0;
        for (let j = 0; j < columns; j++) {
          const value = getValue(first + i, j);
          if (Number.isNaN(value)) missing.values[i * missing.stride + j] = 1;
          else {
            values.values[i * values.stride + j] = value;
            total += squares.values[j * TILE_ROWS + i] = value * value;
            counts[first + i]++;
          }
        }
        sums[first + i] = total * shrink;
      }
      this.tiles.push({ values, missing, squares });
    }
  }

  /**
   * Visits each pair a < b, with a < `targets`, whose lower bound is within either row's radius.
   */
  forEachCandidate(targets: number, visit: (a: number, b: number) => void): void {
    const { arena, summaries, tiles, reach } = this;
    const [cross, maskedB, maskedA] = [0, 1, 2].map(() =>
      arena.allocateBlock32(TILE_ROWS, TILE_ROWS),
    );
    const pairs = arena.allocateInt32(2 * TILE_ROWS * TILE_ROWS);
    const bounds = new Float32Array(pairs.buffer, pairs.byteOffset, pairs.length);
    // Tiles are visited by diagonals, so that every row's radius shrinks at the same rate.
    for (let offset = 0; offset < tiles.length; offset++) {
      for (let i = 0; i * TILE_ROWS < targets && i + offset < tiles.length; i++) {
        const [tileA, tileB] = [tiles[i], tiles[i + offset]];
        const [firstA, firstB] = [i * TILE_ROWS, (i + offset) * TILE_ROWS];
        computeCrossProduct(cross, tileA.values, tileB.values);
        computeProduct(maskedB, tileA.missing, tileB.squares);
        computeProduct(maskedA, tileB.missing, tileA.squares);
        const pairCount = arena.kernels.screenPairs(
          pairs.byteOffset,
          cross.address,
          maskedB.address,
          maskedA.address,
          TILE_ROWS,
          summaries.address + 4 * firstA,
          summaries.address + 4 * firstB,
          summaries.rowBytes,
        );
        for (let k = 0; k < 2 * pairCount; k += 2) {
          const a = firstA + (pairs[k] >>> 16);
          const b = firstB + (pairs[k] & 0xffff);
          const isCandidate = bounds[k + 1] <= reach[a] || bounds[k + 1] <= reach[b];
          if (isCandidate && a < b && a < targets && b < this.rows) visit(a, b);
        }
      }
    }
  }
}
