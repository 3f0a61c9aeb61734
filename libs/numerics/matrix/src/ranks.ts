import { dropMissingValues, createRange } from "./statistics";

/** The number of elements of `sorted` that are less than `value`, by branchless binary search. */
export function countBelow(sorted: Float64Array, value: number): number {
  let below = 0;
  for (let size = sorted.length + 1; size > 1; size -= size >> 1) {
    below += (size >> 1) * Number(sorted[below + (size >> 1) - 1] < value);
  }
  return below;
}

/** Each value's rank from 0, with the mean rank for ties. NaN stays NaN. */
export function computeRanks(values: Float64Array): Float64Array {
  const sorted = dropMissingValues(values).slice().sort();
  const midranks = new Float64Array(sorted.length);
  for (let first = 0, last = 0; first < sorted.length; first = ++last) {
    while (last + 1 < sorted.length && sorted[last + 1] === sorted[first]) last++;
    midranks[first] = (first + last) / 2;
  }
  const ranks = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) {
    ranks[i] = Number.isNaN(values[i]) ? NaN : midranks[countBelow(sorted, values[i])];
  }
  return ranks;
}

/** The indices of the non-zero elements of `values`, by descending absolute value. */
export function argsortByMagnitude(values: ArrayLike<number>): number[] {
  return createRange(values.length)
    .filter((index) => values[index] !== 0)
    .sort((a, b) => Math.abs(values[b]) - Math.abs(values[a]));
}
