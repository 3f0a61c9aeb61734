import { createIndexMap, createRange, selectColumns, selectRows } from "@metafactor/matrix";
import type { ExpressionData } from "./expression";

/** `samples` must be a subsequence of the column ids of `expression`. */
export function selectSamples(expression: ExpressionData, samples: string[]): ExpressionData {
  const { matrix, getLocation } = expression;
  if (samples.length === matrix.columnIds.length) return expression;
  const positions = createIndexMap(matrix.columnIds);
  const columns = samples.map((id) => positions.get(id)!);
  return {
    ...expression,
    matrix: selectColumns(matrix, columns),
    getLocation: (feature, sample) => getLocation(feature, columns[sample]),
  };
}

export function removeRows(expression: ExpressionData, excludedRows: number[]): ExpressionData {
  if (excludedRows.length === 0) return expression;
  const { matrix, symbols, chips, getLocation } = expression;
  const excluded = new Set(excludedRows);
  const keptRows = createRange(matrix.rowIds.length).filter((row) => !excluded.has(row));
  let chipEnd = 0;
  return {
    ...expression,
    matrix: selectRows(matrix, keptRows),
    symbols: symbols && keptRows.map((row) => symbols[row]),
    chips: chips?.map((rowCount) => {
      const chipStart = chipEnd;
      chipEnd += rowCount;
      return keptRows.filter((row) => row >= chipStart && row < chipEnd).length;
    }),
    getLocation: (feature, sample) => getLocation(keptRows[feature], sample),
  };
}
