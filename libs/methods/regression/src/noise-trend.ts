import { computeMedian, createRange } from "@metafactor/matrix";
import { fitLeastSquares, type SufficientStatistics } from "./least-squares";

const MAX_BIN_COUNT = 25;
const MIN_BIN_SIZE = 200;
/**
 * A floor that keeps a bin of noise-free genes, such as those at a detection limit, from zeroing
 * the prior.
 */
const MIN_TREND = 0.05;

/**
 * The mean–variance trend: each feature's expected noise variance given its mean level, relative to
 * the median feature's. Low counts are far noisier than high counts, so under a common prior,
 * low-count genes with small sample variances would be false positives.
 */
export function estimateNoiseTrend(
  levels: number[],
  statistics: SufficientStatistics,
): Float64Array {
  const noise = fitLeastSquares(statistics).residualSquares;
  const medianNoise = computeMedian(noise);
  const order = createRange(levels.length).sort((a, b) => levels[a] - levels[b]);
  const binCount = Math.min(MAX_BIN_COUNT, Math.floor(order.length / MIN_BIN_SIZE));
  const trend = new Float64Array(order.length).fill(1);
  if (binCount < 2 || !(medianNoise > 0)) return trend;

  const width = order.length / binCount;
  const medians = createRange(binCount).map((bin) => {
    const members = order.slice(Math.round(bin * width), Math.round((bin + 1) * width));
    return Math.max(
      MIN_TREND,
      computeMedian(members.map((feature) => noise[feature])) / medianNoise,
    );
  });
  order.forEach((feature, rank) => {
    const position = Math.max(0, Math.min(binCount - 1, (rank + 0.5) / width - 0.5));
    const below = medians[Math.floor(position)];
    trend[feature] = below + (position % 1) * (medians[Math.ceil(position)] - below);
  });
  return trend;
}
