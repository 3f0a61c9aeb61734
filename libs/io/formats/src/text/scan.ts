import { createInputError, type Problem } from "@metafactor/errors";
import Papa from "papaparse";
import { unescapeFormula } from "../output/formula";
import { detectLayout, type TableLayout } from "./layout";
import { createLimitError, type InputLimits } from "../limits";
import { countLineBreaks } from "../stream/text";
import type { TextSource } from "../types";

/** Bounds on the prefix of the file from which the layout is inferred. */
const LAYOUT_PREFIX = { lines: 200, rows: 20, characters: 1 << 20, maxCharacters: 1 << 24 };
const MAX_PROBLEMS = 10;

export interface TableHeader {
  header: string[];
  headerLine: number;
  delimiter: string;
}

/** Receives a row's untrimmed cells, at least one for each header column. */
export type RowHandler = (cells: string[], line: number) => void;
/**
 * Parses the line at offset `start` without splitting it into cells. Returns false to fall back.
 */
export type FastPathParser = (text: string, start: number, line: number) => boolean;
export type ProblemReporter = (problem: Omit<Problem, "file">) => void;

export function cleanText(cell: string): string {
  const text = cell.trim();
  // Papa Parse treats a quote after a space as a literal character.
  const quoted = text.length > 1 && cell[0] === " " && text[0] === '"' && text.endsWith('"');
  return unescapeFormula(quoted ? text.slice(1, -1).replaceAll('""', '"').trim() : text);
}

export function createUnclosedQuoteError(file: string, line: number): Error {
  const remedy = 'Close the quote, and write a quote within a quoted cell twice ("").';
  return createInputError({
    file,
    line,
    message: "A quoted cell does not end in a quote.",
    remedy,
  });
}

/** Streams a table's rows to a handler, then throws the collected problems, if any. */
export async function scanTable(
  file: TextSource,
  limits: InputLimits,
  createRowHandler: (head: TableHeader, reportProblem: ProblemReporter) => RowHandler,
  fastPath?: FastPathParser,
): Promise<TableHeader> {
  const problems: Problem[] = [];
  const report: ProblemReporter = (problem) => {
    if (problems.push({ file: file.name, ...problem }) >= MAX_PROBLEMS) {
      throw createInputError(...problems);
    }
  };
  let table: { head: TableHeader; handle: RowHandler } | undefined;
  let rowCount = 0;

  await scanRecords(file, limits, fastPath, (cells, line, layout) => {
    const { columns, shortHeader, delimiter } = layout;
    if (!table) {
      const header = columns.map((index) =>
        cleanText(cells[shortHeader ? index - 1 : index] ?? ""),
      );
      if (header.length - 1 > limits.columns)
        throw createLimitError(limits, "columns", file.name, line);
      const head = { header, headerLine: line, delimiter };
      table = { head, handle: createRowHandler(head, report) };
    } else if (isDataRow(cells)) {
      rowCount++;
      const widthProblem = findRowWidthProblem(cells, columns);
      if (widthProblem) report({ line, ...widthProblem });
      else
        table.handle(
          cells.length === columns.length ? cells : columns.map((index) => cells[index]),
          line,
        );
    }
  });

  if (rowCount === 0) {
    const line = table?.head.headerLine;
    report({ line, message: "There are no rows below the header.", remedy: "Add the data." });
  }
  if (!table || problems.length > 0) throw createInputError(...problems);
  return table.head;
}

function isDataRow(cells: string[]): boolean {
  const first = cells[0].trim();
  if (first !== "" && first[0] !== "#") return true;
  return cells.some((cell, index) => index > 0 && cell.trim() !== "");
}

function findRowWidthProblem(
  cells: string[],
  columns: number[],
): Omit<Problem, "file"> | undefined {
  const width = columns[columns.length - 1] + 1;
  if (cells.length < width) {
    return {
      column: cells.length + 1,
      message: `This row has ${cells.length} of the table's ${width} cells.`,
      remedy: "Give every row a cell for each column, with NA where a value is missing.",
    };
  }
  if (cells.length === columns.length) return undefined;
  let next = 0;
  for (let index = 0; index < cells.length; index++) {
    if (index === columns[next]) next++;
    else if (cells[index].trim() !== "") {
      return {
        column: index + 1,
        message: "This cell lies outside the header's columns.",
        remedy: "Name its column or remove it, and put quotes around text that has the delimiter.",
      };
    }
  }
  return undefined;
}

/** Passes each record, from the header on, to `handle` with its first line number. */
async function scanRecords(
  file: TextSource,
  limits: InputLimits,
  fastPath: FastPathParser | undefined,
  handle: (cells: string[], line: number, layout: TableLayout) => void,
): Promise<void> {
  let [pending, line, lineBreakCount] = ["", file.firstLine ?? 1, 0];
  let layout: TableLayout | undefined;

  function parsePending(isLastChunk: boolean): void {
    if (!layout) {
      const lines = pending.split("\n");
      layout = detectLayout(file, lines.slice(0, -1).slice(0, LAYOUT_PREFIX.lines).join("\n"));
      pending = lines.slice(layout.headerLine - line).join("\n");
      line = layout.headerLine;
    }
    if (fastPath && layout.columns.at(-1) === layout.columns.length - 1) {
      let start = 0;
      // oxlint-disable-next-line no-useless-assignment -- The loop's update expression reads `end`.
      for (let end; (end = pending.indexOf("\n", start)) >= 0; start = end + 1, line++) {
        if (!fastPath(pending, start, line)) break;
      }
      pending = pending.slice(start);
    }
    const completeLines = pending.slice(0, pending.lastIndexOf("\n") + 1);
    const parser = new Papa.Parser({ delimiter: layout.delimiter, newline: "\n" });
    const { data, errors, meta } = parser.parse(completeLines, 0, !isLastChunk) as Papa.ParseResult<
      string[]
    >;
    const quoted = completeLines.includes('"');
    for (const [index, cells] of data.entries()) {
      if (errors[0]?.row === index) break;
      handle(cells, line++, layout);
      if (quoted) for (const cell of cells) line += countLineBreaks(cell);
    }
    if (errors.length > 0) throw createUnclosedQuoteError(file.name, line);
    pending = pending.slice(meta.cursor);
    if (pending.length > limits.lineLength)
      throw createLimitError(limits, "lineLength", file.name, line);
  }

  for await (const text of file.text) {
    pending += text;
    if (!layout) lineBreakCount += countLineBreaks(text);
    const hasEnoughText =
      pending.length >
      (lineBreakCount > LAYOUT_PREFIX.rows
        ? LAYOUT_PREFIX.characters
        : LAYOUT_PREFIX.maxCharacters);
    if (layout ? text.includes("\n") : lineBreakCount > LAYOUT_PREFIX.lines || hasEnoughText)
      parsePending(false);
  }
  parsePending(true);
}
