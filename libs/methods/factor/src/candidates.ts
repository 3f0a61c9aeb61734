import {
  type Matrix,
  createIndexMap,
  createRange,
  getRow,
  getRows,
  standardizeVector,
  hasVariation,
} from "@metafactor/matrix";
import { createInputError } from "@metafactor/errors";

/** A cohort's features, standardised, in the kernels' precision. */
export interface StandardizedFeatures {
  ids: string[];
  sampleIds: string[];
  /** Features × samples. */
  values: Float32Array;
}

/** All standardized variables that may enter a factor model. */
export interface CandidateVariables {
  /** The anchors come first. */
  ids: string[];
  sampleIds: string[];
  /** A view of one candidate's values. */
  getRow: (index: number) => Float32Array;
  /** Controls × samples. */
  controls: Float32Array;
  anchors: number;
  /** The anchors that are signature scores rather than genes. */
  signatures: string[];
}

const MIN_SAMPLE_COUNT = 10;

export function standardizeFeatures(expression: Matrix): StandardizedFeatures {
  const sampleIds = expression.columnIds;
  if (sampleIds.length < MIN_SAMPLE_COUNT) {
    throw createInputError({
      message: `A factor model needs at least ${MIN_SAMPLE_COUNT} samples, and there are ${sampleIds.length}.`,
      remedy: "Use a larger cohort.",
    });
  }
  return { ids: expression.rowIds, sampleIds, values: packStandardizedRows(getRows(expression)) };
}

/** Each anchor names a row of `signatures`, or else a feature. Feature values are not copied. */
export function collectCandidates(
  { ids, sampleIds, values }: StandardizedFeatures,
  anchors: string[],
  { signatures, controls }: { signatures?: Matrix; controls?: Matrix } = {},
): CandidateVariables {
  const getFeature = (row: number) =>
    values.subarray(row * sampleIds.length, (row + 1) * sampleIds.length);
  const signatureIndices = createIndexMap(signatures?.rowIds ?? []);
  const anchorRows = anchors.map((anchor, anchorIndex) => {
    const createAnchorError = (message: string, remedy: string) =>
      createInputError({ message: `The anchor "${anchor}" ${message}.`, remedy });
    if (anchors.indexOf(anchor) < anchorIndex)
      throw createAnchorError("is named twice", "Name it once.");
    const signatureIndex = signatureIndices.get(anchor);
    const row =
      signatures && signatureIndex !== undefined
        ? packStandardizedRows([getRow(signatures, signatureIndex)])
        : ids.includes(anchor) && getFeature(ids.indexOf(anchor));
    if (!row) {
      throw createAnchorError(
        "is neither a signature nor one of the cohort's usable features",
        `Use an id like ${ids.slice(0, 3).join(", ")}.`,
      );
    }
    if (!hasVariation(row)) {
      throw createAnchorError("is the same in every sample", "Choose another anchor.");
    }
    return row;
  });

  const anchorIds = new Set(anchors);
  const otherRows = createRange(ids.length).filter((row) => !anchorIds.has(ids[row]));
  return {
    ids: anchors.concat(otherRows.map((row) => ids[row])),
    sampleIds,
    getRow: (index) =>
      index < anchors.length ? anchorRows[index] : getFeature(otherRows[index - anchors.length]),
    controls: packStandardizedRows(controls?.rowIds.map((_, row) => getRow(controls, row)) ?? []),
    anchors: anchors.length,
    signatures: anchors.filter((anchor) => signatureIndices.has(anchor)),
  };
}

/** Standardizes each row and concatenates the results. */
export function packStandardizedRows(rows: ArrayLike<number>[]): Float32Array {
  const scratch = new Float64Array(rows[0]?.length ?? 0);
  const packed = new Float32Array(rows.length * scratch.length);
  rows.forEach((row, index) => {
    scratch.set(row);
    packed.set(standardizeVector(scratch), index * scratch.length);
  });
  return packed;
}

/** The maximum number of factors that leaves enough degrees of freedom for the noise. */
export function getMaxFactorCount({ sampleIds, controls }: CandidateVariables): number {
  return Math.floor((sampleIds.length - controls.length / sampleIds.length) / 2);
}
