import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { getRow, type Matrix } from "@metafactor/matrix";
import {
  centerGenes,
  centerSamples,
  computeLibrarySizes,
  applyLog2Transform,
  convertToLogCpm,
  findLowCountRows,
  MIN_COUNT,
  type NormalizationParameters,
  createNormalizationReference,
  normalizeQuantiles,
  getMinSampleCount,
  scaleGenes,
  computeTmmFactors,
  type NormalizationStep,
} from "@metafactor/normalize";
import type { ExpressionData } from "../expression/expression";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { checkScale } from "./scale";

export interface CountFilter {
  /** The read count threshold. 0 keeps every gene. */
  minCount?: number;
  /** The number of samples that must reach `minCount`. The default is that for a cohort. */
  minSampleCount?: number;
}

/** Each step modifies `matrix` in place, and returns a description for the report. */
const STEPS: Partial<Record<NormalizationStep, (matrix: Matrix, study: ExpressionData) => string>> =
  {
    floor({ values }) {
      for (let i = 0; i < values.length; i++) if (values[i] < 1) values[i] = 1;
      return "Values below 1 raised to 1";
    },
    log2(matrix, study) {
      const offset = applyLog2Transform(matrix);
      study.logOffset = offset === (study.logOffset ?? offset) ? offset : NaN;
      return `Transformed by ${offset ? "log2(x + 1)" : "log2(x)"}`;
    },
    quantile(matrix) {
      normalizeQuantiles(matrix);
      return "Quantiles normalised";
    },
    "median-center"(matrix) {
      centerGenes(matrix);
      return "Genes centred on their medians";
    },
    scale(matrix) {
      scaleGenes(matrix);
      return "Genes divided by their standard deviations";
    },
    "median-center-samples"(matrix) {
      centerSamples(matrix);
      return "Samples centred on their medians";
    },
  };

/**
 * Applies `steps` in place, and throws if the result would not be on a log scale. Returns the
 * indices of the low-count rows, whose values are set to NaN.
 */
export function normalizeExpression(
  expression: ExpressionData,
  steps: NormalizationStep[],
  notes: DiagnosticCollector,
  filter: CountFilter = {},
): number[] {
  checkScale(expression, steps, notes);
  const lowRows = steps.includes("log-cpm")
    ? transformCounts(expression, steps.includes("tmm"), filter, notes)
    : [];
  const { rowIds, columnIds, values } = expression.matrix;
  const descriptions = new Set<string>();
  let start = 0;
  for (const rows of expression.chips ?? [rowIds.length]) {
    const chip = {
      rowIds: rowIds.slice(start, start + rows),
      columnIds,
      values: values.subarray(start * columnIds.length, (start += rows) * columnIds.length),
    };
    for (const step of steps) if (STEPS[step]) descriptions.add(STEPS[step](chip, expression));
  }
  for (const line of descriptions) notes.addInfo(line);
  return lowRows;
}

/** The normalisation that a reference stores. `usable` has the indices of the usable rows. */
export function getNormalizationParameters(
  expression: ExpressionData,
  steps: NormalizationStep[],
  usable: number[],
): NormalizationParameters {
  const { matrix, logOffset = 0, chips = [] } = expression;
  // Separately normalised chips have no common reference distribution.
  return {
    steps,
    logOffset,
    panel: createNormalizationReference(matrix, chips.length > 1 ? [] : usable, steps),
  };
}

function transformCounts(
  expression: ExpressionData,
  tmm: boolean,
  filter: CountFilter,
  notes: DiagnosticCollector,
): number[] {
  const { matrix, file } = expression;
  const { minCount = MIN_COUNT, minSampleCount = getMinSampleCount(matrix.columnIds.length) } =
    filter;
  const requireReads = (scope: string) => {
    const sizes = computeLibrarySizes(matrix);
    const empty = matrix.columnIds.filter((_, j) => sizes[j] === 0);
    if (empty.length === 0) return;
    const remedy = scope ? "Remove such samples, or lower `minCount`." : "Remove such samples.";
    throw createInputError({
      file,
      message: `There are no reads for ${formatNameList(empty)}${scope}.`,
      remedy,
    });
  };
  requireReads("");
  const lowRows = minCount > 0 ? findLowCountRows(matrix, minCount, minSampleCount) : [];
  for (const row of lowRows) getRow(matrix, row).fill(0);
  requireReads(" in the genes that have enough");
  if (minCount > 0)
    notes.addInfo(`Genes need about ${minCount} reads in ${formatCount(minSampleCount, "sample")}`);

  const factors = tmm ? computeTmmFactors(matrix) : undefined;
  expression.logOffset = convertToLogCpm(matrix, factors);
  for (const row of lowRows) getRow(matrix, row).fill(NaN);
  const sorted = factors?.toSorted();
  notes.addInfo(
    `Transformed to log2 counts per million${sorted ? `, with TMM factors from ${sorted[0].toFixed(2)} to ${sorted[sorted.length - 1].toFixed(2)}` : ""}`,
  );
  return lowRows;
}
