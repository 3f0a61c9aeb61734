// Checks that the values are on the scale that the normalisation steps assume.
import { createInputError } from "@metafactor/errors";
import { getRow, type Matrix } from "@metafactor/matrix";
import { MAX_LOG_VALUE, LOG_STEPS, type NormalizationStep } from "@metafactor/normalize";
import type { ExpressionData } from "../expression/expression";
import type { DiagnosticCollector } from "../diagnostics/diagnostics";

/**
 * Integers with a larger maximum are treated as counts, and values with a smaller one as
 * logarithms.
 */
const MAX_TYPICAL_LOG = 30;

/**
 * Background-subtracted intensities (MAS 4) have at least this many large positive values per large
 * negative one.
 */
const MIN_TAIL_RATIO = 2;

/** No non-negative log-scale measurement exceeds this. qPCR cycle thresholds end at 40 to 50. */
const MAX_NONNEGATIVE_LOG = 50;

/** Log2 FPKM-UQ and log2 protein intensities exceed 30, but stay below this multiple of their median. */
const MAX_LOG_TO_MEDIAN_RATIO = 3;

/** Below this maximum, sparse log-scale values vary as much as linear ones. */
const MIN_SUSPECT_MAXIMUM = 10;

/** On a log scale, a highly expressed feature has a lower coefficient of variation than this. */
const MAX_LOG_VARIATION = 0.5;

/** Whether `maximum` exceeds the median positive value by more than `MAX_LOG_TO_MEDIAN_RATIO`. */
function isRightSkewed(values: Float64Array, maximum: number): boolean {
  const threshold = maximum / MAX_LOG_TO_MEDIAN_RATIO;
  let balance = 0;
  for (const value of values) if (value > 0) balance += value < threshold ? 1 : -1;
  return balance > 0;
}

/** Whether most of the top decile of features, by mean, exceed `MAX_LOG_VARIATION`. Zeros are skipped. */
function hasLinearVariation(matrix: Matrix): boolean {
  const features = matrix.rowIds.flatMap((_, row) => {
    let [count, sum, sumOfSquares] = [0, 0, 0];
    for (const value of getRow(matrix, row)) {
      if (!(value > 0)) continue;
      count++;
      sum += value;
      sumOfSquares += value * value;
    }
    const mean = sum / count;
    const variance = (sumOfSquares - sum * mean) / (count - 1);
    return count < 3 ? [] : { mean, isVariable: Math.sqrt(variance) > MAX_LOG_VARIATION * mean };
  });
  const top = features.sort((a, b) => b.mean - a.mean).slice(0, Math.max(3, features.length / 10));
  return 2 * top.filter(({ isVariable }) => isVariable).length > top.length;
}

function summarizeValues(values: Float64Array) {
  let min = Infinity;
  let max = -Infinity;
  let isInteger = true;
  let tailBalance = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value > MAX_LOG_VALUE) tailBalance++;
    else if (value < -MAX_LOG_VALUE) tailBalance -= MIN_TAIL_RATIO;
    if (value < min) min = value;
    if (value > max) max = value;
    if (isInteger && value % 1) isInteger = false;
  }
  return { min, max, isInteger, tailBalance };
}

export function measureScale({
  matrix: { values },
  counts,
}: Pick<ExpressionData, "matrix" | "counts">) {
  const { min, max, isInteger, tailBalance } = summarizeValues(values);
  const isLinear =
    min >= 0 &&
    (max > MAX_NONNEGATIVE_LOG || (max > MAX_TYPICAL_LOG && isRightSkewed(values, max)));
  // Large values of both signs indicate a rescaled log scale, unless most of them are positive.
  const kind =
    counts || (isInteger && min === 0 && max > MAX_TYPICAL_LOG)
      ? "counts"
      : isLinear || max > Math.max(MAX_LOG_VALUE, -4 * min) || tailBalance > values.length / 20
        ? "intensities"
        : "logarithms";
  return { min, max, isInteger, kind } as const;
}

/** An expression matrix, with the source location of each cell. */
export type LocatedValues = Pick<ExpressionData, "matrix" | "counts" | "getLocation">;

export function checkScale(
  expression: LocatedValues,
  steps: NormalizationStep[],
  notes: DiagnosticCollector,
): void {
  const { values, columnIds } = expression.matrix;
  const { min, max, isInteger, kind } = measureScale(expression);
  const locateValue = (index: number) =>
    expression.getLocation(Math.floor(index / columnIds.length), index % columnIds.length);
  const createError = (value: number, message: string, remedy: string) =>
    createInputError({
      ...locateValue(values.indexOf(value)),
      message: `The value ${value} ${message}`,
      remedy,
    });
  const logStep = steps.find((step) => LOG_STEPS.includes(step));
  const hasLogRange = max < MAX_TYPICAL_LOG && !isInteger;
  const mayBeLinear = () =>
    min >= 0 &&
    max > MIN_SUSPECT_MAXIMUM &&
    isRightSkewed(values, max) &&
    hasLinearVariation(expression.matrix);

  if (logStep === "log-cpm") {
    const remedy = "Give the counts themselves, or remove `log-cpm`.";
    if (min < 0) throw createError(min, "is negative, and cannot be a count.", remedy);
    if (hasLogRange)
      throw createError(max, "is the largest, so these are logarithms and not counts.", remedy);
    const missingIndex = values.findIndex(Number.isNaN);
    if (missingIndex >= 0)
      throw createInputError({
        ...locateValue(missingIndex),
        message: "A count is missing.",
        remedy: "Write 0, or remove the row.",
      });
  } else if (logStep === "log2") {
    if (min < 0) {
      const remedy =
        "If the values are logarithms already, remove `log2`; else put `floor` before it, which raises them to 1.";
      if (!steps.includes("floor"))
        throw createError(min, "is negative, and has no logarithm.", remedy);
    }
    if (hasLogRange && !mayBeLinear())
      notes.addWarning(`No value exceeds ${max}, so log2 may have been taken twice.`);
    if (kind === "counts" && steps.length === 1) {
      notes.addWarning(
        "These look like counts, and log2 does not correct for sequencing depth. Use `normalize: [tmm, log-cpm]`.",
      );
    }
  } else if (logStep === undefined && !steps.includes("none")) {
    if (kind !== "logarithms") {
      const sample = values.indexOf(max) % columnIds.length;
      const isSingleSample = values.every(
        (x, i) => !(x > MAX_TYPICAL_LOG) || i % columnIds.length === sample,
      );
      throw createError(
        max,
        "is too large for a log scale.",
        (isSingleSample && columnIds.length > 2
          ? "Correct it, or remove this column if it is not a sample. "
          : "") +
          "For counts, set `normalize: [tmm, log-cpm]`, and for intensities, TPM or FPKM `normalize: [log2]` " +
          "(in a single step, `--normalize log2`); `normalize: [none]` takes the values as they are.",
      );
    }
    if (mayBeLinear()) {
      notes.addWarning(
        `The values, with maximum ${max}, are skewed and vary like linear values, but are taken as logarithms. ` +
          "Set `normalize: [log2]` if they are linear, or `normalize: [none]` if they are not.",
      );
    }
    if (-min > Math.max(MAX_LOG_VALUE, 4 * max)) {
      const remedy =
        "Write NA for a missing value, or set `normalize: [none]` to take it as it is.";
      throw createError(min, "is too low for a log scale.", remedy);
    }
  }
}
