// GenePattern's GCT 1.2 and RES, and the Connectivity Map's GCT 1.3.
import { createInputError } from "@metafactor/errors";
import { createRange } from "@metafactor/matrix";
import { findSymbolColumn } from "../table/columns";
import { findFirstDelimiter, splitLine } from "../text/layout";
import type { InputLimits } from "../limits";
import { scanMatrix } from "../text/read-matrix";
import { cleanText } from "../text/scan";
import { createTableFromColumns } from "../table/tables";
import { consumeLines, createTextSource, prependHeader } from "../stream/text";
import type { DataFile, NumericTable } from "../types";

const BLANK = /^[\s,;"]*$/;
const ACCESSION = /^ENS[A-Z]*[GT]\d|_at$|^ILMN_|^A_\d|^\d+$/;

export async function readGct(file: DataFile, limits: InputLimits): Promise<NumericTable> {
  let sizes: number[] | undefined;
  let sizeLine = 2;
  const source = await consumeLines(createTextSource(file, limits), (text, line) => {
    if (BLANK.test(text) || (!sizes && /^\s*"?#/.test(text))) return true;
    if (sizes) return false;
    sizes = text
      .split(/[\s,;"]+/)
      .filter(Boolean)
      .map(Number);
    sizeLine = line;
    return true;
  });
  const createError = (message: string) =>
    createInputError({
      file: file.name,
      line: sizeLine,
      message,
      remedy: "Correct this line, or copy the file again.",
    });
  if (
    !sizes ||
    ![2, 4].includes(sizes.length) ||
    !sizes.every((size) => Number.isInteger(size) && size >= 0)
  ) {
    throw createError("A GCT file gives its numbers of rows and columns here.");
  }
  const [rowCount, columns, rowFieldCount = 1, columnFieldCount = 0] = sizes;

  const fields: [string, string[]][] = [];
  let hasOnlyDescription = false;
  const table = await scanMatrix(source, limits, {
    getColumns(header) {
      if (header.length !== 1 + rowFieldCount + columns) {
        throw createError(
          `This line declares ${columns} samples, but the header has ${header.length - 1 - rowFieldCount}.`,
        );
      }
      const symbol = findSymbolColumn(header.slice(0, 1 + rowFieldCount));
      hasOnlyDescription = symbol === undefined && rowFieldCount === 1;
      return {
        values: createRange(columns).map((index) => 1 + rowFieldCount + index),
        symbol: hasOnlyDescription ? 1 : symbol,
      };
    },
    interceptRow(cells) {
      if (fields.length === columnFieldCount) return false;
      // −666 is the Connectivity Map's missing value.
      const values = cells
        .slice(-columns)
        .map((cell) => cleanText(cell).replace(/^(-666|na)$/, ""));
      fields.push([cleanText(cells[0]), values]);
      return true;
    },
  });
  const { rowIds, columnIds } = table.matrix;
  if (rowIds.length !== rowCount)
    throw createError(`This line declares ${rowCount} rows, but there are ${rowIds.length}.`);
  return {
    ...table,
    symbols: hasOnlyDescription && !hasSymbolDescriptions(table) ? undefined : table.symbols,
    samples:
      fields.length > 0
        ? createTableFromColumns(file.name, [["id", columnIds], ...fields], table.headerLine)
        : undefined,
  };
}

/** Whether the Description column holds gene symbols, as in GTEx, rather than free text. */
function hasSymbolDescriptions({ matrix, symbols = [] }: NumericTable): boolean {
  const symbolLike = symbols.filter(
    (text, row) =>
      ACCESSION.test(matrix.rowIds[row]) &&
      text !== matrix.rowIds[row] &&
      /^(?!na$)[a-z][\w.@-]*$/i.test(text),
  );
  return 2 * symbolLike.length > symbols.length;
}

/**
 * Reads a RES file: a description precedes each id, a call follows each value, and the header has
 * two extra lines.
 */
export async function readRes(file: DataFile, limits: InputLimits): Promise<NumericTable> {
  const headerLines: string[] = [];
  const source = await consumeLines(createTextSource(file, limits), (text) => {
    if (/^"?\d+[\s,;"]*$/.test(headerLines.at(-1) ?? "") || headerLines.length > 2) return false;
    if (!BLANK.test(text)) headerLines.push(text);
    return true;
  });
  const delimiter = findFirstDelimiter(headerLines[0] ?? "");
  const names = splitLine(headerLines[0] ?? "", delimiter)
    .slice(2)
    .filter(Boolean);
  const header = [
    "description",
    "id",
    ...names.flatMap((_, index) => [`s${index}`, `call${index}`]),
  ];
  const sourceWithHeader = prependHeader(source, header, delimiter);
  const table = await scanMatrix(sourceWithHeader, limits, {
    getColumns: () => ({ values: names.map((_, index) => 2 + 2 * index), symbol: 1 }),
  });
  const rowIds = table.symbols!;
  if (rowIds.length !== parseInt(headerLines[headerLines.length - 1].replace('"', ""))) {
    const message = `This line should give the number of rows, which is ${rowIds.length}.`;
    throw createInputError({
      file: file.name,
      line: sourceWithHeader.firstLine,
      message,
      remedy: "Correct it, or copy the file again.",
    });
  }
  const matrix = { ...table.matrix, rowIds, columnIds: names };
  return { ...table, headerLine: 1, symbols: undefined, matrix };
}
