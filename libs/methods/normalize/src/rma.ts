import { createMatrix, getRow, type Matrix } from "@metafactor/matrix";
import { normalizeQuantiles } from "./quantile";

const POLISH = { rounds: 10, change: 0.01 };

/**
 * The RMA steps after `correctBackground`: quantile normalization, log2 and a median polish of each
 * probe set. `probes` is probes × arrays, grouped by probe set, and is overwritten.
 */
export function summarizeProbeSets(probes: Matrix, sets: { id: string; size: number }[]): Matrix {
  normalizeQuantiles(probes);
  const { values, columnIds } = probes;
  for (let i = 0; i < values.length; i++) values[i] = Math.log(values[i]) / Math.LN2;
  const result = createMatrix(
    sets.map(({ id }) => id),
    columnIds,
  );
  let start = 0;
  sets.forEach(({ size }, set) => {
    const end = start + size * columnIds.length;
    applyMedianPolish(values.subarray(start, end), getRow(result, set));
    start = end;
  });
  return result;
}

/** Tukey's median polish. Writes each array's effect plus the overall effect to `levels`. */
function applyMedianPolish(residuals: Float64Array, levels: Float64Array): void {
  const arrays = levels.length;
  const effects = new Float64Array(residuals.length / arrays);
  const scratch = new Float64Array(Math.max(arrays, effects.length));
  /** Subtracts the median from `count` values at intervals of `stride`, and returns it. */
  function subtractMedian(
    values: Float64Array,
    first: number,
    count: number,
    stride: number,
  ): number {
    for (let i = 0; i < count; i++) scratch[i] = values[first + i * stride];
    const sorted = scratch.subarray(0, count).sort();
    const medianValue = (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2;
    for (let i = 0; i < count; i++) values[first + i * stride] -= medianValue;
    return medianValue;
  }

  let overall = 0;
  for (let round = 0, previousSum = 0; round < POLISH.rounds; round++) {
    for (let i = 0; i < effects.length; i++)
      effects[i] += subtractMedian(residuals, i * arrays, arrays, 1);
    overall += subtractMedian(levels, 0, arrays, 1);
    for (let j = 0; j < arrays; j++)
      levels[j] += subtractMedian(residuals, j, effects.length, arrays);
    overall += subtractMedian(effects, 0, effects.length, 1);
    let residualSum = 0;
    for (let i = 0; i < residuals.length; i++) residualSum += Math.abs(residuals[i]);
    if (residualSum === 0 || Math.abs(1 - previousSum / residualSum) < POLISH.change) break;
    previousSum = residualSum;
  }
  for (let j = 0; j < arrays; j++) levels[j] += overall;
}
