// Several studies in one matrix. Each column id is prefixed with its study's index, since ids may repeat.
import { createMatrix, type Matrix, getRow, getRows, selectColumns } from "./matrix";

export function getPooledId(study: number, sample: string): string {
  return `${study}:${sample}`;
}

/** Joins matrices that have the same rows. `adjust` modifies each study's part of a row in place. */
export function concatenateColumns(
  studies: Matrix[],
  adjust?: (part: Float64Array) => unknown,
): Matrix {
  const joined = createMatrix(
    studies[0].rowIds,
    studies.flatMap(({ columnIds }, study) => columnIds.map((id) => getPooledId(study, id))),
  );
  getRows(joined).forEach((row, rowIndex) => {
    let start = 0;
    for (const study of studies) {
      const part = row.subarray(start, (start += study.columnIds.length));
      part.set(getRow(study, rowIndex));
      adjust?.(part);
    }
  });
  return joined;
}

/** The inverse of `concatenateColumns`. */
export function splitByStudy(joined: Matrix): Matrix[] {
  const columns: number[][] = [];
  joined.columnIds.forEach((id, column) => (columns[Number.parseInt(id)] ??= []).push(column));
  return columns.map((indices) => {
    const part = selectColumns(joined, indices);
    return { ...part, columnIds: part.columnIds.map((id) => id.slice(id.indexOf(":") + 1)) };
  });
}
