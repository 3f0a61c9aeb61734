import { createInputError } from "@metafactor/errors";
import { readAllBytes, wrapParserErrors } from "../stream/bytes";
import { createLimitError, type InputLimits } from "../limits";
import { quoteCell } from "../text/numbers";
import { formatCell } from "../table/tables";
import type { DataFile, TextSource } from "../types";
import type { SheetMetadata } from "./xlsx-metadata";
import { verifyEntries } from "./zip-checksums";

/**
 * Converts a sheet to tab-separated text, one line per row, so that the text readers validate it.
 */
export async function readSheetText(file: DataFile, limits: InputLimits): Promise<TextSource> {
  const { name } = file;
  const bytes = await readAllBytes(file, limits, "unpacked");
  const { readSheet } = await import("read-excel-file/universal");
  const { readSheetMetadata } = await import("./xlsx-metadata");
  const data = await wrapParserErrors(name, async () => {
    const sheet = selectSheet(file, readSheetMetadata(await unpackArchive(name, bytes, limits)));
    checkSheet(name, sheet, limits);
    return readSheet(new Uint8Array(bytes).buffer, sheet.name);
  });
  const formatField = (value: unknown) => {
    const text = formatCell(value).replace(/[\t\r\n]+/g, " ");
    return text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
  };
  function* generateText() {
    for (const row of data) yield `${row.map(formatField).join("\t")}\n`;
  }
  return { name, text: generateText() };
}

function selectSheet({ name: file, part }: DataFile, sheets: SheetMetadata[]): SheetMetadata {
  const nonEmpty = sheets.filter(({ rowCount }) => rowCount > 0);
  if (nonEmpty.length === 0) {
    throw createInputError({ file, message: "This workbook is empty.", remedy: "Add the data." });
  }
  // A sheet with a single row or column holds notes. A hidden sheet is read only by name.
  const isDefault = ({ isHidden, rowCount, columnCount }: SheetMetadata) =>
    !isHidden && (nonEmpty.length === 1 || (rowCount > 1 && columnCount > 1));
  const candidates = nonEmpty.filter((sheet) =>
    part === undefined ? isDefault(sheet) : sheet.name === part,
  );
  if (candidates.length === 1) return candidates[0];
  const names = nonEmpty.map(({ name }) => quoteCell(name)).join(", ");
  const reason =
    candidates.length > 1 ? "There are several sheets" : "None of these sheets is a visible table";
  throw createInputError({
    file,
    message: `${part === undefined ? reason : `The sheet ${quoteCell(part)} is not one of these`}: ${names}.`,
    remedy: `Name one after the path, as in "book.xlsx#${nonEmpty[0].name}".`,
  });
}

/**
 * Checks `sheet` before read-excel-file loads it as a dense grid, with uncalculated formulas as
 * empty cells.
 */
function checkSheet(file: string, sheet: SheetMetadata, limits: InputLimits): void {
  const { rowCount, columnCount, lastRow, uncalculatedCell: cell } = sheet;
  if (lastRow > limits.lines) throw createLimitError(limits, "lines", file);
  if (rowCount * columnCount > limits.tableCells)
    throw createLimitError(limits, "tableCells", file, rowCount);
  if (!cell) return;
  throw createInputError({
    file,
    line: cell.row,
    message: `The cell ${cell.column}${cell.row} of the sheet ${quoteCell(sheet.name)} has a formula with no calculated value.`,
    remedy:
      "Open the workbook in a spreadsheet program, recalculate and save it, or write values in place of formulas.",
  });
}

/** The archive's XML files by path, after their sizes and checksums have been checked. */
async function unpackArchive(file: string, bytes: Buffer, limits: InputLimits) {
  const { unzipSync } = await import("fflate");
  let size = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if ((size += originalSize) > limits.unpacked)
        throw createLimitError(limits, "unpacked", file);
      return /\.(xml|rels)$/.test(name);
    },
  });
  if (!Object.keys(parts).some((name) => /worksheets\/[^/]+\.xml$/.test(name))) {
    const remedy = "Unpack it, or save it as .xlsx.";
    throw createInputError({
      file,
      message: "This is a zip archive, but not an .xlsx workbook.",
      remedy,
    });
  }
  verifyEntries(bytes, parts);
  return parts;
}
