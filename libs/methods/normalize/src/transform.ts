import {
  addScaledVector,
  getColumn,
  type Matrix,
  computeMedian,
  dropMissingValues,
  getRows,
  scaleVector,
  computeStandardDeviation,
  hasVariation,
} from "@metafactor/matrix";

/**
 * No log-scale measurement approaches this, and the maximum of any intensity or count table exceeds
 * it.
 */
export const MAX_LOG_VALUE = 100;

/**
 * Takes log2 of non-negative values in place, and returns the `offset` added first: 1 if any value
 * is below 1, so that zeros stay finite and noise near zero is not amplified. With a stored
 * `offset` of 0 from another cohort, values below 1 are clamped to 1.
 */
export function applyLog2Transform(
  { values }: Pick<Matrix, "values">,
  offset = values.some((value) => value < 1) ? 1 : 0,
): number {
  for (let i = 0; i < values.length; i++) {
    values[i] = Math.log(Math.max(1, values[i] + offset)) / Math.LN2;
  }
  return offset;
}

/** Subtracts each sample's median, in place. */
export function centerSamples(matrix: Matrix): void {
  const medians = matrix.columnIds.map((_, j) =>
    computeMedian(dropMissingValues(getColumn(matrix, j))),
  );
  for (const row of getRows(matrix)) addScaledVector(row, medians, -1);
}

/** Subtracts each gene's median, in place. */
export function centerGenes(matrix: Matrix): void {
  for (const row of getRows(matrix)) {
    const rowMedian = computeMedian(dropMissingValues(row));
    for (let j = 0; j < row.length; j++) row[j] -= rowMedian;
  }
}

/** Divides each gene by its standard deviation, in place. Constant genes are unchanged. */
export function scaleGenes(matrix: Matrix): void {
  for (const row of getRows(matrix)) {
    const observedValues = dropMissingValues(row);
    if (hasVariation(observedValues))
      scaleVector(row, 1 / computeStandardDeviation(observedValues));
  }
}
