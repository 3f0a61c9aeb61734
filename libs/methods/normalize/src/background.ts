// RMA's background correction (Irizarry et al. 2003): exponential signal plus normal noise.
import { computeChiSquareTail } from "@metafactor/inference";
import { computeDotProduct, computeQuantile, computeStandardDeviation } from "@metafactor/matrix";

const GRID_SIZE = 1 << 14;

/**
 * Replaces one array's perfect-match intensities by their expected signals. Returns false if there
 * are too few, or too few distinct, to estimate the background.
 */
export function correctBackground(values: Float64Array): boolean {
  const initialMode = estimateMode(values);
  const backgroundMean = estimateMode(values.filter((value) => value < initialMode));
  const below = values
    .filter((value) => value < backgroundMean)
    .map((value) => value - backgroundMean);
  const noiseSd = Math.sqrt((2 * computeDotProduct(below, below)) / (below.length - 1));
  const rate =
    1 /
    estimateMode(
      values.filter((value) => value > backgroundMean).map((value) => value - backgroundMean),
    );
  if (!(noiseSd > 0 && Number.isFinite(noiseSd * rate))) return false;
  for (let i = 0; i < values.length; i++) {
    values[i] =
      noiseSd * computeTruncatedMean((values[i] - backgroundMean) / noiseSd - rate * noiseSd);
  }
  return true;
}

/**
 * The mode of an Epanechnikov kernel density with Silverman's bandwidth, on the grid of R's
 * `density`.
 */
function estimateMode(values: Float64Array): number {
  if (values.length < 2) return NaN;
  const sorted = values.slice().sort();
  const sampleSd = computeStandardDeviation(sorted);
  const robustSd =
    Math.min(sampleSd, (computeQuantile(sorted, 0.75) - computeQuantile(sorted, 0.25)) / 1.34) ||
    sampleSd;
  const bandwidth = 0.9 * robustSd * Math.exp(-0.2 * Math.log(sorted.length));
  if (!(bandwidth > 0)) return NaN;
  const low = sorted[0] - 7 * bandwidth;
  const extent = sorted[sorted.length - 1] + 7 * bandwidth - low;
  const step = extent / (GRID_SIZE - 1);

  const bins = new Float64Array(GRID_SIZE + 1);
  for (let i = 0; i < sorted.length; i++) {
    const position = (sorted[i] - low) / step;
    const bin = Math.floor(position);
    bins[bin] += 1 - (position - bin);
    bins[bin + 1] += position - bin;
  }
  const kernelRadius = (Math.sqrt(5) * bandwidth * (2 * GRID_SIZE - 1)) / (2 * extent);
  const halfWidth = Math.floor(kernelRadius);
  const kernel = Float64Array.from(
    { length: 2 * halfWidth + 1 },
    (_, index) => 1 - ((index - halfWidth) / kernelRadius) * ((index - halfWidth) / kernelRadius),
  );
  const density = new Float64Array(GRID_SIZE + 1);
  bins.forEach((mass, bin) => {
    if (mass === 0) return;
    const end = Math.min(GRID_SIZE, bin + halfWidth);
    for (let index = Math.max(0, bin - halfWidth); index <= end; index++)
      density[index] += mass * kernel[index - bin + halfWidth];
  });

  let [peak, maxDensity] = [NaN, -Infinity];
  for (let i = 0; i < GRID_SIZE; i++) {
    const offset = 4 * bandwidth + (i * (extent - 8 * bandwidth)) / (GRID_SIZE - 1);
    const bin = Math.floor(offset / step);
    const height = density[bin] + (offset / step - bin) * (density[bin + 1] - density[bin]);
    if (height > maxDensity) [peak, maxDensity] = [low + offset, height];
  }
  return peak;
}

const TABLE = { from: -30, to: 9, steps: 128 };
let table: Float64Array | undefined;

/**
 * z + φ(z) / Φ(z): the mean of N(z, 1) truncated to positive values, by cubic table interpolation.
 */
function computeTruncatedMean(z: number): number {
  if (z >= TABLE.to) return z;
  if (z < TABLE.from) return (-1 + (2 - 10 / (z * z)) / (z * z)) / z;
  table ??= Float64Array.from({ length: (TABLE.to - TABLE.from) * TABLE.steps + 2 }, (_, index) => {
    const x = TABLE.from + index / TABLE.steps;
    const tail = computeChiSquareTail(x * x) / 2;
    return Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI) / (x < 0 ? tail : 1 - tail);
  });
  const position = (z - TABLE.from) * TABLE.steps;
  const index = Math.floor(position);
  const t = position - index;
  const x = TABLE.from + index / TABLE.steps;
  const a = table[index];
  const b = table[index + 1];
  const slopeA = (-a * (x + a)) / TABLE.steps;
  const slopeB = (-b * (x + 1 / TABLE.steps + b)) / TABLE.steps;
  return z + a + t * (b - a) + t * (1 - t) * ((1 - t) * (slopeA - b + a) - t * (slopeB - b + a));
}
