import { isNumber, toNumber } from "@metafactor/formats";
import { isStagingName } from "../clinical/clinical-names";
import type { SourceLocation } from "../diagnostics/problems";

/** One column of the sample tables, in the order of the samples. */
export interface SampleColumn {
  name: string;
  /** The column heading in the file. It differs from `name` after `rename`. */
  heading: string;
  /** Undefined where the value is missing. */
  cells: (string | undefined)[];
  /** All cells of the column, including those of unselected samples. */
  getAllCells: () => string[];
  /** Throws if a cell is not a number. The value is NaN where `isKnown` returns false. */
  parseNumbers: (isKnown?: (sample: number) => boolean) => Float64Array;
  getLocation: (sample: number) => SourceLocation;
}

/**
 * Normalises Unicode composition and space characters, so that visually identical labels are equal.
 */
export function normalizeLabel(label: string): string {
  return label.normalize("NFC").replace(/\p{Zs}/gu, " ");
}

/**
 * A column is numeric if most cells are numbers, so that a text cell in it is an error, not a
 * level.
 */
export function isNumeric(column: SampleColumn): boolean {
  const known = column.cells.filter((cell) => cell !== undefined);
  return 2 * known.filter(isNumber).length > known.length;
}

const UNKNOWN =
  /^(unk(nown)?|missing|un(specified|determined|staged|graded)|n\.a\.?|not[ _](available|reported|known|applicable|evaluated|assessed|determined|specified|recorded|allowed to collect)|cannot be assessed|(stage|grade)[ _]?x|[?.-]+|[a-z]{1,3}\?)$/i;
/** A TNM category, grade or margin that was not assessed: `TX`, `pNX`, `GX`. */
const UNASSESSED = /^(?:[cpy]{0,2}([tnmgr]))?x$/i;

/** `TX` may be Texas and `X` a chromosome, so the column's name or its other values must agree. */
function isUnassessedCode(cell: string, column: SampleColumn): boolean {
  const match = UNASSESSED.exec(cell);
  if (!match) return false;
  if ([column.name, column.heading].some(isStagingName)) return true;
  const assessed = new RegExp(`^[cpy]{0,2}${match[1]}[0-4]([a-d]|mi)?\\b`, "i");
  return match[1] !== undefined && column.getAllCells().some((other) => assessed.test(other));
}

/**
 * Treats a code such as `unknown`, `GX` or `ER?` as missing, not as a censored status or a
 * covariate level. `-` is a negative result instead if the column also contains `+`.
 */
export function maskUnknownCodes(column: SampleColumn): SampleColumn {
  const negative = column.cells.includes("+") ? "-" : undefined;
  const missingCodes = new Set(
    getLevels(column.cells).filter(
      (cell) => cell !== negative && (UNKNOWN.test(cell) || isUnassessedCode(cell, column)),
    ),
  );
  const cells = column.cells.map((cell) => (cell && missingCodes.has(cell) ? undefined : cell));
  return {
    ...column,
    cells,
    parseNumbers: (isKnown = () => true) =>
      column.parseNumbers((sample) => isKnown(sample) && cells[sample] !== undefined),
  };
}

/** The cells as labels, with numbers canonicalised (`1.0` becomes `1`). Null for a missing value. */
export function getLabels({ cells }: SampleColumn): (string | null)[] {
  return cells.map((cell) => (cell && isNumber(cell) ? String(toNumber(cell)) : (cell ?? null)));
}

/** The distinct non-missing values, sorted so that the order of samples has no effect. */
export function getLevels(cells: (string | null | undefined)[]): string[] {
  return [...new Set(cells)].filter((cell) => typeof cell === "string").sort();
}
