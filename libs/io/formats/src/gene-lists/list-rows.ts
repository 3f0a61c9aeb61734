import { createInputError } from "@metafactor/errors";
import Papa from "papaparse";
import { INPUT_LIMITS, createLimitError } from "../limits";
import { cleanText, createUnclosedQuoteError } from "../text/scan";
import { countLineBreaks, readLines, createTextSource } from "../stream/text";
import type { NamedBytes, TextTable } from "../types";

export const GENE_HEADER_PATTERNS = [
  /^((gene|hgnc|hugo)[ ._]?)?symbols?$/i,
  /^(genes?|gene[ ._]?(name|id)|name|id|feature|probe)$/i,
];
const MAX_COLUMNS = 50;
const MAX_TITLE_LINES = 10;

/**
 * Whether `text` is a header. A generic heading such as "gene" counts only in the first column;
 * elsewhere it may be a value.
 */
function isHeader(text: string): boolean {
  const cells = text.split(/[\t;,]/).map((cell) => cell.replaceAll('"', "").trim());
  const [symbolHeading, genericHeading] = GENE_HEADER_PATTERNS;
  return genericHeading.test(cells[0]) || cells.some((cell) => symbolHeading.test(cell));
}

/** Reads the rows of a gene list, which may have a single column or be space-delimited. */
export async function readListRows(file: NamedBytes): Promise<TextTable> {
  const [texts, lineNumbers]: [string[], number[]] = [[], []];
  let size = 0;
  await readLines(createTextSource(file, INPUT_LIMITS), (text, line) => {
    size += text.length + 1;
    if (size > INPUT_LIMITS.tableCells)
      throw createLimitError(INPUT_LIMITS, "tableCells", file.name, line);
    if (/^\s*(#|```|$)/.test(text)) return;
    texts.push(text);
    lineNumbers.push(line);
  });
  const titleLineCount = Math.max(0, texts.slice(0, MAX_TITLE_LINES).findIndex(isHeader));
  for (const array of [texts, lineNumbers]) array.splice(0, titleLineCount);
  const isSpaceDelimited = /\S\s+\S/.test(texts.at(-1) ?? "");
  const delimiter =
    ["\t", ";", ","].find((candidate) => texts.at(0)?.includes(candidate)) ??
    (isSpaceDelimited ? " " : "\t");
  const terminatedLines = texts.map(
    (text) => `${delimiter === " " ? text.trim().replace(/\s+/g, " ") : text}\n`,
  );
  const { data, errors } = Papa.parse<string[]>(terminatedLines.join(""), {
    delimiter,
    newline: "\n",
  });
  // A quoted cell may span several lines.
  let nextIndex = 0;
  const lines = data.map((cells) => {
    const line = lineNumbers[nextIndex];
    nextIndex += 1 + countLineBreaks(cells.join(""));
    return line;
  });
  if (errors.length > 0) throw createUnclosedQuoteError(file.name, lines[errors[0].row!]);
  const [header = [""], ...rows] = data.slice(0, -1).map((cells) => cells.map(cleanText));
  const overlongRow = rows.findIndex((cells) => cells.slice(header.length).some(Boolean));
  if (overlongRow >= 0 || header.length > MAX_COLUMNS) {
    throw createInputError({
      file: file.name,
      line: lines[overlongRow + 1],
      message: "This line has too many cells.",
      remedy: "Give each gene a line, with its weight after it if it has one.",
    });
  }
  const padded = rows.map((cells) => header.map((_, index) => cells[index] ?? ""));
  return {
    file: file.name,
    header,
    headerLine: lines.shift() ?? 1,
    lines,
    rows: padded,
    delimiter,
  };
}
