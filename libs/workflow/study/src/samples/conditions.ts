import {
  formatNameList,
  formatSuggestion,
  type SampleCondition,
  type KeyPath,
} from "@metafactor/analysis";
import { isMissing, isNumber, toNumber } from "@metafactor/formats";
import { type SampleColumn, isNumeric, getLevels, normalizeLabel } from "./column";
import {
  mapCollectingProblems,
  throwIfErrors,
  createSettingLocation,
} from "../diagnostics/problems";
import type { SampleSheet } from "./sample-sheet";

/** Compares numbers and booleans by value, since YAML parsers and spreadsheets reformat them. */
export function isSameValue(cell: string, value: string): boolean {
  if (cell === normalizeLabel(value) || toNumber(cell) === toNumber(value)) return true;
  return /^(true|false)$/i.test(value) && cell.toLowerCase() === value.toLowerCase();
}

const normalizeSpelling = (text: string) => text.normalize("NFKC").toLowerCase().replace(/\.$/, "");

/** Whether each sample's cell is one of the values; undefined where it is missing. */
export function matchColumnValues(column: SampleColumn, values: string[]): (boolean | undefined)[] {
  const matches = (cell: string) => values.some((value) => isSameValue(cell, value));
  const levels = getLevels(column.cells);
  // `parseNumbers` throws on a dose of "1,000", which would otherwise match 1.
  if (levels.every(isNumber)) column.parseNumbers();
  const numeric = isNumeric(column);
  // "positive" for "Positive", or "4 h" for 4, is probably a typo. Values of up to two characters are
  // exempt, since "Aa" and "AA" are different genotypes.
  const findMisspelledValue = (cell: string) =>
    values.find(
      (value) =>
        normalizeSpelling(value) === normalizeSpelling(cell) ||
        (numeric && cell.split(" ").some((word) => toNumber(word) === toNumber(value))),
    );
  throwIfErrors(
    levels
      .filter((cell) => !matches(cell) && cell.length > 2 && findMisspelledValue(cell))
      .map((cell) => ({
        ...column.getLocation(column.cells.indexOf(cell)),
        message: `${formatNameList([cell])} looks like another spelling of ${formatNameList([findMisspelledValue(cell)!])}.`,
        remedy: "Use one spelling, or list both spellings.",
      })),
  );
  const matching = new Set(levels.filter(matches));
  return column.cells.map((cell) => (cell === undefined ? undefined : matching.has(cell)));
}

/**
 * For each sample, whether all `conditions` hold, or the column whose missing value prevents a
 * decision.
 */
export function evaluateConditions(
  sheet: SampleSheet,
  conditions: SampleCondition[],
  path: KeyPath,
  subject: string,
): (boolean | SampleColumn)[] {
  const tests = mapCollectingProblems(conditions, ({ column: name, values }) => {
    const column = sheet.getColumn(name, createSettingLocation(...path, name));
    const levels = getLevels(column.getAllCells().filter((cell) => !isMissing(cell)));
    throwIfErrors(
      values
        .filter((value) => !levels.some((cell) => isSameValue(cell, value)))
        .map((value) => ({
          ...createSettingLocation(...path, name),
          message: `${subject} asks for ${formatNameList([value])} in ${formatNameList([name])}, which matches no sample.`,
          remedy: formatSuggestion(value, levels),
        })),
    );
    return { column, holds: matchColumnValues(column, values) };
  });
  return sheet.samples.map((_, sample) => {
    if (tests.some(({ holds }) => holds[sample] === false)) return false;
    return tests.find(({ holds }) => holds[sample] === undefined)?.column ?? true;
  });
}
