import type { Cell } from "@metafactor/formats";
import { alignColumns } from "../terminal/align-columns";

export interface QueryColumn<Row> {
  name: string;
  getValue: (row: Row) => Cell | string[];
  /** Whether to omit the column from the terminal table, to limit its width. */
  tsvOnly?: boolean;
  /** The heading in a terminal, if it depends on the rows. */
  getHeading?: (rows: Row[]) => string;
  /** Formats the cell for the terminal. By default, `value` is formatted. */
  format?: (row: Row) => string;
}

export interface QueryTable {
  header: string[];
  rows: Cell[][];
  /** The aligned table, for a terminal. */
  lines: string[];
}

const MAX_LIST_ITEMS = 5;

export function createQueryTable<Row>(columns: QueryColumn<Row>[], rows: Row[]): QueryTable {
  const visible = columns.filter(({ tsvOnly }) => !tsvOnly);
  // Escape line breaks and tabs, so that a name cannot appear as another row or column.
  const cells = rows.map((row) =>
    visible.map(({ getValue, format }) => toSingleLine(format?.(row) ?? formatCell(getValue(row)))),
  );
  const headings = visible.map(({ name, getHeading }) => getHeading?.(rows) ?? name);
  return {
    header: columns.map(({ name }) => name),
    rows: rows.map((row) =>
      columns
        .map(({ getValue }) => getValue(row))
        .map((cell) => (Array.isArray(cell) ? cell.join() : cell)),
    ),
    lines: rows.length > 0 ? alignColumns([headings, ...cells]) : [],
  };
}

/** Replaces control, line-separator and bidirectional control characters with U+FFFD. */
export function toSingleLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, "\uFFFD");
}

export function formatCell(value: Cell | string[]): string {
  if (Array.isArray(value)) {
    const overflow = value.length > MAX_LIST_ITEMS ? ` +${value.length - MAX_LIST_ITEMS}` : "";
    return value.slice(0, MAX_LIST_ITEMS).join() + overflow || "-";
  }
  if (typeof value !== "number") return value || "-";
  if (Number.isInteger(value)) return String(value);
  return Math.abs(value) < 0.001 ? value.toExponential(1) : value.toPrecision(3).replace(/\.$/, "");
}
