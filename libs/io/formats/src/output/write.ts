import { getRow, type Matrix } from "@metafactor/matrix";
import { escapeFormula } from "./formula";

/** Null, undefined and NaN are missing. */
export type Cell = string | number | null | undefined;

const CHUNK_LENGTH = 1 << 18;

/** Yields tab-separated text in chunks, which `fs.promises.writeFile` accepts directly. */
export function* writeTable(header: string[], rows: Iterable<readonly Cell[]>): Generator<string> {
  let chunk = formatRow(header);
  for (const row of rows) {
    chunk += formatRow(row);
    if (chunk.length >= CHUNK_LENGTH) {
      yield chunk;
      chunk = "";
    }
  }
  yield chunk;
}

/** `idHeader` names the first column, such as `feature` or `sample`. */
export function writeMatrix(matrix: Matrix, idHeader: string): Generator<string> {
  function* generateRows() {
    for (const [index, id] of matrix.rowIds.entries()) yield [id, ...getRow(matrix, index)];
  }
  return writeTable([idHeader, ...matrix.columnIds], generateRows());
}

function formatRow(row: readonly Cell[]): string {
  return `${row.map(formatCell).join("\t")}\n`;
}

function formatCell(cell: Cell): string {
  if (typeof cell !== "string") {
    if (cell === Infinity || cell === -Infinity) return cell > 0 ? "Inf" : "-Inf";
    return cell == null || Number.isNaN(cell) ? "NA" : String(cell);
  }
  const text = escapeFormula(cell);
  // A spreadsheet may also split at commas or semicolons, so a formula after either needs quoting.
  return /["\t\r\n]|^#|[,;]\s*[=+@-]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
