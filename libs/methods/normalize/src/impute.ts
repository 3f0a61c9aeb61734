import {
  getColumn,
  type Matrix,
  computeMean,
  dropMissingValues,
  createRange,
  getRow,
  selectRows,
} from "@metafactor/matrix";
import { findNearestRows } from "./neighbors";

export const NEIGHBOR_COUNT = 10;

/**
 * Returns `rows` with each missing value imputed as the mean, in that sample, of the row's nearest
 * neighbors among all rows (Troyanskaya et al. 2001). If all neighbors are missing there too, it
 * uses the row's mean plus the sample's offset from the other samples.
 */
export function imputeMissingValues(
  matrix: Matrix,
  rows = createRange(matrix.rowIds.length),
): Matrix {
  const result = selectRows(matrix, rows);
  const incomplete = createRange(rows.length).filter((index) =>
    getRow(result, index).includes(NaN),
  );
  if (incomplete.length === 0) return result;

  const width = matrix.columnIds.length;
  const sampleMeans = createRange(width).map((j) =>
    computeMean(dropMissingValues(getColumn(matrix, j))),
  );
  const targets = incomplete.map((index) => rows[index]);
  findNearestRows(matrix, targets, NEIGHBOR_COUNT, sampleMeans).forEach((neighbours, target) => {
    const original = getRow(matrix, targets[target]);
    const imputed = getRow(result, incomplete[target]);
    for (let j = 0; j < width; j++) {
      if (!Number.isNaN(original[j])) continue;
      const values = neighbours.map((row) => matrix.values[row * width + j]);
      const present = values.filter((value) => !Number.isNaN(value));
      imputed[j] =
        present.length > 0 ? computeMean(present) : imputeFromRowMean(original, sampleMeans, j);
    }
  });
  return result;
}

function imputeFromRowMean(original: Float64Array, sampleMeans: number[], sample: number): number {
  if (Number.isNaN(sampleMeans[sample])) return computeMean(dropMissingValues(original));
  return (
    sampleMeans[sample] +
    computeMean(dropMissingValues(original.map((value, j) => value - sampleMeans[j])))
  );
}
