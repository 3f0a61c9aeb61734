import type { TextTable } from "../types";

/** Creates a table from `header` and `rows`, attributing every row to `line` of `file`. */
export function createTextTable(
  file: string,
  header: string[],
  rows: string[][],
  line = 0,
): TextTable {
  return { file, header, rows, headerLine: line, lines: rows.map(() => line), delimiter: "\t" };
}

/** Creates a table from named `columns`, of which the first holds the ids. */
export function createTableFromColumns(
  file: string,
  columns: [string, string[]][],
  line = 0,
): TextTable {
  const rows = columns[0][1].map((_, row) => columns.map(([, cells]) => cells[row] ?? ""));
  return createTextTable(
    file,
    columns.map(([name]) => name),
    rows,
    line,
  );
}

/**
 * Formats a typed cell. Dates stay recognisable, so that a gene symbol converted to a date is
 * detected.
 */
export function formatCell(value: unknown): string {
  if (value instanceof Date) return value.toJSON()?.replace("T00:00:00.000Z", "") ?? "";
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  return typeof value === "string" ? value.trim() : "";
}
