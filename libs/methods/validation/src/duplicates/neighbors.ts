import { type MatrixBlock, computeCrossProduct } from "@metafactor/kernels";
import { BLOCK_ROWS } from "./profiles";

/**
 * Neighbors per sample. The last estimates the background correlation, which allows three
 * duplicates.
 */
export const NEIGHBOR_COUNT = 4;

export interface Neighbor {
  sample: number;
  correlation: number;
}

export interface NearestNeighbors {
  /**
   * For each sample of either study, its most correlated samples in the other, in descending order.
   */
  nearest: [Neighbor[][], Neighbor[][]];
  /** The root mean square of the correlations, without each sample's highest. */
  spread: number;
}

/**
 * Computes correlations one block at a time. Within one study, a sample is not its own neighbor.
 */
export function findNeighbors(a: MatrixBlock, b: MatrixBlock): NearestNeighbors {
  const createEmptyLists = ({ rows }: MatrixBlock) =>
    Array.from({ length: rows }, () =>
      Array.from({ length: NEIGHBOR_COUNT }, () => ({ sample: -1, correlation: -1 })),
    );
  const [neighborsA, neighborsB] = [createEmptyLists(a), createEmptyLists(b)];
  const thresholds = new Float64Array(b.rows).fill(-1);
  const block = a.arena.allocateBlock32(BLOCK_ROWS, b.rows);
  let squares = 0;
  for (let start = 0; start < a.rows; start += BLOCK_ROWS) {
    const end = Math.min(a.rows, start + BLOCK_ROWS);
    computeCrossProduct(block.slice(0, end - start), a.slice(start, end), b);
    for (let i = start; i < end; i++) {
      const row = block.getRow(i - start);
      for (let j = 0, threshold = -1; j < row.length; j++) {
        if (a === b && i === j) continue;
        squares += row[j] * row[j];
        if (row[j] > threshold) threshold = insertNeighbor(neighborsA[i], j, row[j]);
        if (row[j] > thresholds[j]) thresholds[j] = insertNeighbor(neighborsB[j], i, row[j]);
      }
    }
  }
  for (const [{ correlation }] of neighborsA) squares -= correlation * correlation;
  return {
    nearest: [neighborsA, neighborsB],
    spread: Math.sqrt(squares / (a.rows * (b.rows - 1))),
  };
}

/** Inserts a neighbor into `best`, and returns the new threshold for entry. */
function insertNeighbor(best: Neighbor[], sample: number, correlation: number): number {
  let index = NEIGHBOR_COUNT - 1;
  for (; index > 0 && best[index - 1].correlation < correlation; index--) {
    best[index] = best[index - 1];
  }
  best[index] = { sample, correlation };
  return best[NEIGHBOR_COUNT - 1].correlation;
}
