import { formatNameList, formatSuggestion } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { parseNumericColumn, isMissing, type TextTable } from "@metafactor/formats";
import { type SampleColumn, normalizeLabel } from "./column";
import type { SourceLocation } from "../diagnostics/problems";

/** A sample table, and the row index of each sample in it, or −1 if it has none. */
export interface JoinedTable {
  table: TextTable;
  rows: number[];
  idColumn: number;
  /** The table supplies extra columns only. The other tables determine which samples are described. */
  secondary?: boolean;
}

/** The columns of the joined sample tables, for a subset of a study's samples. */
export class SampleSheet {
  constructor(
    readonly samples: string[],
    private readonly tables: JoinedTable[],
    private readonly rename: { name: string; column: string }[] = [],
  ) {}

  get columnNames(): string[] {
    const names = this.tables.flatMap(({ table }) => table.header);
    return [...new Set([...this.rename.map(({ name }) => name), ...names])].filter(Boolean);
  }

  /** `columnNames` without the sample id columns. */
  get factNames(): string[] {
    const ids = this.tables.map(({ table, idColumn }) => table.header[idColumn]);
    const isRenamed = (name: string) => this.rename.some((item) => item.name === name);
    return this.columnNames.filter(
      (name) => !ids.includes(isRenamed(name) ? this.resolveHeader(name) : name),
    );
  }

  /** Whether some table has a row for the sample. */
  hasSample(sample: number): boolean {
    return this.tables.some(({ rows, secondary }) => !secondary && rows[sample] >= 0);
  }

  selectSamples(keep: (sample: number) => boolean): SampleSheet {
    return new SampleSheet(
      this.samples.filter((_, sample) => keep(sample)),
      this.tables.map((joined) => ({
        ...joined,
        rows: joined.rows.filter((_, index) => keep(index)),
      })),
      this.rename,
    );
  }

  /**
   * Whether any of `names` resolves to the same column as `name`, after renaming and case matching.
   */
  isSameColumnAsAny(name: string, names: string[]): boolean {
    return names.some((other) => this.resolveHeader(other) === this.resolveHeader(name));
  }

  resolveHeader(name: string): string {
    return findHeader(
      this.rename.find((item) => item.name === name)?.column ?? name,
      this.tables.flatMap(({ table }) => table.header),
    );
  }

  /**
   * `nameLocation` is where `name` was specified. It is the location of the error if there is no
   * such column.
   */
  getColumn(name: string, nameLocation: SourceLocation): SampleColumn {
    const heading = this.resolveHeader(name);
    const [column, ...others] = this.tables.flatMap((joined) =>
      joined.table.header.flatMap((item, index) =>
        item === heading ? getColumnAt(joined, index, name) : [],
      ),
    );
    if (!column) {
      throw createInputError({
        ...nameLocation,
        message: `There is no column ${formatNameList([heading])} in the sample table.`,
        remedy: formatSuggestion(
          heading,
          this.columnNames.filter((other) => other !== name),
        ),
      });
    }
    for (const other of others) {
      const sample = other.cells.findIndex(
        (cell, index) => cell !== undefined && cell !== column.cells[index],
      );
      if (sample >= 0) {
        const message = `Two columns are called ${formatNameList([heading])}, and they differ here.`;
        throw createInputError({
          ...other.getLocation(sample),
          message,
          remedy: "Rename or remove one.",
        });
      }
    }
    return column;
  }
}

/** Returns `name` if it is a heading, else the unique case-insensitive match, else `name`. */
export function findHeader(name: string, headings: string[]): string {
  if (headings.includes(name)) return name;
  const matches = new Set(
    headings.filter((heading) => heading.toLowerCase() === name.toLowerCase()),
  );
  return matches.size === 1 ? [...matches][0] : name;
}

export function getColumnAt(
  { table, rows }: JoinedTable,
  index: number,
  name: string,
): SampleColumn {
  return {
    name,
    heading: table.header[index],
    cells: rows.map((row) => {
      const cell = row < 0 ? "" : normalizeLabel(table.rows[row][index]);
      return isMissing(cell) ? undefined : cell;
    }),
    getAllCells: () => table.rows.map((cells) => normalizeLabel(cells[index])),
    parseNumbers: (isKnown = () => true) =>
      parseNumericColumn(
        table,
        index,
        rows.map((row, sample) => (isKnown(sample) ? row : -1)),
      ),
    getLocation: (sample) => ({
      file: table.file,
      line: table.lines[rows[sample]] ?? table.headerLine,
      column: table.header[index],
    }),
  };
}
