import { formatNameList } from "@metafactor/analysis";
import { createInputError, getInputProblems } from "@metafactor/errors";
import { isNumber, toNumber } from "@metafactor/formats";
import {
  type Matrix,
  createMatrixFromRows,
  computeMean,
  dropMissingValues,
  hasVariation,
} from "@metafactor/matrix";
import {
  type SampleColumn,
  isNumeric,
  getLabels,
  getLevels,
  maskUnknownCodes,
} from "../samples/column";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { throwIfErrors } from "../diagnostics/problems";
import { replaceTopCodes } from "./top-coding";

const MAX_LEVELS = 30;
const GROUP_HEADING =
  /(batch|plate|flowcell|replicate|donor|cellline|hospital|subtype|cluster)(id|no|number)?$|^(run|lane|rep|block|pair|patient|subject|chip|slide|site|cent(re|er)|lab|study|cohort|experiment)(id|no|number)?$/i;

export interface NumericVariable {
  name: string;
  /** NaN where the cell is missing. */
  values: Float64Array;
}

export function toMatrix(variables: NumericVariable[], samples: string[]): Matrix {
  const names = variables.map(({ name }) => name);
  return createMatrixFromRows(
    names,
    samples,
    variables.map(({ values }) => values),
  );
}

/** Whether the column holds integer group ids, such as batch numbers, which are categorical. */
export function isGroupingColumn({ name, cells }: SampleColumn): boolean {
  const isInteger = cells.every((cell) => !cell || !isNumber(cell) || toNumber(cell) % 1 === 0);
  return isInteger && GROUP_HEADING.test(name.replace(/[ ._-]/g, ""));
}

export function toNumericVariable(
  column: SampleColumn,
  notes: DiagnosticCollector,
): NumericVariable {
  try {
    return { name: column.name, values: replaceTopCodes(column, notes).parseNumbers() };
  } catch (error) {
    const hint = "If the values are labels, list the column under `categorical`.";
    throw createInputError(
      ...getInputProblems(error).map((problem) => ({
        ...problem,
        remedy: `${problem.remedy} ${hint}`,
      })),
    );
  }
}

/**
 * An indicator variable for each level among the `isSelected` samples, except the first in sorted
 * order.
 */
export function createIndicatorVariables(
  column: SampleColumn,
  isSelected: boolean[] = column.cells.map(() => true),
): NumericVariable[] {
  const cells = getLabels(column);
  const levels = getLevels(cells.filter((_, sample) => isSelected[sample]));
  const spellings = new Map(levels.map((level) => [level.toLowerCase(), level]));
  throwIfErrors(
    levels
      .filter((level) => level.length > 2 && spellings.get(level.toLowerCase()) !== level)
      .map((level) => ({
        ...column.getLocation(cells.indexOf(level)),
        message: `${formatNameList([level, spellings.get(level.toLowerCase())!])} differ only in letter case.`,
        remedy: "Use one spelling.",
      })),
  );
  return levels.slice(1).map((level) => ({
    name: `${column.name}=${level}`,
    values: Float64Array.from(cells, (cell) => (cell === null ? NaN : Number(cell === level))),
  }));
}

/**
 * Encodes a clinical column, or returns the reason why it is unusable. Only samples with an outcome
 * are considered. A missing value is set to their mean, so that it does not shift the risk score.
 */
export function encodeCovariate(
  rawColumn: SampleColumn,
  categorical: boolean,
  hasOutcome: boolean[],
  notes: DiagnosticCollector,
): NumericVariable[] | string {
  const column = maskUnknownCodes(rawColumn);
  const cells = column.cells.filter((_, sample) => hasOutcome[sample]);
  const missingCount = cells.filter((cell) => cell === undefined).length;
  if (2 * missingCount > cells.length)
    return `is missing for ${missingCount} of ${formatCount(cells.length, "patient")}`;
  const numeric = !categorical && !isGroupingColumn(column) && isNumeric(column);
  const levels = getLevels(cells).length;
  if (!numeric && levels > MAX_LEVELS)
    return `has ${levels} labels, and the maximum is ${MAX_LEVELS}`;

  const variables = numeric
    ? [toNumericVariable(column, notes)]
    : createIndicatorVariables(column, hasOutcome);
  const observedValues = variables.map(({ values }) =>
    dropMissingValues(values.filter((_, sampleIndex) => hasOutcome[sampleIndex])),
  );
  if (!observedValues.some(hasVariation)) {
    return "is the same for every patient";
  }
  if (missingCount > 0) {
    notes.addWarning(
      `The covariate ${formatNameList([column.name])} is missing for ${formatCount(missingCount, "patient")}, so the mean is used.`,
    );
  }
  return variables.map(({ name, values }, index) => {
    const meanValue = computeMean(observedValues[index]);
    return { name, values: values.map((value) => (Number.isNaN(value) ? meanValue : value)) };
  });
}
