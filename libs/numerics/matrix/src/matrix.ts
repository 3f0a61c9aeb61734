import { createRange, standardizeVector, type Vector } from "./statistics";

/** Numbers with named rows and columns, stored row by row. NaN is a missing value. */
export interface Matrix {
  rowIds: string[];
  columnIds: string[];
  values: Float64Array;
}

export function createMatrix(rowIds: string[], columnIds: string[]): Matrix {
  return { rowIds, columnIds, values: new Float64Array(rowIds.length * columnIds.length) };
}

export function createMatrixFromRows(
  rowIds: string[],
  columnIds: string[],
  rows: ArrayLike<number>[],
): Matrix {
  const matrix = createMatrix(rowIds, columnIds);
  rows.forEach((values, index) => matrix.values.set(values, index * columnIds.length));
  return matrix;
}

/** A view of row `index`: writing to it changes the matrix. */
export function getRow({ columnIds, values }: Matrix, index: number): Float64Array {
  return values.subarray(index * columnIds.length, (index + 1) * columnIds.length);
}

/** Views of every row. */
export function getRows(matrix: Matrix): Float64Array[] {
  return matrix.rowIds.map((_, index) => getRow(matrix, index));
}

/** Views of the consecutive rows of `length` elements in `values`. */
export function splitRows<V extends Vector>(values: V, length: number): V[] {
  return createRange(values.length / length).map(
    (row) => values.subarray(row * length, (row + 1) * length) as V,
  );
}

/** A copy of column `index`. */
export function getColumn({ rowIds, columnIds, values }: Matrix, index: number): Float64Array {
  const column = new Float64Array(rowIds.length);
  for (let row = 0; row < column.length; row++)
    column[row] = values[row * columnIds.length + index];
  return column;
}

export function selectRows(matrix: Matrix, indices: ArrayLike<number>): Matrix {
  return createMatrixFromRows(
    Array.from(indices, (index) => matrix.rowIds[index]),
    matrix.columnIds,
    Array.from(indices, (index) => getRow(matrix, index)),
  );
}

export function selectColumns(matrix: Matrix, indices: ArrayLike<number>): Matrix {
  const result = createMatrix(
    matrix.rowIds,
    Array.from(indices, (index) => matrix.columnIds[index]),
  );
  const width = matrix.columnIds.length;
  for (let row = 0, offset = 0; row < matrix.rowIds.length; row++) {
    for (let j = 0; j < indices.length; j++) {
      result.values[offset++] = matrix.values[row * width + indices[j]];
    }
  }
  return result;
}

/** Selects rows in the order of `ids`, skipping ids that `matrix` does not have. */
export function selectRowsById(matrix: Matrix, ids: readonly string[]): Matrix {
  const rows = createIndexMap(matrix.rowIds);
  return selectRows(
    matrix,
    ids.flatMap((id) => rows.get(id) ?? []),
  );
}

/** `ids` must be a subsequence of `matrix.columnIds`. Returns `matrix` itself if they are equal. */
export function selectColumnsById(matrix: Matrix, ids: readonly string[]): Matrix {
  if (ids.length === matrix.columnIds.length) return matrix;
  const columns = createIndexMap(matrix.columnIds);
  return selectColumns(
    matrix,
    ids.map((id) => columns.get(id)!),
  );
}

/** Joins matrices that have the same columns. */
export function stackRows(...matrices: Matrix[]): Matrix {
  const result = createMatrix(
    matrices.flatMap((matrix) => matrix.rowIds),
    matrices[0].columnIds,
  );
  let offset = 0;
  for (const { values } of matrices) {
    result.values.set(values, offset);
    offset += values.length;
  }
  return result;
}

export function transpose({ rowIds, columnIds, values }: Matrix): Matrix {
  const result = createMatrix(columnIds, rowIds);
  for (let i = 0; i < rowIds.length; i++) {
    for (let j = 0; j < columnIds.length; j++) {
      result.values[j * rowIds.length + i] = values[i * columnIds.length + j];
    }
  }
  return result;
}

/** A copy in which each row has mean 0 and standard deviation 1. */
export function standardizeRows(matrix: Matrix): Matrix {
  const result = { ...matrix, values: matrix.values.slice() };
  getRows(result).forEach(standardizeVector);
  return result;
}

export function createIndexMap(ids: readonly string[]): Map<string, number> {
  return new Map(ids.map((id, index) => [id, index]));
}

/** Returns a function that reorders values from the order of `ids` to that of `targetIds`, with NaN for an absent id. */
export function createAligner(
  ids: readonly string[],
  targetIds: readonly string[],
): (values: ArrayLike<number>) => Float64Array {
  const indexById = createIndexMap(ids);
  const indices = targetIds.map((id) => indexById.get(id));
  return (values) =>
    Float64Array.from(indices, (index) => (index === undefined ? NaN : values[index]));
}

/** Maps each id to all its indices in `ids`, in ascending order. */
export function createMultiIndexMap(ids: readonly string[]): Map<string, number[]> {
  const indicesById = new Map<string, number[]>();
  ids.forEach((id, index) => {
    if (indicesById.has(id)) indicesById.get(id)!.push(index);
    else indicesById.set(id, [index]);
  });
  return indicesById;
}
