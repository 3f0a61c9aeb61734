import { formatNameList } from "@metafactor/analysis";
import { createInputError, type Problem } from "@metafactor/errors";
import { isMissing, type TextTable } from "@metafactor/formats";
import { createIndexMap, createRange } from "@metafactor/matrix";
import type { ExpressionData } from "../expression/expression";
import { matchIds, hasMajorityMatch, requireUniqueIds, startsWithRowNumbers } from "./ids";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { mapCollectingProblems, throwIfErrors } from "../diagnostics/problems";
import type { JoinedTable } from "./sample-sheet";

type ExpressionSamples = Pick<ExpressionData, "matrix" | "file" | "transposed" | "samples">;

const getCells = (table: TextTable, column: number) => table.rows.map((cells) => cells[column]);

/**
 * Joins each table by sample id or, failing that, by a column shared with a table that has sample
 * ids.
 */
export function joinSampleTables(
  tables: TextTable[],
  expression: ExpressionSamples,
  notes: DiagnosticCollector,
): JoinedTable[] {
  const samples = expression.matrix.columnIds;
  const direct = mapCollectingProblems(tables, (table) =>
    table.positional ? joinInOrder(table, samples) : joinById(table, samples, notes),
  );
  const embeddedTable = expression.samples;
  const partners = direct.filter((joined) => joined !== undefined);
  if (embeddedTable) partners.push(joinEmbeddedTable(embeddedTable, samples, []));
  const joined = mapCollectingProblems(
    tables,
    (table, index) => direct[index] ?? joinThrough(table, partners, notes),
  );
  throwIfErrors(
    tables
      .filter((_, index) => !joined[index])
      .map((table) => createNoMatchProblem(table, expression)),
  );
  return [
    ...(joined as JoinedTable[]),
    ...(embeddedTable ? [joinEmbeddedTable(embeddedTable, samples, tables)] : []),
  ];
}

/**
 * Joins the expression file's embedded table. Columns of `others` override those with the same
 * heading.
 */
function joinEmbeddedTable(table: TextTable, samples: string[], others: TextTable[]): JoinedTable {
  const overriddenHeadings = new Set(others.flatMap(({ header }) => header));
  const header = table.header.map((name) => (overriddenHeadings.has(name) ? "" : name));
  const rows = matchIds(samples, getCells(table, 0));
  return { table: { ...table, header }, rows, idColumn: 0, secondary: others.length > 0 };
}

function joinInOrder(table: TextTable, samples: string[]): JoinedTable {
  if (table.rows.length === samples.length)
    return { table, rows: createRange(samples.length), idColumn: 0 };
  throw createInputError({
    file: table.file,
    line: table.headerLine,
    message: `There are ${formatCount(table.rows.length, "label")} for ${formatCount(samples.length, "sample")}.`,
    remedy: "Give one for each sample, in the order of the expression file.",
  });
}

/**
 * Index of the id column: the first if it matches any of `ids`, else one that matches most of them.
 */
export function findIdColumn(table: TextTable, ids: string[]): number | undefined {
  const matchesMajority = (column: number) => hasMajorityMatch(ids, getCells(table, column));
  if (startsWithRowNumbers(table) && /id|sample/i.test(table.header[1] ?? "") && matchesMajority(1))
    return 1;
  if (matchIds(ids, getCells(table, 0)).some((row) => row >= 0)) return 0;
  // Integer ids could match a column such as age by chance, so they also require an id-like heading.
  const isIdCandidate = (name: string) =>
    /id$|sample/i.test(name) || ids.some((id) => /\D/.test(id));
  const other = table.header.findIndex(
    (name, column) => isIdCandidate(name) && matchesMajority(column),
  );
  return other < 0 ? undefined : other;
}

function joinById(
  table: TextTable,
  samples: string[],
  notes: DiagnosticCollector,
): JoinedTable | undefined {
  const column = findIdColumn(table, samples);
  if (column === undefined) return undefined;
  const ids = readUniqueIds(table, column);
  const rows = matchIds(samples, ids);

  const reformatted = samples.flatMap((id, sample) =>
    rows[sample] >= 0 && ids[rows[sample]] !== id ? `${id} = ${ids[rows[sample]]}` : [],
  );
  if (reformatted.length > 0)
    notes.addWarning(`Sample ids matched despite their spelling: ${formatNameList(reformatted)}.`);
  const absent = samples.filter((_, sample) => rows[sample] < 0);
  if (absent.length > 0) {
    notes.addWarning(
      `The sample table lacks ${formatCount(absent.length, "sample")}: ${formatNameList(absent, 20)}.`,
    );
  }
  const used = new Set(rows);
  const extra = ids.filter((_, row) => !used.has(row));
  if (extra.length > 0) {
    notes.addWarning(
      `There is no expression for ${formatCount(extra.length, "row")} of the sample table: ${formatNameList(extra, 20)}.`,
    );
  }
  return { table, rows, idColumn: column };
}

function joinThrough(
  table: TextTable,
  partners: JoinedTable[],
  notes: DiagnosticCollector,
): JoinedTable | undefined {
  const findTableWithColumn = (name: string) =>
    partners.find((joined) => joined.table.header.includes(name));
  // GEO samples can also be joined by title, regardless of the heading of the user's column.
  const heading =
    table.header[0] !== "" && findTableWithColumn(table.header[0]) ? table.header[0] : "title";
  const partner = findTableWithColumn(heading);
  if (!partner) return undefined;
  const column = partner.table.header.indexOf(heading);
  const titles = new Set(getCells(partner.table, column));
  if (heading !== table.header[0] && !table.rows.some(([id]) => titles.has(id) && /\D/.test(id)))
    return undefined;
  const positions = createIndexMap(readUniqueIds(table, 0));
  const keys = partner.rows.map((row) => partner.table.rows[row]?.[column] ?? "");
  const rows = keys.map((key) => (isMissing(key) ? -1 : (positions.get(key) ?? -1)));
  if (rows.every((row) => row < 0)) return undefined;
  const absent = keys.filter((key, sample) => rows[sample] < 0 && key !== "");
  if (absent.length > 0) {
    notes.addWarning(
      `A sample table has no row for these values of ${heading}: ${formatNameList(absent, 20)}.`,
    );
  }
  return { table, rows, idColumn: 0 };
}

export function readUniqueIds(table: TextTable, column: number): string[] {
  const ids = getCells(table, column);
  requireUniqueIds(ids, (row) => ({
    file: table.file,
    line: table.lines[row],
    column: column + 1,
  }));
  return ids;
}

function createNoMatchProblem(
  table: TextTable,
  { matrix, file, transposed }: ExpressionSamples,
): Problem {
  const ids = getCells(table, 0);

  if (hasMajorityMatch(ids, matrix.rowIds)) {
    throw createInputError({
      file,
      message: `The sample ids match this file's ${transposed ? "columns, not its rows" : "rows, not its columns"}.`,
      remedy: `${transposed ? "Remove" : "Set"} \`transposed: true\` (in a single step, \`--transposed\`).`,
    });
  }
  const location = { file: table.file, line: table.headerLine };
  if (hasMajorityMatch(table.header.slice(1), matrix.columnIds)) {
    const message = "The sample ids match this table's columns, not its rows.";
    return { ...location, message, remedy: "Give each sample a row." };
  }
  return {
    ...location,
    column: 1,
    message: `None of these ids (${formatNameList(ids, 3)}) is a sample of the expression file (${formatNameList(matrix.columnIds, 3)}).`,
    remedy: "Use the same sample ids in both files.",
  };
}
