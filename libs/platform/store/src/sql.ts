import sqlTemplate, { empty, join, raw, type Sql as TemplateResult } from "sql-template-tag";
import type { Database } from "./prisma";

export type { Database };

/** SQL text with its bound values, which can be nested in another template. */
export type SqlFragment = TemplateResult;

/** Every value is bound as a text parameter, so cast it to any other type, as in `${ids}::int[]`. */
export const sql: (
  strings: TemplateStringsArray,
  ...values: (SqlValue | SqlFragment)[]
) => SqlFragment = sqlTemplate;

/** Passes `statement` to Prisma, whose own tag needs a client and accepts no null or array. */
function buildRaw(database: Database, statement: SqlFragment) {
  const strings = statement.strings.map((text, index) => (index > 0 ? `::text${text}` : text));
  const parameters = statement.values.map(
    (value) => toText(value as SqlValue) ?? database.raw.sql`NULL`.returns("pg/text@1"),
  );
  return database.raw.sql(Object.assign(strings, { raw: strings }), ...parameters);
}

/**
 * Returns the rows of `query` as parsed JSON, with null fields omitted. `commonTables` is a WITH
 * list for `query`, since Postgres allows data-modifying CTEs only at the top level.
 */
export async function selectRows<Row>(
  database: Database,
  query: SqlFragment,
  commonTables?: SqlFragment,
): Promise<Row[]> {
  const statement = sql`
    WITH ${commonTables ? sql`${commonTables},` : empty} selected_row AS (${query})
    SELECT coalesce(json_strip_nulls(json_agg(selected_row))::text, '[]') AS rows FROM selected_row`;
  const [{ rows }] = await database.query(
    buildRaw(database, statement).returnsRow({ rows: "pg/text@1" }).build(),
  );
  return JSON.parse(rows) as Row[];
}

/** Returns the number of rows affected. */
export async function executeStatement(
  database: Database,
  statement: SqlFragment,
): Promise<number> {
  return (await database.execute(buildRaw(database, statement).affectedCount().build()))
    .affectedRows;
}

export type SqlValue = string | number | boolean | null | undefined | readonly SqlValue[];

/** Maps each column name to its SQL type. */
export type ColumnTypes = Record<string, string>;

/** A SELECT that returns `rows`, with one array parameter for each column. */
export function buildUnnestTable(columns: ColumnTypes, rows: SqlValue[][]): SqlFragment {
  const names = Object.keys(columns);
  const casts = names.map((name) => `${name}::${columns[name]} AS ${name}`);
  const arrays = names.map((_, index) => {
    const cells = rows.map((row) => (Array.isArray(row[index]) ? toText(row[index]) : row[index]));
    return sql`${cells}::text[]`;
  });
  return sql`SELECT ${raw(casts.join())} FROM unnest(${join(arrays)}) AS input (${raw(names.join())})`;
}

/** Inserts `rows` into the table `name`, with one statement for each `batchRowCount` rows. */
export async function insertRows(
  database: Database,
  name: string,
  columns: ColumnTypes,
  rows: SqlValue[][],
  batchRowCount = 20_000,
): Promise<void> {
  const insertClause = raw(`INSERT INTO ${name} (${Object.keys(columns).join()})`);
  for (let start = 0; start < rows.length; start += batchRowCount) {
    await executeStatement(
      database,
      sql`${insertClause} ${buildUnnestTable(columns, rows.slice(start, start + batchRowCount))}`,
    );
  }
}

/** Formats `cell` in Postgres's text format. A non-finite number becomes null. */
function toText(cell: SqlValue): string | null {
  if (typeof cell === "string") return toStorableText(cell);
  if (typeof cell === "number") return Number.isFinite(cell) ? String(cell) : null;
  if (cell == null) return null;
  if (typeof cell === "boolean") return String(cell);
  const items = cell.map((item) =>
    typeof item === "string"
      ? `"${item.includes('"') || item.includes("\\") ? item.replace(/["\\]/g, "\\$&") : item}"`
      : (toText(item) ?? "NULL"),
  );
  return toStorableText(`{${items.join()}}`);
}

/** Postgres cannot store the null character. */
export function toStorableText(text: string): string {
  return text.replaceAll("\0", "\uFFFD");
}
