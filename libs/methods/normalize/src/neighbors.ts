import { NeighborScreen, withArena } from "@metafactor/kernels";
import { createRange, type Matrix } from "@metafactor/matrix";

/**
 * Each target's `count` nearest other rows, nearest first, by the mean squared difference over the
 * samples observed in both. Ties are broken by row index.
 *
 * A single-precision screen gives a lower bound for every pair. Only pairs whose bound is within
 * the distance of a row's farthest current neighbor are computed in double precision, so the result
 * is exact.
 */
export function findNearestRows(
  matrix: Matrix,
  targets: number[],
  count: number,
  sampleMeans: number[],
): number[][] {
  const { values } = matrix;
  const width = matrix.columnIds.length;
  const isTarget = new Set(targets);
  const others = createRange(matrix.rowIds.length).filter((row) => !isTarget.has(row));
  // Avoids the worst case of a file sorted by expression, where each row is nearer than all before
  // it.
  const order = [...sortByHash(targets), ...sortByHash(others)];
  const distances = new Float64Array(targets.length * count).fill(Infinity);
  const neighbours = new Int32Array(targets.length * count).fill(-1);

  // Centering each sample changes no distance. With scaling, it limits single-precision rounding
  // error.
  let maxMagnitude = 0;
  for (let i = 0; i < values.length; i++) {
    const magnitude = Math.abs(values[i] - sampleMeans[i % width]);
    if (magnitude > maxMagnitude) maxMagnitude = magnitude;
  }
  const unit = maxMagnitude || 1;

  withArena((arena) => {
    const screen = new NeighborScreen(arena, order.length, width, (orderIndex, j) => {
      return (values[order[orderIndex] * width + j] - sampleMeans[j]) / unit;
    });
    screen.reach.fill(Infinity, 0, targets.length);

    function insertNeighbor(orderIndex: number, row: number, distance: number): void {
      const [first, last] = [orderIndex * count, (orderIndex + 1) * count - 1];
      let index = last + 1;
      for (; index > first; index--) {
        const previousDistance = distances[index - 1];
        if (
          previousDistance < distance ||
          (previousDistance === distance && neighbours[index - 1] < row)
        )
          break;
      }
      if (index > last) return;
      distances.copyWithin(index + 1, index, last)[index] = distance;
      neighbours.copyWithin(index + 1, index, last)[index] = row;
      screen.reach[orderIndex] = distances[last] / unit / unit;
    }

    screen.forEachCandidate(targets.length, (a, b) => {
      const distance = computeMeanSquaredDifference(
        values,
        order[a] * width,
        order[b] * width,
        width,
      );
      if (Number.isNaN(distance)) return;
      insertNeighbor(a, order[b], distance);
      if (b < targets.length) insertNeighbor(b, order[a], distance);
    });
  });

  const orderIndexByRow = new Map(order.map((row, orderIndex) => [row, orderIndex]));
  return targets.map((row) => {
    const first = orderIndexByRow.get(row)! * count;
    return [...neighbours.subarray(first, first + count)].filter((neighbour) => neighbour >= 0);
  });
}

function computeMeanSquaredDifference(
  values: Float64Array,
  a: number,
  b: number,
  width: number,
): number {
  let total = 0;
  let sharedCount = width;
  for (let j = 0; j < width; j++) {
    const difference = values[a + j] - values[b + j];
    if (Number.isNaN(difference)) sharedCount--;
    else total += difference * difference;
  }
  return total / sharedCount;
}

function sortByHash(rows: number[]): number[] {
  return rows.toSorted((a, b) => Math.imul(a, 0x9e3779b1) - Math.imul(b, 0x9e3779b1));
}
