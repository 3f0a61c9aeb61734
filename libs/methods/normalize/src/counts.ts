// Filtering and normalization of read counts, following edgeR.
import {
  addScaledVector,
  centerVector,
  getColumn,
  type Matrix,
  computeMean,
  computeMedian,
  computeQuantile,
  createRange,
  computeRanks,
  getRow,
  getRows,
  LinearSpan,
  computeSum,
} from "@metafactor/matrix";

export const MIN_COUNT = 10;
const TRIM = { ratio: 0.3, abundance: 0.05 };
const PRIOR_COUNT = 2;
const ROUNDING_TOLERANCE = 1e-9;

export function computeLibrarySizes(counts: Matrix): Float64Array {
  const sizes = new Float64Array(counts.columnIds.length);
  for (const row of getRows(counts)) addScaledVector(sizes, row, 1);
  return sizes;
}

/**
 * The number of samples in which a gene must be expressed: the size of the design's smallest group
 * (the reciprocal of the largest leverage), counting 70% of the samples beyond ten. Without a
 * `design` (terms × samples), the group size is a tenth of the samples, so that subtype-specific
 * genes are kept.
 */
export function getMinSampleCount(samples: number, design?: Matrix): number {
  let groupSize = Math.min(samples, Math.max(2, samples / 10));
  if (design) {
    const span = new LinearSpan();
    span.add(new Float64Array(samples).fill(1));
    for (const term of getRows(design)) span.add(term);
    const computeLeverage = (j: number) =>
      1 - span.computeResidualFraction(new Float64Array(samples).fill(1, j, j + 1));
    groupSize =
      1 /
      createRange(samples).reduce((maxLeverage, j) => Math.max(maxLeverage, computeLeverage(j)), 0);
  }
  return Math.ceil((groupSize > 10 ? 10 + 0.7 * (groupSize - 10) : groupSize) - ROUNDING_TOLERANCE);
}

/**
 * The rows that fail the filter of Chen, Lun and Smyth (2016). A gene is kept if `minSampleCount`
 * samples reach the CPM of `minCount` reads in the median library, and it has 1.5 × `minCount`
 * reads in total.
 */
export function findLowCountRows(
  counts: Matrix,
  minCount: number,
  minSampleCount: number,
): number[] {
  const sizes = computeLibrarySizes(counts);
  const minProportion = minCount / computeMedian(sizes);
  return createRange(counts.rowIds.length).filter((index) => {
    const row = getRow(counts, index);
    let expressedCount = 0;
    for (let j = 0; j < row.length; j++) if (row[j] / sizes[j] >= minProportion) expressedCount++;
    return expressedCount < minSampleCount || computeSum(row) < 1.5 * minCount;
  });
}

/** Trimmed means of M-values (Robinson and Oshlack 2010), scaled to a product of 1. */
export function computeTmmFactors(counts: Matrix): Float64Array {
  const sizes = computeLibrarySizes(counts);
  const isExpressed = getRows(counts).map((row) => row.some((count) => count > 0));
  const getCounts = (j: number) => getColumn(counts, j).filter((_, row) => isExpressed[row]);
  const quartiles = sizes.map((size, j) => computeQuantile(getCounts(j), 0.75) / size);
  // The reference sample has the upper quartile nearest the mean or, in very sparse data, the
  // largest sum of root counts.
  const meanQuartile = computeMean(quartiles);
  const distances =
    computeMedian(quartiles) > 0
      ? quartiles.map((quartile) => Math.abs(quartile - meanQuartile))
      : sizes.map((_, j) => -computeSum(getCounts(j).map(Math.sqrt)));
  const referenceIndex = distances.indexOf(distances.reduce((a, b) => Math.min(a, b)));
  const reference = getCounts(referenceIndex);
  return centerVector(
    sizes.map((size, j) =>
      computeTrimmedLogRatio(getCounts(j), size, reference, sizes[referenceIndex]),
    ),
  ).map(Math.exp);
}

function computeTrimmedLogRatio(
  counts: Float64Array,
  size: number,
  reference: Float64Array,
  referenceSize: number,
): number {
  const sharedRows = createRange(counts.length).filter(
    (row) => counts[row] > 0 && reference[row] > 0,
  );
  const [getProportion, getReferenceProportion] = [
    (row: number) => counts[row] / size,
    (row: number) => reference[row] / referenceSize,
  ];
  const ratios = Float64Array.from(sharedRows, (row) =>
    Math.log2(getProportion(row) / getReferenceProportion(row)),
  );
  const abundances = Float64Array.from(
    sharedRows,
    (row) => Math.log2(getProportion(row)) + Math.log2(getReferenceProportion(row)),
  );
  const [ratioRanks, abundanceRanks] = [computeRanks(ratios), computeRanks(abundances)];
  const isUntrimmed = (rank: number, trim: number) => {
    const trimCount = Math.floor(sharedRows.length * trim);
    return rank >= trimCount && rank <= sharedRows.length - 1 - trimCount;
  };
  let [total, weights] = [0, 0];
  sharedRows.forEach((row, index) => {
    if (
      !isUntrimmed(ratioRanks[index], TRIM.ratio) ||
      !isUntrimmed(abundanceRanks[index], TRIM.abundance)
    )
      return;
    const weight = 1 / (1 / counts[row] - 1 / size + 1 / reference[row] - 1 / referenceSize);
    total += weight * ratios[index] * Math.LN2;
    weights += weight;
  });
  return total / weights || 0;
}

/**
 * Converts `counts` to log2 CPM in place, with a prior count of 2 for a library of mean size.
 * Returns the prior count as a fraction of the library size.
 */
export function convertToLogCpm(counts: Matrix, factors?: Float64Array): number {
  const sizes = computeLibrarySizes(counts).map((size, j) => size * (factors?.[j] ?? 1));
  const meanSize = computeMean(sizes);
  const priors = sizes.map((size) => (PRIOR_COUNT * size) / meanSize);
  for (const row of getRows(counts)) {
    for (let j = 0; j < row.length; j++) {
      row[j] = Math.log((1e6 * (row[j] + priors[j])) / (sizes[j] + 2 * priors[j])) / Math.LN2;
    }
  }
  return PRIOR_COUNT / meanSize;
}
