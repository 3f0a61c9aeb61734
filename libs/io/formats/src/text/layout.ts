import { createInputError } from "@metafactor/errors";
import Papa from "papaparse";
import { isMissing, isNumber } from "./numbers";
import type { TextSource } from "../types";

/** The layout of a table, inferred from the first lines of its file. */
export interface TableLayout {
  delimiter: string;
  /** The 1-based line number of the header. */
  headerLine: number;
  /** Whether the header omits the id column's heading, as R's `write.table` does. */
  shortHeader: boolean;
  /** Indices of the columns that have a heading or a value. */
  columns: number[];
}

const DELIMITERS = ["\t", ";", ","];

interface Line {
  number: number;
  cells: string[];
  /** The number of cells, excluding trailing empty cells. */
  extent: number;
  comment: boolean;
}

export function detectLayout(source: TextSource, head: string): TableLayout {
  const { name: file, firstLine = 1 } = source;
  const texts = head.split("\n");
  // A delimiter occurs in the header and in every row, whereas a decimal comma does not.
  const candidates = (source.delimiter ? [source.delimiter] : DELIMITERS).map((delimiter) => {
    const lines = splitLines(texts, delimiter, firstLine);
    return { delimiter, lines, run: countLongestDelimitedRun(lines) };
  });
  const { delimiter, lines, run } = candidates.reduce((a, b) => (b.run > a.run ? b : a));
  const content = lines.filter(({ comment }) => !comment);
  if (run === 0) {
    throw createInputError({
      file,
      line: content[0]?.number ?? firstLine,
      message: content.length === 0 ? "There is no table here." : "There is only one column.",
      remedy: "Give a header and rows, with tabs, commas or semicolons between the cells.",
    });
  }

  const header = source.delimiter ? content[0] : findHeader(lines, content);
  const rows = content.filter(({ number }) => number > header.number);
  const longerRows = rows.filter(({ cells }) => cells.length === header.cells.length + 1);
  const shortHeader =
    2 * longerRows.length > rows.length &&
    longerRows.some(({ extent }) => extent === header.extent + 1);
  const names = [...(shortHeader ? [""] : []), ...header.cells.slice(0, header.extent)];
  const columns = [...names.keys()].filter(
    (index) => names[index] !== "" || rows.some(({ cells }) => cells[index]),
  );
  return { delimiter, headerLine: header.number, shortHeader, columns };
}

/** Splits the non-empty lines. Outside comments, an unclosed quote continues on the next line. */
function splitLines(texts: string[], delimiter: string, firstLine: number): Line[] {
  const parse = (text: string) => Papa.parse<string[]>(text, { delimiter, newline: "\n" });
  const lines: Line[] = [];
  for (let index = 0; index < texts.length; index++) {
    const number = index + firstLine;
    let text = texts[index];
    const comment = text.trimStart().startsWith("#") || text.startsWith('"# ');
    let parsed = parse(text);
    const { errors } = parsed;
    if (!comment && errors.length === 1 && errors[0].code === "MissingQuotes") {
      while (index + 1 < texts.length && text.split('"').length % 2 === 0) {
        text += `\n${texts[++index]}`;
      }
      parsed = parse(text);
    }
    const cells = (parsed.data[0] ?? []).map((cell) => cell.trim());
    const extent = cells.findLastIndex((cell) => cell !== "") + 1;
    if (extent > 0) lines.push({ number, cells, extent, comment });
  }
  return lines;
}

function countLongestDelimitedRun(lines: Line[]): number {
  let [run, longest] = [0, 0];
  for (const { cells, comment } of lines) {
    if (!comment) run = cells.length > 1 ? run + 1 : 0;
    longest = Math.max(longest, run);
  }
  return longest;
}

function findHeader(lines: Line[], content: Line[]): Line {
  const extents = content.map(({ extent }) => extent).filter((extent) => extent > 1);
  const width = extents.sort((a, b) => a - b)[extents.length >> 1] ?? 1;
  const hasNumbers = (line?: Line) => line?.cells.slice(1).some(isNumber) ?? false;
  const isTitle = ({ extent }: Line, index: number) => {
    const [next, after] = content.slice(index + 1, index + 3);
    const hasOnlyNames = next?.cells
      .slice(1, next.extent)
      .every((cell) => !isNumber(cell) && !isMissing(cell));
    const isAboveHeader = hasOnlyNames && next.extent >= width && hasNumbers(after);
    return 2 * extent <= width || (extent < width && isAboveHeader);
  };
  const first = content.find((line, index) => !isTitle(line, index))!;
  const previousLine = lines[lines.indexOf(first) - 1];
  if (!previousLine || !hasNumbers(first)) return first;
  // `first` is a data row if the line above it is `#id …`, or R's header for a single column.
  const isHeaderAbove = previousLine.comment
    ? previousLine.extent >= width && /^#\S/.test(previousLine.cells[0])
    : width === 2 && previousLine.cells.length === 1 && !/\s/.test(previousLine.cells[0]);
  return isHeaderAbove ? previousLine : first;
}

/** Splits a metadata line above a table. A spreadsheet may have changed its delimiter. */
export function splitLine(text: string, delimiter: string): string[] {
  return (Papa.parse<string[]>(`${text}\n`, { delimiter, newline: "\n" }).data[0] ?? []).map(
    (cell) => cell.trim(),
  );
}

/** Returns the first delimiter in `text`, whose first cell must not contain one. */
export function findFirstDelimiter(text: string): string {
  return /[\t;,]/.exec(text)?.[0] ?? "\t";
}
