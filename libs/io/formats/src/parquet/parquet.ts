import { createInputError } from "@metafactor/errors";
import { createRange } from "@metafactor/matrix";
import { readAllBytes, wrapParserErrors } from "../stream/bytes";
import { classifyColumns } from "../table/columns";
import { createLimitError, type InputLimits } from "../limits";
import { NumberReader, quoteCell } from "../text/numbers";
import { verifyPages } from "./parquet-checksums";
import { withDecoder } from "./parquet-decoder";
import { resolveLayout } from "./parquet-index";
import { checkIds, checkSampleCount } from "../text/read-matrix";
import { formatCell, createTableFromColumns } from "../table/tables";
import type { DataFile, NumericTable, TextFilter, TextTable } from "../types";

/**
 * Cells per decoded batch of columns. Batching keeps peak memory close to the size of the matrix.
 */
const BATCH_CELLS = 1 << 20;

async function openParquet(
  file: DataFile,
  limits: InputLimits,
  limit: "matrixCells" | "tableCells",
) {
  const bytes = await readAllBytes(file, limits);
  const { parquetMetadataAsync, parquetSchema } = await import("hyparquet");
  const buffer = {
    byteLength: bytes.length,
    slice: (start: number, end?: number) => new Uint8Array(bytes.subarray(start, end)).buffer,
  };
  const metadata = await parquetMetadataAsync(buffer);
  const names = parquetSchema(metadata).children.map(({ element }) => element.name);
  const rows = Number(metadata.num_rows);
  if (rows > limits.lines) throw createLimitError(limits, "lines", file.name);
  if (names.length - 1 > limits.columns) throw createLimitError(limits, "columns", file.name);
  if (rows * (names.length - 1) > limits[limit]) throw createLimitError(limits, limit, file.name);
  await verifyPages(bytes, metadata);

  const layout = resolveLayout(metadata, names);
  const { header, rangeIds } = layout;

  const forEachColumn = (
    columnIndices: number[],
    onColumn: (cells: unknown[], position: number) => void,
  ) =>
    withDecoder(file.name, bytes, limits, async (decode) => {
      const batchSize = Math.ceil(BATCH_CELLS / (rows + 1));
      const hasRangeIds = rangeIds !== undefined && columnIndices[0] === 0;
      if (hasRangeIds) onColumn(rangeIds, 0);
      for (let first = hasRangeIds ? 1 : 0; first < columnIndices.length; first += batchSize) {
        const columns = columnIndices.slice(first, first + batchSize).map((index) => header[index]);
        (await decode(columns)).forEach((cells, index) => {
          // hyparquet returns null for a missing value, and undefined for a value that it cannot
          // decode.
          if (cells.length !== rows || cells.includes(undefined))
            throw new Error(`the column ${quoteCell(columns[index])} lacks values`);
          onColumn(cells, first + index);
        });
      }
    });
  return { ...layout, rows, forEachColumn };
}

export function readParquetTable(file: DataFile, limits: InputLimits): Promise<TextTable> {
  return wrapParserErrors(file.name, async () => {
    const { header, rows, forEachColumn } = await openParquet(file, limits, "tableCells");
    const columns: [string, string[]][] = [];
    await forEachColumn(createRange(header.length), (cells, index) =>
      columns.push([header[index], cells.map(formatCell)]),
    );
    return {
      ...createTableFromColumns(file.name, columns),
      lines: createRange(rows).map((row) => row + 1),
    };
  });
}

/** Reads a Parquet file as a matrix. Row numbers are reported as line numbers. */
export function readParquetMatrix(
  file: DataFile,
  limits: InputLimits,
  allowsText?: TextFilter,
): Promise<NumericTable> {
  return wrapParserErrors(file.name, async () => {
    const { header, indexLevelCount, hasAmbiguousIds, rows, forEachColumn } = await openParquet(
      file,
      limits,
      "matrixCells",
    );
    if (hasAmbiguousIds) {
      throw createInputError({
        file: file.name,
        column: header[0],
        message:
          "The pandas index holds only row numbers, and this column could be ids or a sample.",
        remedy: "Make the ids the index with `set_index`, or name the index with `rename_axis`.",
      });
    }
    const selection = classifyColumns(header, indexLevelCount);
    const { values: columns, symbol, sampleIds: columnIds, ignoredColumns } = selection;
    checkSampleCount({ file: file.name }, selection);
    const labels = symbol ? [0, symbol] : [0];
    const texts: string[][] = [];
    const lines = createRange(rows).map((row) => row + 1);
    const values = new Float64Array(rows * columns.length);
    const numbers = new NumberReader();
    await forEachColumn([...labels, ...columns], (cells, position) => {
      const j = position - labels.length;
      if (j < 0) {
        texts.push(cells.map(formatCell));
        if (position === 0) checkIds(file.name, texts[0], lines);
        return;
      }
      cells.forEach((cell, row) => {
        const isNested = typeof cell === "object" && cell !== null;
        const value = Number.isFinite(cell)
          ? Number(cell)
          : numbers.read(isNested ? "[…]" : formatCell(cell));
        if (
          value === undefined &&
          (isNested || !allowsText?.(texts[0][row], columnIds[j], formatCell(cell)))
        )
          throw createInputError({
            file: file.name,
            line: row + 1,
            column: columnIds[j],
            ...numbers.lastProblem,
          });
        values[row * columns.length + j] = value ?? NaN;
      });
    });
    const matrix = { rowIds: texts[0], columnIds, values };
    return {
      file: file.name,
      headerLine: 0,
      lines,
      idHeader: header[0],
      matrix,
      symbols: texts[1],
      ignoredColumns,
    };
  });
}
