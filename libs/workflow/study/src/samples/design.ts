import {
  formatNameList,
  type SignatureDefinition,
  type TermDefinition,
} from "@metafactor/analysis";
import { isNumber } from "@metafactor/formats";
import { getColumn, createRange, type Matrix } from "@metafactor/matrix";
import { type SampleColumn, isNumeric, getLevels } from "./column";
import { evaluateConditions } from "./conditions";
import {
  createIndicatorVariables,
  isGroupingColumn,
  toNumericVariable,
  toMatrix,
  type NumericVariable,
} from "../clinical/covariates";
import { checkDesign } from "./design-check";
import type { DiagnosticCollector } from "../diagnostics/diagnostics";
import {
  mapCollectingProblems,
  throwIfErrors,
  createSettingLocation,
  type SourceLocation,
} from "../diagnostics/problems";
import type { SampleSheet } from "./sample-sheet";

export type DesignSettings = Pick<SignatureDefinition, "terms" | "baseline" | "adjustFor">;

export interface ExperimentDesign {
  matrix: Matrix;
  terms: string[];
  groups: string[];
}

const MAX_PRINTED_SAMPLES = 100;

export function buildDesign(
  sheet: SampleSheet,
  { terms, baseline, adjustFor }: DesignSettings,
  categorical: string[],
  notes: DiagnosticCollector,
): ExperimentDesign {
  const parts = [
    ...terms.map((term) => ({
      location: createSettingLocation("design", "terms", term.name),
      term,
    })),
    ...adjustFor.map((column, index) => ({
      location: createSettingLocation("design", "adjustFor", index),
      column,
    })),
  ];
  const columns = mapCollectingProblems(parts, (part) => {
    const { location } = part;
    const variables =
      "term" in part
        ? [createTermVariable(sheet, part.term, location)]
        : createAdjustmentVariables(
            sheet.getColumn(part.column, location),
            sheet.isSameColumnAsAny(part.column, categorical),
            notes,
          );
    return variables.map((variable) => ({ ...variable, location }));
  }).flat();
  const matrix = toMatrix(columns, sheet.samples);
  checkDesign(matrix, (row) => columns[row].location);

  const labels = sheet.samples.map((_, sample) =>
    terms.flatMap((term, row) => {
      const value = columns[row].values[sample];
      return value === 0 ? [] : "value" in term ? `${term.name} ${value}` : term.name;
    }),
  );
  if (baseline) {
    const holds = evaluateConditions(sheet, baseline, ["design", "baseline"], "The baseline");
    const unassignedSamples = sheet.samples.filter(
      (_, index) => labels[index].length === 0 && holds[index] !== true,
    );
    const problem = {
      ...createSettingLocation("design", "baseline"),
      message: `These samples are in no term and not in the baseline: ${formatNameList(unassignedSamples, 20)}.`,
      remedy: "Add them to one, or leave them out with `select`.",
    };
    throwIfErrors(unassignedSamples.length > 0 ? [problem] : []);
  }
  formatDesign(matrix).forEach((line) => notes.addInfo(line));
  return {
    matrix,
    terms: terms.map(({ name }) => name),
    groups: labels.map((label) => label.join(" + ") || "control group"),
  };
}

function createTermVariable(
  sheet: SampleSheet,
  term: TermDefinition,
  location: SourceLocation,
): NumericVariable {
  if ("value" in term) {
    const column = requireCompleteColumn(sheet.getColumn(term.value, location));
    return { name: term.name, values: column.parseNumbers() };
  }
  const subject = `The term ${formatNameList([term.name])}`;
  const holds = evaluateConditions(sheet, term.conditions, ["design", "terms", term.name], subject);
  throwIfErrors(
    holds.flatMap((result, index) =>
      typeof result === "boolean" ? [] : createMissingValueProblem(result, index),
    ),
  );
  return { name: term.name, values: Float64Array.from(holds, Number) };
}

function createAdjustmentVariables(
  column: SampleColumn,
  categorical: boolean,
  notes: DiagnosticCollector,
): NumericVariable[] {
  requireCompleteColumn(column);
  const levels = getLevels(column.cells);
  if (levels.length === 1) {
    notes.addWarning(
      `${formatNameList([column.name])} is the same for every sample, and needs no adjustment.`,
    );
    return [];
  }
  if (categorical || isGroupingColumn(column) || !isNumeric(column) || looksLikeCodes(column)) {
    return createIndicatorVariables(column);
  }
  const variable = toNumericVariable(column, notes);
  if (levels.length > 2 && variable.values.every(Number.isInteger)) {
    notes.addWarning(
      `${formatNameList([column.name])} is adjusted for as a quantity. If its numbers are labels, list it under \`categorical\`.`,
    );
  }
  return [variable];
}

/**
 * Whether the values are three or more consecutive integers from 0 or 1, each repeated. Treating
 * them as categorical also adjusts for a linear trend.
 */
function looksLikeCodes(column: SampleColumn): boolean {
  if (!getLevels(column.cells).every(isNumber)) return false;
  const values = column.parseNumbers().slice().sort();
  const codes = [...new Set(values)];
  return (
    codes.length > 2 &&
    [0, 1].some((first) => codes.every((code, index) => code === first + index)) &&
    codes.every((code) => values.indexOf(code) < values.lastIndexOf(code))
  );
}

export function requireCompleteColumn(column: SampleColumn): SampleColumn {
  throwIfErrors(
    column.cells.flatMap((cell, index) =>
      cell === undefined ? createMissingValueProblem(column, index) : [],
    ),
  );
  return column;
}

function createMissingValueProblem(column: SampleColumn, sample: number) {
  return {
    ...column.getLocation(sample),
    message: "The design needs this value, which is missing.",
    remedy: "Fill it in (0 or a word for an untreated sample), or leave the sample out.",
  };
}

function formatDesign(design: Matrix): string[] {
  const printedSamples = createRange(Math.min(design.columnIds.length, MAX_PRINTED_SAMPLES));
  const table = [
    ["sample", ...design.rowIds],
    ...printedSamples.map((index) => [
      design.columnIds[index],
      ...Array.from(getColumn(design, index), String),
    ]),
  ];
  const widths = table[0].map((_, index) => Math.max(...table.map((cells) => cells[index].length)));
  const lines = table.map((cells) =>
    cells
      .map((cell, index) => (index === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[index])))
      .join("  "),
  );
  const omittedCount = design.columnIds.length - printedSamples.length;
  return [
    "Design:",
    ...[...lines, ...(omittedCount > 0 ? [`and ${omittedCount} more`] : [])].map(
      (line) => `  ${line}`,
    ),
  ];
}
