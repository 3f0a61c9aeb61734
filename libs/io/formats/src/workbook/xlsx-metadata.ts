// Sheet metadata that read-excel-file does not report: visibility, size and uncalculated formulas.
import { posix } from "node:path";
import { Parser } from "saxen";
import { quoteCell } from "../text/numbers";

export interface SheetMetadata {
  name: string;
  isHidden: boolean;
  /** The extent of the cells that have content. Cells that only have a style do not count. */
  rowCount: number;
  columnCount: number;
  /** The largest row number, with or without content. */
  lastRow: number;
  /** The first cell whose formula has no stored result. */
  uncalculatedCell?: { column: string; row: number };
}

/** The files of a workbook's archive, by path. */
type Entries = Partial<Record<string, Uint8Array>>;

const removePrefix = (name: string) => name.slice(name.indexOf(":") + 1);

function readEntry(entries: Entries, path: string): string {
  if (!entries[path]) throw new Error(`its part ${quoteCell(path)} is missing`);
  return new TextDecoder().decode(entries[path]);
}

/** The attributes of each element named `tag`, without namespace prefixes. */
function findElements(xml: string, tag: string): Partial<Record<string, string>>[] {
  const elements: Record<string, string>[] = [];
  const parser = new Parser().on("openTag", (name, getAttributes, decodeEntities) => {
    if (removePrefix(name) !== tag) return;
    const attributes = Object.entries(getAttributes()).map(
      ([key, value = ""]) => [removePrefix(key), decodeEntities(value)] as const,
    );
    elements.push(Object.fromEntries(attributes));
  });
  parser.parse(xml);
  return elements;
}

/** Returns the metadata of each worksheet, in workbook order. Chart sheets are skipped. */
export function readSheetMetadata(entries: Entries): SheetMetadata[] {
  const workbook = readEntry(entries, "xl/workbook.xml");
  const paths = new Map(
    findElements(readEntry(entries, "xl/_rels/workbook.xml.rels"), "Relationship")
      .filter(({ Type }) => Type?.endsWith("/worksheet"))
      .map(({ Id, Target = "" }) => [Id, posix.resolve("/xl", Target).slice(1)]),
  );
  // XlsxWriter stores 0 as every formula's result, and sets this flag. Excel clears it on saving.
  const hasPlaceholders = findElements(workbook, "calcPr").some(({ fullCalcOnLoad }) =>
    ["1", "true"].includes(fullCalcOnLoad ?? ""),
  );
  // Each part is parsed once, however many sheets refer to it.
  const extentsByPath = new Map<string, ReturnType<typeof scanCells>>();
  return findElements(workbook, "sheet").flatMap(({ id, name = "", state = "visible" }) => {
    const path = paths.get(id);
    if (path === undefined) return [];
    const cells = extentsByPath.getOrInsertComputed(path, () =>
      scanCells(readEntry(entries, path), hasPlaceholders),
    );
    return { name, isHidden: state !== "visible", ...cells };
  });
}

function scanCells(xml: string, hasPlaceholders: boolean) {
  const metadata: Omit<SheetMetadata, "name" | "isHidden"> = {
    rowCount: 0,
    columnCount: 0,
    lastRow: 0,
  };
  let cell: { address: string; type?: string; hasFormula?: boolean; value?: string } | undefined;
  let isInValue = false;

  function recordCell({ address, type, hasFormula, value }: NonNullable<typeof cell>): void {
    const [, column = "", digits = "0"] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
    const row = Number(digits);
    metadata.lastRow = Math.max(metadata.lastRow, row);
    if (!value && !hasFormula) return;
    const columnNumber = [...column].reduce(
      (sum, letter) => 26 * sum + parseInt(letter, 36) - 9,
      0,
    );
    metadata.rowCount = Math.max(metadata.rowCount, row);
    metadata.columnCount = Math.max(metadata.columnCount, columnNumber);
    // A text formula may have the empty string as its result.
    const hasResult = value ? !(hasPlaceholders && value === "0") : value === "" && type === "str";
    if (hasFormula && !hasResult) metadata.uncalculatedCell ??= { column, row };
  }

  new Parser()
    .on("openTag", (name, getAttributes) => {
      const tag = removePrefix(name);
      if (tag === "row")
        metadata.lastRow = Math.max(metadata.lastRow, Number(getAttributes().r) || 0);
      else if (tag === "c") cell = { address: getAttributes().r ?? "", type: getAttributes().t };
      else if (cell && tag === "f") cell.hasFormula = true;
      else if (cell && (tag === "v" || tag === "t")) {
        cell.value ??= "";
        isInValue = true;
      }
    })
    .on("text", (text) => {
      if (cell && isInValue) cell.value += text;
    })
    .on("closeTag", (name) => {
      isInValue = false;
      if (!cell || removePrefix(name) !== "c") return;
      recordCell(cell);
      cell = undefined;
    })
    .parse(xml);
  return metadata;
}
