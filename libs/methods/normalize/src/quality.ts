import {
  getColumn,
  computeMedian,
  computePrincipalComponents,
  computeQuantile,
  createRange,
  getRow,
  selectRows,
  computeVariance,
  type Matrix,
} from "@metafactor/matrix";

/**
 * Quality metrics that compare a study's samples. Per-sample arrays are in the order of `samples`.
 */
export interface QualityMetrics {
  samples: string[];
  /** The 5th, 25th, 50th, 75th and 95th percentiles of each sample. */
  percentiles: number[][];
  /** The first two principal components, each with its fraction of the variance. */
  components: { scores: number[]; share: number }[];
  /** Root mean square distance from the genes' medians, as a multiple of the median sample's. */
  distances: number[];
  /** The indices of outlier samples, by descending distance. */
  outliers: number[];
}

/**
 * Percentiles and distances use evenly spaced rows; principal components use the most variable
 * rows.
 */
const ROW_COUNTS = { spaced: 2000, variable: 150 };
const OUTLIER = { samples: 8, times: 1.5, deviations: 3.5 };

/** `matrix` must have no missing values. */
export function assessQuality(matrix: Matrix): QualityMetrics {
  const samples = matrix.columnIds;
  const rows = createRange(matrix.rowIds.length);
  const rowStep = Math.ceil(rows.length / ROW_COUNTS.spaced);
  const spaced = selectRows(
    matrix,
    rows.filter((row) => row % rowStep === 0),
  );
  const medians = spaced.rowIds.map((_, row) => computeMedian(getRow(spaced, row)));
  const percentiles: number[][] = [];
  const norms = samples.map((_, j) => {
    const column = getColumn(spaced, j);
    const squares = column.reduce(
      (total, x, row) => total + (x - medians[row]) * (x - medians[row]),
      0,
    );
    column.sort();
    percentiles.push(
      [0.05, 0.25, 0.5, 0.75, 0.95].map((probability) => computeQuantile(column, probability)),
    );
    return Math.sqrt(squares);
  });
  const medianNorm = computeMedian(norms);
  const distances = norms.map((norm) => (medianNorm > 0 ? norm / medianNorm : 1));
  const deviation =
    1.4826 * computeMedian(distances.map((distance) => Math.abs(Math.log(distance))));
  const limit = Math.max(OUTLIER.times, Math.exp(OUTLIER.deviations * deviation));
  const outliers = createRange(samples.length)
    .filter((j) => samples.length >= OUTLIER.samples && distances[j] > limit)
    .sort((a, b) => distances[b] - distances[a]);

  const variances = rows.map((row) => computeVariance(getRow(matrix, row)));
  const variableRows = rows
    .sort((a, b) => variances[b] - variances[a])
    .slice(0, ROW_COUNTS.variable);
  const { scores, shares: fractions } = computePrincipalComponents(
    selectRows(matrix, variableRows),
    2,
  );
  const components = scores.map((values, index) => ({
    scores: [...values],
    share: fractions[index],
  }));
  return { samples, percentiles, components, distances, outliers };
}
