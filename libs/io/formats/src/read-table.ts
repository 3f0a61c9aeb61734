import { createInputError, type Problem } from "@metafactor/errors";
import { detectFormat } from "./detect-format";
import { INPUT_LIMITS, createLimitError, type InputLimits } from "./limits";
import { createAmbiguousNumberProblem, NumberReader, hasDecimalMark } from "./text/numbers";
import { cleanText, scanTable } from "./text/scan";
import { readParquetTable } from "./parquet/parquet";
import { createTextSource } from "./stream/text";
import type { DataFile, TextTable } from "./types";
import { readSheetText } from "./workbook/xlsx";

/** Reads a table of strings from delimited text, a workbook or a Parquet file. */
export async function readTable(
  file: DataFile,
  limits: InputLimits = INPUT_LIMITS,
): Promise<TextTable> {
  const format = await detectFormat(file);
  if (format === "parquet") return readParquetTable(file, limits);
  const source =
    format === "xlsx" ? await readSheetText(file, limits) : createTextSource(file, limits);
  const rows: string[][] = [];
  const lines: number[] = [];
  const head = await scanTable(source, limits, () => (cells, line) => {
    if (lines.push(line) * cells.length > limits.tableCells) {
      throw createLimitError(limits, "tableCells", file.name, line);
    }
    rows.push(cells.map(cleanText));
  });
  return { file: file.name, ...head, rows, lines };
}

/** Parses `column` in `rows` as numbers. Returns NaN for a missing value and for row index −1. */
export function parseNumericColumn(table: TextTable, column: number, rows: number[]): Float64Array {
  const numbers = new NumberReader();
  const problems: Problem[] = [];
  const getCell = (row: number) => table.rows[row]?.[column] ?? "";
  const getLocation = (row: number) => ({
    file: table.file,
    line: table.lines[row],
    column: table.header[column],
  });
  const values = Float64Array.from(rows, (row) => {
    const value = numbers.read(getCell(row));
    if (value === undefined) problems.push({ ...getLocation(row), ...numbers.lastProblem });
    return value ?? NaN;
  });
  const mark = numbers.getAmbiguousDecimalMark(table.delimiter);
  if (mark && !table.rows.some((cells) => cells.some((cell) => hasDecimalMark(cell, mark)))) {
    const row = rows.find((row) => getCell(row).includes(mark))!;
    problems.push({ ...getLocation(row), ...createAmbiguousNumberProblem(getCell(row)) });
  }
  if (problems.length > 0) throw createInputError(...problems.slice(0, 10));
  return values;
}
