// Detects age, tumour size, grade, nodal status, ER status, stage and sex by their column headings.
import { formatNameList } from "@metafactor/analysis";
import { isNumber, toNumber } from "@metafactor/formats";
import { computeMedian, dropMissingValues, hasVariation } from "@metafactor/matrix";
import type { ClinicalCovariates } from "@metafactor/validation";
import { maskUnknownCodes, type SampleColumn } from "../samples/column";
import type { DiagnosticCollector } from "../diagnostics/diagnostics";
import { createSettingLocation } from "../diagnostics/problems";
import type { SampleSheet } from "../samples/sample-sheet";
import { replaceTopCodes } from "./top-coding";

export type CovariateKind = keyof ClinicalCovariates;

/** Patterns for the output of `normalizeHeaderWords`. */
const HEADINGS: Record<CovariateKind, RegExp> = {
  age: /^(patient |diagnosis )?age( at( initial pathologic)? diagnosis| at surgery)?( (in )?y(ea)?rs)?$/,
  size: /^(tumou?r )?(size|diameter)( [cm]m)?$/,
  grade: /^((tumou?r|histologic(al)?|elston|neoplasm histologic) )?(grade|nhg)$/,
  node: /^(pos(itive)? ?)?(lymph ?)?(nodes?|nodal|ln)( examined)?( status| positive)?( 1 positive 0 negative)?$/,
  er: /^(er|o?estrogen receptor)( status)?( by)?( ihc)?$/,
  stage:
    /^((ajcc|figo|uicc|tnm|clinical|pathologic(al)?|neoplasm|disease|tumou?r|overall|summary) ?)*stage( (figo|ajcc|group|at diagnosis))?$/,
  sex: /^(patient )?(sex|gender)$/,
};
export const COVARIATE_KINDS = Object.keys(HEADINGS) as CovariateKind[];

const ROMAN_NUMERALS = ["i", "ii", "iii", "iv"];
/** Captures the main stage of `Stage IIIA`, `FIGO 3c1` or `iib`. */
const STAGE =
  /^(?:(?:figo|ajcc|stage)[ _:]*)*[cp]?(iv|i{1,3}|[0-4])(?:\.0|[ _-]?(?:[a-e][1-3]?|i?s))?$/i;
/** An age column with a higher median is in days, as in the GDC's tables. */
const MAX_MEDIAN_AGE = 1000;
/** A unit that is inferred from fewer values causes a warning. */
const MIN_UNIT_INFERENCE_COUNT = 5;

export function findClinicalCovariateNames(sheet: SampleSheet) {
  return COVARIATE_KINDS.flatMap((fact) => {
    const name = sheet.columnNames.find((name) => HEADINGS[fact].test(normalizeHeaderWords(name)));
    return name === undefined ? [] : { fact, name };
  });
}

/** The detected covariates that are not constant and not outcomes. */
export function detectClinicalCovariates(
  sheet: SampleSheet,
  isOutcome: (name: string) => boolean,
  notes: DiagnosticCollector,
) {
  return findClinicalCovariateNames(sheet).flatMap(({ fact, name }) => {
    if (isOutcome(name)) return [];
    const values = parseCovariate(
      fact,
      sheet.getColumn(name, createSettingLocation("samples")),
      notes,
    );
    return hasVariation(dropMissingValues(values)) ? { fact, name, values } : [];
  });
}

export function normalizeHeaderWords(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/:ch1$/, "")
    .replace(/[^a-z\d]+/g, " ")
    .trim();
}

/** The recognised covariate that `heading` names. */
export function recognizeHeading(heading: string): CovariateKind | undefined {
  return COVARIATE_KINDS.find((kind) => HEADINGS[kind].test(normalizeHeaderWords(heading)));
}

/** NaN if `cell` is not a value of `kind`. Units are not converted. */
function parseCell(kind: CovariateKind, cell = ""): number {
  if (kind === "stage") {
    const [, stage] = STAGE.exec(cell) ?? [];
    return stage === undefined
      ? NaN
      : ROMAN_NUMERALS.indexOf(stage.toLowerCase()) + 1 || Number(stage);
  }
  if (kind === "sex") {
    // The male code is 1 both in ISO 5218 (1, 2) and in the usual indicator (0, 1).
    if (/^(m|male|man|1(\.0)?)$/i.test(cell)) return 1;
    return /^(f|female|w|woman|[02](\.0)?)$/i.test(cell) ? 0 : NaN;
  }
  const text = cell.toLowerCase().replace(/^(grade|g|er|ln|n(?=[\d+-]))[ _]?/, "");
  if (isNumber(text)) return toNumber(text) >= 0 ? toNumber(text) : NaN;
  if (kind === "grade") return ROMAN_NUMERALS.indexOf(text) + 1 || NaN;
  if (kind !== "node" && kind !== "er") return NaN;
  if (/^(pos(itive)?|p|\+|yes|true)$/.test(text)) return 1;
  return /^(neg(ative)?|n|-|no|false)$/.test(text) ? 0 : NaN;
}

/**
 * Converts `column` to the coding of `ClinicalCovariates`, with NaN for a cell that cannot be parsed.
 * Units and codes are inferred from all rows of its table, including those of other samples.
 */
export function parseCovariate(
  kind: CovariateKind,
  column: SampleColumn,
  notes: DiagnosticCollector,
): Float64Array {
  const { name, heading, cells } = replaceTopCodes(maskUnknownCodes(column), notes);
  const values = Float64Array.from(cells, (cell) => parseCell(kind, cell));
  const allValues = dropMissingValues(
    Float64Array.from(column.getAllCells(), (cell) => parseCell(kind, cell)),
  );
  const warnOnce = (text: string) => notes.warnings.includes(text) || notes.addWarning(text);
  if (kind === "age" && computeMedian(allValues) > MAX_MEDIAN_AGE)
    return values.map((days) => days / 365.25);
  if (kind === "size") {
    const [unit] =
      /[cm]m$/.exec(normalizeHeaderWords(name)) ??
      /[cm]m$/.exec(normalizeHeaderWords(heading)) ??
      [];
    const isInCentimeters = unit ? unit === "cm" : computeMedian(allValues) < 10;
    if (!unit && isInCentimeters && allValues.length < MIN_UNIT_INFERENCE_COUNT) {
      warnOnce(
        `${formatNameList([name])} is read in centimetres. To state the unit, call it size_cm or size_mm.`,
      );
    }
    return isInCentimeters ? values.map((centimeters) => 10 * centimeters) : values;
  }
  if (kind === "sex" && cells.some((cell) => cell && isNumber(cell))) {
    warnOnce(
      `${formatNameList([name])} is numeric: 1 is read as male, and 0 and 2 as female. If that is wrong, write M and F.`,
    );
  }
  // Values from 1 to 3 may be counts or codes, and the threshold of a continuous ER score is unknown.
  if (kind === "node" && hasVariation(allValues) && allValues.every((x) => x >= 1 && x <= 3))
    return values.fill(NaN);
  if (kind === "er" && allValues.some((value) => value !== 0 && value !== 1))
    return values.fill(NaN);
  return kind === "node" ? values.map((count) => Math.min(1, Math.ceil(count))) : values;
}
