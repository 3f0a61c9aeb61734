import {
  getColumn,
  type Matrix,
  dropMissingValues,
  createRange,
  computeRanks,
  getRow,
} from "@metafactor/matrix";

/** Linearly interpolates `sorted` at the fractional index `position`. */
export function interpolateSorted(sorted: Float64Array, position: number): number {
  const below = Math.min(Math.floor(position), sorted.length - 1);
  const above = Math.min(below + 1, sorted.length - 1);
  return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
}

/**
 * Quantile normalization, in place (Bolstad et al. 2003). Ties get the same value, and a sample
 * with missing values is interpolated over the whole target distribution, as in limma.
 */
export function normalizeQuantiles(matrix: Matrix): void {
  const width = matrix.columnIds.length;
  const observedRows = createRange(matrix.rowIds.length).filter((row) =>
    getRow(matrix, row).some((x) => !Number.isNaN(x)),
  );
  const target = new Float64Array(observedRows.length);
  const last = target.length - 1;
  const counts = createRange(width).map((j) => {
    const sorted = dropMissingValues(getColumn(matrix, j)).sort();
    if (sorted.length < 2) return 0;
    for (let i = 0; i <= last; i++)
      target[i] += interpolateSorted(sorted, (i * (sorted.length - 1)) / last);
    return sorted.length;
  });
  const sampleCount = counts.filter((count) => count > 0).length;
  counts.forEach((count, j) => {
    if (count === 0) return;
    const ranks = computeRanks(getColumn(matrix, j));
    for (let i = 0; i < ranks.length; i++) {
      if (!Number.isNaN(ranks[i]))
        matrix.values[i * width + j] =
          interpolateSorted(target, (ranks[i] * last) / (count - 1)) / sampleCount;
    }
  });
}
