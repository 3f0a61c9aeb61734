// Reads the covariates of the methods `clinical` and `combined`, in one coding for all studies.
import type { CovariateColumn, CovariateTable } from "@metafactor/covariates";
import { isNumber, toNumber } from "@metafactor/formats";
import type { DiagnosticCollector } from "../diagnostics/diagnostics";
import { createSettingLocation } from "../diagnostics/problems";
import { getLevels, maskUnknownCodes, type SampleColumn } from "../samples/column";
import type { SampleSheet } from "../samples/sample-sheet";
import {
  COVARIATE_KINDS,
  type CovariateKind,
  findClinicalCovariateNames,
  parseCovariate,
  recognizeHeading,
} from "./clinical-covariates";
import { isGroupingColumn } from "./covariates";
import { replaceTopCodes } from "./top-coding";

const toStatus = (value: number) => (value ? "positive" : "negative");

/** Converts the result of `parseCovariate` to a model's scale. */
const CODINGS: Record<
  CovariateKind,
  { encode: (value: number) => number | string; unit?: string }
> = {
  age: { encode: (years) => years / 10, unit: "10 years" },
  size: { encode: (millimeters) => Math.log2(Math.max(1, millimeters)), unit: "doubling" },
  grade: { encode: Number, unit: "grade" },
  node: { encode: toStatus },
  er: { encode: toStatus },
  stage: { encode: Number, unit: "stage" },
  sex: { encode: (value) => (value ? "male" : "female") },
};

/** The column `name` or, if there is none, another heading of the same recognised covariate. */
export function findCovariateColumn(sheet: SampleSheet, name: string): SampleColumn | undefined {
  const heading = sheet.isSameColumnAsAny(name, sheet.columnNames)
    ? name
    : findClinicalCovariateNames(sheet).find(({ fact }) => fact === recognizeHeading(name))?.name;
  return heading === undefined
    ? undefined
    : sheet.getColumn(heading, createSettingLocation("samples"));
}

/** A number, 1 or 0 for yes or no, or else a lower-case label. */
function parseValue(cell: string | undefined): CovariateColumn["values"][number] {
  if (cell === undefined) return null;
  if (isNumber(cell)) return toNumber(cell);
  if (/^(yes|y|true|pos(itive)?|\+)$/i.test(cell)) return 1;
  return /^(no|n|false|neg(ative)?|-)$/i.test(cell) ? 0 : cell.toLowerCase();
}

/** A recognised covariate none of whose cells can be parsed keeps its labels, if `isRequested`. */
export function encodeColumn(
  name: string,
  column: SampleColumn,
  isRequested: boolean,
  diagnostics: DiagnosticCollector,
): CovariateColumn {
  const kind = recognizeHeading(name);
  const parsed = kind && parseCovariate(kind, column, diagnostics);
  if (parsed && !(isRequested && parsed.every(Number.isNaN))) {
    const { encode, unit } = CODINGS[kind];
    return { name, unit, values: Array.from(parsed, (x) => (Number.isNaN(x) ? null : encode(x))) };
  }
  return {
    name,
    values: replaceTopCodes(maskUnknownCodes(column), diagnostics).cells.map(parseValue),
  };
}

/** Reads `names`, or else the recognised covariates. Undefined if none of them varies. */
export function readCovariateTable(
  sheet: SampleSheet,
  names: string[] | undefined,
  { categorical, outcomeColumns }: Record<"categorical" | "outcomeColumns", string[]>,
  diagnostics: DiagnosticCollector,
): CovariateTable | undefined {
  const columns = (names ?? COVARIATE_KINDS).flatMap((name) => {
    const column = findCovariateColumn(sheet, name);
    if (!column || sheet.isSameColumnAsAny(column.name, outcomeColumns)) return [];
    const encoded = encodeColumn(name, column, names !== undefined, diagnostics);
    if (!sheet.isSameColumnAsAny(column.name, categorical) && !isGroupingColumn(column))
      return encoded;
    return { name, values: encoded.values.map((value) => (value === null ? null : String(value))) };
  });
  const hasSeveralValues = ({ values }: CovariateColumn) =>
    getLevels(values.map((x) => x?.toString())).length > 1;
  return columns.some(hasSeveralValues) ? { samples: sheet.samples, columns } : undefined;
}
