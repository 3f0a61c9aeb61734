// Applies a cohort's stored normalization to new samples, each independently of the others.
import {
  addScaledVector,
  createMultiIndexMap,
  getColumn,
  type Matrix,
  computeMedian,
  dropMissingValues,
  createRange,
  getRow,
  selectRows,
  computeSum,
} from "@metafactor/matrix";
import { interpolateSorted } from "./quantile";
import type { NormalizationStep } from "./settings";
import { applyLog2Transform } from "./transform";

export interface NormalizationParameters {
  steps: NormalizationStep[];
  /**
   * The offset added before taking logarithms: to each value, or to a count's fraction of its
   * library.
   */
  logOffset: number;
  panel: NormalizationReference;
}

/**
 * Reference features that align a sample with the cohort, replacing between-sample normalization.
 */
export interface NormalizationReference {
  features: string[];
  /** Each feature's median or, after `quantile`, the mean of the samples' sorted values. */
  levels: number[];
}

const BETWEEN_SAMPLE_STEPS: NormalizationStep[] = ["tmm", "quantile", "median-center-samples"];
/** Steps that depend on the whole cohort and cannot be applied to a single sample. */
const COHORT_DEPENDENT_STEPS: NormalizationStep[] = ["rma", "median-center", "scale"];
const MAX_REFERENCE_SIZE = 2000;
/** The minimum fraction of the reference features that a sample must have. */
export const MIN_REFERENCE_FRACTION = 0.8;

/**
 * Selects reference features from the normalized cohort: evenly spaced `rows` with a unique id and
 * no missing values.
 */
export function createNormalizationReference(
  matrix: Matrix,
  rows: number[],
  steps: NormalizationStep[],
): NormalizationReference {
  if (!steps.some((step) => BETWEEN_SAMPLE_STEPS.includes(step)))
    return { features: [], levels: [] };
  const rowsById = createMultiIndexMap(matrix.rowIds);
  const completeRows = rows.filter(
    (row) => rowsById.get(matrix.rowIds[row])!.length === 1 && !getRow(matrix, row).includes(NaN),
  );
  const stride = Math.ceil(completeRows.length / MAX_REFERENCE_SIZE);
  const spaced = completeRows.filter((_, index) => index % stride === 0);
  if (steps.includes("quantile")) {
    const panel = selectRows(matrix, spaced);
    const levels = new Float64Array(spaced.length);
    const samples = panel.columnIds.length;
    for (const j of createRange(samples))
      addScaledVector(levels, getColumn(panel, j).sort(), 1 / samples);
    return { features: panel.rowIds, levels: [...levels] };
  }
  // Values near a platform's detection limit carry little information about a sample's offset.
  const medians = spaced.map((row) => computeMedian(getRow(matrix, row)));
  const medianLevel = computeMedian(medians);
  const highIndices = createRange(spaced.length).filter((index) => medians[index] >= medianLevel);
  return {
    features: highIndices.map((index) => matrix.rowIds[spaced[index]]),
    levels: highIndices.map((index) => medians[index]),
  };
}

export function getCohortDependentSteps({
  steps,
  logOffset,
  panel,
}: NormalizationParameters): NormalizationStep[] {
  return steps.filter(
    (step) =>
      COHORT_DEPENDENT_STEPS.includes(step) ||
      (step === "log2" && Number.isNaN(logOffset)) ||
      (BETWEEN_SAMPLE_STEPS.includes(step) && panel.features.length === 0),
  );
}

/**
 * Normalizes one sample in place. `referenceRows` holds each reference feature's index in `values`,
 * or undefined. If too few are observed, it fills `values` with NaN and returns false.
 */
export function normalizeSingleSample(
  values: Float64Array,
  { steps, logOffset, panel: { levels } }: NormalizationParameters,
  referenceRows: (number | undefined)[],
): boolean {
  const selectReferenceValues = (sampleValues: Float64Array) =>
    Float64Array.from(referenceRows, (row) => sampleValues[row ?? -1] ?? NaN);
  const computeMedianOffset = (sampleValues: Float64Array) =>
    computeMedian(
      dropMissingValues(
        selectReferenceValues(sampleValues).map((value, index) => value - levels[index]),
      ),
    );
  const toLogCpm = (size: number) =>
    values.map(
      (count) => Math.log((1e6 * (count / size + logOffset)) / (1 + 2 * logOffset)) / Math.LN2,
    );
  if (
    dropMissingValues(selectReferenceValues(values)).length <
    MIN_REFERENCE_FRACTION * levels.length
  ) {
    values.fill(NaN);
    return false;
  }

  if (steps.includes("log2")) applyLog2Transform({ values }, logOffset);
  if (steps.includes("log-cpm")) {
    const reads = computeSum(values);
    // After a later between-sample step, the reference levels are no longer counts per million.
    const usesReferenceScale =
      steps.findLast((step) => BETWEEN_SAMPLE_STEPS.includes(step)) === "tmm";
    values.set(
      toLogCpm(
        usesReferenceScale
          ? reads * Math.exp(Math.LN2 * computeMedianOffset(toLogCpm(reads)))
          : reads,
      ),
    );
  }
  if (steps.includes("quantile")) {
    const sorted = dropMissingValues(selectReferenceValues(values)).sort();
    const target = Float64Array.from(levels);
    values.set(values.map((value) => matchQuantile(value, sorted, target)));
  } else if (steps.includes("median-center-samples")) {
    // The cohort's count medians covered only filtered genes, so the shift uses the reference
    // features.
    const shift = steps.includes("log-cpm")
      ? computeMedianOffset(values)
      : computeMedian(dropMissingValues(values));
    values.set(values.map((value) => value - shift));
  }
  return true;
}

/**
 * The value of `target` at the quantile of `value` in `sorted`. Out of range, it extrapolates with
 * slope 1.
 */
function matchQuantile(value: number, sorted: Float64Array, target: Float64Array): number {
  const last = sorted.length - 1;
  if (!(value >= sorted[0])) return target[0] + value - sorted[0];
  if (value > sorted[last]) return target[target.length - 1] + value - sorted[last];
  const [first, after] = [
    countWhile(sorted, (x) => x < value),
    countWhile(sorted, (x) => x <= value),
  ];
  const position =
    after > first
      ? (first + after - 1) / 2
      : first - (sorted[first] - value) / (sorted[first] - sorted[first - 1]);
  return interpolateSorted(target, (position * (target.length - 1)) / last);
}

function countWhile(sorted: Float64Array, predicate: (value: number) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (predicate(sorted[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
