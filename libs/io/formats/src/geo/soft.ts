// GEO's Simple Omnibus Format in Text: entities (^), their attributes (!) and tab-separated tables.
import { createInputError } from "@metafactor/errors";
import { createCorruptFileError } from "../stream/bytes";
import { createLimitError, type InputLimits } from "../limits";
import { copyString, forEachLine } from "../stream/text";
import type { DataFile } from "../types";
import type { SampleAttributes } from "./samples";

export interface SoftEntity {
  /**
   * The entity type, in lower case: `platform`, `sample`, `dataset`, `subset`, `series` or
   * `annotation`.
   */
  kind: string;
  id: string;
  line: number;
  /** Attribute names omit the prefix of the entity's `kind`. */
  attributes: SampleAttributes;
}

export type RowReader = (cells: string[], line: number) => void;
/** Receives each table's header, and returns a reader for its rows, or undefined to skip them. */
export type TableReader = (
  entity: SoftEntity,
  header: string[],
  line: number,
) => RowReader | undefined;

export function getAttribute({ attributes }: SoftEntity, name: string): string | undefined {
  return attributes.find(([key]) => key === name)?.[1];
}

export async function scanSoft(
  file: DataFile,
  limits: InputLimits,
  createRowReader: TableReader,
): Promise<SoftEntity[]> {
  const entities: SoftEntity[] = [];
  let table: { width?: number; read?: RowReader } | undefined;
  let [attributeCount, lastLine] = [0, 0];

  function readRow(text: string, line: number): void {
    if (!table || (table.width !== undefined && !table.read)) return;
    const cells = text.split("\t");
    if (table.width === undefined) {
      if (cells.length - 1 > limits.columns)
        throw createLimitError(limits, "columns", file.name, line);
      const header = cells.map(unquoteCell);
      table.width = header.findLastIndex(Boolean) + 1;
      table.read = createRowReader(
        entities[entities.length - 1],
        header.slice(0, table.width),
        line,
      );
    } else if (cells.length > table.width && cells.slice(table.width).some((cell) => cell.trim())) {
      const message = `This row has ${cells.length} cells, and its table's header ${table.width}.`;
      throw createInputError({
        file: file.name,
        line,
        message,
        remedy: "Use the file as GEO gives it.",
      });
    } else table.read?.(cells, line);
  }

  await forEachLine(file, limits, (text, line) => {
    lastLine = line;
    const prefix = text[0];
    if (prefix !== "^" && prefix !== "!") {
      if (prefix !== "#" && text.trim() !== "") readRow(text, line);
      return;
    }
    const equalsIndex = text.includes("=") ? text.indexOf("=") : text.length;
    const key = text.slice(1, equalsIndex).trim().toLowerCase();
    const value = copyString(text.slice(equalsIndex + 1).trim());
    if (key.endsWith("_table_end")) {
      table = undefined;
      return;
    }
    if (table) throw createCorruptFileError(file.name, "the table above has no end", line);
    if (++attributeCount > limits.lines) throw createLimitError(limits, "lines", file.name, line);
    if (prefix === "^") entities.push({ kind: key, id: value, line, attributes: [] });
    else if (entities.length === 0)
      throw createCorruptFileError(file.name, "it does not start with ^", line);
    else if (key.endsWith("_table_begin")) table = {};
    else entities[entities.length - 1].attributes.push([key.replace(/^[a-z]+_/, ""), value]);
  });
  if (table) throw createCorruptFileError(file.name, "its last table has no end", lastLine);
  return entities;
}

export function unquoteCell(cell = ""): string {
  const text = cell.trim();
  return text[0] === '"' && text.endsWith('"') ? text.slice(1, -1) : text;
}
