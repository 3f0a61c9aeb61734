import { createInputError } from "@metafactor/errors";
import { findSymbolColumn, extractSymbols } from "../table/columns";
import { createLimitError, type InputLimits } from "../limits";
import { createTextTable } from "../table/tables";
import { copyString } from "../stream/text";
import type { DataFile, TextTable } from "../types";
import { type RowReader, scanSoft, unquoteCell } from "./soft";

/**
 * Creates a reader that passes each row's id and symbols to `onRow`, if `header` has a symbol
 * column.
 */
export function createSymbolReader(
  header: string[],
  onRow: (id: string, symbols: string, line: number) => void,
): RowReader | undefined {
  const column = findSymbolColumn(header);
  if (column === undefined) return undefined;
  return (cells, line) =>
    onRow(
      copyString(unquoteCell(cells[0])),
      copyString(extractSymbols(unquoteCell(cells[column]), header[column])),
      line,
    );
}

/** Reads the gene symbols of every platform in a GEO annotation, platform or family file. */
export async function readPlatforms(file: DataFile, limits: InputLimits): Promise<TextTable> {
  const table = createTextTable(file.name, ["id", "symbol"], []);
  await scanSoft(file, limits, ({ kind }, header, line) => {
    if (kind !== "platform" && kind !== "annotation") return undefined;
    table.headerLine ||= line;
    return createSymbolReader(header, (id, symbols, line) => {
      if (table.lines.push(line) > limits.lines)
        throw createLimitError(limits, "lines", file.name, line);
      table.rows.push([id, symbols]);
    });
  });
  if (table.rows.length > 0) return table;
  throw createInputError({
    file: file.name,
    line: table.headerLine,
    message: "No platform in this file has a column of gene symbols.",
    remedy: "Give `features`, a table from the platform's ids to `symbol`.",
  });
}
