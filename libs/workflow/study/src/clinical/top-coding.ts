// Top-coded numbers, such as the age `>89` that de-identified tables have in place of 90 and above.
import { formatNameList } from "@metafactor/analysis";
import { isNumber, toNumber } from "@metafactor/formats";
import { type SampleColumn, isNumeric, getLevels } from "../samples/column";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";

const EXCLUSIVE_BOUND = /^(?:>|over |above )\s*(\d+(?:[.,](\d{1,15}))?)$/i;
const INCLUSIVE_BOUND =
  /^(?:>=|≥)\s*([\d.,]+)$|^([\d.,]+)\s*(?:\+|(?:or|and) (?:older|over|more|above))$/i;

/** The smallest value that `cell` allows, at its own precision. NaN if it is not a lower bound. */
function parseTopCode(cell: string): number {
  const [, bound, decimals = ""] = EXCLUSIVE_BOUND.exec(cell) ?? [];
  if (bound) {
    const step = Number(`1e-${decimals.length}`);
    return Number((toNumber(bound) + step).toFixed(decimals.length));
  }
  const match = INCLUSIVE_BOUND.exec(cell);
  return match ? toNumber(match[1] ?? match[2]) : NaN;
}

/**
 * Replaces the top code of a numeric column with its smallest value. A column with several bounds
 * (the scores `1+`, `2+`, `3+`), or with numbers above the bound, is not top-coded and is unchanged.
 */
export function replaceTopCodes(column: SampleColumn, notes: DiagnosticCollector): SampleColumn {
  const levels = getLevels(column.cells);
  const codes = levels.filter((cell) => !Number.isNaN(parseTopCode(cell)));
  const [value, ...otherValues] = new Set(codes.map(parseTopCode));
  if (codes.length === 0 || otherValues.length > 0 || !isNumeric(column)) return column;
  if (levels.some((cell) => isNumber(cell) && toNumber(cell) > value)) return column;

  const isCoded = column.cells.map((cell) => cell !== undefined && codes.includes(cell));
  const warning = `${formatNameList([column.name])} is top-coded: ${formatNameList(codes)} is read as ${value} for ${formatCount(isCoded.filter(Boolean).length, "sample")}.`;
  // The survival search and validation may both read the column.
  if (!notes.warnings.includes(warning)) notes.addWarning(warning);
  return {
    ...column,
    cells: column.cells.map((cell, sample) => (isCoded[sample] ? String(value) : cell)),
    parseNumbers: (known = () => true) =>
      column
        .parseNumbers((sample) => known(sample) && !isCoded[sample])
        .map((number, sample) => (known(sample) && isCoded[sample] ? value : number)),
  };
}
