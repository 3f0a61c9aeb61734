import { type Matrix, computeMedian, dropMissingValues, getRow } from "@metafactor/matrix";
import type { FilterSettings } from "./settings";

export type DropReason =
  | "gaps"
  | "constant"
  | "filtered"
  | "low counts"
  | "control probe"
  | "no symbol"
  | "ambiguous"
  | "identical"
  | "less variable";

export interface DroppedFeature {
  feature: string;
  reason: DropReason;
}

/** A feature with a larger fraction of missing values is dropped; such a sample is reported. */
export const MAX_MISSING_FRACTION = 0.2;

/** A relative tolerance, so that rounding error does not make a decimal value fail `minRange`. */
const RELATIVE_TOLERANCE = 1e-12;

/** The reason for dropping each row, or undefined if it is kept. Only observed values are used. */
export function screenRows(
  matrix: Matrix,
  filter: FilterSettings = {},
): (DropReason | undefined)[] {
  const width = matrix.columnIds.length;
  return matrix.rowIds.map((_, row) => {
    const values = dropMissingValues(getRow(matrix, row));
    if ((width - values.length) / width > MAX_MISSING_FRACTION) return "gaps";
    let [minimum, maximum] = [Infinity, -Infinity];
    for (let j = 0; j < values.length; j++) {
      if (values[j] < minimum) minimum = values[j];
      if (values[j] > maximum) maximum = values[j];
    }
    const tolerance = RELATIVE_TOLERANCE * Math.max(Math.abs(minimum), Math.abs(maximum));
    if (maximum - minimum <= tolerance) return "constant";
    if (maximum - minimum + tolerance < (filter.minRange ?? 0)) return "filtered";
    const isLowMedian =
      filter.minMedian !== undefined && computeMedian(values) + tolerance < filter.minMedian;
    return isLowMedian ? "filtered" : undefined;
  });
}

export function countMissingPerSample(matrix: Matrix, rows: number[]): number[] {
  const counts = matrix.columnIds.map(() => 0);
  for (const row of rows) {
    const values = getRow(matrix, row);
    for (let j = 0; j < values.length; j++) if (Number.isNaN(values[j])) counts[j]++;
  }
  return counts;
}
