// Serializes in-memory matrices and tables, so that they pass through the same validation as files.
import { types } from "node:util";
import { createInputError } from "@metafactor/errors";
import { type Cell, writeMatrix, writeTable } from "@metafactor/formats";
import { createMatrix, type Matrix } from "@metafactor/matrix";

type Values = ArrayLike<number | null>;

/**
 * A `Matrix`-like object. `values` is row-major, or one array per row. Missing values are NaN or
 * null.
 */
export interface MatrixInput {
  rowIds: readonly string[];
  columnIds: readonly string[];
  values: Values | readonly Values[];
}

/** A table row, keyed by column name. The first column is the id. */
export type TableRow = Readonly<Record<string, Cell | boolean>>;

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || types.isTypedArray(value);

function isRow(value: unknown): boolean {
  if (!isObject(value) || isList(value) || Object.keys(value).length === 0) return false;
  return !("bytes" in value && isObject(value.bytes)) && !("rowIds" in value);
}

export function isInMemory(source: unknown): source is MatrixInput | TableRow[] {
  if (Array.isArray(source)) return source.length > 0 && source.every(isRow);
  return isObject(source) && "rowIds" in source;
}

export function encodeTable(source: MatrixInput | TableRow[], role: string): Uint8Array {
  const text = Array.isArray(source)
    ? formatRows(source, role)
    : writeMatrix(toMatrix(source, role), "id");
  return Buffer.concat(Array.from(text, (piece) => Buffer.from(piece)));
}

function formatRows(rows: TableRow[], role: string): Iterable<string> {
  const header = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const cells = rows.map((row, rowIndex) =>
    header.map((column): Cell => {
      const cell = Object.hasOwn(row, column) ? row[column] : undefined;
      if (!isObject(cell)) return typeof cell === "boolean" ? Number(cell) : cell;
      const message = `Row ${rowIndex + 1} contains an object.`;
      throw createInputError({ file: role, column, message, remedy: "Give a number or text." });
    }),
  );
  return writeTable(header, cells);
}

export function toMatrix(input: MatrixInput, role: string): Matrix {
  const createError = (message: string, remedy: string) =>
    createInputError({ file: role, message, remedy });
  const { rowIds, columnIds, values } = (input ?? {}) as Record<keyof MatrixInput, unknown>;
  if (!Array.isArray(rowIds) || !Array.isArray(columnIds) || !isList(values)) {
    throw createError(
      "This is not a matrix.",
      "Give the arrays `rowIds`, `columnIds` and `values`.",
    );
  }
  const ids = { rowIds: rowIds.map(String), columnIds: columnIds.map(String) };
  const [height, width] = [rowIds.length, columnIds.length];
  const nested = isList(values[0]);
  const hasExpectedShape = nested
    ? values.length === height &&
      Array.from(values).every((row) => isList(row) && row.length === width)
    : values.length === height * width;
  if (!hasExpectedShape) {
    const message = `The values do not fill ${height} rows of ${width}.`;
    throw createError(message, "Give one for each cell, row by row.");
  }
  if (types.isFloat64Array(values)) return { ...ids, values };

  const matrix = createMatrix(ids.rowIds, ids.columnIds);
  for (let cell = 0; cell < matrix.values.length; cell++) {
    const [row, column] = [Math.floor(cell / width), cell % width];
    const value = (nested ? (values[row] as ArrayLike<unknown>)[column] : values[cell]) ?? NaN;
    if (typeof value !== "number") {
      const message = `The value of "${ids.rowIds[row]}" in "${ids.columnIds[column]}" is not a number.`;
      throw createError(message, "Give a number, or null for a missing value.");
    }
    matrix.values[cell] = value;
  }
  return matrix;
}
