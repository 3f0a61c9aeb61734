import { createInputError, type Problem } from "@metafactor/errors";
import { classifyColumns, type ColumnIndices } from "../table/columns";
import { INPUT_LIMITS, createLimitError, type InputLimits } from "../limits";
import { createAmbiguousNumberProblem, NumberReader, quoteCell } from "./numbers";
import { RowStore } from "../table/row-store";
import {
  cleanText,
  scanTable,
  type ProblemReporter,
  type RowHandler,
  type FastPathParser,
  type TableHeader,
} from "./scan";
import { areLikelyMeasurements, rejectTotalRow } from "../table/id-checks";
import { copyString, createTextSource } from "../stream/text";
import type { DataFile, NumericTable, TextFilter, TextSource } from "../types";

const TEXT_COLUMN_REMEDY = "Only the first column, of ids, may hold text.";

/** Hooks for a format that differs from a plain matrix. */
export interface MatrixDialect {
  getColumns?: (header: string[]) => ColumnIndices;
  /**
   * Returns true to exclude a row from the matrix. After the first data row, `cells` may hold only
   * the label cells.
   */
  interceptRow?: (cells: string[], line: number) => boolean;
  allowsText?: TextFilter;
}

/**
 * Reads a matrix: ids in the first column, optional annotation, then numbers. Missing values are
 * NaN.
 */
export function readMatrix(
  file: DataFile,
  limits: InputLimits = INPUT_LIMITS,
): Promise<NumericTable> {
  return scanMatrix(createTextSource(file, limits), limits);
}

export async function scanMatrix(
  source: TextSource,
  limits: InputLimits,
  dialect: MatrixDialect = {},
): Promise<NumericTable> {
  const file = source.name;
  const numbers = new NumberReader();
  const rowIds: string[] = [];
  const symbols: string[] = [];
  const lines: number[] = [];
  let columnIds: string[] = [];
  let ignoredColumns: string[] | undefined;
  let store = new RowStore(0);
  let ambiguity: Problem | undefined;

  let fastPath: FastPathParser | undefined;

  function createRowHandler(head: TableHeader, reportProblem: ProblemReporter): RowHandler {
    const { header, delimiter } = head;
    const columns: ColumnIndices = (dialect.getColumns ?? classifyColumns)(header);
    const { values, symbol } = columns;
    checkSampleCount({ file, line: head.headerLine }, columns);
    checkHeader(file, head, values);
    columnIds = (columns.sampleIds ?? values.map((index) => header[index])).map(copyString);
    ignoredColumns = columns.ignoredColumns?.map(copyString);
    store = new RowStore(values.length);
    const row = new Float64Array(values.length);
    const invalidCounts: number[] = [];

    function addRow(cells: string[], line: number): void {
      if (lines.push(line) * row.length > limits.matrixCells)
        throw createLimitError(limits, "matrixCells", file, line);
      rowIds.push(copyString(cleanText(cells[0])));
      if (symbol !== undefined) symbols.push(copyString(cleanText(cells[symbol])));
      store.add(row);
    }

    // Fast path for rows of simple labels followed by numbers. Other rows, and all errors, use the
    // general parser.
    const label = `(?:"[^"${delimiter}\\n]*"|[^"${delimiter}\\n]*)${delimiter}`;
    const labels = new RegExp(`(?=[^\\s#${delimiter}])(?!"[\\s#"])(?:${label}){${values[0]}}`, "y");
    fastPath = (text, offset, line) => {
      if (lines.length === 0 || values[0] + values.length !== header.length) return false;
      labels.lastIndex = offset;
      const cells = labels
        .exec(text)?.[0]
        .split(delimiter)
        .map((cell) => (cell[0] === '"' ? cell.slice(1, -1) : cell));
      if (!cells || !numbers.readLine(text, labels.lastIndex, delimiter.charCodeAt(0), row))
        return false;
      if (!ambiguity && numbers.getAmbiguousDecimalMark(delimiter)) return false;
      if (!dialect.interceptRow?.(cells, line)) addRow(cells, line);
      return true;
    };

    return (cells, line) => {
      if (dialect.interceptRow?.(cells, line)) return;
      for (let j = 0; j < row.length; j++) {
        const cell = cells[values[j]];
        const value = numbers.read(cell) ?? numbers.read(cleanText(cell));
        if (
          value === undefined &&
          !dialect.allowsText?.(cleanText(cells[0]), columnIds[j], cleanText(cell))
        ) {
          const { message, remedy } = numbers.lastProblem;
          invalidCounts[j] = (invalidCounts[j] ?? 0) + 1;
          // A column with text in every row so far is probably annotation.
          const isTextColumn = invalidCounts[j] > lines.length && /\p{L}{2}/u.test(cell);
          reportProblem({
            line,
            column: columnIds[j],
            message,
            remedy: isTextColumn ? `${remedy} ${TEXT_COLUMN_REMEDY}` : remedy,
          });
        }
        row[j] = value ?? NaN;
      }
      addRow(cells, line);
      const mark = ambiguity ? undefined : numbers.getAmbiguousDecimalMark(delimiter);
      if (mark) {
        const index = values.find((index) => cells[index].includes(mark))!;
        ambiguity = {
          file,
          line,
          column: header[index],
          ...createAmbiguousNumberProblem(cells[index]),
        };
      }
    };
  }

  const head = await scanTable(
    source,
    limits,
    createRowHandler,
    (text, offset, line) => fastPath?.(text, offset, line) ?? false,
  );
  if (ambiguity && numbers.getAmbiguousDecimalMark(head.delimiter))
    throw createInputError(ambiguity);
  checkIds(file, rowIds, lines);

  return {
    file,
    headerLine: head.headerLine,
    lines,
    idHeader: head.header[0],
    matrix: { rowIds, columnIds, values: store.finish() },
    symbols: symbols.length > 0 ? symbols : undefined,
    ignoredColumns,
  };
}

export function checkSampleCount(
  location: Pick<Problem, "file" | "line">,
  { values, ignoredColumns = [] }: ColumnIndices,
): void {
  if (values.length > 0) return;
  const detail =
    ignoredColumns.length > 0 ? `: ${quoteCell(ignoredColumns[0])} is not expression` : "";
  throw createInputError({
    ...location,
    message: `There is no column of values${detail}.`,
    remedy: "Put ids in the first column, and numbers in those after it.",
  });
}

function checkHeader(
  file: string,
  { header, headerLine: line }: TableHeader,
  values: number[],
): void {
  const names = values.map((index) => header[index]);
  if (names.includes("")) {
    const column = values[names.indexOf("")] + 1;
    throw createInputError({
      file,
      line,
      column,
      message: "This column has no name.",
      remedy: "Name it.",
    });
  }
  if (areLikelyMeasurements(names)) {
    throw createInputError({
      file,
      line,
      message: "This row holds numbers where the header should be.",
      remedy: "Add a first row that names the columns; start a name like 0.5 with a letter.",
    });
  }
}

export function checkIds(file: string, ids: string[], lines: number[]): void {
  if (ids.length === 0) {
    throw createInputError({
      file,
      message: "There are no rows of values.",
      remedy: "Add the data.",
    });
  }
  if (ids.every((id) => id === "")) {
    throw createInputError({
      file,
      line: lines[0],
      column: 1,
      message: "No row has an id.",
      remedy: "Put the ids first.",
    });
  }
  if (areLikelyMeasurements(ids)) {
    const message = "This column holds values where the ids should be.";
    throw createInputError({
      file,
      line: lines[0],
      column: 1,
      message,
      remedy: "Put the ids first.",
    });
  }
  rejectTotalRow(file, ids, lines);
}
